package model

import (
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/quotas"
)

// Options configure a Mirror. The zero value keeps everything, with AWS's default limits.
type Options struct {
	Rules   quotas.Rules
	Aliases map[string]string // from a principal or a whole caller name to the name to show
	Regions []string          // if set, records of other Regions are dropped
	// Window drops records after it, and those more than a minute before it; that minute
	// sets the levels at its start. A zero end is open.
	Window Span
	// Each, if set, calls work for 0 to n-1 and returns when all are done. It may do so in
	// parallel, which the model itself never does; the work is the boards, which share nothing.
	Each func(n int, work func(i int))
}

// Mirror holds the calls of any number of accounts and Regions. Neither the order in which
// they arrive nor repeats change what it reports. It is not safe for concurrent use.
type Mirror struct {
	rules   quotas.Rules
	aliases map[string]string
	regions []string
	keep    interval
	layout  layout
	each    func(n int, work func(i int))

	ledgers  map[Target]*ledger
	register register
	traits   map[profile]*trait
	serial   uint32
	sessions sessionNames
	samples  requestSamples

	feeds     []*feedState
	savedGaps map[Target]intervals
	records   interval // from the first record of any service to the last
	recorded  bool     // a recording has said what it covers
	input     Input
	warnings  []string
	// otherRegions are those whose records Options.Regions dropped.
	otherRegions []string

	// A long run has no IDs before idsFrom, no seconds before secondsFrom and nothing before minutesFrom.
	idsFrom, secondsFrom, minutesFrom int64
}

// leadIn is the seconds kept before Options.Window.
const leadIn = 60

// New returns an empty Mirror.
func New(o Options) *Mirror {
	m := &Mirror{
		rules: o.Rules, aliases: o.Aliases, regions: o.Regions, keep: forever, each: o.Each,
		layout:   newLayout(o.Rules.Buckets("", "", nil)),
		ledgers:  map[Target]*ledger{},
		register: register{seed: maphash.MakeSeed()},
		traits:   map[profile]*trait{}, samples: requestSamples{}, savedGaps: map[Target]intervals{},
	}
	if m.each == nil {
		m.each = inTurn
	}
	if !o.Window.From.IsZero() {
		m.keep.from = o.Window.From.Unix() - leadIn
	}
	if !o.Window.To.IsZero() {
		m.keep.to = o.Window.To.Unix()
	}
	return m
}

func inTurn(n int, work func(int)) {
	for i := range n {
		work(i)
	}
}

// Add counts a batch, and returns it less the calls that said nothing new. Calls that are
// too old to count are still returned if their feed cannot deliver them again.
func (m *Mirror) Add(b Batch) Batch {
	m.noteFeed(b)
	m.noteInput(b)
	if b.Quotas != nil && m.wants(b.Feed.Target) {
		m.setQuotas(m.ledgerOf(b.Feed.Target), maps.Clone(b.Quotas))
	}
	for _, t := range b.Owns {
		if m.wants(t) {
			m.ledgerOf(t).own(b.Covered.interval())
		}
	}
	m.addUsage(b)

	calls, copied := b.Calls, false
	for i := range calls {
		lost := b.Feed.Shows&NoHistory != 0 && calls[i].Time.Unix() < max(m.keep.from, m.idsFrom)
		switch news := m.addCall(&calls[i]) || lost; {
		case news && copied:
			b.Calls = append(b.Calls, calls[i])
		case !news && !copied:
			b.Calls, copied = slices.Clone(calls[:i]), true
		}
	}
	return b
}

func (m *Mirror) noteInput(b Batch) {
	m.input.Records += b.Input.Records
	m.input.Duplicates += b.Input.Duplicates
	m.input.Malformed += b.Input.Malformed
	for _, w := range b.Warnings {
		m.warnings = insertSorted(m.warnings, w)
	}
}

// insertSorted adds to a bounded set. It is sorted so that files read in parallel give the same report every time.
func insertSorted(set []string, text string) []string {
	const most = 100
	if i, found := slices.BinarySearch(set, text); !found && len(set) < most {
		return slices.Insert(set, i, text)
	}
	return set
}

// What a long run keeps.
const (
	detailLife = 32 * time.Minute
	rollUpLife = 24 * time.Hour
	maxIDs     = 3_000_000
	maxTallies = 6_000_000
)

// Expire bounds the memory of a long run: it keeps seconds and IDs for about half an hour,
// less in a storm, and minute roll-ups for a day. Call it about once a minute.
func (m *Mirror) Expire(now time.Time) {
	seconds := max(m.secondsFrom, m.affordable(now), minuteOf(now.Add(-detailLife).Unix())*60)
	minutes := minuteOf(now.Add(-rollUpLife).Unix()) * 60
	for _, l := range m.ledgers {
		for _, s := range l.series {
			m.diagnoseBeforeRollUp(s, seconds, now)
			s.rollUp(seconds, minutes)
		}
		for _, b := range l.aside.within(interval{m.secondsFrom, seconds}) {
			b.coarsen()
		}
		l.aside.dropBefore(minutes)
		l.usage.dropBefore(minutes)
	}
	maps.DeleteFunc(m.samples, func(k sampleKey, _ []sample) bool { return k.minute*60 < minutes })
	for _, f := range m.feeds {
		f.covered = f.covered.minus(interval{0, minutes})
		f.gaps = f.gaps.minus(interval{0, minutes})
	}
	m.secondsFrom, m.minutesFrom = seconds, minutes
	m.idsFrom = max(m.idsFrom, seconds)
	if m.Full() {
		m.idsFrom = max(m.idsFrom, min(m.register.medianSecond(), now.Unix()))
	}
	m.register.forget(m.idsFrom)
}

// Full reports whether the mirror holds as many IDs as a long run may, so that Expire is due at once.
func (m *Mirror) Full() bool { return m.register.len() >= maxIDs }

// affordable returns the earliest second that can be kept within maxTallies.
func (m *Mirror) affordable(now time.Time) int64 {
	perMinute := map[int64]int{}
	for _, l := range m.ledgers {
		for _, s := range l.series {
			for _, b := range s.blocks {
				perMinute[b.minute] += len(b.tallies)
			}
		}
	}
	held := 0
	for _, minute := range slices.Backward(slices.Sorted(maps.Keys(perMinute))) {
		if held += perMinute[minute]; held > maxTallies {
			return min(minute+1, minuteOf(now.Unix())-1) * 60
		}
	}
	return 0
}
