package ui

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
)

func TestSelectionFollowsTheWorstUntilMoved(t *testing.T) {
	swap := false
	d := open(t, live.changed(func(s *model.Snapshot) {
		if b := s.Boards[0].Buckets; swap {
			b[0], b[2] = b[2], b[0]
		}
	}), Options{}, 80, 24).shows("›✖ Service read")

	swap = true
	d.wait(time.Second).shows("›● Cluster resource read")
	d.press("j j").shows("›✖ Service read")
	swap = false
	d.wait(time.Second).shows("›✖ Service read")
	d.press("j").shows("›▲ Fargate on-demand")
	d.press("esc").shows("›✖ Service read")
}

func TestFilterMatchesNamesActionsAndCallers(t *testing.T) {
	for query, want := range map[string]string{"TAG-read": "Tag read", "stoptask": "Cluster resource modify", "terraform": "Service read"} {
		d := open(t, live, Options{}, 80, 24).press("/"+query+" enter").shows(want, "1 bucket").lacks("Fargate Spot")
		d.press("esc").shows("Fargate Spot")
	}
}

func TestLettersAreTextWhileTyping(t *testing.T) {
	for _, script := range []string{"/ q", "f q", "p up q"} {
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

func TestSortKeepsTheSelection(t *testing.T) {
	screen := open(t, live, Options{}, 80, 24).press("s").shows("by name", "›✖ Service read").screen()
	if strings.Index(screen, "Cluster resource read") > strings.Index(screen, "Fargate on-demand") {
		t.Errorf("not in order of name:\n%s", screen)
	}
}

func TestFargateGaugesStayWhileTheRestScroll(t *testing.T) {
	d := open(t, live, Options{}, 60, 16).press("a")
	for range 23 {
		d.shows("Fargate on-demand", "Fargate Spot", "Fargate RunTask", "›").press("j")
	}
}

func TestThrottlingNowIsToldFromRecovered(t *testing.T) {
	at := func(last time.Duration) world {
		return live.changed(func(s *model.Snapshot) {
			b := &s.Boards[0].Buckets[0]
			b.LastThrottle, b.Forecast = ago(last), model.Forecast{Known: true}
		})
	}
	open(t, at(time.Second), Options{}, 80, 24).shows("throttling now")
	open(t, at(lag+time.Second), Options{}, 80, 24).shows("throttling as of 2m ago")
	open(t, at(lag+2*time.Minute), Options{}, 80, 24).shows("recovered 4m ago")
	holed := at(lag + 2*time.Minute).changed(func(s *model.Snapshot) { s.Boards[0].Gaps = []model.Span{{From: ago(lag + time.Minute), To: ago(lag)}} })
	open(t, holed, Options{}, 80, 24).shows("throttled 4m ago").lacks("recovered")
	blind := at(lag + 2*time.Minute).changed(func(s *model.Snapshot) { s.Boards[0].Buckets[0].Now = model.Level{} })
	open(t, blind, Options{}, 80, 24).shows("throttled 4m ago").lacks("recovered")
}

func TestLookAlikeErrorsAreNotGreen(t *testing.T) {
	clashing := quiet.changed(func(s *model.Snapshot) {
		s.Boards[0].OtherLimits = []model.OtherLimitCount{{Kind: model.ConcurrentRevision, Count: 6, Advice: "Serialise them."}}
	})
	open(t, clashing, Options{}, 80, 24).shows("OTHER LIMIT", "6 concurrent-revision", "Serialise them.")
}

func TestPasteFindsARequestAndGoesToItsSecond(t *testing.T) {
	d := open(t, live, Options{}, 80, 24).press("j")
	d.send(tea.PasteMsg{Content: "ThrottlingException: Rate exceeded\n\tstatus code: 400, request id: " + requestID + "\n"})
	d.shows("14:29:00", "was throttled").press("enter").shows("PAUSED", "14:29:01 UTC", "›✖ Service read")
}

func TestFilterThatMatchesNoBucketIsLookedUp(t *testing.T) {
	open(t, live, Options{}, 80, 24).press("/" + requestID + " enter").shows("was throttled")
	open(t, live, Options{}, 80, 24).press("/nonsense enter").shows("Not found")
}

func TestPlanAnswersAsItIsTyped(t *testing.T) {
	d := open(t, live, Options{}, 100, 30).press("p").shows("It takes 225 s", "image pulls")
	d.press("100").shows("It fits in one burst")
	d.press("0 down down space").shows("It takes 45 s, limited by Fargate Spot")
	d.press("up 11").shows("1 to 10 tasks, not 11")
	d.press("backspace").shows("It takes 49 s, limited by Fargate RunTask")
	d.press("down down down ListClusters").shows("is not ACTION=N")
	d.press("=2050").shows("It takes 100 s, limited by Cluster read")
}

func TestSwitchingAccounts(t *testing.T) {
	d := open(t, organisation, Options{}, 100, 30).shows("(1 of 3)")
	d.press("tab").shows("staging · 111122223333 · eu-south-2", "confirm 25/5")
	d.press("o j enter").shows("777788889999 · us-west-2", "(3 of 3)")
	d.press("tab").shows("(1 of 3)")
}

func TestSaveExportsTheWindowOnScreenWithoutPeople(t *testing.T) {
	var got model.View
	var failure error
	save := func(v model.View) (string, error) { got = v; return "headroom.md", failure }
	d := open(t, live, Options{View: model.View{Privacy: model.ShowPeople}, Save: save}, 80, 24).press("H e").shows("Saved headroom.md")
	want := model.View{Window: model.Span{From: ago(31 * time.Minute), To: ago(time.Minute)}, Focus: prod, Privacy: model.MaskPeople}
	if got != want {
		t.Errorf("saved %+v, want %+v", got, want)
	}
	d.wait(noticeLifetime).lacks("Saved")
	failure = errors.New("disk full")
	d.press("e").shows("Not saved: disk full")
}

func TestActionsRun(t *testing.T) {
	waves := 0
	open(t, live, Options{Actions: []Action{{"w", "launch wave", func() { waves++ }}}}, 80, 24).shows("w launch wave").press("w x")
	if waves != 1 {
		t.Errorf("%d waves, want 1", waves)
	}
}

func TestBellRingsOnceWhenABucketTurnsAtRisk(t *testing.T) {
	for bell, want := range map[bool]int{true: 1, false: 0} {
		state := model.StateIdle
		d := open(t, quiet.changed(func(s *model.Snapshot) { s.Boards[0].Buckets[0].State = state }), Options{Bell: bell}, 80, 24)
		d.wait(time.Second)
		state = model.StateAtRisk
		if d.wait(time.Second).wait(time.Second); d.bells != want {
			t.Errorf("with Bell %v it rang %d times, want %d", bell, d.bells, want)
		}
	}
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

func TestRunReturnsTheLastView(t *testing.T) {
	view, err := Run(t.Context(), live, Options{In: strings.NewReader("H+q"), Out: &bytes.Buffer{}})
	if err != nil || !view.Window.To.Equal(ago(time.Minute)) || view.History != 5*time.Minute {
		t.Errorf("Run = %+v, %v", view, err)
	}
}

func TestRunEndsQuietlyWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, live, Options{In: strings.NewReader(""), Out: io.Discard}); err != nil {
		t.Error(err)
	}
}
