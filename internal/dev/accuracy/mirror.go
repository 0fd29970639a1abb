package main

import "fmt"

// mirrorScores judges the levels and the modelled throttles.
type mirrorScores struct {
	minutes, minutesByAlarm hits
	countError              average
	held, width, levelError average
	calm                    average
}

func (s *mirrorScores) merge(o mirrorScores) {
	for to, from := range map[*hits]hits{&s.minutes: o.minutes, &s.minutesByAlarm: o.minutesByAlarm} {
		*to = hits{to.right + from.right, to.falseAlarms + from.falseAlarms, to.missed + from.missed}
	}
	for to, from := range map[*average]average{
		&s.countError: o.countError, &s.held: o.held, &s.width: o.width, &s.levelError: o.levelError, &s.calm: o.calm,
	} {
		*to = average{to.sum + from.sum, to.n + from.n}
	}
}

func scoreMirror(first uint64, cases int) (total mirrorScores) {
	for _, s := range eachTrial(simple, first, cases, func(t *trial) (s mirrorScores) {
		s.calm.add(bit(len(t.throttles) == 0))
		t.scoreLevels(&s)
		t.scoreThrottles(&s)
		return s
	}) {
		total.merge(s)
	}
	return total
}

func measureMirror(first uint64) []*table {
	s := scoreMirror(first, *cases)
	t := &table{name: "Mirror", cases: fmt.Sprintf("%.0f simple cases", s.calm.n), columns: []string{"headroom", "80% alarm"}}
	t.add("Cases that never throttle", asPercent, atLeast(0.5), s.calm.value())
	t.add("Throttled minutes found, F1", asScore, atLeast(0.97), s.minutes.f1(), asScore.format(s.minutesByAlarm.f1()))
	t.add("Error in the throttle count", asPercent, atMost(0.15), s.countError.value())
	t.add("Band holds the true level", asFinePercent, atLeast(0.999), s.held.value())
	t.add("Mean width of the band", asPercent, atMost(0.2), s.width.value())
	t.add("Level error under 90% full", asPercent, atMost(0.08), s.levelError.value())
	return []*table{t}
}
