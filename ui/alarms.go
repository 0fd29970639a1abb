package ui

import (
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/present"
)

type alarmKey struct {
	target model.Target
	bucket quotas.ID
}

// alarms are the buckets, of all boards, that are at risk or throttling, and whether each has throttled since its alarm began.
type alarms map[alarmKey]bool

// update takes the alarms from a snapshot and reports whether any is new, or has come true. A sweep that throttles
// on every run thus rings once for the risk and once for its first throttle.
func (a *alarms) update(s *model.Snapshot) (raised bool) {
	next := alarms{}
	for i := range s.Boards {
		board := &s.Boards[i]
		for j := range board.Buckets {
			b := &board.Buckets[j]
			if throttling := present.ThrottlingNow(board, b); throttling || b.State == model.StateAtRisk || present.ExpectsThrottle(b) {
				key := alarmKey{board.Target, b.ID}
				throttled, known := (*a)[key]
				next[key], raised = throttled || throttling, raised || !known || throttling && !throttled
			}
		}
	}
	*a = next
	return raised
}
