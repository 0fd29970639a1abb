package engine

import (
	"fmt"
	"slices"
	"sync"

	"github.com/headroom/headroom/model"
)

// absentRegions finds the Regions that were named and of which saved data has no record. The others' calm says nothing of them.
type absentRegions struct {
	mu            sync.Mutex
	named, absent []string
	hasCalls      bool // in a Region that was named
}

func newAbsentRegions(named []string) *absentRegions {
	return &absentRegions{named: named, absent: slices.Clone(named)}
}

// note strikes off the Regions of a batch. A record that names none may be of any.
func (r *absentRegions) note(b model.Batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	strike := func(t model.Target) {
		r.absent = slices.DeleteFunc(r.absent, func(region string) bool { return t.Region == "" || t.Region == region })
	}
	for i := 0; i < len(b.Calls) && len(r.absent) > 0; i++ {
		strike(b.Calls[i].Target)
		r.hasCalls = r.hasCalls || slices.Contains(r.named, b.Calls[i].Target.Region)
	}
	for _, total := range b.Usage {
		if total.Target.Region != "" { // most exports of totals name none, and show little of any
			strike(total.Target)
		}
	}
	for _, extent := range b.Extents {
		strike(extent.Target)
	}
	if b.Feed.Target.Region != "" {
		strike(b.Feed.Target)
	}
}

// gaps returns batches that leave a span unread in each absent Region. With no calls in any, the verdict already says so.
func (r *absentRegions) gaps(held func() model.Span) (batches []model.Batch) {
	if !r.hasCalls {
		return nil
	}
	for _, region := range r.absent {
		batches = append(batches, model.Batch{
			Feed: model.Feed{Target: model.Target{Region: region}}, Asked: held(), Lacks: true,
			Warnings: []string{fmt.Sprintf("The input has no record from %s, so the state of that Region is unknown.", region)},
		})
	}
	return batches
}
