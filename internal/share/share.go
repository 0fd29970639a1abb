// Package share lets many readers use one result of costly work, such as a snapshot.
package share

import (
	"sync"
	"sync/atomic"
	"time"
)

// Value is the latest result of some work, which is done only when a reader asks. It is safe for concurrent use.
// Readers are given the same result, so they must not change it.
type Value[T any] struct {
	work    func() T
	working sync.Mutex
	latest  atomic.Pointer[result[T]]
}

type result[T any] struct {
	value    T
	finished time.Time
}

// New returns a Value whose work has yet to be done. The work never runs twice at once.
func New[T any](work func() T) *Value[T] { return &Value[T]{work: work} }

// Get returns a result that was finished at most age ago, and does not wait if there is one.
// Otherwise all who ask meanwhile wait for one run of the work, however long that takes.
func (v *Value[T]) Get(age time.Duration) T {
	oldest := time.Now().Add(-age)
	if r := v.finishedAfter(oldest); r != nil {
		return r.value
	}
	v.working.Lock()
	defer v.working.Unlock()
	r := v.finishedAfter(oldest)
	if r == nil {
		r = &result[T]{value: v.work()}
		r.finished = time.Now()
		v.latest.Store(r)
	}
	return r.value
}

func (v *Value[T]) finishedAfter(t time.Time) *result[T] {
	if r := v.latest.Load(); r != nil && r.finished.After(t) {
		return r
	}
	return nil
}
