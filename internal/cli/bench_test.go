//go:build linux

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// build returns the real program, since the test binary starts more slowly.
func build(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "headroom")
	if out, err := exec.Command("go", "build", "-o", program, "../..").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program
}

// BenchmarkDemoFirstFrame times the demo from its start until gauges reach a 120x40 terminal.
func BenchmarkDemoFirstFrame(b *testing.B) {
	program := build(b)
	for b.Loop() {
		p := newProcess(b, program, "demo").onTerminal()
		p.await(`Fargate on-demand`)
		b.StopTimer()
		p.press("q")
		p.wantStatus(0)
		b.StartTimer()
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/start")
}

// BenchmarkWatchQuietAccount reports the share of one core that the console takes once it has loaded
// an account that makes a call every three seconds. The fake's own work is not counted.
func BenchmarkWatchQuietAccount(b *testing.B) {
	const every, settle, sample = 3 * time.Second, 20 * time.Second, 30 * time.Second
	program := build(b)
	awstest.Start(b).Log(awstest.Series(awstest.Record{Time: time.Now().Add(-model.LiveWindow), Action: "DescribeTasks"}, int(time.Hour/every), every)...)
	p := newProcess(b, program).onTerminal()
	p.await("Cluster resource read")
	time.Sleep(settle)
	before := cpuTime(b, p.cmd.Process.Pid)
	for b.Loop() {
		time.Sleep(sample)
	}
	b.ReportMetric(100*(cpuTime(b, p.cmd.Process.Pid)-before).Seconds()/b.Elapsed().Seconds(), "%core")
	p.press("q")
	p.wantStatus(0)
}

// cpuTime is the user and system time in /proc/PID/stat, which counts in hundredths of a second.
func cpuTime(b *testing.B, pid int) time.Duration {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		b.Fatal(err)
	}
	var total time.Duration
	for _, field := range strings.Fields(string(stat))[13:15] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			b.Fatal(err)
		}
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}
