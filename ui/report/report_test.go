package report

import (
	"encoding/json"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func text(t *testing.T, s *model.Snapshot) string {
	return as(t, "text", s, Options{})
}

func markdown(t *testing.T, s *model.Snapshot) string {
	return as(t, "markdown", s, Options{})
}

func asJSON(t *testing.T, s *model.Snapshot) string {
	return as(t, "json", s, Options{})
}

func TestGolden(t *testing.T) {
	for name, s := range map[string]*model.Snapshot{"sweep": sweepIncident(), "scale-out": scaleOut()} {
		golden(t, name+".txt", text(t, s))
		golden(t, name+".md", markdown(t, s))
		golden(t, name+".json", asJSON(t, s))
	}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := "testdata/" + name
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("%s differs (%v); -update rewrites it. Got:\n%s", path, err, got)
	}
}

func TestSupportDraftOnlyWhenALimitIsTheFix(t *testing.T) {
	s := sweepIncident()
	wantNone(t, markdown(t, s), "AWS Support")

	board := &s.Boards[0]
	board.Incidents[0].NeedsQuota = true
	second := board.Incidents[0]
	second.Wanted = quotas.Limit{Capacity: 100, Refill: 45}
	board.Incidents = append(board.Incidents, second)
	got := markdown(t, s)
	wantAll(t, got, "Account: 111122223333", "Region: us-east-1", "Category: Service read", "Present limit: burst 100, refill 20",
		"Wanted limit: burst 240, refill 45", "131/s at the peak", "14:21:00 to 14:25:59 UTC", "req-1", "Already tried")
	if n := strings.Count(got, "Draft for AWS Support"); n != 1 {
		t.Errorf("%d drafts for one bucket", n)
	}
}

func TestDidTheFixWork(t *testing.T) {
	for want, change := range map[string]func(*model.Board){
		"Nothing was throttled in the 2m up to 14:28:00 UTC": func(*model.Board) {},
		"It was still throttling":                            func(b *model.Board) { b.Watermark = minute(25) },
		"since then was not read":                            func(b *model.Board) { b.Gaps = []model.Span{{From: minute(26), To: minute(27)}} },
		"It throttled again later, last at 14:29:00":         func(b *model.Board) { b.Buckets[0].LastThrottle = minute(29) },
	} {
		s := sweepIncident()
		change(&s.Boards[0])
		wantAll(t, text(t, s), want)
	}
}

func TestDataWithAGapIsNotCalledComplete(t *testing.T) {
	s := sweepIncident()
	s.Boards[0].Gaps = []model.Span{{From: minute(2), To: minute(3)}}
	wantAll(t, summary(t, s), "; read up to 14:28:00 UTC, with gaps")
	wantAll(t, markdown(t, s), "**Read up to:** 14:28:00 UTC, with gaps")
}

func TestUnknownIsNeverZero(t *testing.T) {
	s := &model.Snapshot{Boards: []model.Board{{Buckets: []model.Bucket{{
		Bucket: published("service-read"), Demand: 900, DemandBasis: model.Estimated,
		Callers: []model.CallerStats{{Name: "unknown caller", Admitted: 900}},
	}}}}}
	wantAll(t, asJSON(t, s), `"from": null`, `"account": null`, `"region": null`, `"throttled_observed": null`,
		`"throttled_modelled": null`, `"lowest_tokens": null`, `"period_seconds": null`, `"throttled": null`, `"throttle_at": null`,
		`"fit": "untested"`, `"state": "unknown"`)
	wantAll(t, text(t, s), "UNKNOWN", "Not known. This data", "~900", "None: too few")
	s.Boards[0].State, s.Boards[0].Buckets[0].State = model.StateOK, model.StateOK // as when CloudWatch's totals are too low to matter
	wantAll(t, text(t, s), "No. ECS throttled no call")
}

func TestTheOutlookIsNotCalmWhileABucketIsUnread(t *testing.T) {
	read := model.Bucket{Bucket: published("service-modify"), State: model.StateOK, Demand: 9, Forecast: model.Forecast{Known: true}}
	for other, want := range map[model.State]string{model.StateIdle: "No throttling is expected", model.StateUnknown: "None for 1 of 2 buckets"} {
		s := &model.Snapshot{Boards: []model.Board{{Buckets: []model.Bucket{read, {Bucket: published("service-read"), State: other, Forecast: read.Forecast}}}}}
		wantAll(t, text(t, s), want)
		wantAll(t, summary(t, s), want)
	}
}

func TestAReportOnChosenBucketsSpeaksOnlyOfThem(t *testing.T) {
	s := &model.Snapshot{Chosen: true, Boards: []model.Board{{State: model.StateIdle, Buckets: []model.Bucket{{Bucket: published("service-read"), State: model.StateIdle}}}}}
	wantAll(t, text(t, s), "Not in Service read. No other bucket was checked.")
}

func TestEmptyListsAreNotNull(t *testing.T) {
	wantAll(t, asJSON(t, &model.Snapshot{}),
		`"buckets": []`, `"incidents": []`, `"other_limits": []`, `"warnings": []`, `"feeds": []`, `"unmapped_actions": {}`)
}

