package history

import (
	"hash/maphash"
	"time"

	"github.com/headroom/headroom/model"
)

// countedFor is how much of a window's end has its calls counted, so that memory does not grow with the days.
// [aws.Held] promises this much.
const countedFor = 24 * time.Hour

// callCounter counts CloudTrail's distinct ECS calls by action and minute, as CloudWatch does.
type callCounter struct {
	from   time.Time
	seed   maphash.Seed
	seen   map[uint64]struct{}
	counts map[model.Usage]int
}

func (n callCounter) add(calls []model.Call) {
	for i := range calls {
		c := &calls[i]
		if c.Kind != model.APICall || c.Service != "" || c.EventID == "" || c.Time.Before(n.from) {
			continue
		}
		id := maphash.String(n.seed, c.EventID)
		if _, repeat := n.seen[id]; !repeat {
			n.seen[id] = struct{}{}
			n.counts[model.Usage{Target: c.Target, Minute: c.Time.UTC().Truncate(time.Minute), Action: c.Action}]++
		}
	}
}

func (n callCounter) totals() (totals []model.Usage) {
	for total, calls := range n.counts {
		total.Calls = calls
		totals = append(totals, total)
	}
	return totals
}
