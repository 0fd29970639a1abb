// Command accuracy scores the mirror and its forecast against simulated accounts, and fails if
// a target is missed. docs/model.md gives the method.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/headroom/headroom/model"
)

// The ways of forecasting that are compared.
const (
	byHeadroom = iota
	byAlarm
	byRepeat
	methods
)

// hits counts answers against the truth.
type hits struct{ right, falseAlarms, missed float64 }

func (h *hits) add(said, truly bool) {
	h.right += bit(said && truly)
	h.falseAlarms += bit(said && !truly)
	h.missed += bit(!said && truly)
}

func (h hits) f1() float64 { return 2 * h.right / max(1, 2*h.right+h.falseAlarms+h.missed) }

type average struct{ sum, n float64 }

func (a *average) add(v float64) { a.sum, a.n = a.sum+v, a.n+1 }
func (a average) value() float64 { return a.sum / max(1, a.n) }

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

type scores struct {
	minutes, minutesByAlarm hits
	countError              average
	held, width, levelError average
	forecast                [methods]hits
	firstEver               [methods]average
	timeErrors              [methods][]float64
	calm                    average
}

// measure runs the seeds' trials, of one family if it is named.
func measure(first, cases uint64, only string) *scores {
	s := new(scores)
	var records []model.Call
	for seed := first; seed < first+cases; seed++ {
		if only != "" && families[seed%uint64(len(families))].name != only {
			continue
		}
		t := newTrial(seed, records)
		t.scoreLevels(s)
		t.scoreForecast(s)
		t.scoreThrottles(s)
		records = t.records
	}
	return s
}

// report prints the scores, and returns the measures that miss their targets.
func (s *scores) report(out io.Writer) (missed []string) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	fmt.Fprintln(w, "Measure\tTarget\theadroom\t80% alarm\tLast 10 minutes")
	row := func(measure, target string, met bool, format string, values ...any) {
		fmt.Fprintf(w, "%s\t%s\t"+format+"\n", append([]any{measure, target}, values...)...)
		if !met {
			missed = append(missed, measure)
		}
	}
	countError, timeError := s.countError.value(), median(s.timeErrors[byHeadroom])
	row("Cases that never throttle", ">= 50%", s.calm.value() >= 0.5, "%.0f%% of %.0f\t\t", 100*s.calm.value(), s.calm.n)
	row("Throttled minutes found, F1", ">= 0.97", s.minutes.f1() >= 0.97, "%.3f\t%.3f\t", s.minutes.f1(), s.minutesByAlarm.f1())
	row("Error in the throttle count", "<= 15%", countError <= 0.15, "%.1f%%\t\t", 100*countError)
	row("Band holds the true level", ">= 99.9%", s.held.value() >= 0.999, "%.3f%%\t\t", 100*s.held.value())
	row("Mean width of the band", "< 20%", s.width.value() < 0.2, "%.1f%%\t\t", 100*s.width.value())
	row("Level error under 90% full", "<= 8%", s.levelError.value() <= 0.08, "%.1f%%\t\t", 100*s.levelError.value())
	row("Throttles in 10 minutes, F1", ">= 0.85", s.forecast[byHeadroom].f1() >= 0.85, "%.3f\t%.3f\t%.3f",
		s.forecast[byHeadroom].f1(), s.forecast[byAlarm].f1(), s.forecast[byRepeat].f1())
	row("Median error in their time", "<= 15 s", timeError <= 15, "%.0f s\t\t%.0f s", timeError, median(s.timeErrors[byRepeat]))
	row("First-ever throttles foreseen", ">= 75%", s.firstEver[byHeadroom].value() >= 0.75, "%.0f%% of %.0f\t%.0f%%\t%.0f%%",
		100*s.firstEver[byHeadroom].value(), s.firstEver[byHeadroom].n, 100*s.firstEver[byAlarm].value(), 100*s.firstEver[byRepeat].value())
	return missed
}

func main() {
	first := flag.Uint64("seed", 100_000, "first seed")
	cases := flag.Uint64("cases", 800, "number of cases")
	only := flag.String("family", "", "score one kind of traffic, without judging it")
	flag.Parse()
	if missed := measure(*first, *cases, *only).report(os.Stdout); len(missed) > 0 && *only == "" {
		fmt.Fprintf(os.Stderr, "accuracy: missed %q\n", missed)
		os.Exit(1)
	}
}
