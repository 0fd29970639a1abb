//go:build integration

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/awstest"
	"github.com/headroom/headroom/model"
)

func TestAWSCLIReportsEachAttempt(t *testing.T) {
	const token = "session-token-value"
	awstest.Start(t).Fail("ListClusters", awstest.Always, awstest.Throttle)
	port := freePort(t)
	e := watch(t, "csm:"+port)
	e.await(t, "the socket", func(s *model.Snapshot) bool {
		return slices.ContainsFunc(s.Feeds, func(f model.Feed) bool { return f.Shows&model.OptIn != 0 && f.Health == model.Live })
	})

	cli := exec.CommandContext(t.Context(), program(t, "awscli", "aws"), "ecs", "list-clusters")
	cli.Env = append(os.Environ(), "AWS_CSM_ENABLED=true", "AWS_CSM_PORT="+port, "AWS_MAX_ATTEMPTS=3", "AWS_SESSION_TOKEN="+token)
	if output, _ := cli.CombinedOutput(); !strings.Contains(string(output), "ThrottlingException") {
		t.Fatalf("the CLI was not throttled: %s", output)
	}
	e.await(t, "three throttled attempts", func(s *model.Snapshot) bool {
		calls, throttled := demand(s)
		return calls == 3 && throttled == 3
	})

	board := e.snapshot().Boards[0]
	if board.Target != (model.Target{Account: awstest.Account, Region: awstest.Region}) || board.Buckets[0].Callers[0].Name != "AWS CLI" {
		t.Errorf("got %v, called by %+v", board.Target, board.Buckets[0].Callers)
	}
	if all := fmt.Sprintf("%+v", e.snapshot()); strings.Contains(all, token) || strings.Contains(all, awstest.AccessKey) {
		t.Error("the snapshot holds credentials")
	}
}
