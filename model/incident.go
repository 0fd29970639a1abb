package model

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

// incidentPause is how many seconds without a throttle end an incident.
const incidentPause = 300

// incidentKey identifies an incident as it stands; it changes as the incident grows.
type incidentKey struct {
	lane    int
	span    interval
	refused int
}

// incidentsIn groups one lane's throttles, oldest first.
func incidentsIn(minutes iter.Seq[summary], lane int) (keys []incidentKey) {
	for m := range minutes {
		if m.trouble == nil || m.trouble.refused == 0 {
			continue
		}
		if n := len(keys); n == 0 || m.trouble.span.from-keys[n-1].span.to >= incidentPause {
			keys = append(keys, incidentKey{lane: lane})
		}
		key := &keys[len(keys)-1]
		key.span = key.span.join(m.trouble.span)
		key.refused += m.trouble.refused
	}
	return keys
}

// diagnosis is what was found out about an incident. It outlives the incident's seconds.
type diagnosis struct {
	// stretch and demand are what it was made from; it holds while they are the same.
	stretch interval
	demand  int
	limit   quotas.Limit

	modelled bool
	culprit  Caller
	share    float64
	sessions int // of the culprit
	victims  map[Caller]int
	remedies
}

// drainLead is how many seconds before an incident are searched for what drained the bucket.
// It holds the two earlier runs that show a ten-minute sweep to be one.
const drainLead = 1260

// diagnose finds an incident's culprit, victims and fixes from the seconds in known.
// It returns nil if they are gone.
func (s *series) diagnose(key incidentKey, known interval) *diagnosis {
	const aftermath = 120 // lets the last burst and its retries finish
	stretch := interval{key.span.from - drainLead, key.span.to + aftermath}.clip(known)
	minutes := s.minutes(stretch)
	sums := totalsOf(minutes)
	d := s.incidents[key]
	if d != nil && (stretch.from > d.stretch.from ||
		(d.stretch == stretch && d.demand == sums[key.lane].demand && d.limit == s.limits[key.lane])) {
		return d
	}
	if key.span.clip(stretch).empty() {
		return nil
	}
	d = &diagnosis{stretch: stretch, demand: sums[key.lane].demand, limit: s.limits[key.lane], modelled: sums[key.lane].observed == 0}
	s.apportion(d, key)
	d.remedies = s.remedy(d, key, around(minutes[key.lane], stretch), fitOf(sums[:], key.lane))

	// An incident that grows leaves its earlier forms behind.
	maps.DeleteFunc(s.incidents, func(old incidentKey, _ *diagnosis) bool {
		return old.lane == key.lane && !old.span.clip(key.span).empty() && old.span.from >= known.from && old.refused <= key.refused
	})
	if s.incidents == nil {
		s.incidents = map[incidentKey]*diagnosis{}
	}
	s.incidents[key] = d
	return d
}

// diagnoseBeforeRollUp studies the incidents that are about to lose seconds.
func (m *Mirror) diagnoseBeforeRollUp(s *series, secondsFrom int64, now time.Time) {
	if len(s.blocks) == 0 {
		return
	}
	for lane := range s.buckets {
		for _, key := range incidentsIn(s.everSummaries(lane), lane) {
			if key.span.from-drainLead < secondsFrom && key.span.to > m.secondsFrom {
				s.diagnose(key, interval{max(m.secondsFrom, m.records.from), now.Unix()})
			}
		}
	}
}

