package screen

import (
	"math"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// partlyRead reports whether a bucket's figures are only bounds, since time that was not read may have been worse.
func partlyRead(b *model.Bucket) bool {
	return len(b.Gaps) > 0 && b.State != model.StateOK && b.State != model.StateIdle
}

// lostOrMore shows a count of refused calls. If some may not have been read it is a bound, and none is unknown.
func lostOrMore(f model.Figure, partly bool) draw.Line {
	switch {
	case partly && f.Value == 0:
		return lost(model.Figure{})
	case partly && f.Basis == model.Observed:
		return draw.Concat(draw.Text(draw.Muted, "≥"), lost(f))
	}
	return lost(f)
}

// bounded puts "≤" or "≥" before a figure of a bucket that was partly read.
func bounded(b *model.Bucket, sign string, f model.Figure, shown draw.Line) draw.Line {
	if !partlyRead(b) || f.Basis != model.Observed || f.Value == 0 {
		return shown
	}
	return draw.Concat(draw.Text(draw.Muted, sign), shown)
}

// throttles is how many calls a bucket refused: AWS's count, or the mirror's when the data has no error codes.
func throttles(b *model.Bucket) model.Figure {
	f := b.Observed
	if !f.Known() && b.Modelled.Known() {
		f = model.Figure{Value: b.Modelled.Value, Basis: model.Estimated}
	}
	if f.Value == 0 && partlyRead(b) {
		return model.Figure{}
	}
	return f
}

func throttled(b *model.Bucket) draw.Line { return lostOrMore(throttles(b), partlyRead(b)) }

func tokensNow(b *model.Bucket) model.Figure {
	return wholeTokens(model.Figure{Value: b.Now.Tokens, Basis: b.Now.Basis})
}

func tokensOfCapacity(b *model.Bucket) draw.Line {
	now := figure(tokensNow(b), "")
	if b.SomeClients && tokensNow(b).Value > 0 {
		now = draw.Concat(draw.Text(draw.Muted, "≤"), now)
	}
	return draw.Concat(now, draw.Text(draw.Muted, "/"+chart.Number(b.Limit.Capacity)), draw.Blank(3-len(chart.Number(b.Limit.Capacity))))
}

func lowest(b *model.Bucket) draw.Line {
	if partlyRead(b) && b.Lowest.Value >= b.Limit.Capacity {
		return figure(model.Figure{}, "")
	}
	l := figure(wholeTokens(b.Lowest), "")
	if i := chart.LevelInk(b.Lowest.Value / b.Limit.Capacity); b.Lowest.Basis == model.Observed && i != draw.Good {
		l[0].Ink = i
	}
	return bounded(b, "≤", wholeTokens(b.Lowest), l)
}

// peakAgainstRefill falls back on the mean, which is all that minute totals give.
func peakAgainstRefill(b *model.Bucket) draw.Line {
	rate := bounded(b, "≥", b.Peak, figure(b.Peak, ""))
	if !b.Peak.Known() && b.Mean.Known() {
		rate = figure(b.Mean, "")
	}
	return draw.Concat(rate, draw.Text(draw.Muted, "/"+chart.Number(b.Limit.Refill)), draw.Blank(2-len(chart.Number(b.Limit.Refill))))
}

// headroomOf is unknown for an idle bucket, which has no traffic to multiply.
func headroomOf(b *model.Bucket) model.Figure {
	if b.State == model.StateIdle {
		return model.Figure{}
	}
	return b.Headroom
}

func headroom(b *model.Bucket) draw.Line {
	if b.State == model.StateIdle {
		return draw.Text(draw.Faint, "-")
	}
	return bounded(b, "≤", b.Headroom, headroomText(b.Headroom))
}

func headroomText(f model.Figure) draw.Line {
	if f.Value < 1 {
		f.Value = math.Floor(100*f.Value+1e-6) / 100 // never rounded up to 1
	}
	l := figure(f, "×")
	if f.Known() && f.Value < 1 {
		l[0].Ink = draw.Warning
	}
	return l
}
