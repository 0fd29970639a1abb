package present

import (
	"math"
	"slices"
	"strconv"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// Bound says that the true value may lie beyond a number, because some of the data was not read.
type Bound string

// Bounds, as the marks that go before a number. The zero value is none.
const (
	AtLeast Bound = "≥"
	AtMost  Bound = "≤"
)

// Number is a figure that has been rounded for people. The zero value is unknown.
type Number struct {
	model.Figure
	Bound Bound
	Tone  Tone // if Plain, the basis gives the tone
}

// String writes the number with the marks of how it is known: 34 counted, ~34 estimated, 34* projected,
// ≥34 at least, ≤34 at most, and ? unknown.
func (n Number) String() string { return n.Text("").String() }

// Text is String with tones, and with a unit such as "/s" after the digits.
func (n Number) Text(unit string) Text { return n.marked(n.digits() + unit) }

// Short is Text for a narrow column: from 100,000 on, the digits are cut as in 250k and 2.5M.
func (n Number) Short(unit string) Text {
	value, scale := n.Value, ""
	switch size := math.Abs(value); {
	case size >= 1e9:
		value, scale = value/1e9, "G"
	case size >= 1e6:
		value, scale = value/1e6, "M"
	case size >= 1e5:
		value, scale = value/1e3, "k"
	default:
		return n.Text(unit)
	}
	return n.marked(Decimal(value, decimalsFor(value)) + scale + unit)
}

// InWords writes a count with words in place of its marks, for a sentence: "at least 412 calls".
func (n Number) InWords(noun string) string { return n.hedge() + words.Count(int(n.Value), noun) }

// perSecond writes a rate in the same way.
func (n Number) perSecond() string { return n.hedge() + n.digits() + "/s" }

func (n Number) digits() string { return Decimal(n.Value, mostDecimals) }

func (n Number) hedge() string {
	switch {
	case n.Bound == AtLeast:
		return "at least "
	case n.Basis == model.Estimated:
		return "about "
	}
	return ""
}

func (n Number) marked(digits string) Text {
	tone := Plain
	switch n.Basis {
	case model.Unknown:
		return say(Muted, "?")
	case model.Estimated:
		digits, tone = "~"+digits, Estimated
	case model.Projected:
		digits, tone = digits+"*", Projected
	}
	if n.Tone != Plain {
		tone = n.Tone
	}
	return slices.Concat(say(Muted, string(n.Bound)), say(tone, digits))
}

// bounded marks a counted number other than 0 as a bound, if some of what it rests on was not read.
func (n Number) bounded(bound Bound, partlyRead bool) Number {
	if partlyRead && n.Basis == model.Observed && n.Value != 0 {
		n.Bound = bound
	}
	return n
}

// Count is a number of things that were counted.
func Count(n int) Number { return Whole(observed(n)) }

// Whole rounds a figure of calls, tasks or tokens that were asked for.
func Whole(f model.Figure) Number { return withValue(f, Round(f.Value, 0)) }

// Rate rounds a figure to about two digits: 0.25, 2.5, 25, 250.
func Rate(f model.Figure) Number { return withValue(f, Round(f.Value, decimalsFor(f.Value))) }

// Failures is a count of things that went wrong. It is Bad if there are any.
func Failures(f model.Figure) Number {
	n := Whole(f)
	switch {
	case n.Value > 0:
		n.Tone = Bad
	case n.Basis == model.Observed:
		n.Tone = Muted
	}
	return n
}

// Sum adds up the figures that are known. A total of none stands only if all are known.
func Sum(figures []model.Figure) model.Figure {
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

// mostDecimals is as many as a limit is given with.
const mostDecimals = 3

func decimalsFor(v float64) int {
	switch size := math.Abs(v); {
	case size >= 10:
		return 0
	case size >= 1:
		return 1
	}
	return 2
}

// Round rounds to the nearest, and never gives -0.
func Round(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale)/scale + 0
}

// roundDown forgives the error that sums of fractions have, so that 1.15 does not become 1.14.
func roundDown(v float64, decimals int) float64 {
	const sumsError = 1e-6
	scale := math.Pow10(decimals)
	return math.Floor(v*scale+sumsError) / scale
}

func roundUp(v float64, decimals int) float64 { return 0 - roundDown(-v, decimals) }

// Decimal writes a number with at most so many decimals, and no trailing zeros.
func Decimal(v float64, decimals int) string {
	return strconv.FormatFloat(Round(v, decimals), 'f', -1, 64)
}

func observed(n int) model.Figure { return model.Figure{Value: float64(n), Basis: model.Observed} }

func estimated(v float64) model.Figure { return model.Figure{Value: v, Basis: model.Estimated} }

func withValue(f model.Figure, value float64) Number {
	if !f.Known() {
		return Number{}
	}
	return Number{Figure: model.Figure{Value: value, Basis: f.Basis}}
}
