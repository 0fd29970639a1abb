package alert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
)

// together is how close in time troubles must be to pass for one, when no culprit shows that they are.
const together = 2 * time.Minute

// trouble is one piece of news.
type trouble struct {
	sign
	kind     Kind
	since    time.Time
	culprit  string
	incident *model.Incident // nil unless a bucket throttled
	cause    *model.Cause    // of the incident; may be nil
}

// troublesOf returns a sign's news, oldest first: each incident after the harm that was told, or else the one trouble.
func troublesOf(s *model.Snapshot, g sign, kind Kind, told time.Time) (found []trouble) {
	if kind == Throttled && g.bucket != nil {
		for _, in := range lists.Pointers(g.board.Incidents) {
			if last := present.ThrottledSeconds(in).To; in.Bucket == g.bucket.ID && last.Sub(told) >= model.IncidentPause && !in.Modelled {
				t := trouble{g, kind, in.Span.From, present.Blamed(in), in, s.CauseOf(in)}
				t.harmAt = last
				found = append(found, t)
			}
		}
		slices.SortFunc(found, compareTroubles)
	}
	if len(found) > 0 {
		return found
	}
	t := trouble{sign: g, kind: kind, since: clockOf(s)}
	if kind == g.harm {
		t.since = g.harmAt
	} else if g.bucket != nil {
		t.culprit = behindRisk(g.bucket)
	}
	return []trouble{t}
}

// behindRisk names the caller that puts a bucket at risk, if one stands out.
func behindRisk(b *model.Bucket) string {
	if !present.ExpectsThrottle(b) && len(b.Callers) > 0 && b.Callers[0].Share >= words.LeastShareToBlame {
		return b.Callers[0].Name
	}
	return b.Forecast.Culprit
}

// compareTroubles puts the worse kind first, so that the lesser can join its story.
func compareTroubles(a, b trouble) int {
	return cmp.Or(b.kind.rank()-a.kind.rank(), a.since.Compare(b.since))
}

// untold is a story whose message is yet to be written.
type untold struct {
	at       int // among the events
	troubles []trouble
	records  []*Record
}

// tell gives each trouble a story, and returns a message for each story that is new or has got worse.
// One that had ended before another took its bucket has its recovery in between.
func (t *Tracker) tell(s *model.Snapshot, troubles []trouble) (events []Event) {
	now := clockOf(s)
	news := map[string]*untold{}
	for _, tr := range troubles {
		was, kin := cmp.Or(t.records[tr.Key], new(Record)), t.kinOf(tr, now)
		if kin == nil || kin.Story != was.Story {
			if calm, ended := t.endedBefore(s, was, tr); ended {
				was = new(*was) // its message may be yet to be written
				events = append(events, endStory(s, []*Record{was}, []sign{calm}))
			}
		}
		r := recordOf(tr, was, now)
		if kin != nil {
			r.Story, r.Told, r.Culprit = kin.Story, kin.Told, cmp.Or(r.Culprit, kin.Culprit)
		} else {
			r.Story = fmt.Sprint(tr.Key, tr.kind, tr.since.Unix())
			news[r.Story] = &untold{at: len(events)}
			events = append(events, Event{})
			t.carryOver(was, r)
		}
		if story := news[r.Story]; story != nil {
			story.troubles, story.records = append(story.troubles, tr), append(story.records, r)
		}
		t.records[tr.Key] = r
	}
	for _, story := range news {
		events[story.at] = messageOf(s, story.troubles)
		events[story.at].Memory = lists.Map(story.records, func(r *Record) Record { return *r })
	}
	return events
}

// recordOf makes the record that follows another of the same key. It has no story yet.
func recordOf(tr trouble, was *Record, now time.Time) *Record {
	r := &Record{
		Key: tr.Key, Kind: tr.kind, Culprit: tr.culprit, Since: tr.since, Told: now, Harm: was.Harm,
		Beat: max(beat(was, tr), tr.period()), Earlier: was.culpritsAt(tr.since), seen: true,
	}
	if r.note(tr.sign, now); was.Kind == r.Kind && !was.lapsed(tr.since) {
		r.Since = was.Since
	}
	return r
}

// endedBefore reports whether a story's last throttling is proved to have ended before an incident began, as when both were read at once.
func (t *Tracker) endedBefore(s *model.Snapshot, was *Record, tr trouble) (calm sign, ended bool) {
	if was.Kind != Throttled || tr.incident == nil || was.lapsed(tr.since) || len(t.story(was.Story)) > 1 {
		return calm, false
	}
	calm = tr.sign
	calm.calm = present.ReadSince(tr.board, latest(was.Harm, s.Window.From), tr.bucket.Gaps)
	calm.calm.To = tr.since
	return calm, was.calmEnough(calm)
}

