package athena

import (
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestARepeatedClientTokenLaunchesNothingMore(t *testing.T) {
	mirror := model.New(model.Options{})
	for i, relaunch := range []string{"false", "true"} {
		mirror.Add(row{
			"called": time.Date(2027, 1, 1, 12, 0, i, 0, time.UTC).Format("2006-01-02T15:04:05"), "account_id": "111122223333", "region_name": "us-east-1",
			"action": "RunTask", "task_count": "2", "tasks": "FARGATE//arn:task/a FARGATE//arn:task/b", "calls": "1", "relaunch": relaunch,
		}.decode())
	}
	board := mirror.Snapshot(model.View{}).Boards[0]
	if len(board.Launches) != 1 || board.Launches[0].Launched != 2 {
		t.Errorf("got launches %+v", board.Launches)
	}
	for _, b := range board.Buckets {
		if b.ID == "fargate-on-demand" && b.Demand != 2 {
			t.Errorf("%d on-demand tokens were taken", b.Demand)
		}
	}
}
