package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// limitHeapGrowth collects garbage sooner once the mirror holds much, since by default garbage
// could double the memory used. It waits until then because on a small heap that would only burn CPU.
func limitHeapGrowth(ctx context.Context) {
	const largeHeap, growthPercent = 32 << 20, 20
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if metrics.Read(live); live[0].Value.Uint64() > largeHeap {
				debug.SetGCPercent(growthPercent)
				return
			}
		}
	}
}

// pauseGC is for a short burst of work of known size that the user is waiting on.
func pauseGC(d time.Duration) {
	usual := debug.SetGCPercent(-1)
	time.AfterFunc(d, func() { debug.SetGCPercent(usual) })
}
