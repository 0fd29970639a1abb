package ui

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

func TestWhatIsBeingReadAndWhatIsNot(t *testing.T) {
	d := open(t, troubled, Options{}, 80, 40).shows("Service read, 14:19 · 40s left")
	d.press("d").shows("Service read: 14:18:05 to 14:20:05", "reasons why tasks fail to start", "SSM, EC2, ECR")
	whole := live.changed(func(s *model.Snapshot) {
		s.Boards[0].SeesLaunches, s.Feeds[0].Shows = true, s.Feeds[0].Shows|model.ShowsOtherServices
	})
	open(t, whole, Options{}, 80, 40).press("d").lacks("cannot show")
}

func TestTheHeaderKeepsItsHeightWhileASourceReads(t *testing.T) {
	for _, what := range []string{"Tag read", "Task definition modify and Cluster resource read"} {
		reading := live.changed(func(s *model.Snapshot) {
			s.Feeds[0].Reading, s.Feeds[0].Remaining = what, 35*time.Minute+36*time.Second
		})
		if row := open(t, reading, Options{}, 200, 60).row("reading " + what + " · 36m left"); strings.Contains(row, "buckets") {
			t.Errorf("the tabs share the row %q", row)
		}
	}
}

func TestTheForecastsRecordIsAddedUpOverTheBuckets(t *testing.T) {
	scored := live.changed(func(s *model.Snapshot) {
		s.Boards[0].Buckets[1].Forecast.Record = model.ForecastRecord{Missed: 2, Calm: 8}
	})
	d := open(t, scored, Options{}, 160, 36).press("d").shows("foresaw 5 of 8", "1 false alarm in 20")
	for _, want := range []string{"Service read 5 of 6 1 of 12", "Fargate on-demand 0 of 2 0 of 8"} {
		if got := d.cells(want[:12]); !strings.Contains(got, want) {
			t.Errorf("a row is %q, want %q", got, want)
		}
	}
}

func TestASourceInTroubleIsACaveatUnlessAnotherBoardTellsOfIt(t *testing.T) {
	failing := func(f model.Feed) *driver {
		f.Name, f.Health, f.Detail = "logs", model.Denied, "Sign in again."
		return open(t, organisation.changed(func(s *model.Snapshot) { s.Feeds = append(s.Feeds, f) }), Options{}, 120, 36)
	}
	failing(model.Feed{Target: model.Target{Account: "111122223333"}}).lacks("Sign in again.").press("tab").shows("logs: Sign in again.")
	failing(model.Feed{Profile: "expired"}).shows("logs in expired: Sign in again.").lacks("logs denied")
}

func TestADeniedSourceShowsNothing(t *testing.T) {
	const blind = "Bursts, throttled calls and callers are not shown."
	open(t, totalsOnly, Options{}, 120, 36).press("d").shows(blind)
	open(t, live, Options{}, 120, 36).press("d").lacks(blind)
}

const wouldAdd = "Allow cloudwatch:GetMetricStatistics to add CloudWatch's call counts."

// withoutCloudWatch lacks a permission that the user did not ask to use.
func withoutCloudWatch(w world) world {
	return w.changed(func(s *model.Snapshot) {
		s.Feeds[1] = model.Feed{Name: "cloudwatch", Target: prod, Shows: model.ShowsTotals, Health: model.Denied, NotAllowed: true, Detail: wouldAdd}
	})
}

func TestAMissingOptionalPermissionIsOneQuietLine(t *testing.T) {
	for _, script := range []string{"", "d"} {
		d := open(t, withoutCloudWatch(live), Options{}, 80, 24).press(script).shows("LIVE").lacks("denied").lacks("not allowed")
		if n := strings.Count(d.screen(), "cloudwatch"); n != 1 || d.ink(wouldAdd) != draw.Muted {
			t.Errorf("after %q CloudWatch is named %d times, in ink %d:\n%s", script, n, d.ink(wouldAdd), d.screen())
		}
	}
	open(t, withoutCloudWatch(troubled), Options{}, 200, 60).lacks(wouldAdd).press("d").shows(wouldAdd)
	if copied := open(t, withoutCloudWatch(live), Options{}, 80, 24).press("Y").clipboard; strings.Contains(copied, "Allow") {
		t.Errorf("the summary is %q", copied)
	}
}
