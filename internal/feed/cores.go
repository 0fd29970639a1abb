package feed

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// OnEveryCore is a [model.Options.Each] that works on several accounts and Regions at once.
func OnEveryCore(n int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { work(i); return nil })
	}
	_ = group.Wait() // the work cannot fail
}
