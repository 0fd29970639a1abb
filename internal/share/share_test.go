package share

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestWorkIsDoneOnlyForAReaderWhoNeedsANewerResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs := 0
		v := New(func() int { runs++; return runs })
		for i, step := range []struct {
			after, age time.Duration
			want       int
		}{{time.Hour, time.Second, 1}, {time.Second, 2 * time.Second, 1}, {0, time.Second / 2, 2}, {time.Hour, 2 * time.Hour, 2}, {0, time.Minute, 3}, {0, 0, 4}} {
			time.Sleep(step.after)
			if got := v.Get(step.age); got != step.want || runs != step.want {
				t.Errorf("step %d: got result %d after %d runs, want %d", i, got, runs, step.want)
			}
		}
	})
}

func TestReadersAtOnceShareOneRun(t *testing.T) {
	var runs atomic.Int32
	var asking, done sync.WaitGroup
	asking.Add(100)
	v := New(func() int32 { asking.Wait(); return runs.Add(1) })
	for range 100 {
		done.Go(func() {
			asking.Done()
			if got := v.Get(time.Hour); got != 1 {
				t.Errorf("got the result of run %d", got)
			}
		})
	}
	done.Wait()
}

func TestAgeCountsFromTheEndOfTheWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs := 0
		v := New(func() int { time.Sleep(time.Minute); runs++; return runs })
		if v.Get(time.Second); v.Get(time.Second) != 1 {
			t.Error("slow work was done again at once")
		}
	})
}

func TestAReaderWhoAcceptsTheLastResultDoesNotWaitForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs, release := 0, make(chan struct{})
		v := New(func() int {
			if runs++; runs > 1 {
				<-release
			}
			return runs
		})
		v.Get(0)
		go v.Get(0)
		synctest.Wait()
		if got := v.Get(time.Minute); got != 1 {
			t.Errorf("got %d", got)
		}
		close(release)
	})
}
