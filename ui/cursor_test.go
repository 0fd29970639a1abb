package ui

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestReplayOpensPausedAtTheWorstMoment(t *testing.T) {
	d := open(t, saved, replay, 100, 30).shows("PAUSED", "2026-03-09 14:29:01 UTC")
	d.wait(time.Minute).shows("14:29:01 UTC")
	d.press("left left right").shows("14:29:00 UTC").press("H H L").shows("14:28:00 UTC")
}

func TestReplayPlaysAtItsSpeedAndStopsAtTheEnd(t *testing.T) {
	d := open(t, saved, replay, 100, 30).press("space").wait(2*time.Second).shows("PLAYING 1×", "14:29:03 UTC")
	d.press("> > > <").wait(2*time.Second).shows("PLAYING 5×", "14:29:13 UTC")
	d.wait(time.Hour).shows("PAUSED", "14:32:05 UTC")
	d.press("space").shows("PLAYING", "13:32:06 UTC")
}

func TestReplayStaysInsideTheWindowAskedFor(t *testing.T) {
	opts := replay
	opts.View.Window = model.Span{From: ago(5 * time.Minute), To: ago(2 * time.Minute)}
	d := open(t, saved, opts, 100, 30).press("L L L").shows("14:30:05 UTC").press("H H H H").shows("14:27:06 UTC")
	if from := d.view().Window.From; !from.Equal(opts.View.Window.From) {
		t.Errorf("the window starts at %v", from)
	}
}

func TestJumpBetweenIncidents(t *testing.T) {
	d := open(t, saved, replay, 100, 30)
	d.press("N").shows("13:44:05 UTC", "›● Cluster resource read").press("N").shows("no earlier incident")
	d.press("n").shows("14:29:01 UTC", "›✖ Service read").press("n").shows("no later incident")
	open(t, live, Options{}, 100, 30).press("i j").shows("outside this window").press("enter").shows("13:44:05 UTC")
}

// running is a live world whose clock the test moves.
func running(now *time.Time) world {
	return func(v model.View) *model.Snapshot {
		if v.Window.To.IsZero() {
			v.Window.To = *now
		}
		s := live(v)
		s.Now = *now
		return s
	}
}

func TestPauseFreezesTheViewAndResumesAtNow(t *testing.T) {
	now := noon
	d := open(t, running(&now), Options{}, 80, 24).press("space")
	frozen, timeline := d.shows("PAUSED").screen(), d.row("◆ 0s before now")
	now = now.Add(time.Minute)
	if later := d.wait(time.Minute).row("─ 1m before now"); d.screen() != strings.Replace(frozen, timeline, later, 1) {
		t.Errorf("the paused screen changed to\n%s", d.screen())
	}
	d.press("space").shows("LIVE", "14:33:05 UTC")
}

func TestAPausedCursorCanStepIntoTheTimeThatHasPassed(t *testing.T) {
	now := noon
	d := open(t, running(&now), Options{}, 80, 24).press("space")
	now = now.Add(5 * time.Minute)
	d.wait(5*time.Minute).press("L").shows("PAUSED", "14:33:05 UTC", "4m before now")

	until := Options{View: model.View{Window: model.Span{To: ago(time.Minute)}}}
	open(t, live, until, 80, 24).press("left").wait(time.Hour).press("}").shows("14:31:05 UTC")
	open(t, saved, replay, 80, 24).wait(time.Hour).press("}").shows("14:32:05 UTC")
}

func TestRewoundCursorPlaysUntilItCatchesUp(t *testing.T) {
	now := noon
	d := open(t, running(&now), Options{}, 80, 24).press("right").shows("LIVE")
	d.press("H space > > >").wait(time.Second).shows("PLAYING 10×", "14:31:15 UTC", "50s before now")
	d.wait(5*time.Second).shows("LIVE", "14:32:05 UTC")
	d.press("H H r").shows("LIVE")
}

func TestLiveWindowIsHalfAnHourOrTheZoom(t *testing.T) {
	d := open(t, live, Options{}, 80, 24)
	for _, step := range []struct {
		keys         string
		zoom, window time.Duration
	}{
		{"", 30 * time.Minute, 30 * time.Minute},
		{"+", 5 * time.Minute, 30 * time.Minute},
		{"+++++", time.Minute, 30 * time.Minute},
		{"------------", 24 * time.Hour, 24 * time.Hour},
	} {
		v := d.press(step.keys).view()
		if v.ChartSpan != step.zoom || !v.Window.From.Equal(ago(step.window)) || !v.Window.To.IsZero() {
			t.Errorf("after %q the view is %+v", step.keys, v)
		}
	}
}

func TestAReplayOfManyDaysLooksBackOne(t *testing.T) {
	if from := open(t, saved, replay, 80, 24).view().Window.From; !from.IsZero() {
		t.Errorf("the window of an hour's data starts at %v", from)
	}
	days := saved.changed(func(s *model.Snapshot) { s.Held.From = noon.AddDate(0, 0, -90) })
	if from := open(t, days, replay, 80, 24).view().Window.From; !from.Equal(time.Date(2026, 3, 8, 14, 0, 0, 0, time.UTC)) {
		t.Errorf("the window starts at %v", from)
	}
}

func TestASlowStepBackSaysThatItIsReading(t *testing.T) {
	d := open(t, live, Options{}, 80, 24)
	_, answer := d.Update(namedKeys["left"])
	d.wait(time.Second).shows("READING").send(answer())
	d.shows("PAUSED", "14:32:04")
}
