package recorder

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
)

func TestARecordedSourceVouchesOnlyForWhatItHolds(t *testing.T) {
	awstest.Setenv(t, "http://127.0.0.1:1") // never dialled: the fake is the HTTP client
	const spare, other = "eu-west-1", "444455556666"
	type records = []awstest.Record
	own, theirs := awstest.Record{Action: "DescribeTasks"}, awstest.Record{Action: "DescribeTasks", Account: other}
	inSpare := func(r awstest.Record) awstest.Record { r.Region = spare; return r }
	both := []string{awstest.Region, spare}
	for name, c := range map[string]struct {
		sources, regions []string
		group, bucket    records // each is repeated through the run
		late             records // each comes once, when the window has long been read
		failing          string  // from then on
		want             model.State
	}{
		"a group lacks a Region":            {sources: []string{groupSource}, regions: both, group: records{own}, want: model.StateUnknown},
		"a bucket lacks a Region":           {sources: []string{bucketSource}, regions: both, bucket: records{own}, want: model.StateUnknown},
		"totals show it to be idle":         {sources: []string{groupSource, "cloudwatch"}, regions: both, group: records{own}, want: model.StateOK},
		"it has calls":                      {sources: []string{groupSource}, regions: both, group: records{own, inSpare(own)}, want: model.StateOK},
		"its first call is late":            {sources: []string{groupSource}, regions: both, group: records{own}, late: records{inSpare(own)}, want: model.StateOK},
		"another account's is":              {sources: []string{groupSource}, regions: both, group: records{theirs}, late: records{inSpare(theirs)}, want: model.StateOK},
		"it has another service's calls":    {sources: []string{bucketSource}, regions: both, bucket: records{own, {Service: "kms", Action: "Decrypt", Region: spare}}, want: model.StateOK},
		"two sources work":                  {sources: []string{groupSource, bucketSource}, group: records{own}, bucket: records{theirs}, want: model.StateOK},
		"the only one of an account fails":  {sources: []string{groupSource, bucketSource}, group: records{own}, bucket: records{theirs}, failing: "ListObjectsV2", want: model.StateUnknown},
		"look-ups fail beside other's logs": {sources: []string{"cloudtrail", groupSource}, group: records{theirs}, failing: "LookupEvents", want: model.StateUnknown},
		"look-ups fail beside its own logs": {sources: []string{"cloudtrail", groupSource}, group: records{own}, failing: "LookupEvents", want: model.StateOK},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(time.Until(time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)))
				fake, window := awstest.New(), model.Span{From: time.Now().Add(-30 * time.Minute)}
				fake.SetCallCount("ListTasks", time.Now().Add(-7*24*time.Hour), 1) // a Region with no metrics at all proves nothing
				repeated := func(firsts records) (all records) {
					for _, first := range firsts {
						first.Time = window.From
						all = append(all, awstest.Series(first, 200, 20*time.Second)...)
					}
					return all
				}
				for _, r := range repeated(c.group) {
					fake.PutLog(r.JSON(), r.Time, r.Time.Add(time.Minute))
				}
				for _, r := range repeated(c.bucket) {
					fake.Deliver("AWSLogs/", r.Time.Add(time.Minute), r)
				}
				live, replay := record(t, aws.Config{HTTPClient: fake, Window: window, Follow: true, Regions: c.regions}, c.sources, func() {
					time.Sleep(4 * time.Minute)
					for _, r := range c.late {
						r.Time = time.Now()
						fake.PutLog(r.JSON(), r.Time, r.Time)
					}
					if c.failing != "" {
						fake.Fail(c.failing, awstest.Always, awstest.Denial)
					}
					time.Sleep(8 * time.Minute)
				})
				if live.State != c.want || replay.State != c.want {
					t.Errorf("live it is %s (%s), and it reads back as %s (%s %q); want %s", live.State, live.Verdict, replay.State, replay.Verdict, replay.Warnings, c.want)
				}
			})
		})
	}
}

func TestOneSourcesNotesDoNotCoverWhatAnotherMissed(t *testing.T) {
	start := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	minutes := func(from, to time.Duration) model.Span {
		return model.Span{From: start.Add(from * time.Minute), To: start.Add(to * time.Minute)}
	}
	whole := minutes(0, 30)
	batch := func(account string, health model.Health, covered model.Span, gaps ...model.Span) model.Batch {
		return model.Batch{
			Feed:    model.Feed{Name: "logs:" + account, Shows: model.ShowsCalls, Health: health, Watermark: whole.To},
			Calls:   []model.Call{{Target: model.Target{Account: account, Region: awstest.Region}, Time: start, Action: "DescribeTasks", Outcome: model.Succeeded}},
			Covered: covered, Gaps: gaps,
		}
	}
	const first, second = "111122223333", "444455556666"
	loading, loaded := batch(second, model.Loading, minutes(0, 10)), batch(second, model.Live, whole)
	for name, c := range map[string]struct {
		seconds []model.Batch
		want    model.State
	}{
		"killed while loading": {[]model.Batch{loading}, model.StateUnknown},
		"loaded":               {[]model.Batch{loading, loaded}, model.StateOK},
		"a file was damaged":   {[]model.Batch{loading, loaded, batch(second, model.Live, model.Span{}, minutes(5, 6))}, model.StateUnknown},
	} {
		var recording bytes.Buffer
		recorder := New(&recording, model.MaskPeople, model.Span{From: start}, func() time.Time { return whole.To })
		for _, b := range slices.Concat([]model.Batch{batch(first, model.Live, whole)}, c.seconds, []model.Batch{batch(first, model.Live, whole)}) {
			_ = recorder.Write(b)
		}
		if s := replayOf(t, recording.Bytes()); s.State != c.want {
			t.Errorf("%s: it reads back as %s: %s %q", name, s.State, s.Verdict, s.Warnings)
		}
	}
}

