package plan

import (
	"slices"

	"github.com/headroom/headroom/quotas"
)

// NoteKind is what a Note is about.
type NoteKind uint8

// Kinds of note, with the fields that each sets.
const (
	TrafficUnknown  NoteKind = iota // Limit
	AlreadyTroubled                 // Limit
	ConfirmDefault                  // Limit
	NoBurstKnown                    // Limit
	LimitLower                      // Limit, as its throttles show it
	OtherLimitsHit                  // Kinds
	QuotaUnknown
	UseUnknown   // the vCPUs in use are not known
	OldTasksHold // Needs, the vCPUs of the tasks that a deploy replaces
	SizeUnknown  // Quota, Left; Needs is that of the smallest tasks
	SizeAssumed  // the plan is for the smallest tasks
	RollingWaves // Count waves of Each tasks a service; Each is 0 if old tasks must stop first
	SmallerCalls // Count, the tasks in each RunTask
	SharedPace   // Count and Pace, the share of RunTask
	CallsFirst   // Limit
	BatchPolls
	Registrations // Count, the services
	SchedulerRate // Rate
	InstanceRoom
	LaunchesSlower
)

// Note is something that a plan rests on, or leaves out.
type Note struct {
	Kind               NoteKind
	Limit              quotas.Bucket
	Quota, Left, Needs float64
	Pace               float64
	Count, Each        int
	Kinds              []string
	Rate               quotas.ServiceRate
}

func (r *Result) notes(a Account, smallerCalls bool) (notes []Note) {
	for _, d := range r.Draws {
		b := a.find(d.ID)
		if b.Fitted && !d.Overloaded {
			lower := d.Bucket
			lower.Limit = b.Available
			notes = append(notes, Note{Kind: LimitLower, Limit: lower})
		}
		for kind, applies := range []bool{
			TrafficUnknown: b.Unknown, AlreadyTroubled: !d.Overloaded && (b.Troubled || slices.Contains(a.Strained, d.ID)),
			ConfirmDefault: d.Confirm, NoBurstKnown: d.Kind == ServiceRate && d.ID == r.Draws[0].ID,
		} {
			if applies {
				notes = append(notes, Note{Kind: NoteKind(kind), Limit: d.Bucket})
			}
		}
		if d.first > 0 && !d.Overloaded {
			notes = append(notes, Note{Kind: CallsFirst, Limit: d.Bucket})
		}
		if d.Caps && d.Kind == TokenBucket {
			notes = append(notes, Note{Kind: BatchPolls})
		}
	}
	job := r.Job
	if job.started() == 0 {
		return notes
	}
	if smallerCalls && r.Outcome != NotNow {
		notes = append(notes, Note{Kind: SmallerCalls, Count: job.PerCall})
	}
	if share := float64(job.Tasks) / float64(job.started()); share > 0 && share < 1 && r.Burst < job.started() && r.Outcome != NotNow {
		notes = append(notes, Note{Kind: SharedPace, Count: int(share * float64(r.Burst)), Pace: share * r.Pace})
	}
	if len(a.Hit) > 0 {
		notes = append(notes, Note{Kind: OtherLimitsHit, Kinds: a.Hit})
	}
	if r.OverQuota && job.VCPU > 0 {
		notes = append(notes, Note{Kind: SizeAssumed})
	}
	for _, p := range job.pools(a) {
		notes = append(notes, p.notes(job.VCPU)...)
	}
	notes = slices.CompactFunc(notes, func(x, y Note) bool { return x.Kind == UseUnknown && y.Kind == UseUnknown })
	notes = append(notes, job.serviceNotes(a)...)
	if job.EC2 {
		notes = append(notes, Note{Kind: InstanceRoom})
	}
	if r.Outcome == NotNow {
		return notes
	}
	return append(notes, Note{Kind: LaunchesSlower})
}

func (j Job) serviceNotes(a Account) (notes []Note) {
	if j.Services == 0 {
		return nil
	}
	if surge := j.surge(); surge < j.TasksEach {
		notes = append(notes, Note{Kind: RollingWaves, Count: ceilDiv(j.TasksEach, max(surge, 1)), Each: surge})
	}
	if j.MaxPercent > 0 && j.Calls["RegisterTaskDefinition"] == 0 && j.Services > 1 {
		notes = append(notes, Note{Kind: Registrations, Count: j.Services})
	}
	return append(notes, Note{Kind: SchedulerRate, Rate: j.serviceRate(a)})
}

func (p pool) notes(vcpu float64) (notes []Note) {
	switch {
	case vcpu > 0 && p.Quota == 0:
		return []Note{{Kind: QuotaUnknown, Needs: vcpu*float64(p.tasks) + p.replaced}}
	case p.Quota == 0:
		return nil
	case vcpu == 0:
		notes = []Note{{Kind: SizeUnknown, Quota: p.Quota, Left: p.left(), Needs: SmallestVCPU * float64(p.tasks)}}
	case !p.InUseKnown && p.replaced == 0:
		notes = []Note{{Kind: UseUnknown}}
	}
	if p.replaced > p.InUse {
		notes = append(notes, Note{Kind: OldTasksHold, Needs: p.replaced})
	}
	return notes
}
