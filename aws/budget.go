package aws

import (
	"context"
	"time"
)

const (
	// urgentGap spaces the LookupEvents requests that fill the window or keep up with it.
	urgentGap = 550 * time.Millisecond
	// spareGap spaces those that only look for late records, leaving room for other users.
	spareGap        = 800 * time.Millisecond
	largestSlowdown = 8
)

// budget paces LookupEvents, which allows an account 2 requests a second in each Region.
// It serves one request at a time.
type budget struct {
	sent     time.Time
	answered [2]time.Time // the last two, older first
	slowdown float64      // stretches the gap after a throttle
}

// wait returns when a request may be sent. Counting a second from the answer to the request before last,
// and not from its sending, keeps to the limit however the network delays each one.
func (b *budget) wait(ctx context.Context, gap time.Duration) error {
	gap = time.Duration(float64(gap) * max(b.slowdown, 1))
	next := later(b.sent.Add(gap), b.answered[0].Add(time.Second+20*time.Millisecond))
	if err := sleep(ctx, time.Until(next)); err != nil {
		return err
	}
	b.sent = time.Now()
	return nil
}

// done takes the outcome of the request.
func (b *budget) done(err error) {
	b.answered = [2]time.Time{b.answered[1], time.Now()}
	if err == nil {
		b.slowdown *= 0.8
	} else if classify(err, "", "").kind == throttled {
		b.slowdown = min(1.5*max(b.slowdown, 1), largestSlowdown)
	}
}
