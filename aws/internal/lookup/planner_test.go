package lookup

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/quotas"
)

const (
	noon = 1_800_000_000
	late = 945
)

var (
	published = quotas.Rules{}.Buckets("", "us-east-1", nil)
	halfHour  = span.Interval{From: noon - 1800, To: noon}
)

// lookups answer a Planner's queries from a list of events, at two a second.
type lookups struct {
	*Planner
	events  []Event // newest first
	given   []bool
	read    map[string]span.Set
	queries []Query
	first   []string
}

func newLookups(o Options, events ...[]Event) *lookups {
	o.Late = late
	all := slices.Concat(events...)
	slices.SortStableFunc(all, func(a, b Event) int { return cmp.Compare(b.Time, a.Time) })
	return &lookups{Planner: New(published, o), events: all, given: make([]bool, len(all)), read: map[string]span.Set{}}
}

func calls(action string, n int, from, seconds int64) []Event {
	events := make([]Event, n)
	for i := range events {
		events[i] = Event{Filter: Filter{Action: action}, Time: from + int64(i)*seconds/int64(n)}
	}
	return events
}

func (h *lookups) note(notes []Note) {
	for _, n := range notes {
		for _, action := range n.Actions {
			if n.Lost {
				h.read[action] = h.read[action].Minus(span.Of(n.Span))
			} else {
				h.read[action] = h.read[action].Plus(n.Span)
			}
		}
	}
}

// count gives the planner true totals up to a time.
func (h *lookups) count(until int64) { h.note(h.Count(h.totalsUntil(until))) }

func (h *lookups) totalsUntil(until int64) Totals {
	reading := Totals{Counted: span.Interval{From: halfHour.From, To: until}, Final: map[string]int64{}}
	counts := map[Count]int{}
	for _, e := range h.events {
		if e.Time < until {
			counts[Count{Action: e.Action, Minute: e.Time / 60}]++
		}
	}
	for c, n := range counts {
		reading.Counts = append(reading.Counts, Count{c.Action, c.Minute, n})
	}
	for _, b := range published {
		for _, action := range b.Actions {
			reading.Final[action] = until
		}
	}
	return reading
}

// run makes look-ups until there are no more, or so many have been made.
func (h *lookups) run(pages int) { h.runUntil(pages, pages) }

// runUntil makes some of the look-ups that there is time for.
func (h *lookups) runUntil(pages, most int) {
	for ; most > 0; pages, most = pages-1, most-1 {
		q, more := h.Next(Moment{Now: noon + int64(len(h.queries)/2), Delay: 5, First: h.first, Pages: pages})
		if !more {
			return
		}
		h.queries = append(h.queries, q)
		page := Page{Delay: 5}
		i, _ := slices.BinarySearchFunc(h.events, q.Span.To, func(e Event, to int64) int { return cmp.Compare(to, e.Time) })
		if q.Token != "" {
			i, _ = strconv.Atoi(q.Token)
		}
		for ; i < len(h.events) && h.events[i].Time >= q.Span.From && page.Token == ""; i++ {
			switch e := h.events[i]; {
			case e.Filter != q.Filter && e.service() != q.Filter:
			case len(page.Events) == PageSize:
				page.Token = strconv.Itoa(i)
			default:
				e.New, h.given[i] = !h.given[i], true
				page.Events = append(page.Events, e)
			}
		}
		_, notes := h.Took(page)
		h.note(notes)
	}
}

// order returns the actions asked for by name, each once for each stretch of pages.
func (h *lookups) order() (actions []string) {
	for _, q := range h.queries {
		if q.Action != "" {
			actions = append(actions, q.Action)
		}
	}
	return slices.Compact(actions)
}