func TestJSONSaysWhyTheCulpritCalls(t *testing.T) {
	wantAll(t, asJSON(t, &model.Snapshot{Boards: []model.Board{{Incidents: []model.Incident{{}}}}}), `"trigger": null`, `"culprit_error": null`,
		`"culprit_sessions": []`, `"culprit_role_arn": null`, `"culprit_tool_version": null`, `"cause": null`, `"causes": []`)

	s := sweepIncident()
	in := &s.Boards[0].Incidents[0]
	in.Trigger, in.CulpritError = &model.Trigger{What: "task events", Count: 30}, &model.CulpritError{Code: "ClientException", Message: "No such cluster.", Count: 900}
	wantAll(t, sentences(asJSON(t, s)),
		`"trigger": { "what": "task events", "count": 30 }`, `"culprit_error": { "code": "ClientException", "message": "No such cluster.", "count": 900 }`,
		`"culprit_sessions": [ "b2", "a1" ]`, `"culprit_role_arn": "arn:aws:iam::111122223333:role/proxy_task"`, `"culprit_tool_version": "3.1.4"`)
}

func TestBoardsMergeWorstFirst(t *testing.T) {
	s := sweepIncident()
	other := sweepIncident().Boards[0]
	other.Target.Region, other.Buckets[0].Observed = "eu-west-1", observed(7)
	s.Boards[0].Buckets[1].State, s.Boards[0].Buckets[1].Demand = model.StateOK, 1
	s.Boards = append(s.Boards, other)

	var got struct {
		Buckets     []struct{ Region, ID string }
		OtherLimits []struct{ Count int } `json:"other_limits"`
		Unmapped    map[string]int        `json:"unmapped_actions"`
	}
	if err := json.Unmarshal([]byte(asJSON(t, s)), &got); err != nil {
		t.Fatal(err)
	}
	want := []struct{ Region, ID string }{{"us-east-1", "service-read"}, {"eu-west-1", "service-read"}, {"us-east-1", "tag-read"}}
	if !slices.Equal(got.Buckets, want) || len(got.OtherLimits) != 1 || got.OtherLimits[0].Count != 4 || got.Unmapped["DiscoverPollEndpoint"] != 6 {
		t.Errorf("got %+v", got)
	}
	wantAll(t, text(t, s), "prod eu-west-1 is throttled")
}

func TestMarkdownKeepsNamesAsText(t *testing.T) {
	s := sweepIncident()
	const name = "<b>x|y</b>"
	s.Verdict, s.Warnings[0], s.Boards[0].Profile = name, name, name
	s.Boards[0].Buckets[0].Callers[0].Name, s.Boards[0].Incidents[0].Culprit = name, name
	wantNone(t, markdown(t, s), "<b>", "x|y")
}

func TestTextFitsEightyColumns(t *testing.T) {
	got := as(t, "text", sweepIncident(), Options{Width: 80})
	wantAll(t, got, "DEMAND", "HEADROOM")
	for line := range strings.Lines(got) {
		if ansi.StringWidth(line) > 80 {
			t.Errorf("too wide: %q", line)
		}
	}
}

func TestCSV(t *testing.T) {
	level := model.Level{Tokens: 12.345, Min: 0, Max: 20, Basis: model.Observed}
	s := sweepIncident()
	in := &s.Boards[0].Incidents[0]
	in.Cause, in.CulpritSessions, in.Trigger, in.CulpritError = 1, []string{"=cmd", "a1"}, &model.Trigger{What: "task events"}, &model.CulpritError{Code: "ClientException"}
	got := written(t, func(w io.Writer) error {
		return trafficCSV(w, Traffic{Snapshot: s, Seconds: slices.Values([]model.Second{
			{Time: start, Target: prod, Bucket: "tag-read", Demand: 60, Observed: observed(3), Modelled: observed(2), Level: level},
			{Time: start, Target: model.Target{Account: "=1+1", Region: ` @a,"b"`}, Bucket: "tag-read", Demand: 1},
			{Time: in.Span.From, Target: prod, Bucket: in.Bucket, Demand: 2},
			{Time: in.Span.To, Target: prod, Bucket: in.Bucket, Demand: 3},
		})}, Options{})
	})
	want := `time,account,region,bucket,demand,throttled_observed,throttled_modelled,tokens,tokens_min,tokens_max,` +
		`cause,culprit,culprit_role_arn,culprit_tool_version,culprit_sessions,culprit_error,trigger
2026-03-01T14:00:00Z,111122223333,us-east-1,tag-read,60,3,2,12.35,0,20,,,,,,,
2026-03-01T14:00:00Z,'=1+1,"' @a,""b""",tag-read,1,,,,,,,,,,,,
2026-03-01T14:21:00Z,111122223333,us-east-1,service-read,2,,,,,,0,proxy_task,arn:aws:iam::111122223333:role/proxy_task,3.1.4,'=cmd a1,ClientException,task events
2026-03-01T14:26:00Z,111122223333,us-east-1,service-read,3,,,,,,,,,,,,
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestScriptsAreNotToldOfATokenThatIsNotThere(t *testing.T) {
	s := sweepIncident()
	b := &s.Boards[0].Buckets[0]
	b.Lowest, b.Now.Tokens = observed(0.998), 33.998
	wantAll(t, asJSON(t, s), `"lowest_tokens": 0.99,`, `"estimate": 33.99,`)
	wantAll(t, scraper(t, s)(), "headroom_bucket_tokens_lowest"+serviceRead+"0.99\n", "headroom_bucket_tokens"+serviceRead+"33.99\n")
	seconds := slices.Values([]model.Second{{Level: b.Now}})
	wantAll(t, written(t, func(w io.Writer) error { return trafficCSV(w, Traffic{Snapshot: s, Seconds: seconds}, Options{}) }), ",33.99,")
}
