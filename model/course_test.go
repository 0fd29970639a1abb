package model_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

var followed = model.View{Courses: true}

// readsOver is a second in which Service read admits all that it holds, and throttles so many more.
func readsOver(more int, second float64) []model.Call {
	return append(calls(110, "ListServices", second), throttled(calls(more, "ListServices", second))...)
}

// mirrorRead is a live run that has read some spans, up to the end of the last.
func mirrorRead(batch []model.Call, read ...model.Span) (*model.Mirror, model.View) {
	m, now := model.New(model.Options{}), read[len(read)-1].To
	feed := model.Feed{Name: "trail", Target: sim.Target, Shows: model.ShowsCalls, Health: model.Live, Watermark: now}
	for _, covered := range read {
		m.Add(model.Batch{Calls: batch, Covered: covered, Feed: feed})
		batch = nil
	}
	return m, model.View{Courses: true, Now: now}
}

func onlyCourse(t *testing.T, s *model.Snapshot) model.Course {
	t.Helper()
	if len(s.Courses) != 1 {
		t.Fatalf("want one course, got %+v", s.Courses)
	}
	return s.Courses[0]
}

func TestTheFirstWarningIsWhatAnEarlierSnapshotSaid(t *testing.T) {
	ramp := sim.Caller{Who: sim.Role("poller", ""), Action: "ListServices", When: sim.Even(0, 1500, func(at float64) float64 { return 8 + at/100 })}
	m := simulate(1500, nil, ramp)
	if s := m.Snapshot(model.View{}); s.Courses != nil {
		t.Errorf("courses were worked out unasked")
	}
	c := onlyCourse(t, m.Snapshot(followed))
	equal(t, "kind", c.Warning.Kind, model.WarnedByForecast)
	between(t, "lead", c.Incident.Span.From.Sub(c.Warning.At).Minutes(), 5, 15)
	then := func(end time.Time) *model.Snapshot {
		return m.Snapshot(model.View{Window: model.Span{To: end}, Courses: true})
	}
	equal(t, "state then", then(c.Warning.At).State, model.StateAtRisk)
	equal(t, "forecast then", bucket(t, then(c.Warning.At), "service-read").Forecast.At, c.Warning.Forecast.At)
	equal(t, "state a minute before", then(c.Warning.At.Add(-time.Minute)).State, model.StateOK)

	atRisk := onlyCourse(t, then(c.Warning.At.Add(3*time.Minute)))
	if atRisk.Incident != nil || !atRisk.Warning.At.Equal(c.Warning.At) {
		t.Errorf("before the first throttle: %+v", atRisk)
	}
}

func TestAWarningIsNotMadeUp(t *testing.T) {
	for name, c := range map[string]struct {
		before []model.Call
		want   model.FirstWarning
	}{
		"out of a calm":         {calls(1, "ListServices", 0), model.FirstWarning{Kind: model.NoWarning}},
		"as the data begins":    {calls(1, "ListServices", 580), model.FirstWarning{Kind: model.ReadTooLate}},
		"low only as it begins": {append(calls(1, "ListServices", 0), calls(95, "ListServices", 599.9)...), model.FirstWarning{Kind: model.NoWarning}},
		"low well before":       {append(calls(1, "ListServices", 0), calls(95, "ListServices", 204.5)...), model.FirstWarning{Kind: model.WarnedByLevel, At: at(205), Tokens: 5}},
	} {
		equal(t, name, onlyCourse(t, mirrorOf(c.before, readsOver(30, 600)).Snapshot(followed)).Warning, c.want)
	}
	unlisted := mirrorOf(calls(1, "DescribeDaemon", 0), calls(40, "DescribeDaemon", 600), throttled(calls(9, "DescribeDaemon", 600)))
	equal(t, "no published limit", onlyCourse(t, unlisted.Snapshot(followed)).Warning.Kind, model.LimitLearnedLate)
}

func TestRecoveryTakesTimeThatWasRead(t *testing.T) {
	for name, c := range map[string]struct {
		read []model.Span
		want model.End
	}{
		"the data ends in it":    {[]model.Span{span(0, 601)}, model.End{Kind: model.StillGoing, Calm: span(601, 601)}},
		"or just after":          {[]model.Span{span(0, 620)}, model.End{Kind: model.StillGoing, Calm: span(601, 620)}},
		"a calm to the end":      {[]model.Span{span(0, 700)}, model.End{Kind: model.Recovered, Calm: span(601, 700)}},
		"it runs into a gap":     {[]model.Span{span(0, 601), span(900, 2000)}, model.End{Kind: model.EndNotRead, Calm: span(601, 601)}},
		"a short calm and a gap": {[]model.Span{span(0, 700), span(900, 2000)}, model.End{Kind: model.EndNotRead, Calm: span(601, 700)}},
		"a long calm and a gap":  {[]model.Span{span(0, 1000), span(1500, 2000)}, model.End{Kind: model.Recovered, Calm: span(601, 1000)}},
	} {
		m, view := mirrorRead(readsOver(30, 600), c.read...)
		equal(t, name, onlyCourse(t, m.Snapshot(view)).End, c.want)
	}
	pastTheData := model.View{Courses: true, Window: span(0, 800)}
	equal(t, "a window that outruns the data", onlyCourse(t, mirrorOf(calls(1, "ListServices", 0), readsOver(30, 600)).Snapshot(pastTheData)).End.Kind, model.StillGoing)
}

func TestAPauseBetweenSweepsIsNoRecovery(t *testing.T) {
	m := mirrorOf(calls(1, "ListServices", 0), calls(1, "ListServices", 650))
	for second := 60.0; second <= 600; second += 60 {
		m.Add(model.Batch{Calls: readsOver(30, second)})
	}
	equal(t, "end", onlyCourse(t, m.Snapshot(followed)).End.Kind, model.ExpectedAgain)
}

func TestManyIncidentsAreFollowedAsOne(t *testing.T) {
	elsewhere := func(batch []model.Call) []model.Call {
		return edited(batch, func(_ int, c *model.Call) { c.Target.Account = "999988887777" })
	}
	m := mirrorOf(calls(1, "ListServices", 0), readsOver(5, 600), readsOver(40, 610), readsOver(40, 620), readsOver(60, 1400), readsOver(7, 3000), calls(1, "ListServices", 4000))
	courses := m.Snapshot(followed).Courses
	if len(courses) != 3 {
		t.Fatalf("got %+v", courses)
	}
	equal(t, "first", courses[0].First, model.Throttles{Span: span(600, 601), Count: 5, Demand: 115})
	equal(t, "worst, though of a smaller incident", courses[1].Worst, model.Throttles{Span: span(1400, 1401), Count: 60, Demand: 170})
	equal(t, "end", courses[2].End, model.End{Kind: model.Recovered, Calm: span(3001, 4001)})

	m.Add(model.Batch{Calls: elsewhere(readsOver(3, 2000))})
	last := m.Snapshot(followed).Courses[2]
	if last.Target.Account != "999988887777" || last.End.Kind != model.StillGoing {
		t.Errorf("one account's data ends in throttles, but the end is %+v", last)
	}
}
