package coverage

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/quotas"
)

// Risk is what minute totals say of a bucket.
type Risk uint8

// Risks, least first.
const (
	Safe             Risk = iota // no arrangement of the calls could empty it
	BurstNotRuledOut             // some could
	OverLimit                    // every arrangement does
)

// RiskOf judges the minutes in question. The worst arrangement puts a minute's calls at its
// start and those of the minute before at its end.
func RiskOf(limit quotas.Limit, inQuestion, tokens map[int64]int) Risk {
	worst := Safe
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
			return OverLimit
		case (asked || askedBefore) && owed+n >= limit.Capacity:
			worst = BurstNotRuledOut
		}
		owed, previous = max(0, owed-60*limit.Refill)+n, minute
	}
	return worst
}

// LowCoverage is the share of CloudWatch's count below which the other feeds are missing calls.
const LowCoverage = 0.8

// Reconciled is a bucket's minute totals set against its calls.
type Reconciled struct {
	Tokens  map[int64]int // the larger count for each minute; nil without totals
	Filled  map[int64]int // minutes where totals stand in for missing calls, and the tokens that they add
	Doubted map[int64]int // those, and covered minutes whose calls fall well short of the totals
	Ahead   map[int64]int // minutes that the feeds of calls have yet to deliver
	// Seen and Counted are calls and totals over the minutes that both cover.
	Seen, Counted int
}

// Reconcile sets the totals of each minute against the calls that were read. Totals may still grow from wholeUntil on, if it is not 0.
func Reconcile(totals map[int64]int, wholeUntil int64, minutes []level.Summary, calls Coverage, window span.Interval) Reconciled {
	if len(totals) == 0 {
		return Reconciled{}
	}
	r := Reconciled{Tokens: map[int64]int{}, Filled: map[int64]int{}, Doubted: map[int64]int{}, Ahead: map[int64]int{}}
	taken := map[int64]int{}
	for _, m := range minutes {
		r.Tokens[int64(m.Minute)], taken[int64(m.Minute)] = int(m.Demand), int(m.Demand)
	}
	unseen, short := calls.Unseen(window), map[int64]int{}
	for minute, total := range totals {
		whole, seen := span.Minute(minute), taken[minute]
		r.Tokens[minute] = max(seen, total)
		switch {
		case unseen.Overlaps(whole) || whole.To <= calls.Covered.Extent().From:
			if total > seen {
				r.Filled[minute], r.Doubted[minute] = total-seen, total-seen
			}
		case whole.To > calls.Watermark && whole.To <= window.To:
			r.Ahead[minute] = total
		case wholeUntil > 0 && whole.To > wholeUntil && total <= seen: // it cannot vouch for the calls yet
		case whole.From >= window.From && len(calls.Covered.Missing(whole)) == 0 && whole.To <= window.To:
			r.Seen += min(seen, total)
			r.Counted += total
			if total > seen {
				short[minute] = total - seen
			}
		}
	}
	if float64(r.Seen) < LowCoverage*float64(r.Counted) {
		maps.Copy(r.Doubted, short)
		maps.Copy(r.Doubted, r.Ahead)
		if len(minutes) == 0 { // the feed leaves this bucket out altogether, as a write-only trail does
			maps.Copy(r.Filled, short)
		}
	}
	return r
}
