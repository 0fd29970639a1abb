package ui

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// number is at most five cells wide: 0.25, 2.5, 250, 25000, 250k, 2.5M.
func number(v float64) string {
	switch size := math.Abs(v); {
	case size >= 1e9:
		return number(v/1e9) + "G"
	case size >= 1e6:
		return number(v/1e6) + "M"
	case size >= 1e5:
		return number(v/1e3) + "k"
	case size >= 10:
		v = math.Round(v)
	case size >= 1:
		v = math.Round(v*10) / 10
	default:
		v = math.Round(v*100) / 100
	}
	if v == 0 {
		return "0" // not "-0"
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func count(n int) string { return number(float64(n)) }

// figure marks a number with how it is known: 34 observed, ~34 estimated, 34* projected, ? unknown.
func figure(f model.Figure, unit string) line {
	digits := number(f.Value) + unit
	switch f.Basis {
	case model.Observed:
		return text(plain, digits)
	case model.Estimated:
		return text(estimated, "~"+digits)
	case model.Projected:
		return text(projected|italic, digits+"*")
	default:
		return text(muted, "?")
	}
}

// whole drops the part of a token that could not pay for a call.
func whole(f model.Figure) model.Figure {
	f.Value = math.Floor(f.Value + 1e-6)
	return f
}

// duration gives the two largest units: 45s, 2m10s, 3h5m, 2d.
func duration(d time.Duration) string {
	s := int(max(d, 0) / time.Second)
	pair := func(large int, unit string, small int, subunit string) string {
		if small == 0 {
			return fmt.Sprintf("%d%s", large, unit)
		}
		return fmt.Sprintf("%d%s%d%s", large, unit, small, subunit)
	}
	switch {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return pair(s/60, "m", s%60, "s")
	case s <= 86400:
		return pair(s/3600, "h", s%3600/60, "m")
	}
	return pair(s/86400, "d", s%86400/3600, "h")
}

// roughly gives only the largest unit.
func roughly(d time.Duration) string {
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute} {
		if d >= unit {
			return duration(d.Truncate(unit))
		}
	}
	return duration(d)
}

// countdown is a forecast's range as seen from a moment: "in 12s", "in 10-25s", "in 3-5m".
func countdown(f model.Forecast, from time.Time) string {
	earliest, latest := cmp.Or(f.Earliest, f.At).Sub(from), cmp.Or(f.Latest, f.At).Sub(from)
	unit, symbol := time.Second, "s"
	if latest >= 100*time.Second {
		unit, symbol = time.Minute, "m"
	}
	lo, hi := max(earliest.Round(unit)/unit, 0), latest.Round(unit)/unit
	switch {
	case hi <= 0:
		return "due now"
	case latest-earliest <= 3*time.Second:
		return "in " + duration(max(f.At.Sub(from), time.Second))
	case lo >= hi:
		return fmt.Sprintf("in %d%s", hi, symbol)
	}
	return fmt.Sprintf("in %d-%d%s", lo, hi, symbol)
}

// stamp is a time of day, with its date unless that is the date of ref.
func stamp(t, ref time.Time) string {
	if t.UTC().Format(time.DateOnly) == ref.UTC().Format(time.DateOnly) {
		return words.Clock(t)
	}
	return t.UTC().Format(time.DateTime)
}

func interval(s model.Span, ref time.Time) string {
	return stamp(s.From, ref) + " to " + stamp(s.To, s.From)
}

func limit(l quotas.Limit) string {
	return "burst " + number(l.Capacity) + ", refill " + number(l.Refill) + "/s"
}

func place(t model.Target) line {
	return joined(" · ", text(bold, cmp.Or(t.Account, "unknown account")), text(bold, cmp.Or(t.Region, "unknown Region")))
}
