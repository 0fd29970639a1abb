//go:build unix && integration

package cli

import (
	"os/exec"
	"strings"
	"testing"
)

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	_, url := startServing(t)
	promtool := exec.Command("promtool", "check", "metrics")
	promtool.Stdin = strings.NewReader(fetchUntil(t, url+"/metrics", throttledSeven, "headroom_seconds_to_throttle{"))
	if out, err := promtool.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
