package model

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
)

var (
	idLike    = regexp.MustCompile(`[0-9A-Za-z][0-9A-Za-z_-]{3,}`)
	timeLike  = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d`)
	throttled = regexp.MustCompile(`(?i)throttl|rate exceeded`)
)

// Find traces a request ID, an event ID or a pasted error text to its second and bucket. Without
// an ID that it knows, it goes by the action and any time in the text.
func (m *Mirror) Find(text string, p Privacy) (matches []Match) {
	const longest = 64 << 10
	text = text[:min(len(text), longest)]
	terms := append(idLike.FindAllString(text, -1), strings.TrimSpace(text))
	var found []uint32
	for _, word := range terms {
		for _, id := range [...]string{word, strings.ToLower(word)} {
			for _, kind := range [...]uint64{requestID, eventID} {
				i, ok := m.register.byID.get(m.register.key(kind, id))
				if ok && !slices.Contains(found, i) && m.register.entry(i).trait.kind == APICall {
					found = append(found, i)
					matches = append(matches, m.matchCall(*m.register.entry(i), p))
				}
			}
		}
	}
	if len(matches) > 0 {
		return matches
	}
	if other := ClassifyReason(text); other != "" {
		return []Match{{Summary: fmt.Sprintf("This is no ECS rate limit but %s. %s", other, other.Advice())}}
	}
	for _, word := range terms {
		if where, ok := m.layout.byAction[word]; ok {
			return m.matchAction(word, where, text, p)
		}
	}
	if throttled.MatchString(text) {
		return []Match{{Summary: "This looks like a throttle, but the text names no ECS action and no request ID that is held."}}
	}
	return nil
}

func (m *Mirror) matchCall(e entry, p Privacy) Match {
	t, at := e.trait, e.at.second()
	match := Match{Time: moment(at), Target: p.target(t.target)}
	outcome := [...]string{"has no known outcome", "succeeded", "failed, but was not throttled", "was throttled"}[t.outcome]
	match.Summary = fmt.Sprintf("%s by %s at %s %s", p.Text(t.action), p.Caller(t.caller).Name(), stampText(at), outcome)
	if s := t.series; s != nil {
		for sec := range s.seconds(interval{at, at + 1}, forever.to) {
			lane := s.costOf(t).tightest(sec.slack)
			l, b := &sec.lanes[lane], s.buckets[lane]
			match.Bucket = b.ID
			match.Summary += fmt.Sprintf(": in that second %s (%s) was asked for %s, refused %s and fell to about %.0f of %s",
				b.Name, b.ID, words.Count(l.demand, "token"), words.Count(l.observed, "call"), l.lowest, number(b.Limit.Capacity))
		}
	}
	match.Summary += "."
	if t.other != "" {
		match.Summary += fmt.Sprintf(" Its error is %s. %s", t.other, t.other.Advice())
	}
	return match
}

// matchAction finds, in each account and Region, the throttled call of an action nearest to the time in text, or the latest.
func (m *Mirror) matchAction(action string, where place, text string, p Privacy) (matches []Match) {
	wanted := forever.to
	if at, err := time.Parse(time.DateTime, strings.Replace(timeLike.FindString(text), "T", " ", 1)); err == nil {
		wanted = at.Unix()
	}
	distance := func(sec int64) int64 { return max(sec-wanted, wanted-sec) }
	for _, target := range slices.SortedFunc(maps.Keys(m.ledgers), compareTargets) {
		var nearest entry
		for sec, t := range m.ledgers[target].series[where.series].tallies(forever) {
			closer := nearest.trait == nil || distance(sec) < distance(nearest.at.second())
			if t.trait.action == action && t.trait.outcome == Throttled && closer {
				nearest = entry{trait: t.trait, at: stamp(sec * stampsPerSecond)}
			}
		}
		if nearest.trait != nil {
			match := m.matchCall(nearest, p)
			match.Summary = "No request ID matched, so this is the nearest like it. " + match.Summary
			matches = append(matches, match)
		}
	}
	if len(matches) > 0 {
		return matches
	}
	b := m.newLedger(Target{}).series[where.series].buckets[where.lane]
	return []Match{{Bucket: b.ID, Summary: fmt.Sprintf("%s draws on %s (%s), but the data holds no throttled call of it.", action, b.Name, b.ID)}}
}
