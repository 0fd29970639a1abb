package lookup

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/internal/span"
)

func TestCourseOfARoutineRead(t *testing.T) {
	agent := func(perSecond int) []Event {
		return calls("SubmitTaskStateChange", 1800*perSecond, halfHour.From, 1800)
	}
	burst := calls("RegisterTaskDefinition", 90, noon-1200, 3)
	for name, c := range map[string]struct {
		events  []Event
		ranAgo  int64 // 0 for never
		totals  []Event
		oneTime bool
		want    course
	}{
		"it fits":                             {events: agent(5), ranAgo: 300, want: finishing},
		"all but a safe bucket fits":          {events: slices.Concat(agent(5), calls("UpdateTaskProtection", 2700, halfHour.From, 1800)), ranAgo: 300, want: finishing},
		"it fits in a few runs":               {events: agent(10), ranAgo: 300, want: catchingUp},
		"new calls take too much of each run": {events: agent(10), ranAgo: 600, want: watching},
		"trouble is the verdict already":      {events: slices.Concat(agent(10), burst), ranAgo: 300, want: watching},
		"it is far too large":                 {events: agent(25), ranAgo: 60, want: watching},
		"the first run searches":              {events: agent(25), want: undecided},
		"a report searches":                   {events: agent(25), ranAgo: 60, oneTime: true, want: undecided},
		"there are no totals":                 {events: agent(25), ranAgo: 60, totals: []Event{}, want: undecided},
		"the totals leave out an action": {
			events: slices.Concat(agent(25), calls("ListTasks", 36000, halfHour.From, 1800)), ranAgo: 60, totals: agent(25), want: finishing,
		},
	} {
		h := newLookups(Options{Window: halfHour, Routine: !c.oneTime}, c.events)
		if c.ranAgo > 0 {
			h.Hold([]Held{{Span: span.Interval{From: halfHour.From, To: noon - c.ranAgo}, Actions: []string{"DeleteCluster"}}}, nil, 0)
		}
		h.runUntil(200, 1)
		counted := h
		if c.totals != nil {
			counted = newLookups(Options{}, c.totals)
		}
		h.Count(counted.totalsUntil(noon))
		if h.runUntil(200, 1); h.routine.course != c.want {
			t.Errorf("%s: course %d; want %d", name, h.routine.course, c.want)
		}
	}
}

func TestWatchingReadsOneSettledMinuteOfEachBucketNotRuledOut(t *testing.T) {
	steady := func(action string, perSecond int) []Event { return calls(action, 1800*perSecond, halfHour.From, 1800) }
	for _, final := range []int64{noon, noon - 120} {
		h := newLookups(Options{Window: halfHour, Routine: true},
			steady("SubmitTaskStateChange", 25),                    // large, and not a usual suspect
			steady("DescribeServices", 15),                         // large, but a usual suspect
			calls("DescribeServices", 20, noon-240, 60),            // its busiest recent minute
			calls("DescribeServices", 40, noon-1500, 60),           // too old to stay long in the window
			calls("DescribeServices", 30, min(final, noon-60), 60), // not counted for good, or not all of its records have come
			steady("DescribeTaskDefinition", 2),                    // an earlier run read a minute
			calls("ListClusters", 300, halfHour.From, 1800),        // safe
			calls("UpdateService", 1, noon-600, 1),                 // a launch
			calls("RegisterTaskDefinition", 90, noon-1200, 3),      // over the limit
		)
		sampled := h.known.groupOf(Filter{Action: "DescribeTaskDefinition"}).names()
		h.Hold([]Held{{Span: span.Minute(noon/60 - 10), Actions: sampled, At: noon - 300}}, nil, 0)
		h.runUntil(200, 1)
		reading := h.totalsUntil(noon)
		for action := range reading.Final {
			reading.Final[action] = final
		}
		h.note(h.Count(reading))
		h.run(200)
		want, minute := []string{"RegisterTaskDefinition", "CreateNetworkInterface", "DescribeServices"}, span.Of(span.Minute(noon/60-4))
		if !slices.Equal(h.order(), want) || len(minute.Minus(h.read["DescribeServices"])) > 0 || len(h.queries) > 24 {
			t.Errorf("%d look-ups of %q read %v", len(h.queries), h.order(), h.read["DescribeServices"])
		}
		if left := h.Left(); left[0].launchPath || !left[len(left)-1].launchPath {
			t.Errorf("it left %+v", left)
		}
	}
}