// beat is the longest pause after which a trouble has come back.
func beat(was *Record, tr trouble) time.Duration {
	pause := tr.since.Sub(was.Last)
	if tr.kind == tr.harm {
		pause = tr.since.Sub(was.Harm)
	}
	switch last, again := was.culpritsAt(tr.since)[model.Stem(tr.culprit)]; {
	case again && tr.incident != nil:
		return max(was.Beat, tr.since.Sub(last))
	case was.lapsed(tr.since) || tr.culprit != "" && was.Culprit != "" && tr.culprit != was.Culprit:
		return 0
	case pause > longestBeat:
		return was.Beat
	}
	return max(was.Beat, pause)
}

// period is that of the culprit's runs, which may have been seen before any of them throttled.
func (tr trouble) period() time.Duration {
	if tr.incident != nil {
		for _, c := range tr.bucket.Callers {
			if c.Name == tr.culprit && c.Period <= longestBeat {
				return c.Period
			}
		}
	}
	return 0
}

// carryOver moves the other places of a risk that has come true to the throttle's story, which will have the one recovery.
func (t *Tracker) carryOver(risk, throttle *Record) {
	story := risk.Story
	if risk.Kind != AtRisk || slices.ContainsFunc(t.story(story), func(r *Record) bool { return r.Kind == Throttled }) {
		return
	}
	for _, r := range t.story(story) {
		r.Story = throttle.Story
	}
}

// kinOf returns an open record whose message has already told of a trouble, or nil. That of its own key goes first.
// Another key's counts only while its message is recent, or throttling that never ends in one account would silence all the rest.
func (t *Tracker) kinOf(tr trouble, now time.Time) (kin *Record) {
	sameCause := map[Key]bool{}
	if tr.cause != nil {
		for _, in := range tr.cause.Incidents {
			key := Key{in.Target, Subject(in.Bucket)}
			if r := t.records[key]; r != nil && !r.Harm.Before(in.Span.From) && r.Harm.Before(in.Span.To) {
				sameCause[key] = true
			}
		}
	}
	stem := model.Stem(tr.culprit)
	for _, r := range t.records {
		if r.Kind.rank() < tr.kind.rank() || r.lapsed(tr.since) || !sameCause[r.Key] && !r.looksLike(tr, stem, now) {
			continue
		}
		if r.Key == tr.Key {
			return r
		}
		if now.Sub(r.Told) <= longestBeat && (kin == nil || r.Story < kin.Story) {
			kin = r
		}
	}
	return kin
}

// looksLike finds the kin that a snapshot's causes miss: risks, failing sources, and incidents too young to have their fix.
func (r *Record) looksLike(tr trouble, stem string, now time.Time) bool {
	lately := now.Sub(r.Told) <= together
	if last, known := r.Earlier[stem]; known && r.Key == tr.Key && tr.since.Sub(last) <= longestBeat {
		return true // jobs that take turns at one bucket
	}
	if tr.culprit != "" && r.Culprit != "" {
		return (r.Subject == tr.Subject || r.Target == tr.Target && lately) && r.culpritStem() == stem
	}
	return r.Key == tr.Key || r.Subject == tr.Subject && r.Culprit == tr.culprit && r.Kind == tr.kind && lately
}

// story returns a story's open records.
func (t *Tracker) story(story string) (records []*Record) {
	for _, r := range t.records {
		if r.open() && r.Story == story {
			records = append(records, r)
		}
	}
	return records
}

// recoveries ends the stories that are over everywhere. Places that this run does not watch have no say.
func (t *Tracker) recoveries(s *model.Snapshot, signs map[Key]sign) (events []Event) {
	stories := map[string][]*Record{}
	for key := range signs {
		r := t.records[key]
		stories[r.Story] = append(stories[r.Story], r)
	}
	for _, story := range slices.Sorted(maps.Keys(stories)) {
		records := stories[story]
		if slices.ContainsFunc(records, func(r *Record) bool { return !r.over(signs[r.Key], clockOf(s)) }) {
			continue
		}
		if s.Loading() && len(records) < len(t.story(story)) {
			continue // its other places may be yet to load
		}
		slices.SortFunc(records, compareRecords)
		events = append(events, endStory(s, records, lists.Map(records, func(r *Record) sign { return signs[r.Key] })))
	}
	return events
}

// endStory closes a story's records, and returns its recovery.
func endStory(s *model.Snapshot, records []*Record, signs []sign) Event {
	e := recoveryOf(s, records, signs)
	for _, r := range records {
		r.Kind = Recovered
		e.Memory = append(e.Memory, *r)
	}
	return e
}

// compareRecords puts the worst first, and then the oldest.
func compareRecords(a, b *Record) int {
	place := func(r *Record) string { return words.Place(r.Target.Account, r.Target.Region) }
	return cmp.Or(b.Kind.rank()-a.Kind.rank(), a.Since.Compare(b.Since), cmp.Compare(place(a), place(b)), cmp.Compare(a.Subject, b.Subject))
}
