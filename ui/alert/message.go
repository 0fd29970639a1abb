package alert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
)

// placesNamed is how many more accounts and Regions a message names.
const placesNamed = 5

// messageOf tells of the worst of a story's troubles, and names the places of the rest.
func messageOf(s *model.Snapshot, troubles []trouble) Event {
	slices.SortStableFunc(troubles, func(a, b trouble) int { return cmp.Or(b.kind.rank()-a.kind.rank(), b.throttled()-a.throttled()) })
	worst := troubles[0]
	e, others := eventOf(worst.kind, lists.Map(troubles, func(tr trouble) sign { return tr.sign }))
	e.Time, e.Culprit = worst.since, worst.culprit
	return e.saying(append(worst.lines(s), others)...)
}

func (tr trouble) throttled() int {
	if tr.incident == nil {
		return 0
	}
	return tr.incident.Throttled
}

// lines say what happened and what to do, in at most three.
func (tr trouble) lines(s *model.Snapshot) []string {
	switch {
	case tr.incident != nil:
		in := tr.incident
		if tr.cause != nil {
			in = &tr.cause.Incident
		}
		return []string{in.Summary, in.Fix, labelled("Culprit", present.WhoInALine(tr.incident))}
	case tr.bucket != nil && present.ExpectsThrottle(tr.bucket):
		return []string{present.Forecast(tr.bucket, s.Horizon, calendarOf(s).Zoned).Text.String()}
	case tr.bucket != nil && tr.bucket != &tr.board.Buckets[0]: // the verdict is about the first
		return []string{tr.bucket.Name + " is at risk: " + tr.bucket.Note + "."}
	case tr.Subject == scheduler:
		if i := slices.IndexFunc(tr.board.OtherLimits, func(o model.OtherLimitCount) bool { return o.Kind == model.SchedulerThrottled }); i >= 0 {
			return []string{present.OtherLimit(tr.board.OtherLimits[i]).String()}
		}
	case tr.Subject == sight:
		return blindLines(s, tr.board)
	}
	return []string{tr.board.Verdict}
}

func blindLines(s *model.Snapshot, board *model.Board) (lines []string) {
	const sourcesNamed = 2
	told := map[string]bool{} // expired credentials fail every source alike
	for _, f := range failingFor(board, s.Feeds) {
		if !told[f.Detail] && len(lines) < sourcesNamed {
			told[f.Detail], lines = true, append(lines, f.Name+" is "+present.SourceStatus(f, s.Now).Word+". "+f.Detail)
		}
	}
	switch {
	case len(lines) > 0:
		return append(lines, "Until that is mended, headroom may miss throttling here.")
	case board == nil:
		return []string{s.Verdict}
	}
	return []string{board.Verdict}
}

// recoveryOf tells that a story is over. Its records come worst first, each with its sign.
func recoveryOf(s *model.Snapshot, records []*Record, signs []sign) Event {
	worst, clock := records[0], calendarOf(s).Zoned
	e, others := eventOf(Recovered, signs)
	e.Time, e.Culprit, e.Target = clockOf(s), worst.Culprit, worst.Target
	calm := signs[0].calm // in all of its places
	for i, r := range records {
		if calm.From = latest(calm.From, latest(r.Harm, signs[i].calm.From)); signs[i].calm.To.Before(calm.To) {
			calm.To = signs[i].calm.To
		}
	}
	since := " in the " + words.Duration(calm.To.Sub(calm.From)) + " up to " + clock(calm.To) + "."
	var line string
	switch {
	case worst.Subject == sight:
		line = "headroom can see the present again. It was blind from " + clock(worst.Since) + ". The state is " + present.StateStatus(signs[0].board.State).Word + "."
	case worst.Subject == launches:
		line = "No limit was seen to affect a launch" + since
	case worst.Kind == Throttled:
		line = "Nothing was throttled" + since + " The throttling began at " + clock(worst.Since) + "."
	default:
		line = "It is no longer at risk, and no throttle was seen. The warning came at " + clock(worst.Since) + "."
	}
	return e.saying(line, labelled("Culprit", worst.Culprit), others)
}

// eventOf starts an event about the first of some signs, and gives a line that names the other places.
func eventOf(kind Kind, signs []sign) (e Event, others string) {
	first := signs[0]
	e = Event{Kind: kind, Target: first.Target, Headline: strings.ToUpper(kind.word()) + ": " + first.what()}
	if kind == Recovered && first.Subject == sight { // the place itself may still be throttled
		e.Headline = "RECOVERED: headroom's view of " + first.what()
	}
	if first.bucket != nil {
		e.Bucket = first.bucket.ID
	}
	var places []string
	for _, g := range signs {
		if g.Target != first.Target && !slices.Contains(e.Others, g.Target) {
			e.Others, places = append(e.Others, g.Target), append(places, g.place())
		}
	}
	if len(places) > 0 {
		e.Headline += ", and " + words.Count(len(places), "more place")
	}
	return e, labelled("Also in", present.SomeOf(places, len(places), placesNamed).String())
}

func (e Event) saying(lines ...string) Event {
	e.Lines = append([]string{e.Headline}, lists.NonEmpty(lines...)...)
	return e
}

// what names a sign's subject and place.
func (g sign) what() string {
	if g.Subject == sight {
		return cmp.Or(g.place(), "every account")
	}
	return g.name() + " in " + cmp.Or(g.place(), "an unknown account")
}

func (k Kind) word() string { return strings.ReplaceAll(string(k), "-", " ") }

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + ": " + text
}

func calendarOf(s *model.Snapshot) words.Calendar {
	return words.Calendar{Zone: s.Zone, Today: clockOf(s)}
}
