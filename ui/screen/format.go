package screen

import (
	"cmp"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

func count(n int) string { return chart.Number(float64(n)) }

// figure marks a number with how it is known: 34 observed, ~34 estimated, 34* projected, ? unknown.
func figure(f model.Figure, unit string) draw.Line {
	digits := chart.Number(f.Value) + unit
	switch f.Basis {
	case model.Observed:
		return draw.Text(draw.Plain, digits)
	case model.Estimated:
		return draw.Text(draw.Estimated, "~"+digits)
	case model.Projected:
		return draw.Text(draw.Projected|draw.Italic, digits+"*")
	default:
		return draw.Text(draw.Muted, "?")
	}
}

func wholeTokens(f model.Figure) model.Figure {
	f.Value = float64(words.WholeTokens(f.Value))
	return f
}

// roughly gives only the largest unit.
func roughly(d time.Duration) string {
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute} {
		if d >= unit {
			return words.Duration(d.Truncate(unit))
		}
	}
	return words.Duration(d)
}

// estimate is a time to wait, to the second only when that could be noticed.
func estimate(d time.Duration) string {
	if d >= 3*time.Minute {
		d = d.Round(time.Minute)
	}
	return words.Duration(max(d, time.Second))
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
		return "in " + words.Duration(max(f.At.Sub(from), time.Second))
	case lo >= hi:
		return fmt.Sprintf("in %d%s", hi, symbol)
	}
	return fmt.Sprintf("in %d-%d%s", lo, hi, symbol)
}

func limit(l quotas.Limit) string {
	return "burst " + chart.Number(l.Capacity) + ", refill " + chart.Number(l.Refill) + "/s"
}

// labelledIf is a count and what it counts, or nothing if there are none.
func labelledIf(i draw.Ink, n int, label string) draw.Line {
	if n <= 0 {
		return nil
	}
	return draw.Text(i, count(n)+" "+label)
}

func andMore(n int) draw.Line {
	if n <= 0 {
		return nil
	}
	return draw.Text(draw.Muted, "and "+count(n)+" more")
}

// plus counts what a cell has no room to name.
func plus(n int) draw.Line {
	if n <= 0 {
		return nil
	}
	return draw.Text(draw.Muted, "+"+count(n))
}

// chance never rounds up to certainty.
func chance(f model.Forecast) string {
	if f.Chance >= 0.995 {
		return ">99%"
	}
	return words.Percent(f.Chance)
}

// lost shows a count of refused calls, loud only when there are any.
func lost(f model.Figure) draw.Line {
	l := figure(f, "")
	switch {
	case f.Value > 0:
		l[0].Ink = draw.Bad | draw.Bold
	case f.Basis == model.Observed:
		l[0].Ink = draw.Muted
	}
	return l
}

// sumOf adds up the figures that are known. A total of none stands only if all are.
func sumOf(figures []model.Figure) model.Figure {
	total, complete := observed(0), true
	for _, f := range figures {
		complete = complete && f.Known()
		if f.Value > 0 {
			total = model.Figure{Value: total.Value + f.Value, Basis: max(total.Basis, f.Basis)}
		}
	}
	if total.Value == 0 && !complete {
		return model.Figure{}
	}
	return total
}

func observed(n int) model.Figure { return model.Figure{Value: float64(n), Basis: model.Observed} }

func labelled(f model.Figure, unit, label string) draw.Line {
	if !f.Known() {
		return nil
	}
	return figure(f, unit).Add(draw.Muted, " "+label)
}
