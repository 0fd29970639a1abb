// Package demo feeds the real engine from a simulated account.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Options configure an Account.
type Options struct {
	Seed  uint64
	Speed float64       // simulated seconds in a real one; 1 if 0
	Lag   time.Duration // how late the records come
	Clock func() time.Time
	// Rules set the simulated AWS's limits.
	Rules quotas.Rules
	// Aliases and Privacy are those by which the screen names callers and accounts, so that the controls can find them.
	Aliases map[string]string
	Privacy model.Privacy
}

const (
	callsPerSecond = 16 // room for the default scenario's prelude, which delays the first frame
	maxSpeed       = 600
	maxLag         = 15 * time.Minute
)

// Account is a scenario being played. It is safe for concurrent use.
type Account struct {
	options  Options
	scenario Scenario

	mu        sync.Mutex
	clock     clock
	origin    time.Time
	sites     []*site // the story is of the first
	delivered float64 // records before this have been sent
	played    bool
	scale     float64
	grants    []model.Grant   // not yet delivered
	restarts  []model.Restart // likewise
}

// New returns the account at the moment its console opens. An empty name is the default scenario.
func New(name string, o Options) (*Account, error) {
	scenarios := Scenarios()
	i := slices.IndexFunc(scenarios, func(s Scenario) bool { return s.Name == name || name == "" })
	if i < 0 {
		var names []string
		for _, s := range scenarios {
			names = append(names, s.Name)
		}
		return nil, fmt.Errorf("unknown scenario %q. The scenarios are %s", name, strings.Join(names, ", "))
	}
	o.Speed = cmp.Or(o.Speed, 1)
	if inRange := o.Speed > 0 && o.Speed <= maxSpeed; !inRange {
		return nil, fmt.Errorf("--speed must be above 0 and at most %d", maxSpeed)
	}
	if o.Lag < 0 || o.Lag > maxLag {
		return nil, fmt.Errorf("--lag must be from 0 to %.0fm", maxLag.Minutes())
	}
	if o.Clock == nil {
		o.Clock = time.Now
	}
	a := &Account{options: o, scenario: scenarios[i], clock: clock{real: o.Clock, speed: o.Speed, readAt: o.Clock(), until: math.Inf(1)}, delivered: -prelude, scale: 1}
	a.origin = a.clock.readAt.UTC().Truncate(time.Second)
	a.stage(endless)
	return a, nil
}

func (a *Account) stage(t telling) {
	a.sites = nil
	for i, part := range a.scenario.parts(t) {
		a.sites = append(a.sites, newSite(part, a.seedOf(i), a.options.Rules))
	}
}

// Opening returns the scenario, and the account and Region that it is about, as the screen names them.
// Its Watch promises nothing that the user's limit or lag may undo.
func (a *Account) Opening() (Scenario, model.Target) {
	scenario := a.scenario
	overridden := func(b quotas.Bucket) bool { return b.ID == scenario.Bucket && b.Origin == quotas.Override }
	switch {
	case slices.ContainsFunc(a.sites[0].buckets, overridden):
		scenario.Watch = "this bucket has your limit. Press ) to see how much traffic it holds."
	case a.options.Lag >= time.Minute:
		scenario.Watch = "records come late, so trouble shows after it began. Then press F."
	}
	return scenario, a.shown(a.sites[0].target)
}

// seedOf keeps the sites' IDs apart, also from those of a run with the next seed.
func (a *Account) seedOf(site int) uint64 { return a.options.Seed + uint64(site)<<32 }

// Aliases returns the names of the scenario's accounts, by ID.
func (a *Account) Aliases() map[string]string {
	aliases := map[string]string{}
	for _, s := range a.sites {
		if s.alias != "" {
			aliases[s.target.Account] = s.alias
		}
	}
	return aliases
}

func (a *Account) elapsed() float64 {
	if a.played {
		return a.scenario.seconds
	}
	return a.clock.read()
}

func (a *Account) timeAt(seconds float64) time.Time {
	return a.origin.Add(time.Duration(seconds * float64(time.Second)))
}

// Now returns the simulated time. Without lag it waits for the records, so that nothing is projected.
func (a *Account) Now() time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.delivered == -prelude {
		return a.timeAt(0)
	}
	return a.timeAt(a.delivered).Add(a.options.Lag.Truncate(time.Second))
}

// Delivered returns all that has been delivered by now and not yet returned.
func (a *Account) Delivered() model.Batch {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.deliver()
}

// Play returns the whole scenario at once, told to its end, on a fixed date so that a seed always gives the same records.
func (a *Account) Play() model.Batch {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.played, a.origin = true, time.Date(2026, time.March, 2, 14, 30, 0, 0, time.UTC)
	a.stage(once)
	b := a.deliver()
	b.VCPUs, b.Quotas = nil, nil // a trail has neither
	return b
}

// Run delivers records as their time comes, until ctx ends.
func (a *Account) Run(ctx context.Context, emit func(model.Batch) error) error {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	a.allow(1)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
		if b := a.next(); b.Covered.To.After(b.Covered.From) || len(b.Grants)+len(b.Restarts) > 0 {
			if err := emit(b); err != nil {
				return err
			}
		}
	}
}

// next delivers a batch, and holds the one after it to a size. So a machine that cannot keep up with the speed
// plays more slowly, and has no growing backlog.
func (a *Account) next() model.Batch {
	const mostCalls, mostSeconds = 5000, 60
	b := a.Delivered()
	if seconds := b.Covered.To.Sub(b.Covered.From).Seconds(); seconds > 0 {
		// It grows by steps, since a calm says little of a storm that is about to begin.
		a.allow(max(1, min(mostSeconds, 2*seconds, seconds*mostCalls/float64(len(b.Calls)))))
	}
	return b
}

// allow lets the clock run some seconds past what has been delivered.
func (a *Account) allow(seconds float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.clock.until = max(0, a.delivered+math.Floor(a.options.Lag.Seconds())) + seconds + 0.5
}

func (a *Account) deliver() model.Batch {
	from, to := a.delivered, max(a.delivered, math.Floor(a.elapsed())-math.Floor(a.options.Lag.Seconds()))
	a.delivered = to
	b := model.Batch{
		Feed: model.Feed{
			Name: "simulation", Health: model.Live, Watermark: a.timeAt(to),
			Shows: model.ShowsCalls | model.ShowsLaunches | model.ShowsOtherServices | model.NoLookBack,
		},
		Calls: make([]model.Call, 0, int(to-from)*callsPerSecond), Covered: model.Span{From: a.timeAt(from), To: a.timeAt(to)},
	}
	for _, s := range a.sites {
		first := len(b.Calls)
		b.Calls = s.appendUntil(b.Calls, a.origin, to)
		b.VCPUs = append(b.VCPUs, s.countVCPUs(b.Calls[first:], b.Covered)...)
	}
	b.Input.Records = len(b.Calls)
	b.Grants, b.Restarts, a.grants, a.restarts = a.grants, a.restarts, nil, nil
	if len(a.sites) > 1 {
		return b // as from an organisation's trail, which speaks for every account and has no quotas
	}
	if b.Feed.Target = a.sites[0].target; from == -prelude {
		quota := quotas.Value{Amount: cmp.Or(a.sites[0].vcpuQuota, 1000), Applied: true}
		b.Quotas = quotas.Values{quotas.OnDemandVCPUCode: quota, quotas.SpotVCPUCode: quota}
	}
	return b
}
