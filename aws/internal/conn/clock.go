package conn

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// clockTolerance is how far a clock may be from AWS's and still be used as it is. Date has whole
// seconds, and no reader claims anything closer to the present than this.
const clockTolerance = 5 * time.Second

// clock is this machine's clock, corrected by the Date of AWS's answers.
type clock struct{ ahead atomic.Int64 }

// offset is how far AWS's clock is ahead of the machine's.
func (c *clock) offset() time.Duration { return time.Duration(c.ahead.Load()) }

func (c *clock) now() time.Time { return time.Now().Add(c.offset()) }

// observe takes the Date of an answer, which was written at some time between sent and received.
// A slow answer fits many offsets, so it moves the clock only if the present one is not among them.
func (c *clock) observe(date, sent, received time.Time) {
	least, most := date.Sub(received), date.Add(time.Second).Sub(sent)
	fits := func(offset time.Duration) bool {
		return offset >= least-clockTolerance && offset <= most+clockTolerance
	}
	switch {
	case fits(c.offset()):
	case fits(0):
		c.ahead.Store(0)
	default:
		c.ahead.Store(int64(least + time.Second/2))
	}
}

// warning is empty while the machine's clock is right.
func (c *clock) warning() string {
	offset, way := c.offset(), "slow"
	if offset == 0 {
		return ""
	}
	if offset < 0 {
		way = "fast"
	}
	return fmt.Sprintf("This machine's clock is about %s %s, so headroom uses AWS's clock. Set yours, because requests fail once it is 5 minutes off.",
		offset.Abs().Round(clockTolerance), way)
}

// watch is middleware that shows the clock each answer.
func (c *clock) watch(stack *middleware.Stack) error {
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("WatchClock", func(
		ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
	) (middleware.DeserializeOutput, middleware.Metadata, error) {
		sent := time.Now()
		out, metadata, err := next.HandleDeserialize(ctx, in)
		if response, ok := out.RawResponse.(*smithyhttp.Response); ok {
			if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
				c.observe(date, sent.Round(0), time.Now().Round(0))
			}
		}
		return out, metadata, err
	}), middleware.After)
}
