package ui

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/alert"
)

func TestALiveRunsEventsReachTheDesktopAlsoWhilePaused(t *testing.T) {
	for _, bell := range []bool{true, false} {
		var events []alert.Event
		d := open(t, quiet, Options{Bell: bell, Alerts: func() (news []alert.Event, title string) {
			news, events = events, nil
			return news, "BLIND: prod"
		}}, 80, 24).press("space")
		for _, kind := range []alert.Kind{alert.Blind, alert.Recovered} {
			events = []alert.Event{{Kind: kind, Headline: string(kind), Lines: []string{string(kind), "Why."}}}
			d.wait(time.Second)
		}
		if bell && (d.bells != 1 || !slices.Equal(d.notified, []string{"blind", "recovered"})) || !bell && d.bells+len(d.notified) > 0 {
			t.Errorf("with Bell %v it rang %d times and notified of %q", bell, d.bells, d.notified)
		}
		if title := d.View().WindowTitle; title != "BLIND: prod - headroom" {
			t.Errorf("the title is %q", title)
		}
	}
}

func TestTheDemoRingsOnceForARiskAndOnceForItsThrottles(t *testing.T) {
	state, elapsed, throttledAgo := model.StateIdle, time.Duration(0), time.Duration(0)
	d := open(t, quiet.changed(func(s *model.Snapshot) {
		s.Now, s.Boards[0].Buckets[0].State = s.Now.Add(elapsed), state
		if throttledAgo > 0 {
			s.Boards[0].Buckets[0].LastThrottle = s.Now.Add(-throttledAgo)
		}
	}), Options{Bell: true, Label: "DEMO"}, 80, 24).start()
	rang := func(want int) {
		t.Helper()
		for range 3 {
			elapsed += 10 * time.Second
			d.wait(time.Second)
		}
		if d.bells != want || len(d.notified) != want {
			t.Fatalf("it rang %d times and notified of %q, want %d of each", d.bells, d.notified, want)
		}
	}
	rang(0)
	state = model.StateAtRisk
	rang(1)
	for _, throttledAgo = range []time.Duration{time.Second, time.Minute, time.Second} {
		state = model.StateThrottled
		rang(2)
	}
	if title := d.View().WindowTitle; title != d.notified[1]+" - DEMO - headroom" {
		t.Errorf("the title is %q, after %q", title, d.notified)
	}
}

func TestAReplayRingsOnlyWhileItPlays(t *testing.T) {
	throttled := false
	engine := quiet.changed(func(s *model.Snapshot) {
		if s.Now = (time.Time{}); throttled {
			s.Boards[0].Buckets[0].State, s.Boards[0].Buckets[0].LastThrottle = model.StateThrottled, s.Window.To
		}
	})
	d := open(t, engine, Options{Bell: true, Replay: true}, 80, 24).start()
	throttled = true
	if d.press("H H space").wait(time.Second); d.bells != 0 {
		t.Errorf("it rang %d times for what the user moved to", d.bells)
	}
	throttled = false
	d.press("space H space")
	throttled = true
	if d.wait(time.Second).wait(time.Second); d.bells != 1 {
		t.Errorf("it rang %d times while playing, want 1", d.bells)
	}
}
