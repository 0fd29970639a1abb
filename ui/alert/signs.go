package alert

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
)

// Subject is what can be in trouble in an account and Region: a bucket, by its ID, or one of the rest below.
type Subject string

const (
	launches  Subject = "(launches)"  // lost to a limit that is not ECS's
	scheduler Subject = "(scheduler)" // throttled, though no bucket was seen to be empty
	sight     Subject = "(sight)"     // headroom's own
)

// Key is a subject in one account and Region.
type Key struct {
	Target  model.Target
	Subject Subject
}

// sign is what one snapshot says of a key.
type sign struct {
	Key
	board  *model.Board  // nil if no source has shown any account yet
	bucket *model.Bucket // nil for the other subjects

	// harm is trouble that has a time, such as a throttled call, and harmAt the latest in the window.
	harm   Kind
	harmAt time.Time
	// standing is trouble that holds for now, such as a forecast. If it is vague, no source is at fault.
	standing Kind
	vague    bool
	// calm is the latest stretch that the data proves to be free of harm. It may be empty.
	calm model.Span
}

// calmSince is how long the calm has lasted, from a moment at the earliest.
func (g sign) calmSince(moment time.Time) time.Duration {
	return g.calm.To.Sub(latest(g.calm.From, moment))
}

// signsOf reads a snapshot.
func signsOf(s *model.Snapshot) (signs []sign) {
	failing := failingFor(nil, s.Feeds)
	if len(s.Boards) == 0 && !s.Now.IsZero() {
		return []sign{{Key: Key{Subject: sight}, standing: Blind, vague: len(failing) == 0}}
	}
	for _, board := range lists.Pointers(s.Boards) {
		if board.Excluded {
			continue
		}
		for _, b := range lists.Pointers(board.Buckets) {
			signs = append(signs, signOfBucket(board, b))
		}
		signs = append(signs, signsBesideBuckets(board)...)
		if !s.Now.IsZero() { // saved data has no source to lose
			signs = append(signs, signOfSight(board, failing, s.Now))
		}
	}
	return signs
}

func signOfBucket(board *model.Board, b *model.Bucket) sign {
	g := sign{Key: Key{board.Target, Subject(b.ID)}, board: board, bucket: b, harm: Throttled, harmAt: b.LastThrottle}
	if present.ExpectsThrottle(b) || b.State == model.StateAtRisk {
		g.standing = AtRisk
	}
	g.calm = present.Calm(board, b)
	return g
}

func signsBesideBuckets(board *model.Board) []sign {
	beside := func(subject Subject, harm Kind, at time.Time) sign {
		g := sign{Key: Key{board.Target, subject}, board: board, harm: harm, harmAt: at, calm: present.ReadSince(board, at, board.Gaps)}
		if present.Fine(board.State) {
			g.calm = model.Span{To: cmp.Or(board.Watermark, board.Until)}
		}
		return g
	}
	unexplained := board.LastUnmappedThrottle
	if slices.ContainsFunc(lists.Pointers(board.Buckets), func(b *model.Bucket) bool { return !b.LastThrottle.Before(unexplained) }) {
		unexplained = time.Time{}
	}
	return []sign{beside(scheduler, Throttled, unexplained), beside(launches, AtRisk, board.LastLaunchAtRisk)}
}

// signOfSight finds an account and Region blind if a source of its calls fails, or if its present is unknown.
// An old gap, such as the backlog of a busy account, makes the state unknown but is no reason to wake anyone.
func signOfSight(board *model.Board, failing []model.Feed, now time.Time) sign {
	const enoughRead = 2 * time.Minute
	unseen := func(b *model.Bucket) bool {
		return b.State == model.StateUnknown && signOfBucket(board, b).calmSince(time.Time{}) < enoughRead
	}
	g := sign{Key: Key{board.Target, sight}, board: board}
	switch failing = failingFor(board, failing); {
	case slices.ContainsFunc(failing, func(f model.Feed) bool { return f.Shows&model.ShowsCalls != 0 }):
		g.standing = Blind
	case board.State == model.StateUnknown && slices.ContainsFunc(lists.Pointers(board.Buckets), unseen):
		g.standing, g.vague = Blind, len(failing) == 0
	default:
		g.calm.To = now
	}
	return g
}

// fails reports whether a source that some state rests on gives no answer.
func fails(f model.Feed) bool {
	return f.Shows != 0 && !f.NotAllowed && f.Failing()
}

// failingFor picks the failing sources of a board, or all of them if it is nil.
func failingFor(board *model.Board, feeds []model.Feed) (failing []model.Feed) {
	for _, f := range feeds {
		if fails(f) && (board == nil || present.SpeaksFor(f, board)) {
			failing = append(failing, f)
		}
	}
	return failing
}

// clockOf is the present of a live run, or the cursor of a replay.
func clockOf(s *model.Snapshot) time.Time { return cmp.Or(s.Now, s.Window.To) }

// name says what the sign is about, for people.
func (g sign) name() string {
	switch g.Subject {
	case launches:
		return "Task launches"
	case scheduler:
		return "The service scheduler"
	case sight:
		return ""
	}
	return g.bucket.Name
}

func (g sign) place() string {
	if g.board == nil {
		return ""
	}
	return present.FullPlace(g.board)
}