// noted is half an hour that the tests below record by hand.
var noted = model.Span{From: time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC), To: time.Date(2027, 1, 1, 12, 30, 0, 0, time.UTC)}

func callIn(t model.Target) []model.Call {
	return []model.Call{{Target: t, Time: noted.From, EventID: t.Account[8:], Action: "DescribeTasks", Outcome: model.Succeeded}}
}

// recordRun returns the recording of a run that is given some batches at a time.
func recordRun(now time.Time, batches ...model.Batch) []byte {
	var recording bytes.Buffer
	recorder := New(&recording, model.Redact, model.Span{From: noted.From}, func() time.Time { return now })
	run := loop.New(model.New(model.Options{}), loop.Options{Record: recorder.Write})
	for _, b := range batches {
		_ = run.Add(b)
	}
	return recording.Bytes()
}

func TestASourceCoversWhatWasAskedByNameUnlessItLacksIt(t *testing.T) {
	own, theirs := model.Target{Account: awstest.Account, Region: awstest.Region}, model.Target{Account: "444455556666", Region: awstest.Region}
	lookups := model.Batch{Feed: model.Feed{Name: "cloudtrail", Target: own, Shows: model.ShowsCalls, Watermark: noted.To}, Calls: callIn(own)}
	group := func(holds model.Target) model.Batch {
		return model.Batch{Feed: model.Feed{Name: "logs", Shows: model.ShowsCalls, Health: model.Live, Watermark: noted.To}, Calls: callIn(holds), Covered: noted}
	}
	queue := group(own)
	queue.Feed.Name, queue.Feed.Shows, queue.Covered.From = "sqs", model.ShowsCalls|model.NoLookBack, noted.To.Add(-time.Minute)
	queue.Calls[0].Time = queue.Covered.From
	const span = `{"from":"2027-01-01T12:00:00Z","to":"2027-01-01T12:30:00Z"}`
	const released = `{"headroom":{"v":1,"account":"111122223333","region":"us-east-1","asked":` + span + "}}\n" + `{"headroom":{"v":1,"covered":` + span + "}}\n"
	lacking := recordRun(noted.To, lookups, group(theirs))
	for name, c := range map[string]struct {
		recording []byte
		unknown   bool
	}{
		"it lacks it":               {lacking, true},
		"its notes name no source":  {[]byte(released), false},
		"a later run reads it":      {append(recordRun(noted.To, lookups), recordRun(noted.To.Add(time.Minute), group(own))...), false},
		"a later run's holds it":    {slices.Concat(lacking, recordRun(noted.To.Add(time.Minute), group(own))), false},
		"a queue has only its end":  {recordRun(noted.To, group(theirs), queue), true},
		"all its calls are repeats": {recordRun(noted.To, lookups, group(own)), false},
	} {
		if s := replayOf(t, c.recording); (s.State == model.StateUnknown) != c.unknown || bytes.Contains(c.recording, []byte(theirs.Account)) {
			t.Errorf("%s: it reads back as %s: %q\n%s", name, s.State, s.Warnings, c.recording)
		}
	}
}

func TestAnOrganisationsNotesDoNotGrowWithAccountsTimesSeconds(t *testing.T) {
	const accounts, seconds = 200, 100
	now, notes := noted.To, 0
	asker := newAsker(model.Span{From: noted.From}, func() time.Time { return now })
	asker.withNotes(model.Batch{Feed: model.Feed{Name: "logs", Shows: model.ShowsCalls, Health: model.Live, Watermark: noted.To}, Covered: noted})
	for range seconds {
		now = now.Add(time.Second)
		b := model.Batch{Feed: model.Feed{Name: "s3", Shows: model.ShowsCalls, Health: model.Loading}}
		for i := range accounts {
			b.Calls = append(b.Calls, callIn(model.Target{Account: fmt.Sprint(111122220000 + i), Region: awstest.Region})...)
		}
		notes += len(asker.withNotes(b)) - 1
	}
	if notes > accounts+seconds {
		t.Errorf("it wrote %d notes", notes)
	}
}
