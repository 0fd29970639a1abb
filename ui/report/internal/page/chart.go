package page

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Chart is plots over one stretch of time, one above the other.
type Chart struct {
	Title, Note string
	Plots       []Plot
	Ticks       []string // evenly spaced, from the first moment to the last
}

// Plot is layers on one axis, from 0 to Top.
type Plot struct {
	Top      float64
	TopLabel string
	Layers   []Layer
}

// Style says how a layer is drawn, and is its class in page.css.
type Style string

// Styles.
const (
	Tokens    Style = "tokens"
	Calls     Style = "calls"
	Throttled Style = "throttled"
	LeftOut   Style = "left-out"
	Unread    Style = "unread"
	Range     Style = "range"
	Limit     Style = "limit"
	Projected Style = "projected"
)

// Layer is values in evenly spaced slots, of which 0 draws nothing.
type Layer struct {
	Name   string
	Style  Style
	Values []float64
	// Spaced leaves room between the slots, as for days.
	Spaced bool
}

// Level is a line across a plot.
func Level(name string, value float64) Layer {
	return Layer{Name: name, Style: Limit, Values: []float64{value}}
}

const plotWidth, plotHeight = 1000, 100

// path returns the layer as SVG path data, or "" if there is nothing to draw.
func (l Layer) path(top float64) string {
	var d strings.Builder
	slot := plotWidth / float64(len(l.Values))
	y := func(v float64) string { return coordinate(plotHeight * (1 - min(1, v/top))) }
	x := func(slots float64) string { return coordinate(slots * slot) }
	for i := 0; i < len(l.Values); i++ {
		v, from := l.Values[i], float64(i)
		switch {
		case v <= 0:
		case l.Style == Projected:
			if d.Len() == 0 {
				d.WriteByte('M') // further points are joined by lines
			}
			fmt.Fprintf(&d, "%s %s ", x(from+0.5), y(v))
		case l.Spaced:
			fmt.Fprintf(&d, "M%s %dV%sH%sV%dZ", x(from+0.12), plotHeight, y(v), x(from+0.88), plotHeight)
		default:
			for i+1 < len(l.Values) && l.Values[i+1] == v {
				i++
			}
			if l.Style == Limit {
				fmt.Fprintf(&d, "M%s %sH%s", x(from), y(v), x(float64(i+1)))
			} else {
				fmt.Fprintf(&d, "M%s %dV%sH%sV%dZ", x(from), plotHeight, y(v), x(float64(i+1)), plotHeight)
			}
		}
	}
	return d.String()
}

func coordinate(v float64) string { return strconv.FormatFloat(math.Round(10*v)/10, 'f', -1, 64) }
