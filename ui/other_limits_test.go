package ui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestAnotherLimitIsListedWithItsTimesAndCharted(t *testing.T) {
	first, last := ago(4*time.Minute), ago(3*time.Minute)
	w := failingStarts.changed(func(s *model.Snapshot) {
		s.Boards[0].OtherLimitSpans = map[model.OtherLimit]model.Span{model.SecretsThrottle: {From: first, To: last.Add(time.Second)}}
		s.Boards[0].Launches[0].Activity = []model.Activity{{Time: first, Count: 400, Lost: 400}, {Time: last, Count: 12, Lost: 12}}
	})
	for _, size := range sizes {
		d := open(t, w, Options{}, size.Width, size.Height).press("i").shows("service:checkout · Tasks launched")
		if got := strings.Trim(d.cells("›▲"), "│ "); got != "›▲ secrets throttled 412 errors 14:28:05 1m1s affects service:checkout" {
			t.Errorf("at %d columns the row is %q", size.Width, got)
		}
	}
	inNoGroup := w.changed(func(s *model.Snapshot) { s.Boards[0].Launches = nil })
	if got := open(t, inNoGroup, Options{}, 80, 24).press("i").lacks("Tasks launched").cells("›▲"); got != "›▲ secrets throttled 412 errors 14:28:05 1m1s ?" {
		t.Errorf("with no group the row is %q", got)
	}
}

func TestTheIncidentsTabCountsOtherLimits(t *testing.T) {
	open(t, failingStarts, Options{}, 160, 48).shows("incidents (1)")
}

func TestTheSchedulersThrottlesAreListedOnce(t *testing.T) {
	var launches []model.Call
	for i := range 120 {
		id := fmt.Sprint("task", i)
		launches = append(launches, model.Call{
			Kind: model.TaskEvent, Time: ago(9 * time.Second), Created: ago(10 * time.Second), Target: prod, EventID: id,
			Launch: model.Launch{Known: true, OnDemand: 1, Tasks: []model.Task{{ARN: id}}}, Attempt: &model.Attempt{Group: "service:web", TaskIDs: []string{id}},
		})
	}
	event := func(name string, age time.Duration) model.Call {
		return model.Call{Kind: model.ServiceEvent, Time: ago(age), Target: prod, Action: name, Other: model.SchedulerThrottled, Attempt: &model.Attempt{}}
	}
	incidents := func(events ...model.Call) *driver {
		mirror := model.New(model.Options{})
		mirror.Add(model.Batch{Calls: append(events, launches...), Covered: model.Span{From: ago(20 * time.Minute), To: noon}})
		return open(t, mirror, Options{Replay: true}, 120, 36).press("r i")
	}
	whileEmpty := event("ECS_OPERATION_THROTTLED", 8*time.Second)
	incidents(whileEmpty).shows("incidents (1)", "›✖ Fargate on-demand").lacks("scheduler throttled").press("d").lacks("scheduler throttled")
	for _, other := range []model.Call{event("SERVICE_DISCOVERY_OPERATION_THROTTLED", 8*time.Second), event("ECS_OPERATION_THROTTLED", 15*time.Minute)} {
		incidents(whileEmpty, other).shows("incidents (2)", "›✖ Fargate on-demand", "▲ scheduler throttled")
	}
}
