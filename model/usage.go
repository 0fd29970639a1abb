package model

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/quotas"
)

// usageBook is what CloudWatch said of one account and Region, by minute.
type usageBook struct {
	calls  map[string]map[int64]int // by action
	vcpus  [2]map[int64]float64     // on-demand, Spot
	extent interval                 // of calls
}

func (m *Mirror) addUsage(b Batch) {
	for _, u := range b.Usage {
		if !forever.holds(u.Minute.Unix()) || !m.wants(u.Target) {
			continue
		}
		book, minute := &m.ledgerOf(u.Target).usage, minuteOf(u.Minute.Unix())
		if book.calls == nil {
			book.calls = map[string]map[int64]int{}
		}
		if book.calls[u.Action] == nil {
			book.calls[u.Action] = map[int64]int{}
		}
		book.calls[u.Action][minute] = max(book.calls[u.Action][minute], u.Calls)
		book.extent = book.extent.join(minuteInterval(minute))
	}
	for _, u := range b.VCPUs {
		if !m.wants(u.Target) {
			continue
		}
		byMinute := &m.ledgerOf(u.Target).usage.vcpus[0]
		if u.Spot {
			byMinute = &m.ledgerOf(u.Target).usage.vcpus[1]
		}
		if *byMinute == nil {
			*byMinute = map[int64]float64{}
		}
		minute := minuteOf(u.Minute.Unix())
		(*byMinute)[minute] = max((*byMinute)[minute], u.InUse)
	}
}

func (u *usageBook) dropBefore(sec int64) {
	for _, byMinute := range u.calls {
		maps.DeleteFunc(byMinute, func(minute int64, _ int) bool { return minute*60 < sec })
	}
	for _, byMinute := range u.vcpus {
		maps.DeleteFunc(byMinute, func(minute int64, _ float64) bool { return minute*60 < sec })
	}
}

// perMinute adds up the actions' calls in each minute that starts inside iv or holds its start.
func (u *usageBook) perMinute(actions []string, iv interval) map[int64]int {
	var sums map[int64]int
	for _, action := range actions {
		for minute, calls := range u.calls[action] {
			if calls > 0 && !minuteInterval(minute).clip(iv).empty() {
				if sums == nil {
					sums = map[int64]int{}
				}
				sums[minute] += calls
			}
		}
	}
	return sums
}

// vcpusAt returns the latest figure from the few minutes before sec.
func (u *usageBook) vcpusAt(kind int, sec int64) Figure {
	const oldestMinutes = 10
	for back := range int64(oldestMinutes) {
		if inUse, ok := u.vcpus[kind][minuteOf(sec-1)-back]; ok {
			return Figure{inUse, Estimated}
		}
	}
	return Figure{}
}

// risk is what minute totals say of a bucket.
type risk uint8

const (
	safe             risk = iota // no arrangement of the calls could empty it
	burstNotRuledOut             // some could
	overLimit                    // every arrangement does
)

// riskOf judges the minutes in question. The worst arrangement puts a minute's calls at its
// start and those of the minute before at its end.
func riskOf(limit quotas.Limit, inQuestion, tokens map[int64]int) risk {
	worst := safe
	owed, previous := 0.0, int64(0)
	for _, minute := range slices.Sorted(maps.Keys(tokens)) {
		n := float64(tokens[minute])
		if minute > previous+1 {
			owed = max(0, owed-60*limit.Refill*float64(minute-previous-1))
		}
		_, asked := inQuestion[minute]
		_, askedBefore := inQuestion[minute-1]
		switch {
		case asked && n > limit.Capacity+60*limit.Refill:
			return overLimit
		case (asked || askedBefore) && owed+n >= limit.Capacity:
			worst = burstNotRuledOut
		}
		owed, previous = max(0, owed-60*limit.Refill)+n, minute
	}
	return worst
}

// lowCoverage is the share of CloudWatch's count below which the other feeds are missing calls.
const lowCoverage = 0.8

// reconciled is a bucket's minute totals set against its calls.
type reconciled struct {
	tokens  map[int64]int // the larger count for each minute; nil without totals
	filled  map[int64]int // minutes where totals stand in for missing calls, and the tokens that they add
	doubted map[int64]int // those, and covered minutes whose calls fall well short of the totals
	ahead   map[int64]int // minutes that the feeds of calls have yet to deliver
	// seen and counted are calls and totals over the minutes that both cover.
	seen, counted int
}

func reconcile(totals map[int64]int, minutes []summary, calls sight, window interval) reconciled {
	if len(totals) == 0 {
		return reconciled{}
	}
	r := reconciled{tokens: map[int64]int{}, filled: map[int64]int{}, doubted: map[int64]int{}, ahead: map[int64]int{}}
	taken := map[int64]int{}
	for _, m := range minutes {
		r.tokens[int64(m.minute)], taken[int64(m.minute)] = int(m.demand), int(m.demand)
	}
	unseen, short := calls.unseen(window), map[int64]int{}
	for minute, total := range totals {
		whole, seen := minuteInterval(minute), taken[minute]
		r.tokens[minute] = max(seen, total)
		switch {
		case unseen.overlaps(whole) || whole.to <= calls.covered.extent().from:
			if total > seen {
				r.filled[minute], r.doubted[minute] = total-seen, total-seen
			}
		case whole.to > calls.watermark && whole.to <= window.to:
			r.ahead[minute] = total
		case whole.from >= window.from && len(calls.covered.missing(whole)) == 0 && whole.to <= window.to:
			r.seen += min(seen, total)
			r.counted += total
			if total > seen {
				short[minute] = total - seen
			}
		}
	}
	if float64(r.seen) < lowCoverage*float64(r.counted) {
		maps.Copy(r.doubted, short)
		maps.Copy(r.doubted, r.ahead)
		if len(minutes) == 0 { // the feed leaves this bucket out altogether, as a write-only trail does
			maps.Copy(r.filled, short)
		}
	}
	return r
}
