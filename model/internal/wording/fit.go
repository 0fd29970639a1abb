package wording

import (
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model/internal/fit"
	"github.com/headroom/headroom/quotas"
)

// Misfit is throttles that do not bear out a bucket's assumed limit.
type Misfit struct {
	Bucket             quotas.Bucket
	Result             fit.Result
	Observed, Modelled int
	Fitted             quotas.Limit // zero if none was found
}

func (m Misfit) say(Style) Text {
	why := "The limit may be lower, or calls that are not in the data may be using it too."
	if m.Result == fit.LimitLooksHigher {
		why = "The limit may have been raised, or throttled calls may be missing from the data."
	}
	text := fill("AWS throttled {}, but a limit of {} (burst/refill) would throttle about {}. {}", words.Count(m.Observed, "call"), m.Bucket.Limit, m.Modelled, why)
	switch {
	case m.Fitted.Capacity == 0:
		return text
	case m.Observed == 0:
		return fill("{} The limit must be at least {}. To use that, pass --quota {}={}.", text, m.Fitted, m.Bucket.ID, m.Fitted)
	}
	return fill("{} A limit of {} would fit. To use it, pass --quota {}={}.", text, m.Fitted, m.Bucket.ID, m.Fitted)
}

// OnlyErrors is a bucket of which the data has throttles and nothing else.
type OnlyErrors struct {
	Unread bool // the other calls may only be waiting to be read
}

func (o OnlyErrors) say(Style) Text {
	why := "Every record of this bucket is a throttle, so the data was filtered"
	if o.Unread {
		why = "Only its throttles have been read"
	}
	return plain(why + ". Finding its limit, headroom and culprit needs the calls that succeeded too.")
}

// Unexplained follows an incident that the calls shown cannot have caused.
type Unexplained struct{}

func (Unexplained) say(Style) Text {
	return plain("The calls in the data do not explain that. The limit may be lower, or calls that are not in the data may be using it too.")
}
