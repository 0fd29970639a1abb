package diagnosis

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/remedy"
	"github.com/headroom/headroom/model/internal/store"
)

// ChartSecond is one second of a bucket. Its Band is the lowest level in it.
type ChartSecond struct {
	level.Band
	Read              bool
	Demand, Throttled int
}

// past is what the mirror made of each second of a diagnosis's stretch.
type past struct {
	stretch        span.Interval
	seconds        []ChartSecond
	level, refused []float64 // as in an Incident

	own      span.Interval // from when the bucket was last full to the end of the incident
	tokens   shares
	failures map[call.Caller]*Failure
}

// apportion finds who took the tokens between the bucket being full and each throttle, and who was throttled.
func (d *Diagnosis) apportion(q Question) past {
	s, limit, n := q.Series, q.limits()[q.Member], d.stretch.Seconds()
	p := past{stretch: d.stretch, seconds: make([]ChartSecond, 0, n), level: make([]float64, 0, n), refused: make([]float64, n)}
	p.own = span.New(d.stretch.From, q.Incident.Span.To).Clip(d.stretch)
	track := s.TracksAt(d.stretch.From)[q.Member]
	restUntil := func(sec int64) {
		for at := d.stretch.From + int64(len(p.level)); at < sec; at++ {
			p.seconds, p.level = append(p.seconds, ChartSecond{Band: track.Band(), Read: !q.Unread.Holds(at)}), append(p.level, track.Estimate)
			track.Rest(limit, 1)
		}
	}
	tokens := shares{map[*call.Class]float64{}, map[*call.Class]float64{}}
	d.Victims, d.Modelled = map[call.Caller]int{}, true
	for sec := range s.Seconds(d.stretch, d.stretch.To) {
		restUntil(sec.At)
		l, during := &sec.Members[q.Member], q.Incident.Span.Holds(sec.At)
		lowest := level.Band{Tokens: l.Lowest, Min: min(l.Lowest, l.End.Min), Max: l.End.Max}
		p.seconds, p.level = append(p.seconds, ChartSecond{lowest, true, l.Demand, l.Observed}), append(p.level, l.Before)
		track = level.Track{Estimate: l.End.Tokens, Low: l.End.Min, High: l.End.Max}
		if l.Before >= remedy.Full*limit.Capacity {
			if clear(tokens.draining); sec.At <= q.Incident.Span.From {
				p.own.From = sec.At
			}
		}
		d.count(q, sec, tokens)
		if during && l.Refused() > 0 {
			p.refused[sec.At-d.stretch.From], d.Modelled = float64(l.Refused()), d.Modelled && l.Observed == 0
			tokens.blame()
		}
	}
	restUntil(d.stretch.To)
	p.tokens, p.failures = tokens, tokens.failures(q)
	p.countFailures(q)
	return p
}

// nameCulprit says who caused the incident, and how.
func (d *Diagnosis) nameCulprit(q Question, p past) {
	if d.Culprit, d.Share = p.tokens.culprit(d.blames); d.Share > 0 {
		delete(d.Victims, d.Culprit)
		d.Failure = p.failures[d.Culprit]
		d.describeCulprit(q, p)
	}
}

// culprit chooses the caller that took most. A steady caller can take more than the burst that lands on it, and be
// only its victim, so one that the replays blame comes first if it took a fair part.
func (s shares) culprit(blamed func(call.Caller) bool) (culprit call.Caller, share float64) {
	const fairPart = 0.25
	if culprit, share = s.largest(blamed); share >= fairPart {
		return culprit, share
	}
	return s.largest(func(call.Caller) bool { return true })
}

// count notes who took tokens in one second, and who was refused.
func (d *Diagnosis) count(q Question, sec *store.Second, tokens shares) {
	for _, t := range sec.Tallies {
		switch c := q.Series.CostOf(t.Class); {
		case c[q.Member] == 0:
		case t.Class.Outcome != call.Throttled:
			tokens.draining[t.Class] += float64(t.Count) * float64(c[q.Member])
		case q.Incident.Span.Holds(sec.At) && c.Tightest(sec.Slack) == q.Member:
			d.Victims[t.Class.Caller] += int(t.Count)
		}
	}
}

// shares is the tokens taken since the bucket was last full or throttled, and those that led to a throttle.
type shares struct{ draining, blamed map[*call.Class]float64 }

func (s shares) blame() {
	for class, tokens := range s.draining {
		s.blamed[class] += tokens
	}
	clear(s.draining)
}

// largest returns the chosen caller with most blame. The share is 0 if the data shows none of them taking a token.
func (s shares) largest(chosen func(call.Caller) bool) (culprit call.Caller, share float64) {
	byCaller, total := map[call.Caller]float64{}, 0.0
	for class, tokens := range s.blamed {
		if total += tokens; chosen(class.Caller) {
			byCaller[class.Caller] += tokens
		}
	}
	if len(byCaller) == 0 {
		return culprit, 0
	}
	culprit = slices.MaxFunc(call.SortedCallers(byCaller), func(a, b call.Caller) int { return cmp.Compare(byCaller[a], byCaller[b]) })
	return culprit, byCaller[culprit] / total
}
