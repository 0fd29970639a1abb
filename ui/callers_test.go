package ui

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

func TestOneFixForSeveralBucketsIsGivenOnce(t *testing.T) {
	apply := live.changed(func(s *model.Snapshot) {
		board := &s.Boards[0]
		incident := func(id quotas.ID, workers float64, text string) model.Incident {
			change := model.Change{Kind: "concurrency", Caller: "traefik-task", Value: seen(workers)}
			return model.Incident{Bucket: id, Culprit: change.Caller, CulpritShare: 1, Remedies: []model.Remedy{{Text: text, Changes: []model.Change{change}}}}
		}
		board.Incidents = []model.Incident{incident("service-read", 2, "Use two."), incident("service-modify", 1, "Use one."), incident("tag-read", 2, "Use two.")}
	})
	open(t, apply, Options{}, 120, 36).press("c").shows("Service read, Tag read: Use two.", "Service modify: Use one.")
}

func TestACallerThatTheFixChangesIsNoBystander(t *testing.T) {
	board := &model.Board{Incidents: []model.Incident{{
		Culprit: "deploy", CulpritShare: 0.9, OtherCauses: []string{"cron"}, Throttled: 900,
		Victims:  []model.Victim{{Name: "cron", Throttled: 30}, {Name: "dashboard", Throttled: 20}},
		Remedies: []model.Remedy{{Text: "Start cron later."}},
	}}, OtherServices: []model.ServiceUse{{Callers: []model.Part{{Name: "dashboard", Throttled: 99}}}}}
	alone := open(t, quiet.changed(func(s *model.Snapshot) { s.Boards[0] = *board }), Options{}, 100, 30).press("c").inOrder("deploy", "cron", "dashboard")
	if alone.press("j").lacks("Victim of"); !strings.HasPrefix(alone.cells("dashboard"), "dashboard victim") {
		t.Errorf("the bystander's row is %q", alone.cells("dashboard"))
	}

	shared := live.changed(func(s *model.Snapshot) {
		in := board.Incidents[0]
		in.Bucket, in.Culprit, in.OtherCauses = s.Boards[0].Buckets[0].ID, "", []string{s.Boards[0].Buckets[0].Callers[0].Name}
		in.Victims[0].Name = in.OtherCauses[0]
		s.Boards[0].Incidents = []model.Incident{in}
	})
	console := open(t, shared, Options{}, 160, 48)
	console.shows("(also a cause) had 30 calls", " cause  ")
	console.press("c").shows(" cause  ", "Along with", "Start cron later.")
}

func TestACulpritsHarmIsThatOfItsIncidents(t *testing.T) {
	about := func(n float64) model.Figure { return model.Figure{Value: n, Basis: model.Estimated} }
	story := func(own model.Figure, incidents ...model.Figure) *driver {
		return open(t, live.changed(func(s *model.Snapshot) {
			board := &s.Boards[0]
			in := board.Incidents[0]
			board.Buckets[0].Callers[0].Failed, board.Incidents = own, nil
			for _, in.Failed = range incidents {
				board.Incidents = append(board.Incidents, in)
			}
		}), Options{}, 80, 24).press("c")
	}
	story(about(5), about(12), about(8)).shows("About 20 calls failed for good", "381 of its own calls. ~5 of them failed for good")
	story(about(0), about(1)).shows("About 1 call failed for good", "381 of its own calls. None seems to have failed for good").lacks("Only delay")
	story(about(0), about(0)).shows("Only delay")
	story(about(0), about(0), model.Figure{}).lacks("Only delay")
	story(about(5), about(12)).press("j").shows("31 of its own calls").lacks("Harm")
}

func TestAShareOfTheWindowSaysHowLongThatIs(t *testing.T) {
	for _, c := range []struct {
		size       draw.Area
		keys, want string
	}{
		{draw.Area{Width: 80, Height: 24}, "", "87% in 30m"},
		{draw.Area{Width: 160, Height: 48}, "", "whole window, 30m"},
		{draw.Area{Width: 80, Height: 24}, "enter", "SHARE, 30m"},
		{draw.Area{Width: 80, Height: 24}, "c", "SHARE, 30m"},
		{draw.Area{Width: 80, Height: 24}, "c enter", "87% of all taken in 30m"},
	} {
		halfHour := live.changed(func(s *model.Snapshot) { s.Window.From = ago(30 * time.Minute) })
		open(t, halfHour, Options{}, c.size.Width, c.size.Height).press(c.keys).shows(c.want)
	}
}

func TestTheBusiestOfACrowdIsNoCulprit(t *testing.T) {
	crowd := live.changed(func(s *model.Snapshot) { s.Boards[0].Incidents[0].CulpritShare = 0.1 })
	for script, want := range map[string]string{"": "traefik-task cause", "c": "traefik-task cause", "i": "many callers together"} {
		if d := open(t, crowd, Options{}, 100, 30).press(script); !strings.Contains(strings.Join(strings.Fields(d.screen()), " "), want) {
			t.Errorf("after %q there is no %q in\n%s", script, want, d.screen())
		}
	}
}
