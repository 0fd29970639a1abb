package screen

import (
	"cmp"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// inks say what each tone looks like.
var inks = [...]draw.Ink{
	present.Plain: draw.Plain, present.Muted: draw.Muted, present.Strong: draw.Bold,
	present.Good: draw.Good, present.Warning: draw.Warning, present.Bad: draw.Bad | draw.Bold,
	present.Estimated: draw.Estimated, present.Projected: draw.Projected | draw.Italic,
}

func inked(text present.Text) (l draw.Line) {
	for _, phrase := range text {
		l = append(l, draw.Text(inks[phrase.Tone], phrase.Words)...)
	}
	return l
}

func plain(s string) draw.Line { return draw.Text(draw.Plain, s) }
func muted(s string) draw.Line { return draw.Text(draw.Muted, s) }

// dash stands where a figure does not apply.
var dash = draw.Text(draw.Faint, "-")

func fact(label string, value draw.Line) draw.Fact { return draw.Fact{Label: label, Value: value} }

func inkedFacts(facts ...present.Fact) (all []draw.Fact) {
	for _, f := range facts {
		all = append(all, fact(f.Label, inked(f.Text)))
	}
	return all
}

// number draws a figure that has no unit.
func number(n present.Number) draw.Line { return inked(n.Short("")) }

func count(n int) string { return present.Count(n).Short("").String() }

// failures draws a count of things that went wrong, loud only when there are any.
func failures(n int) draw.Line { return number(present.Failures(present.Count(n).Figure)) }

// labelled is a figure and the words after it, or nothing if it is unknown.
func labelled(n present.Number, unit, label string) draw.Line {
	if !n.Known() {
		return nil
	}
	return inked(n.Short(unit)).Add(draw.Muted, " "+label)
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
	return muted("and " + count(n) + " more")
}

// plus counts what a cell has no room to name.
func plus(n int) draw.Line {
	if n <= 0 {
		return nil
	}
	return muted("+" + count(n))
}

// throttledColumn is headed alike in every table.
func throttledColumn[T any](cell func(T) draw.Line) draw.Column[T] {
	return draw.Column[T]{Title: "THROTTLED", Short: "THROT.", Right: true, Text: cell}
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
