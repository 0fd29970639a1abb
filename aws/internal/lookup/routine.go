package lookup

import (
	"github.com/headroom/headroom/internal/span"
)

// course is how a routine read spends its look-ups, once an earlier run has searched its window.
type course uint8

const (
	undecided course = iota
	// finishing reads all that the totals do not rule out, as any one-off read does.
	finishing
	// catchingUp also reads what it cannot finish, since the next runs will.
	catchingUp
	// watching cannot show the window to be ok, so it reads only where the totals point and keeps a minute of each bucket.
	watching
)

// catchUpRuns is how many runs may use all their time to make the window whole.
const catchUpRuns = 3

// routine is the course of a read. Its zero value is that of one which is not routine.
type routine struct {
	course  course
	settled int64 // the time up to which records had come when the course was set
}

// setCourse decides once, since the time that is left shrinks with the work. Totals that are doubted point nowhere.
func (r *routine) setCourse(k *knowledge, m Moment) {
	switch {
	case k.lastRun == 0 || k.totals.counted.Empty():
	case len(k.totals.doubted) > 0:
		r.course = finishing
	case r.course == undecided:
		r.settled = m.Now - m.Delay
		needed, spare := k.costOfProof(k.window), m.Pages-k.costOfProof(span.Interval{From: k.lastRun, To: k.due})
		switch {
		case needed <= m.Pages:
			r.course = finishing
		case needed <= catchUpRuns*spare && !k.inTrouble():
			r.course = catchingUp
		default:
			r.course = watching
		}
	}
}
