package loop

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// OnEveryCore is a [model.Options.Each] that works on several accounts, Regions and buckets at once.
func OnEveryCore(n int, work func(i int)) {
	// A goroutine for each piece would spend much of its time growing its stack.
	var taken atomic.Int64
	takeTurns := func() {
		for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
			work(i - 1)
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(takeTurns)
	}
	takeTurns()
	others.Wait()
}
