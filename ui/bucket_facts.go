package ui

import (
	"math"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// bucketFacts is all that is known of a bucket, most telling first.
func bucketFacts(s scene, b *model.Bucket) []fact {
	st := s.bucketStatus(b)
	return []fact{
		{"State", joined(" · ", text(st.ink, st.word), text(plain, b.Note))},
		{"Forecast", forecast(s, b)},
		{"Chance", odds(s, b.Forecast)},
		{"Record", trackRecord(s, b.Forecast.Record)},
		{"Not read", s.spans(b.Gaps)},
		{"Limit", concat(text(plain, limit(b.Limit)), blank(1), origin(b))},
		{"Shared by", text(plain, words.SharedBy(b.Bucket))},
		{"Tokens", tokensFact(b)},
		{"Demand", demandFact(b)},
		{"Throttled", throttledFact(b)},
		{"Headroom", headroomFact(b)},
		{"Fit", fit(b)},
		{"Fargate", fargateFact(s.board, b)},
	}
}

// notableChance is the chance from which "no throttle expected" would be taken for more than it says.
const notableChance = 0.2

func forecast(s scene, b *model.Bucket) line {
	switch f := b.Forecast; {
	case b.State == model.StateIdle:
		return nil
	case !f.Known:
		return text(muted, "? too few fresh calls to learn from")
	case !expectsThrottle(b) && f.Chance >= notableChance:
		return text(warning|italic, "a throttle within "+words.Duration(s.Horizon)+" is possible, but less likely than not")
	case !expectsThrottle(b):
		return text(projected|italic, "no throttle expected within "+words.Duration(s.Horizon))
	case f.Reason == "":
		return text(warning|italic, "throttling "+countdown(f, s.at()))
	default:
		return text(warning|italic, f.Reason)
	}
}

func odds(s scene, f model.Forecast) line {
	if !f.Known || f.Chance == 0 {
		return nil
	}
	return text(plain, chance(f)).add(muted, " of a throttle within "+words.Duration(s.Horizon))
}

// trackRecord says how the forecast would have done on the past.
func trackRecord(s scene, r model.ForecastRecord) line {
	var foreseen, alarms line
	spans := words.Duration(s.Horizon) + " span"
	if n := r.Foreseen + r.Missed; n > 0 {
		foreseen = text(plain, "foresaw "+count(r.Foreseen)).add(muted, " of "+words.Count(n, "throttled "+spans))
	}
	if n := r.FalseAlarms + r.Calm; n > 0 {
		alarms = text(plain, words.Count(r.FalseAlarms, "false alarm")).add(muted, " in "+words.Count(n, "calm "+spans))
	}
	return joined("; ", foreseen, alarms)
}

// spans lists the latest few, and counts the rest.
func (s scene) spans(list []model.Span) line {
	const named = 3
	var parts []line
	for _, span := range list[max(len(list)-named, 0):] {
		parts = append(parts, text(plain, s.interval(span)))
	}
	return joined(", ", append(parts, labelledIf(muted, len(list)-named, "earlier"))...)
}

func totalLength(spans []model.Span) (total time.Duration) {
	for _, span := range spans {
		total += span.To.Sub(span.From)
	}
	return total
}

func origin(b *model.Bucket) line {
	if b.Confirm {
		return text(warning, "(default: confirm it in Service Quotas)")
	}
	return text(muted, map[quotas.Origin]string{
		quotas.Default: "(AWS default)", quotas.Applied: "(applied quota)", quotas.Override: "(your override)",
	}[b.Origin])
}

func labelled(f model.Figure, unit, label string) line {
	if !f.Known() {
		return nil
	}
	return figure(f, unit).add(muted, " "+label)
}

func tokensFact(b *model.Bucket) line {
	now := figure(tokensNow(b), "").add(muted, " now")
	if lo, hi := number(math.Floor(b.Now.Min)), number(math.Ceil(b.Now.Max)); lo != hi {
		now = now.add(muted, " ("+lo+" to "+hi+")")
	}
	return joined(", ", now, labelled(wholeTokens(b.Lowest), "", "lowest"))
}

func demandFact(b *model.Bucket) line {
	if b.Demand == 0 {
		return nil
	}
	var trend line
	if b.Trend.Known() && number(b.Trend.Value) != "0" {
		rate, direction := b.Trend, "more each minute"
		if rate.Value < 0 {
			rate.Value, direction = -rate.Value, "less each minute"
		}
		trend = labelled(rate, "/s", direction)
	}
	total := model.Figure{Value: float64(b.Demand), Basis: b.DemandBasis}
	return joined(", ", labelled(total, "", words.Unit(b.ID)+"s"), labelled(b.Mean, "/s", "mean"), labelled(b.Peak, "/s", "peak"), trend)
}

func throttledFact(b *model.Bucket) line {
	if b.State == model.StateIdle {
		return nil
	}
	seen := lost(b.Observed).add(muted, " observed")
	if partlyRead(b) {
		seen = seen.add(muted, " in the time that was read")
	}
	if b.Inferred > 0 {
		seen = seen.add(muted, " (bucket inferred for "+count(b.Inferred)+")")
	}
	return joined(", ", seen, labelled(b.Modelled, "", "modelled"))
}

func headroomFact(b *model.Bucket) line {
	if b.State == model.StateIdle || !b.Headroom.Known() {
		return nil
	}
	return concat(text(muted, "holds "), headroom(b), text(muted, " this traffic"))
}

var misfits = map[model.Fit]string{model.LimitLooksHigher: "limit looks higher", model.LimitLooksLower: "limit looks lower"}

func misfit(b *model.Bucket) bool { return misfits[b.Fit] != "" }

func fit(b *model.Bucket) line {
	switch {
	case misfit(b):
		return text(warning, "the "+misfits[b.Fit]).add(plain, ". "+b.FitNote)
	case b.Fit == model.Agrees:
		return text(plain, "agrees").add(muted, " with what AWS refused")
	case b.State == model.StateIdle:
		return nil
	}
	return text(plain, "untested").add(muted, ": no throttle to check by")
}

// bucketNotes go beside a gauge on a wide screen.
func bucketNotes(board *model.Board, b *model.Bucket) line {
	var notes []line
	if b.ID.CountsTasks() {
		notes = append(notes, vCPUs(vCPUOf(board, b.ID)).add(muted, " vCPUs"), runTaskOnly(board), toConfirm(*b))
	}
	if b.Origin != quotas.Default {
		notes = append(notes, text(muted, string(b.Origin)+" limit"))
	}
	if misfit(b) {
		notes = append(notes, text(warning, misfits[b.Fit]))
	}
	if len(b.Gaps) > 0 {
		notes = append(notes, text(warning, words.Duration(totalLength(b.Gaps))+" not read"))
	}
	if b.State == model.StateUnknown {
		notes = append(notes, text(muted, b.Note))
	}
	return joined(" · ", notes...)
}
