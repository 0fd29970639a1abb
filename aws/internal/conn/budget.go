package conn

import (
	"context"
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/times"
)

const (
	// UrgentGap spaces the LookupEvents requests that fill the window or keep up with it.
	UrgentGap = 550 * time.Millisecond
	// SpareGap spaces those that only look for late records, leaving room for other users.
	SpareGap        = 800 * time.Millisecond
	largestSlowdown = 8
)

// Budget paces LookupEvents, which allows an account 2 requests a second in each Region.
// It serves one request at a time.
type Budget struct {
	sent     time.Time
	answered [2]time.Time     // the last two, older first
	slowdown float64          // stretches the gap after a throttle
	took     [5]time.Duration // how long the last answers took to come
}

// Wait returns when a request may be sent. Counting a second from the answer to the request before last,
// and not from its sending, keeps to the limit however the network delays each one.
func (b *Budget) Wait(ctx context.Context, gap time.Duration) error {
	gap = time.Duration(float64(gap) * max(b.slowdown, 1))
	next := times.Later(b.sent.Add(gap), b.answered[0].Add(time.Second+20*time.Millisecond))
	if err := times.Sleep(ctx, time.Until(next)); err != nil {
		return err
	}
	b.sent = time.Now()
	return nil
}

// Done takes the outcome of the request.
func (b *Budget) Done(err error) {
	b.answered = [2]time.Time{b.answered[1], time.Now()}
	if err == nil {
		copy(b.took[:], append(b.took[1:], time.Since(b.sent)))
		b.slowdown *= 0.8
	} else if fault.Classify(err, "", "").Kind == fault.Throttled {
		b.slowdown = min(1.5*max(b.slowdown, 1), largestSlowdown)
	}
}

// Pace is the time that each look-up of a backlog takes. It goes by the quickest of the last few,
// so that a passing fault does not make a read give up on what it has time for.
func (b *Budget) Pace() time.Duration { return max(UrgentGap, slices.Min(b.took[:])) }
