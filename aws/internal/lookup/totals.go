package lookup

import (
	"github.com/headroom/headroom/internal/span"
)

// edgeCalls may be counted in either of two minutes, since they end as one does.
const edgeCalls = 5

// Count is the number of calls to one ECS action in one minute.
type Count struct {
	Action string
	Minute int64 // from the Unix epoch
	Calls  int
}

// Totals is one reading of CloudWatch.
type Totals struct {
	Counts  []Count       // those that are new or have changed
	Counted span.Interval // the minutes that CloudWatch has published; the last may yet grow
	// Final is, for each action, the time before which a minute with no count had no call.
	Final map[string]int64
}

// series is calls by minute, summed so that any stretch costs two look-ups in it.
type series struct {
	first int64
	sums  []int // sums[i] is the calls before minute first+i
}

func newSeries(counted span.Interval, calls ...map[int64]int) series {
	s := series{first: counted.From / 60, sums: make([]int, counted.Seconds()/60+1)}
	for _, byMinute := range calls {
		for minute, n := range byMinute {
			if i := minute - s.first + 1; i > 0 && i < int64(len(s.sums)) {
				s.sums[i] += n
			}
		}
	}
	for i := 1; i < len(s.sums); i++ {
		s.sums[i] += s.sums[i-1]
	}
	return s
}

func (s series) minutes() int64 { return int64(max(len(s.sums)-1, 0)) }

func (s series) at(minute int64) int {
	if i := minute - s.first; i >= 0 && i < s.minutes() {
		return s.sums[i+1] - s.sums[i]
	}
	return 0
}

// in takes each minute's calls to be evenly spread.
func (s series) in(iv span.Interval) float64 {
	if s.minutes() == 0 || iv.Empty() {
		return 0
	}
	before := func(sec int64) float64 {
		sec = min(max(sec, s.first*60), (s.first+s.minutes())*60)
		return float64(s.sums[sec/60-s.first]) + float64(s.at(sec/60))*float64(sec%60)/60
	}
	return before(iv.To) - before(iv.From)
}

// totals is all that CloudWatch has said.
type totals struct {
	counts  map[Filter]map[int64]int
	series  map[Filter]series
	counted span.Interval // empty until it has counted a call: a namespace with nothing in it proves nothing
	newest  int64         // the last minute with a call
	final   map[string]int64
	// doubted are the actions of which pages have shown far more calls than it counted.
	doubted map[Filter]bool
	// omits says that it has nothing at all of an action that was called, so it may lack others.
	omits bool
}

func newTotals() totals {
	return totals{counts: map[Filter]map[int64]int{}, series: map[Filter]series{}, doubted: map[Filter]bool{}}
}

// proven is the time in which the totals can be taken at their word for an action.
func (t *totals) proven(f Filter) span.Interval {
	if f.Service != "" || t.doubted[f] || (t.omits && t.counts[f] == nil) {
		return span.Interval{}
	}
	return t.counted.Clip(span.Interval{From: t.counted.From, To: t.final[f.Action]})
}
