package history

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
)

const daySeconds = 86400

// console is a live run that began at a second, with a window of the 30 minutes before.
type console struct {
	*Engine
	t       testing.TB
	run     *Run
	counted *loop.Loop
}

func start(t testing.TB, dir string, second int) console {
	now := func() time.Time { return at(second) }
	options := model.Options{Window: model.Span{From: at(second - 1800)}}
	counted := loop.New(model.New(options), loop.Options{Clock: now, Follow: true})
	run := must(Open(Options{Dir: dir, Now: now})).Begin(t.Context(), RunOptions{Scope: scope, Window: options.Window, Add: counted.Add})
	return console{run.Behind(counted, options), t, run, counted}
}

// deliver runs a feed that sends the batches, and ends the run as a command does.
func (c console) deliver(batches ...model.Batch) console {
	c.t.Helper()
	source := func(_ context.Context, emit func(model.Batch) error) error {
		for _, b := range batches {
			if err := emit(b); err != nil {
				return err
			}
		}
		return nil
	}
	if err := c.counted.Run(c.t.Context(), c.run.Keep([]aws.Feed{source})...); err != nil {
		c.t.Fatal(err)
	}
	c.ListIncidents()
	return c
}

// halfHour is a live feed's whole read of the 30 minutes before a second.
func halfHour(end int) model.Batch {
	b := page(end-300, end)
	b.Covered, b.Feed.Health, b.Feed.Watermark = between(end-1800, end), model.Live, at(end)
	return b
}

// withBurst adds 30 calls to a bucket of 20, ten minutes before the batch's end.
func withBurst(b model.Batch, caller model.Caller) model.Batch {
	for i := range 30 {
		call := model.Call{Time: b.Covered.To.Add(-10 * time.Minute), Target: prod, Action: "RegisterTaskDefinition", Outcome: model.Succeeded, Caller: caller}
		if call.EventID = fmt.Sprint("burst-", call.Time.Unix(), "-", i); i >= 20 {
			call.Outcome = model.Throttled
		}
		b.Calls = append(b.Calls, call)
	}
	return b
}

var nightly = model.Caller{Principal: "nightly"}

func TestARestartShowsEarlierIncidentsBeforeAWSAnswers(t *testing.T) {
	dir := t.TempDir()
	start(t, dir, 0).deliver(withBurst(halfHour(0), nightly))
	c := start(t, dir, 60).deliver(page(0, 0))
	if in := c.Snapshot(model.View{}).Boards[0].Incidents; len(in) != 1 || in[0].Throttled != 10 || in[0].Culprit != "nightly" {
		t.Errorf("got %+v", in)
	}
	held := c.run.Held(prod)
	read := coverage{}
	for _, s := range held.Read {
		read.add(model.Batch{Covered: s.Span, Actions: s.Actions})
	}
	burst := model.Usage{Target: prod, Minute: at(-600), Action: "RegisterTaskDefinition", Calls: 30}
	if !slices.Equal(read[everyAction], seconds(60-1800, 0)) || held.Read[0].Source != "cloudtrail" || !slices.Contains(held.Calls, burst) {
		t.Errorf("the feeds are told of %+v", held)
	}
}

func TestFeedsSkipOnlyWhatTheyWouldHaveSeen(t *testing.T) {
	for shows, want := range map[model.Shows]bool{
		model.ShowsCalls: true, model.ShowsCalls | model.NoReads: false, model.ShowsCalls | model.OptIn: false, model.ShowsTotals: false,
	} {
		dir, earlier := t.TempDir(), halfHour(0)
		earlier.Feed.Name, earlier.Feed.Shows = "another", shows
		start(t, dir, 0).deliver(earlier)
		if held := start(t, dir, 60).deliver(page(0, 0)).run.Held(prod); (len(held.Read) > 0) != want {
			t.Errorf("after a feed that shows %b: %+v", shows, held.Read)
		}
	}
}

func TestWhatOneFeedReadProvesNothingOfTheNext(t *testing.T) {
	totals, elsewhere := page(0, 0), page(0, 0)
	totals.Feed.Name, totals.Feed.Shows, totals.Covered = "cloudwatch", model.ShowsTotals, between(0, 1800)
	elsewhere.Feed.Target, elsewhere.Covered = other, between(0, 1800)
	for name, first := range map[string]model.Batch{"another source": totals, "another account": elsewhere} {
		dir := t.TempDir()
		start(t, dir, 1800).deliver(first, page(600, 660))
		held := start(t, dir, 1800).run.Held(prod).Read
		if len(held) != 1 || held[0].Span != between(600, 660) {
			t.Errorf("after %s it holds %v", name, held)
		}
	}
}

