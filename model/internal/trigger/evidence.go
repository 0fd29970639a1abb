package trigger

import (
	"math"
	"slices"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model/internal/stats"
)

const (
	storm  = 5 // events, at the least
	mostly = 0.75
	slack  = 1.35 // times by which two counts may differ and still agree
)

// explainsIncident reports whether the events' runs are most of what the caller asked for when calls were throttled.
func (a *attribution) explainsIncident() bool {
	run, all, explained := a.runSize(), 0.0, 0.0
	for _, s := range slices.Concat(a.answers, a.others) {
		if s.calls > 0 {
			all, explained = all+s.refused, explained+s.refused*min(1, run*float64(Total(s.marks))/max(1, s.admitted))
		}
	}
	return explained > 0 && explained >= max(all, stats.Sum(a.Refused)/2)/2
}

// worst returns the answer with most throttles. There must be one.
func (a *attribution) worst() spell {
	return slices.MaxFunc(a.answers, func(x, y spell) int { return int(x.refused - y.refused) })
}

// oneRunEach reports whether the worst spell began with a storm of events, lasted through it, and held about as many
// runs as there were events. One burst that merely meets a deploy is one run.
// After another caller's calls, runs of one call would show only that two bursts were of a size.
func (a *attribution) oneRunEach(afterCalls bool) bool {
	const fewestRuns = 2.5
	s := a.worst()
	events := float64(Total(s.marks))
	if events < storm || !a.answersMost() || !a.woke(s) {
		return false
	}
	counts := a.Repeats(s.from, s.to)
	if size := a.idleRun().calls; size > 0 {
		counts = append(counts, s.calls/size)
	}
	// A run that gave up counts for less than one. A late start is more often chance, so its count must agree by itself.
	gaveUp := s.failed
	if a.delay > promptly {
		gaveUp = 0
	}
	return slices.ContainsFunc(counts, func(runs float64) bool {
		return runs >= fewestRuns && (!afterCalls || s.admitted > slack*runs) && events >= runs/slack && events <= (runs+gaveUp)*slack
	})
}

// answersMost reports whether few of the events left the caller idle.
func (a *attribution) answersMost() bool {
	answered := 0
	for _, s := range a.answers {
		answered += Total(s.marks)
	}
	return float64(answered) >= mostly*float64(a.events)
}

// eachTime reports whether the caller woke for the events more often than chance would have it, with so many calls for each.
func (a *attribution) eachTime() bool {
	const rare, unlikely = 0.3, 0.01 // chances: of one coincidence, and of all
	size := a.runSize()
	agree := slices.DeleteFunc(slices.Clone(a.answers), func(s spell) bool {
		due := size * float64(Total(s.marks)) // a run that gave up may have lacked all but its first call
		return !a.woke(s) || s.admitted > slack*due || due > slack*(s.calls+s.failed*(size-1))
	})
	if len(agree) < 2 || float64(len(agree)) < mostly*float64(len(a.answers)) || !a.answersMost() || a.couldBeTimers(agree) {
		return false
	}
	// The few calls of small jobs on one schedule fall into spells of any size, at any step.
	const fewestCalls = 30
	if stats.Sum(lists.Map(agree, func(s spell) float64 { return s.calls })) < fewestCalls {
		return false
	}
	idle, occasions := len(a.First), a.events
	for _, s := range a.answers {
		idle, occasions = idle-(s.to-s.from), occasions-Total(s.marks)+1
	}
	// The chance that so many of its spells would begin just after an event, if it knew nothing of them.
	chance, each := 1.0, float64(occasions*(a.delay+promptly))/float64(max(1, idle))
	spells := len(a.answers) + len(slices.DeleteFunc(slices.Clone(a.others), func(s spell) bool { return s.calls < size/2 }))
	for i := range agree {
		chance *= each * float64(spells-i) / float64(i+1)
	}
	return each < rare && chance < unlikely
}

// couldBeTimers reports whether two jobs on one schedule would give such spells: alike, and at even steps. Any two are at even steps.
func (a *attribution) couldBeTimers(spells []spell) bool {
	const proof = 4 // spells, whose even steps are no accident
	events := lists.Map(spells, func(s spell) int { return Total(s.marks) })
	if len(spells) < proof && slices.Max(events) >= max(storm, 2*slices.Min(events)) {
		return false
	}
	if len(spells) == 2 {
		return !a.endsWith(spells[0]) || !a.endsWith(spells[1])
	}
	var gaps []float64
	for i := 1; i < len(spells); i++ {
		gaps = append(gaps, float64(spells[i].from-spells[i-1].from))
	}
	beat := stats.Quantile(gaps, 0.25)
	even := slices.DeleteFunc(slices.Clone(gaps), func(gap float64) bool { return math.Abs(math.Remainder(gap, beat)) > min(promptly, beat/8) })
	return float64(len(even)) >= mostly*float64(len(gaps))
}

// woke reports whether an answer began with its first event, and not before it.
func (a *attribution) woke(s spell) bool {
	return s.from > 0 && !slices.ContainsFunc(a.others, func(o spell) bool { return o.to == s.from && o.calls > slack*a.idleRun().calls })
}

// endsWith reports whether a long storm's answer ended soon after it.
func (a *attribution) endsWith(s spell) bool {
	lasted := s.marks[len(s.marks)-1].Second - s.from
	return Total(s.marks) >= storm && lasted >= longestDelay && s.to-s.from <= 2*lasted+longestDelay
}

// causedBy reports whether the events that woke the caller mostly came just after its own calls, which had brought them about.
func (a *attribution) causedBy(own []Mark) bool {
	var marks []Mark
	for _, s := range a.answers {
		marks = append(marks, Mark{s.marks[0].Second, 1})
	}
	if len(a.answers) == 1 { // it never rested
		marks = a.answers[0].marks
	}
	caused := slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool {
		i, _ := slices.BinarySearchFunc(own, m.Second-longestDelay, func(o Mark, second int) int { return o.Second - second })
		return i == len(own) || own[i].Second > m.Second
	})
	return 2*Total(caused) > Total(marks)
}
