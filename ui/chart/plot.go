package chart

import (
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// gutterWidth is the width of the labels and the upright axis.
const gutterWidth = 8

// plot is a chart that has been fitted to a width.
type plot struct {
	series   Series
	calendar words.Calendar
	unit     string
	limit    quotas.Limit
	peak     float64
	cursor   Tick

	scale   timeScale // a slot for each cell
	samples []sample
	divider int // the cell in which observation ends; -1 if nothing is projected
}

func gutter(text string, tick bool) draw.Line {
	edge := "│"
	if tick {
		edge = "┤"
	}
	return draw.Text(draw.Muted, text).AlignRight(gutterWidth-1).Add(draw.Faint, edge)
}

// backdrop is what an empty cell of a plot shows.
func (c plot) backdrop(x int) (rune, draw.Ink) {
	switch s := c.samples[x]; {
	case x == c.divider:
		return '┊', draw.Faint
	case s.gap && s.basis == model.Unknown:
		return '░', draw.Faint
	}
	return ' ', draw.Faint
}

// Tick is a labelled moment of an axis.
type Tick struct {
	At    time.Time
	Label string
}

// label writes a value of a scale.
func label(v float64) string {
	return present.Rate(model.Figure{Value: v, Basis: model.Observed}).Short("").String()
}
