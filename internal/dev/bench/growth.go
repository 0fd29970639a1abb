package main

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"time"
)

// growth is a direction in which the input can grow. It is timed at its size and at ten times that.
type growth struct {
	name, unit string
	size       int
	write      func(path string, size int) (records int, err error)
}

func asLines(records func(size int) iter.Seq[*record]) func(string, int) (int, error) {
	return func(path string, size int) (int, error) { return linesFormat.write(path, records(size)) }
}

var growths = []growth{
	{"files", "delivery files", trailFiles, writeTrail},
	{"days", "days with hourly incidents", 9, asLines(hourlyIncidents)},
	{"accounts", "accounts", 1000, asLines(manyAccounts)},
	{"callers", "callers", 30_000, asLines(manyCallers)},
}

// calls returns a maker of ECS calls with IDs of their own.
func calls() func(op operation, role int, at time.Duration) *record {
	d := delivery{random: rand.New(rand.NewPCG(3, 0))}
	session := d.hex()
	return func(op operation, role int, at time.Duration) *record {
		op.request = fmt.Sprintf(op.request, d.hex())
		return &record{
			operation: op, time: trailStart.Add(at), role: role, session: session, account: account, region: regions[0],
			response: "null", requestID: d.uuid(), eventID: d.uuid(),
		}
	}
}

// hourlyIncidents has a poll every minute, and on the hour a burst that is larger than its bucket.
func hourlyIncidents(days int) iter.Seq[*record] {
	const burst, admitted = 160, 100
	poll, sweep := ecsOperations[0], ecsOperations[2]
	return func(yield func(*record) bool) {
		call := calls()
		for minute := range days * 24 * 60 {
			at := time.Duration(minute) * time.Minute
			if !yield(call(poll, 0, at)) {
				return
			}
			for i := 0; i < burst && minute%60 == 0; i++ {
				r := call(sweep, 1, at)
				if r.throttled = i >= admitted; !yield(r) {
					return
				}
			}
		}
	}
}

// manyAccounts has a call of each kind in each account, every few minutes.
func manyAccounts(accounts int) iter.Seq[*record] {
	const callsEach, apart = 30, 20 * time.Second
	return func(yield func(*record) bool) {
		call := calls()
		for number := range accounts {
			for i := range callsEach {
				r := call(ecsOperations[i%len(ecsOperations)], i%2, time.Duration(i)*apart)
				if r.account = fmt.Sprint(100_000_000_000 + number); !yield(r) {
					return
				}
			}
		}
	}
}

// manyCallers has one call from each role, all within an hour.
func manyCallers(callers int) iter.Seq[*record] {
	return func(yield func(*record) bool) {
		call := calls()
		for role := range callers {
			if !yield(call(ecsOperations[role%len(ecsOperations)], role, time.Hour/time.Duration(callers)*time.Duration(role))) {
				return
			}
		}
	}
}

var growthHeader = []string{"Growth", "CPU before", "CPU after", "Multiple", "Peak memory after"}

func (g growth) bench(o options) ([]string, error) {
	var commands [][]string
	for _, size := range []int{g.size, 10 * g.size} {
		path := filepath.Join(workDir, fmt.Sprint(g.name, "-", size))
		defer o.discard(path)
		records, err := g.write(path, size)
		if err != nil {
			return nil, err
		}
		if err := checkRecords(path, records); err != nil {
			return nil, err
		}
		commands = append(commands, report(path))
	}
	costs, err := measure(o.runs, commands...)
	if err != nil {
		return nil, err
	}
	small, large := costs[0], costs[1]
	return []string{
		fmt.Sprintf("%d to %d %s", g.size, 10*g.size, g.unit), seconds(small.cpu), seconds(large.cpu), ratio(large.cpu, small.cpu), megabytes(large.peakBytes),
	}, nil
}
