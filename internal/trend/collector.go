package trend

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Options configure a Collector.
type Options struct {
	// Mirror is what each day's mirror is made from. Its Window bounds the whole trend, and its Privacy is the report's.
	Mirror model.Options
	Split  time.Time // compare the times before and after it; if zero, the last two weeks
}

// Collector gathers calls for a Report. It is safe for concurrent use, and must be closed.
type Collector struct {
	options Options
	window  span.Interval // of Options.Mirror

	mu       sync.Mutex
	spool    spool
	codec    *codec
	scratch  []byte
	places   map[model.Target]*place
	evidence *model.Mirror // has no calls, and knows what was read and who is a person
	input    model.Input
	filtered int // calls that the options left out
	warnings []string
}

// place is what is known of one account and Region.
type place struct {
	days    map[int64]*dayPile // by the Unix time of their start
	profile string
	quotas  quotas.Values
	owned   span.Set // see model.Batch.Owns
	counted span.Set // the time of which CloudWatch's totals were read
	active  activity
	inFiles bool // files hold it, which show what was read only by their records
	// Without task events, the network interfaces that ECS creates stand for its launches.
	hasInterfaces, hasTaskEvents bool
}

// dayPile is one UTC day of an account and Region.
type dayPile struct {
	pile
	start  int64
	extent span.Interval // from its first record to its last
	calls  int
	totals map[string]*[minutesPerDay]int32 // CloudWatch's, by action
}

const (
	minutesPerDay = 24 * 60
	secondsPerDay = minutesPerDay * 60
	spoolMemory   = 16 << 20
	mostWarnings  = 100
)

// New returns an empty Collector.
func New(o Options) *Collector {
	window := span.Interval{From: max(1, o.Mirror.Window.From.Unix()), To: math.MaxInt64}
	if to := o.Mirror.Window.To; !to.IsZero() {
		window.To = to.Unix()
	}
	return &Collector{
		options: o, window: window, spool: spool{limit: spoolMemory}, codec: newCodec(),
		places: map[model.Target]*place{}, evidence: model.New(o.Mirror),
	}
}

// Empty reports whether no call and no total has been kept.
func (c *Collector) Empty() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.places {
		if len(p.days) > 0 {
			return false
		}
	}
	return true
}

// Close frees the temporary file.
func (c *Collector) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spool.close()
}

// Add takes a batch, and keeps none of its slices. Neither order nor repeats change the report.
func (c *Collector) Add(b model.Batch) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.note(b)
	c.evidence.NotePeople(b.Calls)
	for _, u := range b.Usage {
		if d := c.dayOf(u.Target, u.Minute); d != nil {
			d.addTotal(u)
		}
	}
	for i := range b.Calls {
		call := &b.Calls[i]
		at := call.Time
		c.noteRecord(call.Target, at)
		switch {
		case call.Kind == model.TaskEvent:
			at = call.Created
		case call.Kind == model.ServiceEvent || (call.Service != "" && call.Attempt == nil):
			continue // it takes no token
		}
		d := c.dayOf(call.Target, at)
		if d == nil {
			c.filtered++
			continue
		}
		d.calls++
		if call.Service != "" || call.Kind == model.TaskEvent {
			p := c.places[call.Target]
			p.hasInterfaces, p.hasTaskEvents = p.hasInterfaces || call.Service != "", p.hasTaskEvents || call.Kind == model.TaskEvent
		}
		var err error
		if c.scratch, err = c.codec.append(c.scratch[:0], call, d.start); err != nil {
			return err
		}
		if err := c.spool.add(&d.pile, c.scratch); err != nil {
			return err
		}
	}
	return nil
}

