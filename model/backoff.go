package model

import (
	"container/heap"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// backOff plays the culprit's first attempts with exponential backoff and jitter for its retries.
func (h *rehearsal) backOff() fix {
	main := h.main()
	before := int(sum(main.throttled))
	after := h.refusedWithBackoff(main)
	if after > before/2 {
		return h.slowDown("")
	}
	w, rest := main.who(), ""
	if rate, ok := h.safeRate(); ok && after > 0 {
		rest = fmt.Sprintf(", and holding it to %s a second stops them", someCalls(rate))
	}
	return func(p Privacy) string {
		return fmt.Sprintf("Exponential backoff with jitter in %s (from %d s, doubling to %d s, %d attempts) cuts its throttles from %d to about %d%s.",
			w.name(p), backoffBase, backoffCap, backoffAttempts, before, after, rest)
	}
}

// The backoff that is tried: that of the SDKs' standard mode.
const backoffBase, backoffCap, backoffAttempts = 1, 20, sdkAttempts

func (h *rehearsal) refusedWithBackoff(main *routine) (refused int) {
	g, chance := newGate(h.limits), rand.New(rand.NewPCG(1, 1))
	routines := slices.Concat(h.culprit, h.others)
	carry := make([]float64, len(routines))
	var due attemptQueue
	for second := 0; second < h.seconds() || len(due) > 0; second++ {
		for i, r := range routines {
			if second < h.seconds() {
				carry[i] += r.calls[second]
			}
			for ; carry[i] >= 0.5; carry[i]-- {
				heap.Push(&due, attempt{float64(second) + chance.Float64(), r, 0})
			}
		}
		for len(due) > 0 && due[0].at < float64(second+1) {
			a := heap.Pop(&due).(attempt)
			if _, ok := g.admit(a.at, a.routine.cost); ok || a.routine != main {
				continue
			}
			refused++
			if a.retries+1 < backoffAttempts {
				wait := chance.Float64() * min(backoffCap, backoffBase*math.Exp2(float64(a.retries)))
				heap.Push(&due, attempt{a.at + wait, main, a.retries + 1})
			}
		}
	}
	return refused
}

type attempt struct {
	at      float64
	routine *routine
	retries int
}

// attemptQueue is a heap of attempts, earliest first.
type attemptQueue []attempt

func (q attemptQueue) Len() int           { return len(q) }
func (q attemptQueue) Less(i, j int) bool { return q[i].at < q[j].at }
func (q attemptQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *attemptQueue) Push(a any)        { *q = append(*q, a.(attempt)) }

func (q *attemptQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