// apportion finds who took the tokens between the bucket being full and each throttle, and who lost calls.
func (s *series) apportion(d *diagnosis, key incidentKey) {
	draining, taken, lost := map[use]float64{}, map[use]float64{}, map[*trait]int{}
	const full = 0.95
	for sec := range s.seconds(interval{d.stretch.from, key.span.to}, d.stretch.to) {
		l := &sec.lanes[key.lane]
		if l.before >= full*s.limits[key.lane].Capacity {
			clear(draining)
		}
		for _, t := range sec.tallies {
			switch c := s.costOf(t.trait); {
			case c[key.lane] == 0:
			case t.trait.outcome != Throttled:
				draining[use{t.trait, t.session}] += float64(t.count) * float64(c[key.lane])
			case key.span.holds(sec.at) && c.tightest(sec.slack) == key.lane:
				lost[t.trait] += int(t.count)
			}
		}
		if l.refused() > 0 && key.span.holds(sec.at) {
			for u, tokens := range draining {
				taken[u] += tokens
			}
			clear(draining)
		}
	}
	byCaller, total := map[Caller]float64{}, 0.0
	for u, tokens := range taken {
		byCaller[u.trait.caller] += tokens
		total += tokens
	}
	d.victims = map[Caller]int{}
	for t, calls := range lost {
		d.victims[t.caller] += calls
	}
	if total == 0 {
		return // the data shows nobody taking a token, so nobody is blamed
	}
	d.culprit = slices.MaxFunc(sortedCallers(byCaller), func(a, b Caller) int { return cmp.Compare(byCaller[a], byCaller[b]) })
	d.share = byCaller[d.culprit] / total
	delete(d.victims, d.culprit)
	sessions := map[uint32]bool{}
	for _, t := range s.tallies(interval{key.span.from - 60, key.span.to}) {
		if t.trait.caller == d.culprit && t.session != 0 {
			sessions[t.session] = true
		}
	}
	d.sessions = len(sessions)
}

func sortedCallers[V any](m map[Caller]V) []Caller {
	return slices.SortedFunc(maps.Keys(m), func(a, b Caller) int { return strings.Compare(a.Name(), b.Name()) })
}

// incident puts an incident into words. Without detail it has only its span and count.
func (v *viewer) incident(l *ledger, s *series, key incidentKey, detail bool) Incident {
	b := s.buckets[key.lane]
	in := Incident{Target: v.Privacy.target(l.target), Bucket: b.ID, Span: key.span.span(), Throttled: key.refused}
	var d *diagnosis
	if detail {
		d = s.diagnose(key, interval{max(v.secondsFrom, v.held.from), v.window.to})
		in.RequestIDs = v.samples.within(s, key.span, 5)
		for i, id := range in.RequestIDs {
			in.RequestIDs[i] = v.Privacy.Text(id)
		}
	}
	verb := "throttled"
	if d != nil && d.modelled {
		in.Modelled, verb = true, "would by the model have throttled"
	}
	when := fmt.Sprintf("from %s to %s", words.Clock(in.Span.From), words.Clock(moment(key.span.to-1)))
	if key.span.seconds() == 1 {
		when = "at " + words.Clock(in.Span.From)
	}
	in.Summary = fmt.Sprintf("%s %s %s %s UTC", b.Name, verb, words.Count(key.refused, "call"), when)
	if d != nil {
		v.describe(&in, d, b)
	}
	in.Summary += "."
	return in
}

func (v *viewer) describe(in *Incident, d *diagnosis, b quotas.Bucket) {
	for _, c := range sortedCallers(d.victims) {
		in.Victims = append(in.Victims, Victim{v.Privacy.Caller(c).Name(), d.victims[c]})
	}
	slices.SortStableFunc(in.Victims, func(a, b Victim) int { return b.Throttled - a.Throttled })
	in.Victims = in.Victims[:min(len(in.Victims), maxCallers)]
	in.Pattern, in.NeedsQuota, in.Wanted = d.pattern, d.needsQuota, d.wanted
	in.PeakRate, in.Sustained = d.peak, d.sustained
	if d.share > 0 {
		in.Culprit, in.CulpritShare = v.Privacy.Caller(d.culprit).Name(), d.share
		in.Summary += fmt.Sprintf(": %s took %s of the tokens", in.Culprit, words.Percent(d.share))
	} else {
		in.Summary += ": the data shows nobody taking its tokens"
	}
	if n := len(in.Victims); n > 0 {
		in.Summary += fmt.Sprintf(", and %s lost %s", in.Victims[0].Name, words.Count(in.Victims[0].Throttled, "call"))
		if n > 1 {
			in.Summary += fmt.Sprintf(" (%s too)", words.Count(n-1, "other"))
		}
	}
	for i, fix := range d.fixes {
		if sentence := fix(v.Privacy); i == 0 {
			in.Fix = sentence
		} else {
			in.Alternatives = append(in.Alternatives, sentence)
		}
	}
	if in.Fix != "" && d.fitted.Capacity > 0 {
		in.Fix = fmt.Sprintf("%s (checked against %s, the limit that fits the data, not %s).", strings.TrimSuffix(in.Fix, "."), d.fitted, b.Limit)
	}
}
