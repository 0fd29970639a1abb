package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestVictimsNeverPushTheFixOut(t *testing.T) {
	crowded := live.changed(func(s *model.Snapshot) {
		in := &s.Boards[0].Incidents[0]
		in.Remedies[0].Text = "Mend it."
		for i := range 40 {
			in.Victims = append(in.Victims, model.Victim{Name: fmt.Sprint(strings.Repeat("long-", 20), i), Throttled: 1})
		}
	})
	open(t, crowded, Options{}, 160, 44).shows("Mend it.")
	for _, size := range sizes {
		open(t, crowded, Options{}, size.Width, size.Height).press("i").shows("Mend it.", "As it happened", "With fix 1")
	}
}

func TestADigitChartsAnotherRemedy(t *testing.T) {
	d := open(t, live, Options{}, 120, 36)
	if d.view().Charts {
		t.Error("the main screen pays for the incidents' charts")
	}
	first := d.press("i").shows("With fix 1", "412 throttled, ~12 failed for good", "0 throttled").row("100┤")
	if d.press("2").shows("With fix 2", "3 throttled", "Traefik refreshSeconds 120").row("100┤") == first {
		t.Error("the chart did not change")
	}
	d.press("9").shows("With fix 2").press("j k").shows("With fix 1")
}

func TestAHigherLimitIsChartedToItsOwnScale(t *testing.T) {
	raised := live.changed(func(s *model.Snapshot) {
		s.Boards[0].Incidents[0].Remedies[1].Changes = []model.Change{{Kind: "limit"}}
	})
	open(t, raised, Options{}, 120, 36).press("i").lacks("230┤").press("2").shows("100┤", "230┤")
}

func TestTheSelectedIncidentStaysSelectedAsTimeMoves(t *testing.T) {
	d := open(t, estate(), ownScreen, 120, 36).press("i /tag enter j esc").shows("›✖ Tag read")
	incidents := d.scene().Board.Incidents
	tags := incidents[slices.IndexFunc(incidents, func(in model.Incident) bool { return in.Bucket == "tag-read" })].Span
	for _, at := range []time.Time{tags.To.Add(-3 * time.Second), tags.To.Add(-time.Minute), tags.To.Add(time.Minute)} {
		d.grant(seekMsg(at))
		d.send(d.ask()())
		d.drawn = false
		d.shows("›✖ Tag read")
	}
}

func TestAFixIsChosenForOneIncidentOnly(t *testing.T) {
	open(t, estate(), ownScreen, 120, 36).press("i 2").shows("With fix 2").press("H").shows("With fix 2").press("tab").shows("With fix 1")
}

func TestSupportIsNotRuledOutWithoutAFixThatWasChecked(t *testing.T) {
	open(t, live, Options{}, 200, 60).press("i").shows("Probably not")
	unchecked := live.changed(func(s *model.Snapshot) { s.Boards[0].Incidents[0].Remedies = nil })
	open(t, unchecked, Options{}, 200, 60).press("i").shows("Not known. No change to the callers")
}

func TestIncidentsOfOneBucketAreSelectedApart(t *testing.T) {
	twice := live.changed(func(s *model.Snapshot) { s.Timeline[0].Bucket = s.Timeline[1].Bucket })
	if got := open(t, twice, Options{}, 100, 30).press("i j left").cells("›"); !strings.Contains(got, "Service read 9 13:42:05") {
		t.Errorf("the selected row is %q", got)
	}
}
