package model_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// BenchmarkReportOnHourlyIncidents diagnoses 90 days in which a sweep throttles every hour.
func BenchmarkReportOnHourlyIncidents(b *testing.B) {
	const seconds = 90 * 24 * 3600
	sweeper := poller("inventory", 1810.2, 3600, 200, 400)
	sweeper.Retry = sim.Legacy
	account := sim.New(origin, 1, nil)
	account.Add(sweeper, sim.Caller{Who: sim.Role("dashboard", ""), Action: "ListServices", When: sim.Random(0, seconds, sim.Flat(0.05))})
	batch := model.Batch{Calls: account.Advance(seconds), Covered: span(0, seconds)}
	for b.Loop() {
		b.StopTimer()
		m := model.New(model.Options{})
		m.Add(batch)
		b.StartTimer()
		m.Snapshot(model.View{})
	}
}

// BenchmarkConsoleInAStorm takes a snapshot after each new second of an overload that has lasted 20 minutes.
func BenchmarkConsoleInAStorm(b *testing.B) {
	account, m := sim.New(origin, 1, nil), model.New(model.Options{})
	account.Add(sim.Caller{Who: sim.Role("workers", ""), Action: "DescribeTasks", Sessions: 100, When: sim.Even(60, sim.Never, sim.Flat(100)), Retry: sim.Standard})
	for i := range 20 {
		account.Add(sim.Caller{Who: sim.Role(fmt.Sprint("team-", i), ""), Action: "ListTasks", When: sim.Random(0, sim.Never, sim.Flat(0.3)), Retry: sim.Standard})
	}
	now := 1200.0
	step := func() {
		now++
		m.Add(model.Batch{Calls: account.Advance(now), Covered: span(0, now)})
		m.Snapshot(model.View{Now: at(now), ChartSpan: 10 * time.Minute})
	}
	for step(); b.Loop(); {
		step()
	}
}