func TestOrderOfWork(t *testing.T) {
	newAccount := func() *lookups {
		h := newLookups(Options{Window: halfHour},
			calls("SubmitTaskStateChange", 45000, halfHour.From, 1800), // not ruled out, and dear
			calls("DescribeTasks", 3600, halfHour.From, 1800),          // the same, and cheaper
			calls("ListClusters", 300, halfHour.From, 1800),            // safe
			calls("PutAccountSetting", 360, halfHour.From, 1800),       // not ruled out, and small
			calls("DescribeServices", 150, noon-900, 2),                // a spike
			calls("RegisterTaskDefinition", 90, noon-1200, 3),          // over the limit
		)
		h.count(noon)
		return h
	}
	h := newAccount()
	h.run(math.MaxInt)
	want := []string{
		"RegisterTaskDefinition", "DescribeServices", "PutAccountSetting", "CreateNetworkInterface",
		"SubmitTaskStateChange", "DescribeTasks", // samples
		"SubmitTaskStateChange", "ListClusters",
	}
	if got := h.order(); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}

	h = newAccount()
	h.first = []string{"cluster-read", "PutAccountSetting"}
	if h.run(20); !slices.Equal(h.order()[:3], []string{"ListClusters", "PutAccountSetting", "RegisterTaskDefinition"}) {
		t.Errorf("pointed at, got %q", h.order())
	}
}

func TestOneOffReadStopsWhenTheRestIsNotWorthTheWait(t *testing.T) {
	steady := slices.Concat(calls("DescribeTasks", 3600, halfHour.From, 1800), calls("UpdateTaskProtection", 2700, halfHour.From, 1800))
	noise, burst := calls("SubmitTaskStateChange", 45000, halfHour.From, 1800), calls("RegisterTaskDefinition", 90, noon-1200, 3)
	for name, c := range map[string]struct {
		events []Event
		pages  int
		left   []string
	}{
		"a safe bucket is not read":          {slices.Concat(steady, burst), 90, []string{"Task protection"}},
		"with nothing found, it reads on":    {slices.Concat(steady, noise), 100, []string{"Agent modify", "Task protection"}},
		"with trouble found, it stops there": {slices.Concat(steady, noise, burst), 10, []string{"Agent modify", "Cluster resource read", "Task protection"}},
	} {
		h := newLookups(Options{Window: halfHour}, c.events)
		h.count(noon)
		h.run(200)
		var left []string
		for _, unread := range h.Left() {
			left = append(left, unread.Name)
		}
		if slices.Sort(left); len(h.queries) > c.pages || !slices.Equal(left, c.left) {
			t.Errorf("%s: it made %d look-ups, and left %q", name, len(h.queries), left)
		}
	}
}

func TestWithoutTotalsEveryActionIsSoonAskedFor(t *testing.T) {
	h := newLookups(Options{Window: span.Interval{From: halfHour.From, To: math.MaxInt64}, Follow: true},
		calls("SubmitTaskStateChange", 90000, halfHour.From, 2000), calls("DescribeTasks", 14000, halfHour.From, 2000),
		calls("DescribeServices", 8000, halfHour.From, 2000), calls("DescribeClusters", 1000, halfHour.From, 2000))
	h.runUntil(math.MaxInt, 130)
	for _, action := range h.known.actionsOf(allOfECS) {
		noisy := h.known.groupOf(Filter{Action: action}).among([]quotas.ID{"agent-modify", "cluster-resource-read", "service-read"})
		if !noisy && !h.read[action].Overlaps(span.Minute(noon/60-20)) {
			t.Errorf("%s has not been read", action)
		}
	}
	for range 100 {
		if h.runUntil(math.MaxInt, 1); h.Progress().Behind {
			t.Fatal("the search passes for falling behind")
		}
	}
	if read := h.read["DescribeTasks"]; len(read) < 8 {
		t.Errorf("a noisy action was sampled only at %v", read)
	}
}

func TestNewestMinutesOfANoisyBucketDoNotWaitForTotals(t *testing.T) {
	sweep := calls("ListServices", 160, noon-100, 2)
	h := newLookups(Options{Window: halfHour}, calls("SubmitTaskStateChange", 45000, halfHour.From, 1800), calls("DescribeServices", 12600, halfHour.From, 1800), sweep)
	h.count(noon - 180)
	if h.runUntil(200, 60); !h.read["DescribeServices"].Overlaps(span.Interval{From: noon - 101, To: noon - 100}) {
		t.Errorf("it asked for %q", h.order())
	}
}

func TestANamedBucketIsReadFromItsSpike(t *testing.T) {
	h := newLookups(Options{Window: halfHour},
		calls("SubmitTaskStateChange", 45000, halfHour.From, 1800), calls("DescribeServices", 12600, halfHour.From, 1800), calls("ListServices", 160, noon-1200, 2))
	h.first = []string{"service-read"}
	h.count(noon - 180)
	if h.runUntil(200, 20); !h.read["DescribeServices"].Overlaps(span.Interval{From: noon - 1200, To: noon - 1199}) {
		t.Errorf("it read %v", h.read["DescribeServices"])
	}
}

