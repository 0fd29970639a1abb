package ui

import (
	"math"
	"slices"
	"strings"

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

func forecast(s scene, b *model.Bucket) line {
	switch f := b.Forecast; {
	case b.State == model.StateIdle:
		return nil
	case !f.Known:
		return text(muted, "? no fresh calls to learn from")
	case !expectsThrottle(b):
		return text(projected|italic, "no throttle expected within "+duration(s.Horizon))
	case f.Reason == "":
		return text(warning|italic, "throttling "+countdown(f, s.at()))
	default:
		return text(warning|italic, f.Reason)
	}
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
	return joined(", ", now, labelled(whole(b.Lowest), "", "lowest"))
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

func misfit(b *model.Bucket) bool {
	return b.Fit == model.LimitLooksHigher || b.Fit == model.LimitLooksLower
}

func fit(b *model.Bucket) line {
	switch {
	case misfit(b):
		says := text(warning, "the "+strings.ReplaceAll(string(b.Fit), "-", " "))
		if b.Fitted.Capacity > 0 && !strings.Contains(b.FitNote, b.Fitted.String()) {
			says = says.add(plain, "; "+b.Fitted.String()+" would fit")
		}
		return says.add(plain, ". "+b.FitNote)
	case b.Fit == model.Agrees:
		return text(plain, "agrees").add(muted, " with what AWS refused")
	case b.State == model.StateIdle:
		return nil
	}
	return text(plain, "untested").add(muted, ": no throttle to check by")
}

func vCPUOf(board *model.Board, id quotas.ID) model.VCPU {
	if id == quotas.FargateSpot {
		return board.SpotVCPU
	}
	return board.OnDemandVCPU
}

// vCPUs is the number in use against the quota, if that is known.
func vCPUs(v model.VCPU) line {
	l := figure(v.InUse, "")
	if !v.Quota.Known() {
		return l
	}
	if v.InUse.Known() && v.InUse.Value >= 0.9*v.Quota.Value {
		l[0].ink = warning | bold
	}
	return l.add(muted, "/"+number(v.Quota.Value))
}

func runTaskOnly(board *model.Board) line {
	if board.SeesLaunches {
		return nil
	}
	return text(muted, "RunTask only")
}

func toConfirm(b model.Bucket) line {
	if !b.Confirm {
		return nil
	}
	return text(warning, "confirm "+b.Limit.String())
}

// fargateSummary goes under the gauges when there is no room beside them.
func fargateSummary(board *model.Board, brief bool) line {
	var confirm, inUse line
	if i := slices.IndexFunc(board.Buckets, func(b model.Bucket) bool { return b.Confirm }); i >= 0 {
		confirm = toConfirm(board.Buckets[i])
	}
	onDemand, spot := board.OnDemandVCPU, board.SpotVCPU
	switch {
	case !onDemand.InUse.Known() && !spot.InUse.Known():
		inUse = text(muted, "vCPUs ?")
	case brief:
		inUse = concat(text(muted, "vCPUs "), vCPUs(onDemand), text(muted, ", Spot "), figure(spot.InUse, ""))
	default:
		inUse = concat(text(muted, "vCPUs in use "), vCPUs(onDemand), text(muted, ", Spot "), vCPUs(spot))
	}
	return concat(text(muted, "Fargate: "), joined(" · ", runTaskOnly(board), confirm, inUse))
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
		notes = append(notes, text(warning, strings.ReplaceAll(string(b.Fit), "-", " ")))
	}
	if b.State == model.StateUnknown {
		notes = append(notes, text(muted, b.Note))
	}
	return joined(" · ", notes...)
}

func fargateFact(board *model.Board, b *model.Bucket) line {
	if !b.ID.CountsTasks() {
		return nil
	}
	inUse := vCPUs(vCPUOf(board, b.ID)).add(muted, " vCPUs in use")
	if board.SeesLaunches {
		return inUse
	}
	return inUse.add(muted, ". RunTask only: no feed shows the service scheduler's launches")
}
