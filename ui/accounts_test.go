package ui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

func TestSwitchingAccounts(t *testing.T) {
	d := open(t, organisation, Options{}, 100, 30).shows("(1 of 3)")
	d.press("tab").shows("staging · 111122223333 · eu-south-2", "Confirm Fargate's limits").press("d").shows("burst 25, refill 5/s").press("esc")
	d.press("o j enter").shows("777788889999 · us-west-2", "(3 of 3)")
	d.press("tab").shows("(1 of 3)")
}

func TestAnAccountThatHasRecoveredIsNotRed(t *testing.T) {
	recovered := live.changed(func(s *model.Snapshot) { s.Boards[0].Buckets[0].Forecast = model.Forecast{Known: true} })
	listed := func(w world) draw.Ink {
		return open(t, w, Options{}, 80, 24).press("o").ink("throttled  prod") & draw.ColourBits
	}
	if before, after := listed(live), listed(recovered); before != draw.Bad || after != draw.Warning {
		t.Errorf("its ink went from %d to %d", before, after)
	}
}

func TestAnAccountsRowNeverShowsNoLossWhileThereIsOne(t *testing.T) {
	if got := open(t, failingStarts, Options{}, 80, 24).press("o").cells("›▲"); !strings.HasSuffix(got, "us-east-1 415 not started service:checkout") {
		t.Errorf("with lost launches the row is %q", got)
	}
	onlyCalls := failingStarts.changed(func(s *model.Snapshot) { s.Boards[0].Launches = nil })
	open(t, onlyCalls, Options{}, 80, 24).press("o").shows("2457 outside ECS")
	open(t, failingStarts, Options{}, 160, 48).press("o").inOrder("THROTTLED", "LAUNCHES", "WORST").shows("415 not started")
}

func TestAnAccountsRowHasTheHeadroomOfTheBucketThatItNames(t *testing.T) {
	tighter := organisation.changed(func(s *model.Snapshot) {
		s.Boards[0].Buckets[1].Headroom, s.Boards[1].Buckets[0].Headroom = seen(0.17), seen(0.3)
	})
	d := open(t, tighter, Options{}, 80, 24).press("o")
	if got := d.cells("›✖"); !strings.HasSuffix(got, "Service read 0.54×") {
		t.Errorf("the row is %q", got)
	}
	d.press("s s s").shows("by headroom").inOrder("0.3×", "0.54×")
}

func TestAccountsOfOneNameAreToldApart(t *testing.T) {
	const alias = "production-workloads-of-the-payments-team"
	twins := organisation.changed(func(s *model.Snapshot) {
		s.Boards[0].Alias, s.Boards[1].Alias, s.Boards[1].State = alias, alias, model.StateAtRisk
	})
	d := open(t, twins, Options{}, 80, 24).shows("444455556666 prod")
	d.press("o").shows("throttled 444455556666 p", "111122223333 p")
	open(t, twins, Options{}, 120, 36).shows("▲ 111122223333 "+alias, alias+" · 444455556666 · us-east-1")
	open(t, twins, Options{}, 160, 48).press("o").shows("at risk    production", "  111122223333  eu-south-2")

	twoRegions := twins.changed(func(s *model.Snapshot) { s.Boards[1].Target.Account = prod.Account })
	open(t, twoRegions, Options{}, 120, 36).shows("▲ " + alias + " eu-south-2")
}

func TestTheAccountOnShowStaysWhileItIsLookedInto(t *testing.T) {
	var overtaken bool
	// Staging is the worst in the past, and once it has overtaken prod.
	w := world(func(v model.View) *model.Snapshot {
		s := organisation(v)
		if overtaken || s.Window.To.Before(noon) {
			s.Boards[0], s.Boards[1] = s.Boards[1], s.Boards[0]
		}
		s.Focus = max(slices.IndexFunc(s.Boards, func(b model.Board) bool { return b.Target == v.Focus }), 0)
		return s
	})
	for script, back := range map[string]string{"H": "r", "space": "space", "i": "esc", "c enter": "b", "u H": "r b"} {
		overtaken = false
		d := open(t, w, Options{}, 100, 30).press(script)
		overtaken = true
		d.wait(time.Second).shows("headroom  prod ·").press(back).shows("headroom  staging ·")
	}
}

func TestAnAccountWithNoDataNamesNoWorstBucket(t *testing.T) {
	if got := open(t, denied, Options{}, 80, 24).press("o").cells("›?"); !strings.HasSuffix(got, "us-east-1 ?") {
		t.Errorf("the row is %q", got)
	}
	open(t, totalsOnly, Options{}, 80, 24).press("o").inOrder("WORST", "read", "UNKNOWN")
}
