package sqs

import (
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

const (
	// longestHold ends a pass while its receipts are still good.
	longestHold = 20 * time.Second
	// manyLeftovers, if they fill a pass that is cut short, would fill every later one too.
	manyLeftovers = 1000
	// A rest keeps the requests that leftovers cost to about one a second.
	restPerRequest, longestRest = time.Second, time.Minute
)

// pass is one reading of the queue to its end. Only while its leftovers are hidden can a receive show that
// nothing waits behind them, so it ends as soon as that is known, and they are released.
type pass struct {
	hidden   map[string]types.Message // the leftovers, by ID
	since    time.Time                // when the first was received
	consumed int                      // since then
	barren   int                      // receives since then that consumed nothing
	kind     leftover                 // of the last
	over     bool
	cutShort bool // by longestHold, before the queue's end
}

func (p *pass) hold(now time.Time, messages ...types.Message) {
	for _, m := range messages {
		if p.hidden == nil {
			p.hidden, p.since = map[string]types.Message{}, now
		}
		p.hidden[sdk.ToString(m.MessageId)] = m
	}
}

func (p *pass) count(consumed int) {
	switch {
	case len(p.hidden) == 0:
	case consumed == 0:
		p.barren++
	default:
		p.consumed += consumed
	}
}

func (p *pass) holds(m types.Message) bool {
	_, held := p.hidden[sdk.ToString(m.MessageId)]
	return held
}

// rest is how long the leftovers are left to their own reader before the next pass.
func (p *pass) rest() time.Duration {
	requests := p.barren + len(p.hidden)/fullBatch
	return min(max(idleWait, time.Duration(requests)*restPerRequest), longestRest)
}
