package screen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// caller is one caller across all of a board's buckets.
type caller struct {
	name       string
	uses       []use // where it lost or took most first
	took, lost int
	failed     model.Figure
	caused     []*model.Incident // oldest first
	addedTo    []*model.Incident // those of other culprits whose fix changes it too
	suffered   []*model.Incident
	beyondECS  []model.Part // its calls to other services, by action
}

// use is a caller's part in one bucket.
type use struct {
	bucket *model.Bucket
	*model.CallerStats
}

// callersOf returns culprits first, those still at it before the rest, and then other causes, victims and the busiest.
func callersOf(board *model.Board) []*caller {
	var all []*caller
	byName := map[string]*caller{}
	named := func(name string) *caller {
		if byName[name] == nil {
			byName[name] = &caller{name: name}
			all = append(all, byName[name])
		}
		return byName[name]
	}
	for _, b := range pointers(board.Buckets) {
		for _, stats := range pointers(b.Callers) {
			c := named(stats.Name)
			c.uses, c.took, c.lost = append(c.uses, use{b, stats}), c.took+stats.Admitted, c.lost+stats.Throttled
			c.failed = model.Figure{Value: c.failed.Value + stats.Failed.Value, Basis: max(c.failed.Basis, stats.Failed.Basis)}
		}
	}
	for _, service := range board.OtherServices {
		for _, part := range service.Callers {
			c := named(part.Name)
			part.Name = service.Name + " " + service.Action
			c.beyondECS, c.took, c.lost = append(c.beyondECS, part), c.took+part.Admitted, c.lost+part.Throttled
		}
	}
	for _, in := range pointers(board.Incidents) {
		if in.Culprit != "" {
			named(in.Culprit).caused = append(named(in.Culprit).caused, in)
		}
		for _, name := range in.OtherCauses {
			named(name).addedTo = append(named(name).addedTo, in)
		}
		for _, v := range in.Victims {
			if !slices.Contains(in.OtherCauses, v.Name) {
				named(v.Name).suffered = append(named(v.Name).suffered, in)
			}
		}
	}
	for _, c := range all {
		slices.SortStableFunc(c.uses, func(x, y use) int { return cmp.Or(y.Throttled-x.Throttled, y.Admitted-x.Admitted) })
		slices.SortStableFunc(c.caused, oldestFirst)
	}
	slices.SortStableFunc(all, func(x, y *caller) int {
		return cmp.Or(y.throttlesCaused(true)-x.throttlesCaused(true), y.throttlesCaused(false)-x.throttlesCaused(false),
			len(y.addedTo)-len(x.addedTo), y.lost-x.lost, y.took-x.took)
	})
	return all
}

func (c *caller) throttlesCaused(ongoingOnly bool) (n int) {
	for _, in := range c.caused {
		if in.Ongoing || !ongoingOnly {
			n += in.Throttled
		}
	}
	return n
}

func (c *caller) role() draw.Line {
	switch {
	case len(c.caused) > 1:
		return draw.Text(draw.Bad|draw.Bold, "culprit ×"+count(len(c.caused)))
	case len(c.caused) == 1:
		return draw.Text(draw.Bad|draw.Bold, "culprit")
	case len(c.addedTo) > 0:
		return draw.Text(draw.Bad, "cause")
	case len(c.suffered) > 0:
		return draw.Text(draw.Warning, "victim")
	}
	return nil
}

// places names the buckets and other services' actions that it calls.
func (c *caller) places() (names []string) {
	for _, u := range c.uses {
		names = append(names, u.bucket.Name)
	}
	for _, part := range c.beyondECS {
		names = append(names, part.Name)
	}
	return names
}

// total is its actions, clusters and sessions over all buckets.
func (c *caller) total() *model.CallerStats {
	var each []model.CallerStats
	sessions := 0
	for _, u := range c.uses {
		each, sessions = append(each, *u.CallerStats), max(sessions, u.SessionCount)
	}
	return &model.CallerStats{
		Actions:  addUp(each, func(c model.CallerStats) []model.Part { return c.Actions }),
		Clusters: addUp(each, clustersOf),
		Sessions: addUp(each, func(c model.CallerStats) []model.Part { return c.Sessions }), SessionCount: sessions,
	}
}

