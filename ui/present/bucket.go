package present

import (
	"cmp"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// PartlyRead reports whether a bucket's figures are only bounds, since time that was not read may have been worse.
func PartlyRead(b *model.Bucket) bool {
	return len(b.Gaps) > 0 && b.State != model.StateOK && b.State != model.StateIdle
}

// wholeTokens rounds a level down to the tokens that could pay for a call, so that a bucket which throttles reads 0.
func wholeTokens(f model.Figure) Number { return withValue(f, float64(words.WholeTokens(f.Value))) }

// ExactTokens is a level for scripts. It has two decimals, and the same whole part as people are shown.
func ExactTokens(level float64) float64 {
	return min(Round(level, 2), Round(float64(words.WholeTokens(level))+0.99, 2))
}

// TokensNow is a bucket's level at the end of the window.
func TokensNow(b *model.Bucket) Number {
	n := wholeTokens(model.Figure{Value: b.Now.Tokens, Basis: b.Now.Basis})
	if b.SomeClients && n.Value > 0 { // other clients may have taken more
		n.Bound = AtMost
	}
	return n
}

// LevelTone judges a level, given as a share of the bucket's capacity.
func LevelTone(share float64) Tone {
	const nearlyEmpty, low = 0.1, 0.4
	switch {
	case share < nearlyEmpty:
		return Bad
	case share < low:
		return Warning
	}
	return Good
}

// Lowest is the fewest tokens that a bucket had. One that seems to have stayed full is unknown if it was partly read.
func Lowest(b *model.Bucket) Number {
	if PartlyRead(b) && b.Lowest.Value >= b.Limit.Capacity {
		return Number{}
	}
	n := wholeTokens(b.Lowest)
	if tone := LevelTone(b.Lowest.Value / b.Limit.Capacity); n.Basis == model.Observed && tone != Good {
		n.Tone = tone
	}
	return n.bounded(AtMost, PartlyRead(b))
}

// Demand is the tokens that were asked of a bucket, by throttled calls too.
func Demand(b *model.Bucket) Number {
	f := model.Figure{Value: float64(b.Demand), Basis: b.DemandBasis}
	if b.Demand > 0 {
		f.Basis = cmp.Or(f.Basis, model.Observed)
	}
	return Whole(f).bounded(AtLeast, PartlyRead(b))
}

// Peak is the tokens that were asked of a bucket in its busiest second.
func Peak(b *model.Bucket) Number { return Rate(b.Peak).bounded(AtLeast, PartlyRead(b)) }

// Throttled is how many of a bucket's calls were throttled: AWS's count, or an estimate if the data has no error codes.
func Throttled(b *model.Bucket) Number {
	f := b.Observed
	if !f.Known() && b.Modelled.Known() {
		f = estimated(b.Modelled.Value)
	}
	return FailuresOrMore(f, PartlyRead(b))
}

// CallerThrottled is a count of one caller's throttled calls in a bucket. It is unknown if the data has no error codes.
func CallerThrottled(b *model.Bucket, calls int) Number {
	return FailuresOrMore(model.Figure{Value: float64(calls), Basis: b.Observed.Basis}, PartlyRead(b))
}

// FailuresOrMore is Failures in data that may have been partly read. If it was, a count is a bound, and 0 is unknown.
func FailuresOrMore(f model.Figure, partlyRead bool) Number {
	if partlyRead && f.Value == 0 {
		return Number{}
	}
	return Failures(f).bounded(AtLeast, partlyRead)
}

// Headroom is how many times its traffic a bucket would hold. It is unknown for an idle one, which has none to multiply.
func Headroom(b *model.Bucket) Number {
	if b.State == model.StateIdle {
		return Number{}
	}
	return timesOver(b.Headroom).bounded(AtMost, PartlyRead(b))
}

// timesOver rounds a headroom down, so that too little never reads as enough.
func timesOver(headroom model.Figure) Number {
	n := withValue(headroom, words.ShownHeadroom(headroom.Value))
	if n.Known() && n.Value < 1 {
		n.Tone = Warning
	}
	return n
}

// ExactHeadroom is a headroom for scripts: rounded down, to two decimals.
func ExactHeadroom(times float64) float64 { return roundDown(times, 2) }
