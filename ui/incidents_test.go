package ui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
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
	first := d.press("i").shows("With fix 1", "412 throttled, ~12 failed", "0 throttled").row("100┤")
	if d.press("2").shows("With fix 2", "3 throttled", "Traefik refreshSeconds 120").row("100┤") == first {
		t.Error("the chart did not change")
	}
	d.press("9").shows("With fix 2").press("j k").shows("With fix 1")
}

func TestARemedyThatOnlyEasesIsNotGreen(t *testing.T) {
	in := model.Incident{Remedies: []model.Remedy{{Text: "Stops it."}, {Text: "Eases it.", Partial: true}}}
	for remedy, want := range []draw.Ink{draw.Good, draw.Warning} {
		if got := fixFacts(in, remedy)[0].Value[0]; got.Ink&draw.ColourBits != want {
			t.Errorf("%q has ink %d, want %d", got.Text, got.Ink&draw.ColourBits, want)
		}
	}
}

func TestAHigherLimitIsChartedToItsOwnScale(t *testing.T) {
	raised := live.changed(func(s *model.Snapshot) {
		s.Boards[0].Incidents[0].Remedies[1].Changes = []model.Change{{Kind: "limit"}}
	})
	open(t, raised, Options{}, 120, 36).press("i").lacks("230┤").press("2").shows("100┤", "230┤")
}

func TestASettingThatTakesAListIsNotShownAsAFlagToType(t *testing.T) {
	facts := fixFacts(model.Incident{Remedies: []model.Remedy{{Settings: []model.Setting{{Tool: "AWS CLI", Name: "--services", Value: "10", Lists: true}}}}}, 0)
	if got := facts[1].Value.String(); got != "AWS CLI --services with 10 names" {
		t.Error(got)
	}
}

func TestTheSelectedIncidentStaysSelectedAsTimeMoves(t *testing.T) {
	d := open(t, estate(), ownScreen, 120, 36).press("i /tag enter j esc").shows("›✖ Tag read")
	tags := d.scene().worstIncident("tag-read").Span
	for _, at := range []time.Time{tags.To.Add(-3 * time.Second), tags.To.Add(-time.Minute), tags.To.Add(time.Minute)} {
		d.send(seekMsg(at))
		d.shows("›✖ Tag read")
	}
}

func TestAFixIsChosenForOneIncidentOnly(t *testing.T) {
	open(t, estate(), ownScreen, 120, 36).press("i 2").shows("With fix 2").press("H").shows("With fix 2").press("tab").shows("With fix 1")
}

func TestSupportIsNotRuledOutWithoutAFixThatWasChecked(t *testing.T) {
	open(t, live, Options{}, 200, 60).press("i").shows("probably not")
	unchecked := live.changed(func(s *model.Snapshot) { s.Boards[0].Incidents[0].Remedies = nil })
	open(t, unchecked, Options{}, 200, 60).press("i").shows("Needed    not known")
}

func TestIncidentsOfOneBucketAreSelectedApart(t *testing.T) {
	twice := live.changed(func(s *model.Snapshot) { s.Timeline[0].Bucket = s.Timeline[1].Bucket })
	if got := open(t, twice, Options{}, 100, 30).press("i j left").cells("›"); !strings.Contains(got, "Service read 9 13:42:05") {
		t.Errorf("the selected row is %q", got)
	}
}