func TestOneLookUpSearchesAllShortMinutesOfARareAction(t *testing.T) {
	h := newLookups(Options{Window: span.Interval{From: halfHour.From, To: math.MaxInt64}, Follow: true},
		calls("SubmitTaskStateChange", 12000, halfHour.From, 2400), calls("ListClusters", 80, halfHour.From, 2400))
	h.run(1)
	reading := h.totalsUntil(noon - 180)
	for i, c := range reading.Counts {
		if c.Action == "ListClusters" && c.Minute%2 == 0 {
			reading.Counts[i].Calls++ // one that never comes
		}
	}
	h.note(h.Count(reading))
	for len(h.queries) < 900 {
		before := len(h.queries)
		if h.runUntil(math.MaxInt, 1); len(h.queries) == before {
			h.queries = append(h.queries, Query{}) // half a second passes
		}
	}
	if n := len(slices.DeleteFunc(h.queries, func(q Query) bool { return q.Action != "ListClusters" })); n > 30 {
		t.Errorf("it asked for the action %d times", n)
	}
}

func TestAllOfECSSavesNothingForActionsThatNeedAPageAnyway(t *testing.T) {
	h := newLookups(Options{Window: halfHour})
	g, minute := h.known.groupOf(Filter{Action: "ListClusters"}), span.Of(span.Minute(noon/60-1))
	if got := h.known.pagesSaved(g, minute); got != len(g.actions) {
		t.Errorf("with nothing read, %d pages are saved", got)
	}
	h.known.read[allOfECS] = span.Of(halfHour).Minus(minute)
	if got := h.known.pagesSaved(g, minute); got != len(h.known.actionsOf(allOfECS)) {
		t.Errorf("with all else read, %d pages are saved", got)
	}
}

func TestTotalsThatLagProveNoSilence(t *testing.T) {
	h := newLookups(Options{Window: halfHour}, calls("SubmitTaskStateChange", 45000, halfHour.From, 1800), calls("TagResource", 60, noon-240, 1))
	reading := h.totalsUntil(noon - 180)
	reading.Counts = slices.DeleteFunc(reading.Counts, func(c Count) bool { return c.Minute >= noon/60-6 })
	h.note(h.Count(reading))
	if h.run(200); h.known.seen.total[Filter{Action: "TagResource"}] != 60 {
		t.Errorf("a burst after CloudWatch's newest point was not read: %q", h.order())
	}
}

func TestTimeLeftAllowsForKeepingUp(t *testing.T) {
	for rate, want := range map[int]struct{ least, most float64 }{10: {1.2, 1.4}, 40: {2.1, 2.5}, 100: {0, 0}} {
		h := newLookups(Options{Window: span.Interval{From: halfHour.From, To: math.MaxInt64}, Follow: true}, calls("SubmitTaskStateChange", 1800*rate, halfHour.From, 1800))
		h.run(1)
		h.count(noon)
		if p := h.Progress(); p.Pages < 1700*rate/PageSize || float64(p.Turns) < want.least*float64(p.Pages) || float64(p.Turns) > want.most*float64(p.Pages) {
			t.Errorf("at %d calls a second: %+v", rate, p)
		}
	}
}

func TestRunTaskIsSuspectByTheFargateBuckets(t *testing.T) {
	h := newLookups(Options{Window: halfHour}, calls("SubmitTaskStateChange", 45000, halfHour.From, 1800), calls("RunTask", 30, noon-900, 1))
	h.count(noon)
	if h.run(3); h.order()[0] != "RunTask" {
		t.Errorf("got %q", h.order())
	}
}

func TestAStormsEdgesComeFromItsOuterMinutesShortfall(t *testing.T) {
	for _, onset := range []int64{noon - 1200, noon - 1185, noon - 1150} {
		h := newLookups(Options{Window: halfHour}, calls("DescribeServices", 9000, halfHour.From, 1800), calls("DescribeServices", 12600, onset, 420))
		h.count(noon)
		parts := h.known.groupOf(Filter{Action: "DescribeServices"}).trouble()
		if got := parts[1][0].From + leadIn; got < onset-2 || got > onset+2 {
			t.Errorf("got %d; want %d", got, onset)
		}
		if got, end := parts[2][0].To, onset+420; got < end-2 || got > end+2 {
			t.Errorf("it ends at %d; want %d", got, end)
		}
	}
}