// note keeps all of a batch but its calls and totals.
func (c *Collector) note(b model.Batch) {
	c.input.Records += b.Input.Records
	c.input.Duplicates += b.Input.Duplicates
	c.input.Malformed += b.Input.Malformed
	for _, warning := range b.Warnings {
		c.warn(warning)
	}
	if b.Feed.Profile != "" {
		c.placeOf(b.Feed.Target).profile = c.options.Mirror.Privacy.Profile(b.Feed.Profile)
	}
	if b.Quotas != nil {
		c.placeOf(b.Feed.Target).quotas = maps.Clone(b.Quotas)
	}
	for _, target := range b.Owns {
		p := c.placeOf(target)
		p.owned = p.owned.Plus(intervalOf(b.Covered))
	}
	for _, e := range b.Extents {
		c.placeOf(e.Target).inFiles = true
		c.noteRecord(e.Target, e.Span.From)
		c.noteRecord(e.Target, e.Span.To.Add(-time.Second))
	}
	evidence := evidenceOf(b)
	if b.Feed.Shows&model.ShowsTotals != 0 {
		p := c.placeOf(b.Feed.Target)
		p.counted = p.counted.Plus(intervalOf(evidence.Covered))
	}
	c.evidence.Add(evidence)
}

func (c *Collector) noteRecord(t model.Target, at time.Time) {
	if c.window.Holds(at.Unix()) {
		c.placeOf(t).active.note(at.Unix())
	}
}

// warn keeps the warnings sorted, so that files read in parallel give the same report every time.
func (c *Collector) warn(text string) {
	if i, found := slices.BinarySearch(c.warnings, text); !found {
		c.warnings = slices.Insert(c.warnings, i, text)
		c.warnings = c.warnings[:min(len(c.warnings), mostWarnings)]
	}
}

func (c *Collector) placeOf(t model.Target) *place {
	p := c.places[t]
	if p == nil {
		p = &place{days: map[int64]*dayPile{}, active: activity{}}
		c.places[t] = p
	}
	return p
}

// dayOf returns the day that a record belongs to, or nil if the options leave it out.
func (c *Collector) dayOf(t model.Target, at time.Time) *dayPile {
	sec, regions := at.Unix(), c.options.Mirror.Regions
	if !c.window.Holds(sec) || (len(regions) > 0 && t.Region != "" && !slices.Contains(regions, t.Region)) {
		return nil
	}
	p, start := c.placeOf(t), midnight(sec)
	d := p.days[start]
	if d == nil {
		d = &dayPile{start: start}
		p.days[start] = d
	}
	d.extent = d.extent.Join(span.Interval{From: sec, To: sec + 1})
	return d
}

func (d *dayPile) whole() span.Interval {
	return span.Interval{From: d.start, To: d.start + secondsPerDay}
}

func (d *dayPile) addTotal(u model.Usage) {
	if d.totals == nil {
		d.totals = map[string]*[minutesPerDay]int32{}
	}
	if d.totals[u.Action] == nil {
		d.totals[u.Action] = new([minutesPerDay]int32)
	}
	total := &d.totals[u.Action][(u.Minute.Unix()-d.start)/60]
	*total = max(*total, int32(u.Calls))
}

// total returns CloudWatch's count of some actions' calls in the minutes that start in a window,
// and whether the calls of the busiest of those minutes, if any had calls, are among what was read.
func (d *dayPile) total(actions []string, window span.Interval, read span.Set) (calls int, peakRead bool) {
	var counts []*[minutesPerDay]int32
	for _, action := range actions {
		if d.totals[action] != nil {
			counts = append(counts, d.totals[action])
		}
	}
	most, peakRead := 0, true
	for minute := (window.From + 59) / 60; len(counts) > 0 && minute*60 < window.To; minute++ {
		n := 0
		for _, count := range counts {
			n += int(count[minute-d.start/60])
		}
		if calls += n; n >= most && n > 0 {
			most, peakRead = n, read.Overlaps(span.Minute(minute)) || (n == most && peakRead)
		}
	}
	return calls, peakRead
}

func midnight(sec int64) int64 { return sec - sec%secondsPerDay }

func moment(sec int64) time.Time { return time.Unix(sec, 0).UTC() }

func intervalOf(s model.Span) span.Interval {
	return span.Interval{From: s.From.Unix(), To: s.To.Unix()}
}

func spanOf(iv span.Interval) model.Span {
	if iv.Empty() {
		return model.Span{}
	}
	return model.Span{From: moment(iv.From), To: moment(iv.To)}
}
