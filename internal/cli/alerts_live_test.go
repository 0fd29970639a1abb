package cli

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/alert"
)

// alertsOf returns the events of a live run on the default sources, for as long as a script runs.
func (s simulation) alertsOf(script func()) (events []alert.Event) {
	s.t.Helper()
	set := settings{zone: time.UTC, masks: &masks{}}
	env := environment{stderr: &messages{out: s.t.Output(), masks: set.masks}, network: s.Server}
	request := set.request(windowFlags{}, 0)
	sources, err := newLiveSources(s.t.Context(), env, set, request.Window, new(outputFile), new(outputFile))
	if err != nil {
		s.t.Fatal(err)
	}
	live, err := sources.openToFollow(s.t.Context(), request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer live.Close()
	see := func(news []alert.Event, _ string) {
		for _, e := range news {
			s.t.Logf("after %s: %s", time.Since(simulatedStart), strings.Join(e.Lines, "\n"))
		}
		events = append(events, news...)
	}
	looks := 0
	look := func() *model.Snapshot {
		if looks++; looks <= 2 { // looks that were held up must not cost the events after them
			time.Sleep(10 * time.Second)
		}
		return overview(live)
	}
	work := func(context.Context) error { script(); return nil }
	if err := live.Follow(s.t.Context(), newAlerts(env.stderr, set, nil, toLog).during(live, look, see, work)); err != nil {
		s.t.Fatal(err)
	}
	return events
}

func TestTheRealSourcesTellOfAnIncidentAndOfAnOutage(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.HideIncident("quiet", "burst", 6*time.Minute)
		events := s.alertsOf(func() {
			time.Sleep(2 * time.Minute)
			s.FailRegion(awstest.Region, awstest.Expired)
			time.Sleep(time.Minute)
			s.HealRegion(awstest.Region)
			time.Sleep(2 * time.Minute)
		})
		want := []alert.Kind{alert.Throttled, alert.Recovered, alert.Blind, alert.Recovered}
		if !slices.EqualFunc(events, want, func(e alert.Event, kind alert.Kind) bool { return e.Kind == kind }) || events[0].Culprit != "culprit (Boto3)" {
			t.Errorf("want %v, with the culprit", want)
		}
	})
}
