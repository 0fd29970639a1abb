package model

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/words"
)

// warn notes what limits a board's figures.
func (m *boardMaker) warn(calls sight) {
	add := func(format string, args ...any) {
		where := words.Place(m.Target.Account, m.Target.Region)
		if where != "" {
			where += ": "
		}
		m.caveats = append(m.caveats, where+fmt.Sprintf(format, args...))
	}
	const gapsNamed = 3
	for i, gap := range calls.gaps {
		if i == gapsNamed {
			add("there are %s in the calls.", words.Count(len(calls.gaps)-i, "more gap"))
			break
		}
		add("gap in the calls from %s to %s; figures leave out what happened then, or take it from minute totals.", stampText(gap.from), stampText(gap.to))
	}
	if begins := calls.covered.extent().from; len(calls.gaps) == 0 && begins > m.window.from+60 && calls.watermark > 0 {
		add("the feeds cannot look back, and show every call only from %s on.", stampText(begins))
	}
	if calls.watermark == 0 && m.totals.watermark > 0 {
		add("only minute totals are known, which show no burst, throttle, caller or launch.")
	}
	if m.Coverage.Known() && m.Coverage.Value < lowCoverage {
		add("the feeds show only %s of the calls that CloudWatch counted.", words.Percent(m.Coverage.Value))
	}
	if n := sumValues(m.unclear); n > 0 {
		add("the data does not show what %s launched, so the Fargate figures are uncertain.", words.Count(n, "RunTask call"))
	}
	if m.unnamed > 0 && m.ledger.seesLaunches {
		add("tasks may count twice, since %s had no response to match with task events.", words.Count(m.unnamed, "RunTask call"))
	}
	if m.Buckets[0].State == StateThrottled && len(m.UnmappedThrottled) > 0 {
		add("%s", m.unmappedThrottles())
	}
	for _, b := range m.Buckets {
		if b.Confirm && b.Demand > 0 {
			add("%s is taken to be %s, a default on which AWS's pages disagree; confirm it in Service Quotas.", b.Name, b.Limit)
		}
		if b.FitNote != "" && m.detail {
			add("%s: %s", b.Name, b.FitNote)
		}
	}
}

// unheardOf warns of accounts and Regions that were asked for beside others, and that no source shows.
// Each one asked for has a feed of its quotas.
func unheardOf(s *Snapshot) (warnings []string) {
	asked := slices.DeleteFunc(slices.Clone(s.Feeds), func(f Feed) bool { return f.Shows != 0 })
	for _, f := range asked {
		if len(asked) > 1 && !slices.ContainsFunc(s.Boards, func(b Board) bool { return b.Target.matches(f.Target) }) {
			warnings = append(warnings, fmt.Sprintf("No source shows any call of %s %s. If it uses ECS, give it a source of its own.",
				f.Target.Account, f.Target.Region))
		}
	}
	return warnings
}

func (v *viewer) allWarnings(s *Snapshot) []string {
	var warnings []string
	if n := v.input.Malformed; n > 0 {
		warnings = append(warnings, fmt.Sprintf("This report is incomplete: %d of the records or files could not be read.", n))
	}
	for _, f := range s.Feeds {
		warning := feedTrouble(f)
		if warning == "" && f.Detail != "" {
			warning = fmt.Sprintf("The %s feed: %s", f.Name, f.Detail)
		}
		if where := words.Place(f.Target.Account, f.Target.Region); warning != "" && where != "" {
			warning = where + ": " + warning
		}
		warnings = append(warnings, warning)
	}
	warnings = append(warnings, unheardOf(s)...)
	if n := v.input.TooLate; n > 0 {
		warnings = append(warnings, fmt.Sprintf("%s came too late to be told from repeats, and went uncounted.", words.Count(n, "call")))
	}
	const unremarkable = 300
	if v.Now.IsZero() && !v.window.clip(v.held).empty() && v.window.to > v.held.to+unremarkable {
		warnings = append(warnings, fmt.Sprintf("The input ends at %s; the time after that is taken to be idle.", stampText(v.held.to)))
	}
	for _, w := range v.warnings {
		warnings = append(warnings, v.Privacy.Text(w))
	}
	for i := range s.Boards {
		warnings = append(warnings, s.Boards[i].caveats...)
	}
	said := map[string]bool{"": true}
	return slices.DeleteFunc(warnings, func(w string) bool {
		repeat := said[w]
		said[w] = true
		return repeat
	})
}
