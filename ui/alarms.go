package ui

import (
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

type alarmKey struct {
	target model.Target
	bucket quotas.ID
}

// alarms are the buckets, of all boards, that are at risk or throttling.
type alarms map[alarmKey]bool

// update takes the alarms from a snapshot and reports whether any is new.
func (a *alarms) update(s *model.Snapshot) (raised bool) {
	next := alarms{}
	for i := range s.Boards {
		board := &s.Boards[i]
		for j := range board.Buckets {
			b := &board.Buckets[j]
			if b.State == model.StateAtRisk || expectsThrottle(b) || throttlingNow(board, b) {
				key := alarmKey{board.Target, b.ID}
				next[key], raised = true, raised || !(*a)[key]
			}
		}
	}
	*a = next
	return raised
}
