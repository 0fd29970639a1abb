package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// unit is how a figure is printed.
type unit struct {
	scale    float64
	decimals int
	suffix   string
}

var (
	asScore       = unit{1, 3, ""}
	asRatio       = unit{1, 2, ""}
	asPercent     = unit{100, 1, "%"}
	asFinePercent = unit{100, 3, "%"}
	asSeconds     = unit{1, 0, " s"}
	asDays        = unit{1, 1, " days"}
)

func (u unit) format(figure float64) string {
	return fmt.Sprintf("%.*f%s", u.decimals, u.scale*figure, u.suffix)
}

// direction is the sign of a change for the better.
type direction float64

const (
	higher direction = 1
	lower  direction = -1
)

// reaches reports whether a figure is as good as a mark. One that is not a number never is.
func (d direction) reaches(figure, mark float64) bool { return float64(d)*figure >= float64(d)*mark }

// worsened returns a figure that is worse by a margin.
func (d direction) worsened(figure, margin float64) float64 { return figure - float64(d)*margin }

// goal is the figure that a row aims for. Missing it fails nothing.
type goal struct {
	figure float64
	better direction
}

func atLeast(figure float64) goal { return goal{figure, higher} }
func atMost(figure float64) goal  { return goal{figure, lower} }

// besideOracle eases a goal that asks for more than to come near the oracle, which knows what no feed shows.
func (g goal) besideOracle(oracle float64) goal {
	const near = 0.02
	if eased := max(0, g.better.worsened(oracle, near)); g.better.reaches(g.figure, eased) {
		g.figure = eased
	}
	return g
}

// row is one measure of headroom.
type row struct {
	measure string
	unit    unit
	goal    goal
	figure  float64
	others  []string // the cells of the table's further columns
}

// table is the measures of one set of cases.
type table struct {
	name    string
	cases   string   // how many, as in "800 cases"
	columns []string // the first is that of the rows' figures
	rows    []row
}

func (t *table) add(measure string, u unit, g goal, figure float64, others ...string) {
	t.rows = append(t.rows, row{measure, u, g, figure, others})
}

// key names a row among the floors.
func (t *table) key(r row) string { return t.name + ": " + r.measure }

// print writes each figure beside its goal, and beside its floor if it has one.
func (t *table) print(out io.Writer, held floors) {
	cells := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(cells, "%s, %s\tGoal\tFloor\t%s\n", t.name, t.cases, strings.Join(t.columns, "\t"))
	for _, r := range t.rows {
		goal := map[direction]string{higher: ">= ", lower: "<= "}[r.goal.better] + r.unit.format(r.goal.figure)
		if !r.goal.better.reaches(r.figure, r.goal.figure) {
			goal += ", not met"
		}
		floor := ""
		if figure, ok := held[t.key(r)]; ok {
			floor = r.unit.format(figure)
		}
		fmt.Fprintln(cells, strings.Join(append([]string{r.measure, goal, floor, r.unit.format(r.figure)}, r.others...), "\t"))
	}
	fmt.Fprintln(cells)
	cells.Flush()
}
