package model

import (
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/launch"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/limit"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/wording"
)

// schedulerLag is how many seconds the scheduler's event may follow the refusal that it reports.
const schedulerLag = 10

// schedulerThrottles returns the runs of events in which ECS says that it throttled its own scheduler, oldest first.
func schedulerThrottles(records []launch.Record) (runs []level.Incident) {
	for _, r := range records {
		if !isOwnRate(r) {
			continue
		}
		if n := len(runs); n == 0 || r.At-runs[n-1].Span.To >= level.IncidentPause {
			runs = append(runs, level.Incident{})
		}
		run := &runs[len(runs)-1]
		run.Span, run.Refused = run.Span.Join(span.New(r.At, r.At+1)), run.Refused+r.Count
	}
	return runs
}

func isOwnRate(r launch.Record) bool {
	return r.Reason.Kind == limit.SchedulerThrottled && limit.Behind(r.Reason.Kind, r.Action).OwnRate
}

// tieScheduler makes each run of the scheduler's throttles an incident of the bucket that was empty then.
// It returns the runs for which none was seen to be.
func (in *boardInput) tieScheduler(buckets []*madeBucket) (untied []wording.SchedulerThrottles) {
	for _, run := range schedulerThrottles(in.path.records) {
		around := span.New(run.Span.From-schedulerLag, run.Span.To).Clip(span.New(0, in.frame.window.To))
		found := wording.SchedulerThrottles{Run: run}
		b := in.emptiest(buckets, around)
		if b != nil {
			found.Bucket, found.Estimated = &b.Bucket.Bucket, b.EstimatedLaunches > 0
			found.Takers = takers(b.series, b.member, around)
		}
		if b == nil || found.Estimated {
			untied = append(untied, found)
			continue
		}
		in.addSchedulerIncident(b, found)
	}
	return untied
}

// emptiest returns the bucket that was empty in some seconds, or nil. Launches are what the scheduler is known to spend.
func (in *boardInput) emptiest(buckets []*madeBucket, iv span.Interval) (empty *madeBucket) {
	lowest := atRiskShare
	for _, b := range buckets {
		if b.IsUnlisted() {
			continue
		}
		for _, m := range b.series.Minutes(iv)[b.member] {
			share := float64(m.Lowest) / b.Limit.Capacity
			if share < atRiskShare && b.ID.CountsTasks() {
				share--
			}
			if share < lowest {
				empty, lowest = b, share
			}
		}
	}
	return empty
}

// takers returns the tokens that each caller took from a bucket.
func takers(s *store.Series, member int, iv span.Interval) map[call.Caller]int {
	taken := map[call.Caller]int{}
	for _, t := range s.Tallies(iv) {
		if tokens := int(t.Count) * int(s.CostOf(t.Class)[member]); tokens > 0 && t.Class.Outcome != call.Throttled {
			taken[t.Class.Caller] += tokens
		}
	}
	return taken
}

func (in *boardInput) addSchedulerIncident(b *madeBucket, found wording.SchedulerThrottles) {
	run, at := found.Run, in.frame
	made := madeIncident{summary: found, fix: wording.Advice{Cause: limit.Of("ECS_OPERATION_THROTTLED")}}
	made.Incident = Incident{
		Target: at.shown(in.ledger.Target), Bucket: b.ID, Span: spanOf(run.Span), Throttled: run.Refused, Scheduler: true,
		Ongoing: at.window.To-run.Span.To < stillGoing, Summary: at.say(made.summary), Fix: at.say(made.fix),
	}
	if who, share := found.Busiest(); share >= wording.LeadingShare {
		made.Culprit, made.CulpritShare = at.style.Privacy.Caller(who).Name(), share
	}
	b.incidents, b.past.incidents = append(b.incidents, made), append(slices.Clip(b.past.incidents), run)
	b.Observed, b.Ongoing = Figure{b.Observed.Value + float64(run.Refused), Observed}, b.Ongoing || made.Ongoing
	if last := moment(run.Span.To - 1); last.After(b.LastThrottle) {
		b.LastThrottle = last
	}
	if b.State != StateThrottled {
		// The launches that the scheduler was refused have no records, so the counts cannot be compared.
		b.State, b.note, b.Note = StateThrottled, wording.SchedulerRefused, wording.SchedulerRefused.String()
		b.untest()
	}
}
