package present

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// CalmFor is how much time has been read since an account and Region's last throttle, error from another limit, or lost launch.
// It reports false if the window has none of those.
func CalmFor(board *model.Board) (calm time.Duration, troubled bool) {
	times := []time.Time{board.LastUnmappedThrottle, board.LastLaunchAtRisk}
	for i := range board.Buckets {
		times = append(times, board.Buckets[i].LastThrottle)
	}
	for _, u := range board.OtherServices {
		times = append(times, u.LastThrottle)
	}
	for _, s := range board.OtherLimitSpans {
		times = append(times, s.To.Add(-time.Second))
	}
	for _, g := range board.Launches {
		times = append(times, lists.Map(g.Reasons, func(r model.Reason) time.Time { return r.Last })...)
	}
	last := slices.MaxFunc(times, time.Time.Compare)
	return max(0, readUpTo(board).Sub(last)).Truncate(time.Second), !last.IsZero()
}

// recoveredAfter is the calm that shows a cure. It suits the demo, whose trouble never rests for so long, and not a real account.
const recoveredAfter = 30 * time.Second

// Recovery is the status of a simulated account and Region whose trouble is over, and a sentence that says so.
// Its state does not tell that, since it speaks for the whole window.
func Recovery(board *model.Board) (status Status, sentence string, over bool) {
	calm, troubled := CalmFor(board)
	since := readUpTo(board).Add(-calm)
	if !troubled || calm < recoveredAfter || slices.ContainsFunc(board.Gaps, func(gap model.Span) bool { return gap.To.After(since) }) {
		return status, "", false
	}
	var next *model.Bucket
	for _, b := range lists.Pointers(board.Buckets) {
		switch {
		case b.State == model.StateUnknown, b.State == model.StateThrottled && recoverySince(b.LastThrottle, board, b) != recovered:
			return status, "", false
		case b.State == model.StateAtRisk && (next == nil || !ExpectsThrottle(next) && ExpectsThrottle(b)):
			next = b
		}
	}
	sentence = "Nothing has been throttled or refused for " + words.Duration(calm)
	if next != nil {
		return StateStatus(model.StateAtRisk), sentence + ", but " + next.Name + " is at risk. Earlier:", true
	}
	return Status{model.StateOK, "recovered", Good}, sentence + ". Earlier:", true
}
