//go:build integration

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// watchClients tails the csm feed. The feed takes no port 0, so it is offered one port after another until it holds one.
func watchClients(t *testing.T) (e engine, port string) {
	for n := 31001; n < 31100; n++ {
		port = strconv.Itoa(n)
		e = watch(t, "csm:"+port)
		health := model.Loading
		e.await(t, "word of the socket", func(s *model.Snapshot) bool {
			if i := slices.IndexFunc(s.Feeds, func(f model.Feed) bool { return f.Shows&model.OptIn != 0 }); i >= 0 {
				health = s.Feeds[i].Health
			}
			return health != model.Loading
		})
		if health == model.Live {
			return e, port
		}
	}
	t.Fatalf("it listens on no port: %+v", e.snapshot().Feeds)
	return e, ""
}

func TestAWSCLIReportsEachAttempt(t *testing.T) {
	const token = "session-token-value"
	awstest.Start(t).Fail("ListClusters", awstest.Always, awstest.Throttle)
	e, port := watchClients(t)

	// Its jitter decides only how soon the three attempts come.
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