func TestAPersonIsOneCallerAfterARestart(t *testing.T) {
	dir, ana := t.TempDir(), model.Caller{Principal: "Admin", Person: "ana@example.com"}
	start(t, dir, 0).deliver(withBurst(halfHour(0), ana))
	s := start(t, dir, 60).deliver(withBurst(halfHour(60), ana)).Snapshot(model.View{Privacy: model.ShowPeople})
	if callers := s.Boards[0].Bucket("task-definition-modify").Callers; len(callers) != 1 || callers[0].Name != ana.Name() || callers[0].Throttled != 20 {
		t.Errorf("got %+v", callers)
	}
}

func TestTimeTravelReachesBackThroughTheHistory(t *testing.T) {
	dir := t.TempDir()
	start(t, dir, 0).deliver(withBurst(halfHour(0), nightly))
	c := start(t, dir, 3*daySeconds).deliver(halfHour(3 * daySeconds))

	present := c.Snapshot(model.View{Privacy: model.Redact})
	if !present.Held.From.Equal(at(-1800)) || len(present.Timeline) != 1 || present.Timeline[0].Target != present.Boards[0].Target || len(present.Boards[0].Incidents) > 0 {
		t.Errorf("the present holds %v, with the timeline %+v", present.Held, present.Timeline)
	}
	then := c.Snapshot(model.View{Window: between(-1800, 0)})
	if in := then.Boards[0].Incidents; len(in) != 1 || in[0].Culprit != "nightly" || in[0].Fix == "" || len(then.Boards[0].Gaps) > 0 {
		t.Errorf("three days ago: incidents %+v, gaps %v", in, then.Boards[0].Gaps)
	}
	if !then.Now.Equal(present.Now) || len(then.Feeds) != 1 || then.Held != present.Held {
		t.Errorf("three days ago: now is %s, with feeds %+v and %v held", then.Now, then.Feeds, then.Held)
	}
	if found := c.Find(fmt.Sprint("burst-", at(-600).Unix(), "-25"), model.MaskPeople); len(found) != 1 || !found[0].Time.Equal(at(-600)) {
		t.Errorf("found %+v", found)
	}
	for _, window := range []model.Span{between(-300, 1500), between(daySeconds, daySeconds+1800)} {
		if s := c.Snapshot(model.View{Window: window}); s.State != model.StateUnknown {
			t.Errorf("%v, when nothing ran, is %s", window, s.State)
		}
	}
}

func TestANightlyJobIsForecastFromEarlierRuns(t *testing.T) {
	dir := t.TempDir()
	for day := range 3 {
		start(t, dir, day*daySeconds).deliver(withBurst(halfHour(day*daySeconds), nightly))
	}
	due := 3*daySeconds - 600
	s := start(t, dir, due-300).deliver(halfHour(due - 300)).Snapshot(model.View{})
	if f := s.Boards[0].Bucket("task-definition-modify").Forecast; !f.At.Equal(at(due)) {
		t.Errorf("got %+v, want a throttle at %s", f, at(due))
	}
}

func TestAFailureToWriteWarnsOnceAndStopsNothing(t *testing.T) {
	c := start(t, t.TempDir(), 0)
	if err := os.WriteFile(c.run.store.dir+"/"+prod.Account, nil, 0o600); err != nil { // where its folder belongs
		t.Fatal(err)
	}
	s := c.deliver(withBurst(halfHour(-60), nightly), halfHour(0)).Snapshot(model.View{Window: between(-1860, -60)})
	whole := c.Snapshot(model.View{})
	if s.State != model.StateThrottled || len(whole.Warnings) != 1 {
		t.Errorf("got %s and %q", s.State, whole.Warnings)
	}
}

func TestPartsOfAnIncidentAreJoined(t *testing.T) {
	part := func(from, to, throttled int) model.Incident {
		return model.Incident{Target: prod, Bucket: "service-read", Span: between(from, to), Throttled: throttled}
	}
	elsewhere := part(5, 6, 1)
	elsewhere.Target = other
	got := merged([]model.Incident{part(700, 710, 2), part(0, 60, 9), elsewhere}, []model.Incident{part(30, 90, 7), part(300, 400, 4)})
	if want := []model.Incident{part(0, 400, 13), elsewhere, part(700, 710, 2)}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAnIncidentThatOutlastsEachRunsWindowIsListedWhole(t *testing.T) {
	dir := t.TempDir()
	for end := 0; end <= 1800; end += 600 {
		b := halfHour(end)
		for second := end - 595; second < end; second += 200 {
			b.Calls = append(b.Calls, withBurst(page(second+600, second+600), nightly).Calls...)
		}
		start(t, dir, end).deliver(b)
	}
	if in := open(t, dir, Limits{}).incidents(prod); len(in) != 1 || in[0].Throttled != 120 || in[0].Span != between(-595, 1606) {
		t.Errorf("got %+v", in)
	}
}
