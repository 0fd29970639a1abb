package ui

import (
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
)

func TestLettersAreTextWhileTyping(t *testing.T) {
	for _, script := range []string{"/ q", "f q", "p down down down down q"} {
		d := open(t, live, Options{}, 80, 24).press(script)
		if d.quit {
			t.Errorf("%q quit", script)
		}
		if !d.press("ctrl+c").quit {
			t.Errorf("ctrl+c did not quit after %q", script)
		}
	}
	if !open(t, live, Options{}, 80, 24).press("p q").quit {
		t.Error("q did not quit from a number field")
	}
}

func TestPlanAnswersAsItIsTyped(t *testing.T) {
	d := open(t, live, Options{}, 100, 30).press("p").shows("It takes 225 s", "image pulls")
	d.press("100").shows("It fits in one burst")
	d.press("0 down down space").shows("It takes 45 s, limited by Fargate Spot")
	d.press("up 11").shows("must be from 1 to 10, not 11")
	d.press("backspace").shows("It takes 49 s, limited by Fargate RunTask")
	d.press("down down down ListClusters").shows("is not ACTION=N")
	d.press("=2050").shows("It takes 100 s, limited by Cluster read")
}

func TestMouse(t *testing.T) {
	d := open(t, live, Options{Mouse: true}, 160, 48)
	d.click("Cluster resource read").shows("›● Cluster resource read")
	d.send(tea.MouseWheelMsg{Button: tea.MouseWheelUp})
	d.shows("›▲ Fargate on-demand").click("Fargate on-demand").shows("esc back")
	d.click("p plan").shows("will this job fit?")
	if open(t, live, Options{}, 80, 24).View().MouseMode != tea.MouseModeNone {
		t.Error("the mouse is taken without being asked for")
	}
}

func TestOneSnapshotAtATime(t *testing.T) {
	var asked []time.Time
	d := open(t, world(func(v model.View) *model.Snapshot { asked = append(asked, v.Window.To); return live(v) }), Options{}, 80, 24)
	asked = nil
	_, first := d.Update(namedKeys["left"])
	if d.press("left left"); len(asked) != 0 {
		t.Fatalf("asked %v while a snapshot was on its way", asked)
	}
	d.send(first())
	if want := []time.Time{ago(time.Second), ago(3 * time.Second)}; !slices.Equal(asked, want) {
		t.Errorf("asked for %v, want %v", asked, want)
	}
}

func TestTheFirstRefreshesComeQuickly(t *testing.T) {
	d := open(t, live, Options{}, 80, 24)
	var waits []time.Duration
	d.every = func(wait time.Duration, _ func(time.Time) tea.Msg) tea.Cmd {
		waits = append(waits, wait)
		return nil
	}
	for range openingTicks {
		d.took = 0
		d.send(tickMsg(noon))
	}
	if waits[0] > time.Second/5 || waits[len(waits)-1] != time.Second {
		t.Errorf("it waits %v", waits)
	}
}
