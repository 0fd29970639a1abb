package screen

import (
	"math"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// bucketFacts is all that is known of a bucket, most telling first.
func bucketFacts(s Scene, b *model.Bucket) []draw.Fact {
	st := s.bucketStatus(b)
	return []draw.Fact{
		{Label: "State", Value: draw.Joined(" · ", draw.Text(st.Ink, st.Word), draw.Text(draw.Plain, b.Note))},
		{Label: "Forecast", Value: forecast(s, b)},
		{Label: "Chance", Value: odds(s, b.Forecast)},
		{Label: "Record", Value: trackRecord(s, b.Forecast.Record)},
		{Label: "Not read", Value: s.spans(b.Gaps)},
		{Label: "Limit", Value: draw.Concat(draw.Text(draw.Plain, limit(b.Limit)), draw.Blank(1), origin(b))},
		{Label: "Shared by", Value: draw.Text(draw.Plain, words.SharedBy(b.Bucket))},
		{Label: "Tokens", Value: tokensFact(b)},
		{Label: "Demand", Value: demandFact(b)},
		{Label: "Throttled", Value: throttledFact(b)},
		{Label: "Headroom", Value: headroomFact(b)},
		{Label: "Fit", Value: fit(b)},
		{Label: "Fargate", Value: fargateFact(s.Board, b)},
	}
}

// notableChance is the chance from which "no throttle expected" would be taken for more than it says.
const notableChance = 0.2

func forecast(s Scene, b *model.Bucket) draw.Line {
	switch f := b.Forecast; {
	case b.State == model.StateIdle:
		return nil
	case !f.Known:
		return draw.Text(draw.Muted, "? too few fresh calls to learn from")
	case !ExpectsThrottle(b) && f.Chance >= notableChance:
		return draw.Text(draw.Warning|draw.Italic, "a throttle within "+words.Duration(s.Snapshot.Horizon)+" is possible, but less likely than not")
	case !ExpectsThrottle(b):
		return draw.Text(draw.Projected|draw.Italic, "no throttle expected within "+words.Duration(s.Snapshot.Horizon))
	case f.Reason == "":
		return draw.Text(draw.Warning|draw.Italic, "throttling "+countdown(f, s.at()))
	default:
		return draw.Text(draw.Warning|draw.Italic, f.Reason)
	}
}

func odds(s Scene, f model.Forecast) draw.Line {
	if !f.Known || f.Chance == 0 {
		return nil
	}
	return draw.Text(draw.Plain, chance(f)).Add(draw.Muted, " of a throttle within "+words.Duration(s.Snapshot.Horizon))
}

// trackRecord says how the forecast would have done on the past.
func trackRecord(s Scene, r model.ForecastRecord) draw.Line {
	var foreseen, alarms draw.Line
	spans := words.Duration(s.Snapshot.Horizon) + " span"
	if n := r.Foreseen + r.Missed; n > 0 {
		foreseen = draw.Text(draw.Plain, "foresaw "+count(r.Foreseen)).Add(draw.Muted, " of "+words.Count(n, "throttled "+spans))
	}
	if n := r.FalseAlarms + r.Calm; n > 0 {
		alarms = draw.Text(draw.Plain, words.Count(r.FalseAlarms, "false alarm")).Add(draw.Muted, " in "+words.Count(n, "calm "+spans))
	}
	return draw.Joined("; ", foreseen, alarms)
}

// spans lists the latest few, and counts the rest.
func (s Scene) spans(list []model.Span) draw.Line {
	const named = 3
	var parts []draw.Line
	for _, span := range list[max(len(list)-named, 0):] {
		parts = append(parts, draw.Text(draw.Plain, s.Clock.interval(span)))
	}
	return draw.Joined(", ", append(parts, labelledIf(draw.Muted, len(list)-named, "earlier"))...)
}

func totalLength(spans []model.Span) (total time.Duration) {
	for _, span := range spans {
		total += span.To.Sub(span.From)
	}
	return total
}

func origin(b *model.Bucket) draw.Line {
	if b.Confirm {
		return draw.Text(draw.Warning, "(default: confirm it in Service Quotas)")
	}
	return draw.Text(draw.Muted, map[quotas.Origin]string{
		quotas.Default: "(AWS default)", quotas.Applied: "(applied quota)", quotas.Override: "(your override)",
	}[b.Origin])
}

func tokensFact(b *model.Bucket) draw.Line {
	now := figure(tokensNow(b), "").Add(draw.Muted, " now")
	if lo, hi := chart.Number(math.Floor(b.Now.Min)), chart.Number(math.Ceil(b.Now.Max)); lo != hi {
		now = now.Add(draw.Muted, " ("+lo+" to "+hi+")")
	}
	return draw.Joined(", ", now, labelled(wholeTokens(b.Lowest), "", "lowest"))
}

func demandFact(b *model.Bucket) draw.Line {
	if b.Demand == 0 {
		return nil
	}
	var trend draw.Line
	if b.Trend.Known() && chart.Number(b.Trend.Value) != "0" {
		rate, direction := b.Trend, "more each minute"
		if rate.Value < 0 {
			rate.Value, direction = -rate.Value, "less each minute"
		}
		trend = labelled(rate, "/s", direction)
	}
	total := model.Figure{Value: float64(b.Demand), Basis: b.DemandBasis}
	return draw.Joined(", ", labelled(total, "", words.Unit(b.ID)+"s"), labelled(b.Mean, "/s", "mean"), labelled(b.Peak, "/s", "peak"), trend)
}

func throttledFact(b *model.Bucket) draw.Line {
	if b.State == model.StateIdle {
		return nil
	}
	seen := lost(b.Observed).Add(draw.Muted, " observed")
	if partlyRead(b) {
		seen = seen.Add(draw.Muted, " in the time that was read")
	}
	if b.Inferred > 0 {
		seen = seen.Add(draw.Muted, " (bucket inferred for "+count(b.Inferred)+")")
	}
	return draw.Joined(", ", seen, labelled(b.Modelled, "", "modelled"))
}

func headroomFact(b *model.Bucket) draw.Line {
	if b.State == model.StateIdle || !b.Headroom.Known() {
		return nil
	}
	return draw.Concat(draw.Text(draw.Muted, "holds "), headroom(b), draw.Text(draw.Muted, " this traffic"))
}

var misfits = map[model.Fit]string{model.LimitLooksHigher: "limit looks higher", model.LimitLooksLower: "limit looks lower"}

func misfit(b *model.Bucket) bool { return misfits[b.Fit] != "" }

func fit(b *model.Bucket) draw.Line {
	switch {
	case misfit(b):
		return draw.Text(draw.Warning, "the "+misfits[b.Fit]).Add(draw.Plain, ". "+b.FitNote)
	case b.Fit == model.Agrees:
		return draw.Text(draw.Plain, "agrees").Add(draw.Muted, " with what AWS refused")
	case b.State == model.StateIdle:
		return nil
	}
	return draw.Text(draw.Plain, "untested").Add(draw.Muted, ": no throttle to check by")
}
