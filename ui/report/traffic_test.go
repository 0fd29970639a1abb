package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func asHTML(t *testing.T, s *model.Snapshot) string {
	return as(t, "html", s, Options{})
}

func summary(t *testing.T, s *model.Snapshot) string {
	return as(t, "summary", s, Options{Width: 40})
}

// estate has 30 accounts, of which 12 are throttled, and in the worst 20 incidents with 40 callers.
func estate() *model.Snapshot {
	s := sweepIncident()
	worst := &s.Boards[0]
	for i := range 40 {
		name := fmt.Sprint("deploy-", i)
		worst.Incidents[0].Victims = append(worst.Incidents[0].Victims, model.Victim{Name: name, Throttled: 2})
		worst.Buckets[0].Callers = append(worst.Buckets[0].Callers, model.CallerStats{Name: name})
		s.Warnings = append(s.Warnings, name+" is damaged.")
	}
	worst.Incidents = slices.Repeat(worst.Incidents, 20)
	for i := 1; i < 30; i++ {
		board := sweepIncident().Boards[0]
		if board.Alias = fmt.Sprint("team-", i); i >= 12 {
			board.State, board.OtherLimits, board.Buckets[0].Headroom = model.StateOK, nil, observed(float64(40-i))
		}
		s.Boards = append(s.Boards, board)
	}
	return s
}

func TestAnEstateFitsTwoScreens(t *testing.T) {
	got := text(t, estate())
	if lines := strings.Count(got, "\n"); lines > 100 {
		t.Errorf("%d lines:\n%s", lines, got)
	}
	wantAll(t, got, "\n18 healthy, with a headroom of 11x or more: team-12 us-east-1,", "team-1 us-east-1 is throttled", "\n72         36 more\n")
}

func TestAnIncidentOfManyCallersIsNotPutOnOneInTheList(t *testing.T) {
	s := sweepIncident()
	board := &s.Boards[0]
	crowd := board.Incidents[0]
	crowd.Culprit, crowd.CulpritShare = "cron-7", 0.08
	for range 8 {
		board.Incidents = append(board.Incidents, crowd)
	}
	wantAll(t, text(t, s), "caused by many callers together")
	wantNone(t, text(t, s), "caused by cron-7")
}

func TestRepeatsDoNotCrowdOutAnotherIncident(t *testing.T) {
	withRepeats := func(n int) string {
		s := sweepIncident()
		board := &s.Boards[0]
		repeat := board.Incidents[0]
		for i := range n {
			repeat.Span, repeat.Throttled = model.Span{From: minute(10 - i), To: minute(10 - i).Add(time.Second)}, 3
			board.Incidents = append(board.Incidents, repeat)
		}
		repeat.Culprit = "latecomer"
		board.Incidents = append(board.Incidents, repeat)
		return text(t, s)
	}
	between := minute(3).Format(time.TimeOnly) + " to " + minute(10).Format(time.TimeOnly)
	wantAll(t, withRepeats(8), between+" UTC: 24 calls throttled in 8 incidents", "caused by latecomer")
	wantNone(t, withRepeats(4), "in 4 incidents")
}

func TestTheTableCountsOnlyWholeTokensAsTheVerdictDoes(t *testing.T) {
	s := sweepIncident()
	s.Boards[0].Buckets[0].Lowest = observed(72.8)
	got := text(t, s)
	wantAll(t, got, " 72 ")
	wantNone(t, got, " 73 ")
}

func TestAnAccountWithOtherServicesThrottlesIsNotCalledHealthy(t *testing.T) {
	s := sweepIncident()
	other := scaleOut().Boards[0]
	other.State, other.Launches, other.OtherLimits = model.StateOK, nil, nil
	s.Boards = append(s.Boards, other)
	wantNone(t, text(t, s), "healthy")

	s.Boards = s.Boards[1:]
	wantAll(t, text(t, s), "SSM and lambda throttled 1252 calls")
	wantNone(t, text(t, s), "no call")
}