// losses is unknown when the data has no error codes.
func (c *caller) losses() draw.Line {
	total := observed(c.lost)
	if c.lost == 0 && len(c.uses) > 0 {
		total.Basis = c.uses[0].bucket.Observed.Basis
	}
	return lostOrMore(total, slices.ContainsFunc(c.uses, func(u use) bool { return partlyRead(u.bucket) }))
}

// ownLosses says whose calls it counts, since a culprit's story also has the harm to everyone.
func (c *caller) ownLosses() draw.Line {
	all := c.losses().Add(draw.Plain, " of its own calls")
	switch {
	case !c.failed.Known():
		return all
	case c.failed.Value == 0:
		return all.Add(draw.Muted, ", seemingly none for good")
	}
	return draw.Joined(", ", all, lost(c.failed).Add(draw.Plain, " of them for good"))
}

// mostFixes is how many of a caller's incidents have their fix in its story. The Incidents screen has them all.
const mostFixes = 6

// callerStory tells as one what a caller did to all buckets, and what was done to it.
func callerStory(s Scene, c *caller) []draw.Fact {
	var facts []draw.Fact
	if len(c.caused) > 0 {
		var buckets, hit []string
		var failed []model.Figure
		span := throttledSeconds(*c.caused[0])
		for _, in := range c.caused {
			buckets, failed = append(buckets, string(in.Bucket)), append(failed, in.Failed)
			for _, v := range in.Victims {
				hit = append(hit, v.Name)
			}
			if last := throttledSeconds(*in).To; last.After(span.To) {
				span.To = last
			}
		}
		others := "no other caller was refused"
		if len(hit) > 0 {
			others = words.Count(len(distinct(hit)), "other caller") + " had calls refused"
		}
		did := draw.Text(draw.Bad|draw.Bold, words.Count(c.throttlesCaused(false), "throttle")).
			Add(draw.Plain, " in "+words.Count(len(distinct(buckets)), "bucket")+", "+s.Clock.interval(span)).
			Add(draw.Muted, "; "+others)
		facts = append(facts, draw.Fact{Label: "Caused", Value: did}, draw.Fact{Label: "Harm", Value: harm(sumOf(failed))})
	}
	if len(c.addedTo) > 0 {
		facts = append(facts, draw.Fact{Label: "Along with", Value: culpritsOf(s, c.addedTo)})
	}
	if len(c.suffered) > 0 {
		facts = append(facts, draw.Fact{Label: "Hurt by", Value: culpritsOf(s, c.suffered)})
	}
	if c.lost > 0 {
		facts = append(facts, draw.Fact{Label: "Lost", Value: c.ownLosses()})
	}
	toFix := slices.SortedStableFunc(slices.Values(slices.Concat(c.caused, c.addedTo)), oldestFirst)
	return append(facts, fixesOf(s, toFix[max(len(toFix)-mostFixes, 0):])...)
}

func oldestFirst(x, y *model.Incident) int { return x.Span.From.Compare(y.Span.From) }

func culpritsOf(s Scene, incidents []*model.Incident) draw.Line {
	var culprits []string
	for _, in := range incidents {
		culprits = append(culprits, cmp.Or(in.Culprit, "an unknown caller")+" in "+s.bucketName(in.Bucket))
	}
	return draw.Text(draw.Plain, strings.Join(distinct(culprits), "; "))
}