func randomAccount(random *rand.Rand) (events []Event) {
	for range 1 + random.IntN(8) {
		b := published[random.IntN(len(published)-3)]
		action, from := b.Actions[random.IntN(len(b.Actions))], halfHour.From+random.Int64N(1900)
		seconds := []int64{1, 5, 300, 1800}[random.IntN(4)]
		part := calls(action, 1+random.IntN([]int{30, 300, 4000}[random.IntN(3)]), from, seconds)
		for i := range part {
			part[i].Throttled = len(part) > 10*int(seconds) && i%3 == 2
		}
		events = append(events, part...)
	}
	return events
}

// Whatever the account, the totals and the time allowed, no note covers a call that was not read. Given time, all that is not safe is read.
func TestNotesAreTrueAndEverythingIsRead(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		o, pages := Options{Window: halfHour, Follow: seed%3 == 0}, []int{7, 60, 2000}[random.IntN(3)]
		if o.Follow {
			o.Window.To, pages = math.MaxInt64, min(pages, 700)
		}
		h := newLookups(o, randomAccount(random))
		h.run(1)
		if random.IntN(3) > 0 {
			h.count(noon - 120)
		}
		if random.IntN(2) == 0 {
			h.first = []string{h.events[0].Action}
		}
		h.run(pages)
		for i, e := range h.events {
			if !h.given[i] && h.read[e.Action].Overlaps(span.Interval{From: e.Time, To: e.Time + 1}) {
				t.Fatalf("seed %d: %+v is covered, and was not read", seed, e)
			}
		}
		if pages < 2000 {
			continue
		}
		for _, action := range h.known.actionsOf(allOfECS) {
			suspect := h.known.suspect(h.known.groupOf(Filter{Action: action})).Clip(halfHour)
			if missing := suspect.Minus(h.read[action]); len(missing) > 0 {
				t.Fatalf("seed %d: %s lacks %v", seed, action, missing)
			}
		}
		if most := len(h.events)/PageSize*5/4 + 130; len(h.queries) > most {
			t.Errorf("seed %d: %d look-ups for %d events", seed, len(h.queries), len(h.events))
		}
	}
}

func TestHeldTimeIsReadAgainOnlyWhereItMayBeShort(t *testing.T) {
	events := calls("DescribeTasks", 1800, halfHour.From, 1800)
	held := Held{Span: span.Interval{From: halfHour.From, To: noon - 300}}
	var found []Count
	for minute := held.Span.From / 60; minute < held.Span.To/60; minute++ {
		found = append(found, Count{"DescribeTasks", minute, 60})
	}
	short := &found[20]
	short.Calls--
	for _, totals := range []bool{true, false} {
		h := newLookups(Options{Window: halfHour}, events)
		h.Hold([]Held{held}, found, 0)
		want := span.Of(span.Interval{From: held.Span.To - late, To: noon})
		if totals {
			h.count(noon - 120)
			want = span.Of(span.Minute(short.Minute), span.Interval{From: held.Span.To, To: noon})
		}
		if got := h.known.unreadECS(halfHour); !slices.Equal(got, want) {
			t.Errorf("with totals %v, %v is to be read; want %v", totals, got, want)
		}
	}
}

func TestLongTailForgetsWhatItHasRead(t *testing.T) {
	h := newLookups(Options{Window: span.Interval{From: halfHour.From, To: math.MaxInt64}, Follow: true}, calls("ListTasks", 3000, halfHour.From, 30000))
	for now := int64(noon); now < noon+4*3600; now += 100 {
		for q, more := h.Next(Moment{Now: now, Pages: math.MaxInt}); more; q, more = h.Next(Moment{Now: now, Pages: math.MaxInt}) {
			h.Took(Page{Events: []Event{{Filter: Filter{Action: "ListTasks"}, Time: q.Span.From, New: true}}})
		}
	}
	if minutes := len(h.known.seen.calls[Filter{Action: "ListTasks"}]); h.known.window.From < noon+2*3600 || minutes > 100 || h.Progress().Pending != 0 {
		t.Errorf("it holds %d minutes, from %d, and is at %+v", minutes, h.known.window.From-noon, h.Progress())
	}
}
