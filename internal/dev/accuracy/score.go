package main

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// hits counts answers against the truth.
type hits struct{ right, falseAlarms, missed float64 }

func (h *hits) add(said, truly bool) {
	h.right += bit(said && truly)
	h.falseAlarms += bit(said && !truly)
	h.missed += bit(!said && truly)
}

func (h hits) f1() float64 { return 2 * h.right / max(1, 2*h.right+h.falseAlarms+h.missed) }

type average struct{ sum, n float64 }

func (a *average) add(v float64) { a.sum, a.n = a.sum+v, a.n+1 }
func (a average) value() float64 { return a.sum / max(1, a.n) }

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// deviation returns the standard deviation of a sample.
func deviation(sample []float64) float64 {
	var mean average
	for _, v := range sample {
		mean.add(v)
	}
	squares := 0.0
	for _, v := range sample {
		squares += (v - mean.value()) * (v - mean.value())
	}
	return math.Sqrt(squares / max(1, mean.n-1))
}

// inParallel returns the results of n calls, made on all cores.
func inParallel[T any](n int, each func(i int) T) []T {
	results := make([]T, n)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				results[i] = each(i)
			}
		})
	}
	workers.Wait()
	return results
}
