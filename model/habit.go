package model

import "slices"

// habit is what one caller's RunTask calls cost. One whose record does not show its launch, as
// a throttled one's often does not, is taken to be like that caller's commonest other one.
type habit struct {
	seen   map[cost]int
	usual  cost
	needed bool // some call depends on it
}

// maxHabits bounds a long run in which callers come and go.
const maxHabits = 10_000

func (s *series) noteHabit(t *trait, count int) {
	shows := t.launch.known && t.outcome != Failed && t.other == ""
	needs := t.costsAsUsual()
	if !shows && !needs {
		return
	}
	h := s.habits[t.caller]
	if h == nil {
		if len(s.habits) >= maxHabits {
			return
		}
		if s.habits == nil {
			s.habits = map[Caller]*habit{}
		}
		h = &habit{seen: map[cost]int{}, usual: oneCall}
		s.habits[t.caller] = h
	}
	if needs {
		h.needed = true
	} else {
		h.seen[t.cost] += count
	}
}

func (s *series) settleHabits() {
	changed := false
	for _, h := range s.habits {
		usual, most := oneCall, 0
		for c, n := range h.seen {
			if n > most || (n == most && n > 0 && slices.Compare(c[:], usual[:]) > 0) {
				usual, most = c, n
			}
		}
		changed = changed || (h.needed && usual != h.usual)
		h.usual = usual
	}
	if changed {
		s.invalidate()
	}
}

// costsAsUsual reports whether a call's cost is inferred. Tasks that did start are not, where their events count them.
func (t *trait) costsAsUsual() bool {
	return !t.launch.known && t.isRunTask() && (t.outcome == Throttled || (t.unclearLaunch() && !t.home.seesLaunches))
}

// costOf returns what a call asked for, inferring it if need be.
func (s *series) costOf(t *trait) cost {
	if t.costsAsUsual() {
		if h := s.habits[t.caller]; h != nil {
			return h.usual
		}
	}
	return t.cost
}
