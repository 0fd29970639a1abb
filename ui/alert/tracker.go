package alert

import (
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/model"
)

// How long trouble must last before it is told, in a live run.
const (
	failurePatience = 10 * time.Second // one failed request is no outage
	unknownPatience = 10 * time.Minute // a busy account takes minutes to load
	riskPatience    = 5 * time.Second  // a forecast near an even chance flickers
	culpritPatience = 10 * time.Second // the calls that drained a bucket may be read after its throttles
	// While the sources load, a throttle's other accounts are still to come, and a risk may turn out to be a throttle.
	loadingHarmPatience, loadingRiskPatience = 30 * time.Second, 2 * time.Minute
)

// Tracker decides when there is something to tell. It has no clock but that of the snapshots.
type Tracker struct {
	records map[Key]*Record
	// waiting is since when each key has had trouble that is not told yet.
	waiting map[Key]wait
	title   string
}

type wait struct {
	kind  Kind
	vague bool
	since time.Time
}

// NewTracker returns one that takes some things as told.
func NewTracker(told []Record) *Tracker {
	t := &Tracker{records: map[Key]*Record{}}
	for _, r := range told {
		t.records[r.Key] = &r
	}
	return t
}

// See takes the next snapshot, and returns what there is to tell. The snapshot may be a light one:
// study is called for one with every culprit and fix, and only when there is news.
func (t *Tracker) See(s *model.Snapshot, study func() *model.Snapshot) (events []Event) {
	signs := signsOf(s)
	if due := t.due(s, signs); len(due) > 0 {
		s = study()
		signs = signsOf(s)
		events = t.tell(s, t.troubles(s, signs, due))
	}
	events = append(events, t.recoveries(s, t.follow(s, signs))...)
	t.title = t.titleOf(s, signs)
	return events
}

// Memory is all that has been told, for a later run.
func (t *Tracker) Memory() (told []Record) {
	for _, r := range t.records {
		if r.seen {
			told = append(told, *r)
		}
	}
	return told
}

// news is the kind of trouble that a sign shows and that has not been told, if there is any.
func (t *Tracker) news(s *model.Snapshot, g sign) Kind {
	r := t.records[g.Key]
	switch {
	case r == nil:
		r = new(Record)
	case r.open() && r.lapsed(clockOf(s)) && g.standing != "":
		r = &Record{Harm: r.Harm} // no run was watching, so this may be another
	}
	switch {
	case g.harmAt.Sub(r.Harm) >= model.IncidentPause && !r.continues(g):
		return g.harm
	case r.open() || g.standing == "":
		return ""
	case g.standing == AtRisk && g.bucket.Forecast.At.IsZero() && s.Window.From.Sub(r.Harm) < model.IncidentPause:
		return "" // the window still holds the low levels of an incident that is over
	}
	return g.standing
}

// due returns the kinds of trouble that have waited long enough somewhere.
func (t *Tracker) due(s *model.Snapshot, signs []sign) (kinds []Kind) {
	now, before := clockOf(s), t.waiting
	t.waiting = map[Key]wait{}
	for _, g := range signs {
		w := wait{t.news(s, g), g.vague, now}
		if w.kind == "" {
			continue
		}
		if was := before[g.Key]; was.kind == w.kind && was.vague == w.vague {
			w = was
		}
		if t.waiting[g.Key] = w; t.waited(s, g.Key, patience(s, w)) && !slices.Contains(kinds, w.kind) {
			kinds = append(kinds, w.kind)
		}
	}
	return kinds
}

func patience(s *model.Snapshot, w wait) time.Duration {
	switch {
	case w.vague:
		return unknownPatience
	case w.kind == Blind:
		return failurePatience
	case w.kind == AtRisk && s.Loading():
		return loadingRiskPatience
	case w.kind == AtRisk:
		return riskPatience
	case s.Loading():
		return loadingHarmPatience
	}
	return 0
}

// waited is always true of saved data, to which nothing more will come.
func (t *Tracker) waited(s *model.Snapshot, key Key, patience time.Duration) bool {
	w, waiting := t.waiting[key]
	return s.Now.IsZero() || waiting && s.Now.Sub(w.since) >= patience
}

// troubles returns the news of the kinds that are due. It takes along what has waited less, so that one message has it all.
func (t *Tracker) troubles(s *model.Snapshot, signs []sign, due []Kind) (troubles []trouble) {
	// What the study does not bear out is not studied again at once.
	const notBorneOut = time.Minute
	for _, g := range signs {
		kind := t.news(s, g)
		if w, waiting := t.waiting[g.Key]; waiting && kind == "" {
			w.since = clockOf(s).Add(notBorneOut)
			t.waiting[g.Key] = w
		}
		if !slices.Contains(due, kind) || g.vague && !t.waited(s, g.Key, unknownPatience) {
			continue
		}
		found := troublesOf(s, g, kind, t.harmTold(g.Key))
		if last := found[len(found)-1]; last.incident == nil || last.culprit != "" || t.waited(s, g.Key, culpritPatience) {
			troubles = append(troubles, found...)
			delete(t.waiting, g.Key)
		}
	}
	slices.SortStableFunc(troubles, compareTroubles)
	return troubles
}

func (t *Tracker) harmTold(key Key) time.Time {
	if r := t.records[key]; r != nil {
		return r.Harm
	}
	return time.Time{}
}

// follow brings the records up to date, and returns the sign of each open one that the snapshot speaks of.
func (t *Tracker) follow(s *model.Snapshot, signs []sign) map[Key]sign {
	now, open := clockOf(s), map[Key]sign{}
	maps.DeleteFunc(t.records, func(_ Key, r *Record) bool { return r.Forgotten(now) })
	for _, g := range signs {
		r := t.records[g.Key]
		if r == nil || !r.open() {
			continue
		}
		if r.seen = true; t.news(s, g) == "" {
			r.note(g, now)
		} else {
			g.calm = model.Span{}
		}
		open[g.Key] = g
	}
	// Sources that could not sign in did not know their account. The boards that took their place speak for them.
	for key, r := range t.records {
		if _, spoken := open[key]; !spoken && r.open() && key.Subject == sight && key.Target.Account == "" {
			if g, found := worstSightWithin(signs, key.Target); found {
				r.seen, open[key] = true, g
				r.note(g, now)
			}
		}
	}
	return open
}

func worstSightWithin(signs []sign, target model.Target) (worst sign, found bool) {
	for _, g := range signs {
		if g.Subject == sight && g.Target.Within(target) && worst.standing == "" {
			worst, found = g, true
		}
	}
	return worst, found
}