func TestTheSummaryIsAtMostFiveLines(t *testing.T) {
	s := estate()
	s.Boards[0].Buckets[0].Forecast.At = time.Time{}
	golden(t, "summary.txt", strings.Join([]string{summary(t, sweepIncident()), summary(t, scaleOut()), summary(t, s)}, "\n"))
	for _, s := range []*model.Snapshot{s, {Verdict: "No data."}} {
		if got := summary(t, s); strings.Count(got, "\n") > 5 || !strings.HasSuffix(got, "\n") {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestTheSummaryGivesTheTotalsOfWhichTheVerdictNamesAPart(t *testing.T) {
	s := estate()
	s.Boards[0].Incidents[0].Throttled = 19
	s.Boards[0].Launches = []model.LaunchGroup{{Group: "a", Failed: 4}, {Group: "b", Refused: 3}, {Group: "c", Failed: 2}, {Group: "d", Failed: 1}}
	wantAll(t, summary(t, s), "10 launches did not start: a (4), b (3), c (2), and 1 more.", "19 more incidents here, with 7828 calls throttled.")
}

func TestTimesFollowTheZoneButTheDraftAndJSONDoNot(t *testing.T) {
	s := sweepIncident()
	s.Boards[0].Incidents[0].NeedsQuota = true
	inUTC := asJSON(t, s)
	var err error
	if s.Zone, err = time.LoadLocation("Australia/Darwin"); err != nil {
		t.Fatal(err)
	}
	s.Window.To = minute(31) // past midnight there
	wantAll(t, text(t, s), "2026-03-01 23:30:00 to 2026-03-02 00:01:00 ACST", "Service read, 2026-03-01 23:51:00 to 23:55:59 ACST",
		"at about 00:01:00 ACST", "Throttled: 2026-03-01 14:21:00 to 14:25:59 UTC")
	if s.Window.To = minute(30); asJSON(t, s) != inUTC {
		t.Error("the zone changed the JSON")
	}
}

func TestAThrottledSchedulerStopsNoLaunch(t *testing.T) {
	board := scaleOut().Boards[0]
	board.Launches[0].Reasons[1] = model.Reason{Kind: model.SchedulerThrottled, Count: 3}
	if lost := stoppedByLimits(&board); lost != 412 {
		t.Errorf("%d lost", lost)
	}
}

func TestALongReasonKeepsItsEnd(t *testing.T) {
	if got := shortened("Error: retried five times: Rate exceeded", 30); got != "Error: retried ...ate exceeded" {
		t.Errorf("got %q", got)
	}
}

func TestWhatTheVerdictTellsIsNoWarningToo(t *testing.T) {
	s, topic := scaleOut(), model.Topic{Estimate: quotas.FargateOnDemand}
	s.Warnings, s.Notices = []string{"An upper bound."}, []model.Notice{{Target: prod, Topic: topic, Warning: "An upper bound."}}
	wantAll(t, text(t, s), "An upper bound.")
	s.Boards[0].Topics = append(s.Boards[0].Topics, topic)
	wantNone(t, text(t, s)+summary(t, s), "An upper bound.")
	wantAll(t, asJSON(t, s), "An upper bound.")
}

func TestLikeReasonsOfManyGroupsShareALine(t *testing.T) {
	s := scaleOut()
	for i, host := range []string{"a", "b", "c"} {
		reason := model.Reason{Count: 10, Example: "boom on " + host, Pattern: []string{"boom", "boom", "other"}[i]}
		s.Boards[0].Launches = append(s.Boards[0].Launches, model.LaunchGroup{Group: host, Reasons: []model.Reason{reason}})
	}
	wantAll(t, text(t, s), "- 20 errors in a, b:", "- 10 errors in c:")
}

func TestAVictimThatTheFixChangesIsMarked(t *testing.T) {
	s := sweepIncident()
	in := &s.Boards[0].Incidents[0]
	in.OtherCauses, in.Victims = []string{"cron"}, []model.Victim{{Name: "cron", Throttled: 9}, {Name: "web", Throttled: 5}}
	wantAll(t, text(t, s), "cron (also a cause) had 9 calls throttled; web had 5 calls throttled.")
	wantAll(t, summary(t, s), "cron (also a cause) had 9 calls throttled; web had 5 calls throttled.")
	in.Victims = append(in.Victims, model.Victim{Name: "api", Throttled: 1})
	wantAll(t, text(t, s), "cron (also a cause)\n", "web\n")
}

func TestHarm(t *testing.T) {
	s := sweepIncident()
	wantAll(t, text(t, s), "About 12 calls failed for good")
	s.Boards[0].Incidents[0].Failed = observed(0)
	wantAll(t, text(t, s), "Only delay")
	s.Boards[0].Incidents[0].Failed = model.Figure{}
	wantNone(t, text(t, s), "Harm")
}

func TestTheSchedulersIncidentIsNotAnotherLimitToo(t *testing.T) {
	s := sweepIncident()
	board := &s.Boards[0]
	board.Buckets[0].Forecast = model.Forecast{}
	board.OtherLimits = []model.OtherLimitCount{{Kind: model.SchedulerThrottled, Count: 7}}
	wantAll(t, text(t, s), "errors: scheduler throttled")
	wantAll(t, summary(t, s), "errors: scheduler throttled")
	board.Incidents = append(board.Incidents, model.Incident{Target: prod, Bucket: "service-read", Throttled: 7, Fix: "Stagger.", Scheduler: true})
	wantNone(t, text(t, s)+summary(t, s), "errors: scheduler throttled")
}

func TestHTMLKeepsNamesAsText(t *testing.T) {
	const name = `"><img src=x>&amp;`
	for _, s := range []*model.Snapshot{sweepIncident(), scaleOut()} {
		board := &s.Boards[0]
		s.Verdict, s.Warnings, board.Alias, board.Buckets[0].Name = name, []string{name}, name, name
		for i := range board.Incidents {
			in := &board.Incidents[i]
			in.Culprit, in.NeedsQuota, in.RequestIDs[0], in.Remedies[0].Text = name, true, name, name
			in.Points, in.Remedies[0].Points = []model.Point{{}}, []model.Point{{}}
		}
		for i := range board.Launches {
			board.Launches[i].Group, board.Launches[i].Reasons = name, []model.Reason{{Count: 1, Example: name}}
		}
		got := asHTML(t, s)
		wantAll(t, got, "&#34;&gt;&lt;img src=x&gt;&amp;amp;")
		wantNone(t, got, "<img", "%!")
	}
}

func TestEachFixIsDrawnBeforeAndAfter(t *testing.T) {
	s := sweepIncident()
	in := &s.Boards[0].Incidents[0]
	point := func(tokens, demand float64, throttled int) model.Point {
		return model.Point{Level: model.Level{Tokens: tokens, Basis: model.Observed}, Demand: demand, Throttled: throttled}
	}
	in.PointsFrom, in.Points = minute(21), []model.Point{point(0, 200, 80), point(20, 0, 0)}
	in.Remedies[0].Points = []model.Point{point(50, 100, 0), point(25, 100, 0)}
	in.Remedies[1].Points, in.Remedies[1].Changes = []model.Point{point(60, 200, 0), point(240, 0, 0)}, []model.Change{{Kind: "limit"}}
	got := asHTML(t, s)
	wantAll(t, got,
		`class="throttled" d="M0 100V60H500V100Z"`,                   // 80 of 200
		`class="calls" d="M0 100V50H1000V100Z"`,                      // on the same axis as before
		`class="tokens" d="M0 100V50H500V100ZM500 100V75H1000V100Z"`, // of 100
		`class="tokens" d="M0 100V75H500V100ZM500 100V0H1000V100Z"`)  // of the wanted 240
	if n := strings.Count(got, "<figure>"); n != 5 {
		t.Errorf("%d charts, want one of the window and two for each fix", n)
	}
}

func TestATrackKeepsTheWorstOfEachSlot(t *testing.T) {
	track := newTrack(quotas.Limit{Capacity: 20, Refill: 1}, model.Span{From: start, To: start.Add(1500 * time.Second)})
	second := func(at, demand int, tokens float64) {
		track.noteSecond(model.Second{Time: start.Add(time.Duration(at) * time.Second), Demand: demand, Level: model.Level{Tokens: tokens}, Observed: observed(0)})
	}
	second(6, 15, 6)
	second(7, 4, 3)
	track.markUnread(model.Span{From: start.Add(35 * time.Second), To: start.Add(40 * time.Second)})
	if want := []float64{20, 3, 6, 11, 16, 20, 20, 0, 20}; !slices.Equal(track.tokens[:9], want) || track.demand[1] != 15 || track.unread[7] == 0 || track.unread[8] != 0 {
		t.Errorf("tokens %v, want %v; demand %v; unread %v", track.tokens[:9], want, track.demand[:9], track.unread[:9])
	}
}

func TestTicksNameBothZonesAcrossAChangeOfSummerTime(t *testing.T) {
	for _, c := range []struct{ zone, middle, want string }{
		{"Europe/Berlin", "2026-10-25T01:00:00Z", "02:40:00 CEST, 02:20:00 CET"},
		{"Europe/Berlin", "2026-03-29T01:00:00Z", "01:40:00 CET, 03:20:00 CEST"},
		{"Australia/Lord_Howe", "2026-04-04T15:00:00Z", "01:40:00 +11, 01:50:00 +1030"},
		{"Asia/Kolkata", "2026-04-04T15:00:00Z", "20:10:00, 20:30:00, 20:50:00 IST"},
		{"Asia/Tokyo", "2026-04-04T15:00:00Z", "Apr 4 23:40:00, Apr 5 00:20:00 JST"},
	} {
		zone, zoneErr := time.LoadLocation(c.zone)
		middle, err := time.Parse(time.RFC3339, c.middle)
		if zoneErr != nil || err != nil {
			t.Fatal(zoneErr, err)
		}
		span := model.Span{From: middle.Add(-20 * time.Minute), To: middle.Add(20 * time.Minute)}
		ticks := newTrack(quotas.Limit{}, span).chart("", "", 1, words.Calendar{Zone: zone, Today: span.To}).Ticks
		if got := strings.Join(ticks, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.zone, got, c.want)
		}
	}
}

func TestAMissingOptionalPermissionIsOneQuietLine(t *testing.T) {
	s := sweepIncident()
	s.Warnings, s.Notices, s.Feeds[1].NotAllowed = nil, nil, true
	s.Feeds = append(s.Feeds, s.Feeds[1], model.Feed{Name: "quotas", Health: model.Done, NotAllowed: true, Detail: "Allow quotas."})
	got := text(t, s)
	wantAll(t, got, "Sources   cloudtrail, 2m behind\nOptional  Allow cloudwatch:ListMetrics.\nOptional  Allow quotas.\n\n")
	wantNone(t, got+summary(t, s), "denied", "Warning", "Also")
}

func TestAPartlyReadBucketShowsBoundsAndSaysWhatTheyMean(t *testing.T) {
	s := sweepIncident()
	wantNone(t, text(t, s), ">=")
	s.Boards[0].Buckets[0].Gaps = []model.Span{{From: minute(2), To: minute(3)}}
	wantAll(t, text(t, s), "at least 412 calls in Service read", " >=412 ", " <=0.5x\n", "A >= or <= marks")
	wantAll(t, asHTML(t, s), `class="figure" data-label="Throttled">≥412<`)
}

func TestEachFormatWritesSomethingUnderItsOwnName(t *testing.T) {
	if got := Names(func(f Format) bool { return f.Trend != nil }); strings.Join(got, " ") != "text markdown json csv html" {
		t.Errorf("a trend has the formats %v", got)
	}
	for _, name := range Names(func(Format) bool { return true }) {
		if Named(name).Name != name || as(t, name, sweepIncident(), Options{}) == "" {
			t.Errorf("%s writes no report", name)
		}
	}
}