// fixesOf gives the best remedy of each incident, and once for all the incidents that want the same changes.
func fixesOf(s Scene, incidents []*model.Incident) (facts []draw.Fact) {
	left := slices.DeleteFunc(slices.Clone(incidents), func(in *model.Incident) bool { return len(in.Remedies) == 0 })
	for len(left) > 0 {
		first, best := left[0], left[0].Remedies[0]
		var buckets []string
		left = slices.DeleteFunc(left, func(in *model.Incident) bool {
			r := in.Remedies[0]
			same := in == first || (len(r.Changes) > 0 && slices.Equal(r.Changes, best.Changes) && r.Partial == best.Partial)
			if same {
				buckets = append(buckets, s.bucketName(in.Bucket))
			}
			return same
		})
		facts = append(facts, draw.Fact{Label: "Fix", Value: draw.Text(draw.Bold, strings.Join(distinct(buckets), ", ")+": ").Add(remedyInk(best), best.Text)})
	}
	return facts
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func useFact(s Scene, u use) draw.Line {
	return draw.Joined(", ",
		draw.Text(draw.Plain, "took "+words.Count(u.Admitted, "token")).Add(draw.Muted, " ("+words.Percent(u.Share)+" of all taken in "+s.period()+")"),
		draw.Concat(draw.Text(draw.Plain, "lost "), callerLosses(u.bucket, u.Throttled)))
}

func usesTable(s Scene, c *caller, width int) []draw.Line {
	if len(c.uses) == 0 {
		return nil
	}
	for _, u := range c.uses {
		s = s.framing(u.bucket.LastThrottle)
	}
	heading, rows := draw.Table([]draw.Column[use]{
		{Title: "  BUCKET", Squeeze: 18, Text: func(u use) draw.Line { return bucketLabel(s, u.bucket) }},
		{Title: "SHARE, " + s.period(), Right: true, Text: func(u use) draw.Line { return draw.Text(draw.Plain, words.Percent(u.Share)) }},
		{Title: "TOOK", Right: true, Text: func(u use) draw.Line { return draw.Text(draw.Plain, count(u.Admitted)) }},
		{Title: "LOST", Right: true, Text: func(u use) draw.Line { return callerLosses(u.bucket, u.Throttled) }},
		{Title: "ALL CALLS, " + words.Duration(s.zoom), From: 110, Least: 14, Most: 45, Graphic: func(u use, w int) draw.Line { return s.sparkline(u.bucket, w) }},
		{Title: "RETRIES", From: 150, Text: func(u use) draw.Line { return draw.Text(draw.Muted, u.RetryMode) }},
		{Title: "PATTERN", From: 60, Squeeze: 12, Text: func(u use) draw.Line { return draw.Text(draw.Muted, u.Pattern) }},
	}, c.uses, width)
	return slices.Insert(rows, 0, heading)
}

func beyondECS(c *caller, width int) []draw.Line {
	if len(c.beyondECS) == 0 {
		return nil
	}
	return parts(model.Observed, "OTHER SERVICE", c.beyondECS, 0, min(width, 2*partWidth))
}

func findCaller(all []*caller, name string) *caller {
	if i := slices.IndexFunc(all, func(c *caller) bool { return c.name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// standIn finds a caller in a scene with people masked, where a person's part of its name is another.
func standIn(masked Scene, name string) *caller {
	all, mask := callersOf(masked.Board), masked.Snapshot.Privacy
	maskOf := func(person string) string { return mask.Caller(model.Caller{Person: person}).Person }
	user, _, _ := strings.Cut(name, " ")
	asPerson, asUser := words.ReplacePerson(name, maskOf), maskOf(user)+name[len(user):]
	return cmp.Or(findCaller(all, name), findCaller(all, mask.Text(asPerson)), findCaller(all, mask.Text(name)), findCaller(all, asUser))
}

func copyCaller(masked Scene, name string) (string, []draw.Fact) {
	c := standIn(masked, name)
	if c == nil {
		return "", nil
	}
	facts := callerStory(masked, c)
	for _, u := range c.uses {
		facts = append(facts, draw.Fact{Label: u.bucket.Name, Value: draw.Joined(", ", useFact(masked, u), draw.Text(draw.Plain, u.Pattern))})
	}
	for _, part := range c.beyondECS {
		facts = append(facts, draw.Fact{Label: part.Name, Value: draw.Text(draw.Plain, "lost "+count(part.Throttled))})
	}
	return masked.heading(c.name), facts
}
