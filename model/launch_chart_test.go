package model_test

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestAConsolesViewHasTheActivityOfLaunchesAndOtherServices(t *testing.T) {
	m := mirrorOf(scaleOut(), withIDs("run", refusedRunTasks(3, "RESOURCE:MEMORY", 5)))
	board := m.Snapshot(model.View{ChartSpan: time.Hour}).Boards[0]
	for name, c := range map[string]struct{ got, want []model.Activity }{
		"checkout": {board.Launches[0].Activity, []model.Activity{{Time: at(10), Count: 12, Lost: 0}, {Time: at(50), Count: 0, Lost: 8}}},
		"job":      {board.Launches[1].Activity, []model.Activity{{Time: at(5), Count: 0, Lost: 3}}},
		"SSM":      {board.OtherServices[0].Activity, []model.Activity{{Time: at(20), Count: 61, Lost: 21}, {Time: at(200), Count: 99, Lost: 99}}},
		"SSM's last minute": {
			m.Snapshot(model.View{ChartSpan: time.Minute}).Boards[0].OtherServices[0].Activity, []model.Activity{{Time: at(200), Count: 99, Lost: 99}},
		},
		"a report's": {m.Snapshot(model.View{}).Boards[0].OtherServices[0].Activity, nil},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
	equal(t, "last lost", board.Launches[0].Reasons[0].Last, at(50))
	equal(t, "last throttle", board.OtherServices[0].LastThrottle, at(200))
}

func TestAReplayOpensAtAnotherServicesLastThrottle(t *testing.T) {
	equal(t, "worst", snapshotOf(to("kms", throttled(calls(5, "Decrypt", 30))), calls(1, "ListTasks", 300)).Worst, at(31))
}

func TestAMatchNamesItsGroupOrItsServicesAction(t *testing.T) {
	m := mirrorOf(scaleOut())
	equal(t, "group", m.Find(taskID("checkout", 0), model.ShowPeople)[0].Group, "service:checkout")
	for _, text := range []string{"Rate exceeded", "calling the GetParameters operation"} {
		match := m.Find(text, model.ShowPeople)[0]
		equal(t, text, match.Service+" "+match.Action, "ssm GetParameters")
	}
}
