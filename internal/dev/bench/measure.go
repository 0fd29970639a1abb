package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
)

// cost is what one run of a command took.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

// run runs a command on two threads and returns its cost. A nil output is discarded.
func run(command []string, output io.Writer) (cost, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", threads))
	var stderr lastLine
	cmd.Stdout, cmd.Stderr = output, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", command[0], err, stderr)
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), peakBytes(state)}, nil
}

// lastLine keeps the last write, which for a command that failed says why. Its warnings may be many.
type lastLine string

func (l *lastLine) Write(p []byte) (int, error) {
	*l = lastLine(p)
	return len(p), nil
}

// measure runs the commands in turn, so that a busy spell slows them alike,
// and returns the median times and the highest peak of each.
func measure(runs int, commands ...[]string) ([]cost, error) {
	walls, cpus := make([][]time.Duration, len(commands)), make([][]time.Duration, len(commands))
	costs := make([]cost, len(commands))
	for range runs {
		for i, command := range commands {
			c, err := run(command, nil)
			if err != nil {
				return nil, err
			}
			walls[i], cpus[i] = append(walls[i], c.wall), append(cpus[i], c.cpu)
			costs[i] = cost{median(walls[i]), median(cpus[i]), max(costs[i].peakBytes, c.peakBytes)}
		}
	}
	return costs, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func seconds(d time.Duration) string   { return fmt.Sprintf("%.2f s", d.Seconds()) }
func megabytes(bytes int64) string     { return fmt.Sprint(bytes/1e6, " MB") }
func ratio(d, of time.Duration) string { return fmt.Sprintf("%.2f", d.Seconds()/of.Seconds()) }
