package present

import (
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// PeriodHeadroom is a bucket's headroom over some days, followed by the view's sign for "times", or else "idle".
func PeriodHeadroom(p trend.Period, times string) Text {
	if p.Idle {
		return say(Muted, "idle")
	}
	return timesOver(p.Headroom).Text(times)
}

// Usage is what was asked of a bucket over some days.
type Usage struct {
	Load              Text // the share of the bucket that was taken at its tightest moment
	PerDay, Throttled Number
}

// BucketUsage is that of all callers together.
func BucketUsage(p trend.Period) Usage {
	u := Usage{Number{}.Text(""), Whole(p.PerDay), Failures(p.Throttled)}
	if p.Headroom.Known() {
		u.Load = say(Plain, words.Percent(trend.Load(p.Headroom)))
	} else if noCalls(p.PerDay) {
		u.Load = say(Plain, words.Percent(0))
	}
	return u
}

// CallerUsage is that of one caller. It is unknown for days of which only minute totals were read, since those name nobody.
func CallerUsage(p trend.Period, use trend.Use) Usage {
	if !p.Headroom.Known() && !noCalls(p.PerDay) {
		return Usage{Load: Number{}.Text("")}
	}
	return Usage{
		Load:      say(Plain, words.Percent(use.Load)),
		PerDay:    Whole(model.Figure{Value: use.PerDay, Basis: model.Observed}),
		Throttled: Failures(model.Figure{Value: float64(use.Throttled), Basis: p.Throttled.Basis}),
	}
}

// DayKind is how a chart of a trend draws one day.
type DayKind uint8

// Kinds of day.
const (
	DayNotRead    DayKind = iota // its load is not known
	DayIdle                      // it had no calls
	DayThrottled                 // its load may be unknown
	DayPartlyRead                // its busiest moment may be missing, so alone it would pass for a quiet day
	DayLeftOut                   // it has a load, but no part in the trend
	DayCounted
)

// KindOfDay never takes a day that was not read for an idle one.
func KindOfDay(d trend.Day) DayKind {
	switch {
	case d.Throttled.Value > 0:
		return DayThrottled
	case !d.Headroom.Known() && noCalls(d.Demand) && d.LeftOut != trend.PartlyRead:
		return DayIdle
	case !d.Headroom.Known():
		return DayNotRead
	case d.LeftOut == trend.PartlyRead:
		return DayPartlyRead
	case d.LeftOut != "":
		return DayLeftOut
	}
	return DayCounted
}

// noCalls tells why a headroom is not known: there was no demand, or else it was not read call by call.
func noCalls(demand model.Figure) bool { return demand.Known() && demand.Value == 0 }
