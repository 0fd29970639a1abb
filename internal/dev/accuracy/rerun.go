package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// rerun is one account's traffic, which can be run again with changes and with other noise.
type rerun struct {
	*stage
	kind       string
	seed       uint64
	programs   []sim.Program
	background float64   // random calls a second, by three other roles
	before     int       // throttles on the other day, with nothing changed
	unchanged  []float64 // the same on several days, once it is needed
}

func newRerun(kind culprits, seed uint64) *rerun {
	s := newStage(rand.New(rand.NewPCG(seed, 0)))
	r := &rerun{stage: s, kind: kind.name, seed: seed, programs: kind.programs(s)}
	const busiest = 20 // calls a second: a larger bucket has no more neighbours
	r.background = min(busiest, s.refill) * s.between(0, 0.35)
	r.before = r.throttles(nil, nil)
	s.lost = oneOf(s, 0, 0, 0, 0.04)
	return r
}

// records returns what headroom is shown.
func (r *rerun) records() []model.Call {
	records := slices.DeleteFunc(r.account(r.seed, r.programs, nil).Advance(0), func(model.Call) bool { return r.Float64() < r.lost })
	for _, retouch := range r.retouches {
		for i := range records {
			retouch(&records[i])
		}
	}
	return records
}

func (r *rerun) incidents() []model.Incident {
	return mirror(r.records(), 0).Snapshot(model.View{}).Boards[0].Incidents
}

func (r *rerun) account(seed uint64, programs []sim.Program, limits map[quotas.ID]quotas.Limit) *sim.Account {
	account := sim.New(origin, seed, limits)
	account.Send(r.events...)
	account.Start(programs...)
	for i := range 3 {
		account.Add(sim.Caller{
			Who: sim.Role(fmt.Sprint("other-", i), ""), Action: r.action, Tasks: r.tasks, Retry: sim.Standard,
			When: sim.Random(-past, 0, sim.Flat(r.background/3)),
		})
	}
	return account
}

// throttles runs the callers on another day.
func (r *rerun) throttles(changes []model.Change, limits map[quotas.ID]quotas.Limit) int {
	return r.throttlesOn(0, changes, limits)
}

func (r *rerun) throttlesOn(day uint64, changes []model.Change, limits map[quotas.ID]quotas.Limit) int {
	return r.account(^r.seed-day<<32, sim.Changed(r.programs, changes), limits).Throttles(0)
}

func (r *rerun) holds(changes []model.Change, limits map[quotas.ID]quotas.Limit) bool {
	return r.removed(r.throttles(changes, limits))
}

// removed reports whether so many throttles are few enough to call the others gone.
func (r *rerun) removed(after int) bool {
	const left = 0.02
	return float64(after) <= left*float64(r.before)
}

// scorable reports whether there is advice to judge, and enough throttles that 2% of them is not a matter of luck.
func (r *rerun) scorable(incidents []model.Incident) bool {
	const fewest = 20
	return r.before >= fewest && len(incidents) > 0
}

// tried is what came of following a remedy.
type tried struct {
	model.Remedy
	after        int // throttles on the other day
	holds, worse bool
}

// try follows each of an incident's remedies.
func (r *rerun) try(in model.Incident) (all []tried) {
	for _, remedy := range in.Remedies {
		changes := sim.ChangesOf(remedy)
		var limits map[quotas.ID]quotas.Limit
		if isLimit(remedy) {
			limits = map[quotas.ID]quotas.Limit{in.Bucket: in.Wanted}
		}
		t := tried{Remedy: remedy, after: r.throttles(changes, limits)}
		t.holds = r.removed(t.after)
		// One that halves the throttles on the first day is spared the others.
		if 2*t.after > r.before {
			if r.unchanged == nil {
				r.unchanged = r.days(nil, nil)
			}
			t.worse = clearlyMore(r.days(changes, limits), r.unchanged)
		}
		all = append(all, t)
	}
	return all
}

func isLimit(r model.Remedy) bool { return r.Changes[0].Kind == "limit" }

// days returns the throttles of several other days.
func (r *rerun) days(changes []model.Change, limits map[quotas.ID]quotas.Limit) (throttles []float64) {
	const days = 8
	for day := range uint64(days) {
		throttles = append(throttles, float64(r.throttlesOn(day, changes, limits)))
	}
	return throttles
}

// clearlyMore reports whether one sample's mean is above another's by more than noise would make it, and by enough to notice.
func clearlyMore(these, those []float64) bool {
	const standardErrors, noticeable = 3, 0.02
	noise := math.Hypot(deviation(these), deviation(those)) / math.Sqrt(float64(len(these)))
	return mean(these)-mean(those) > max(standardErrors*noise, noticeable*mean(those))
}
