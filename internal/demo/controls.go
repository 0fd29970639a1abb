package demo

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// The controls take accounts and callers by the names that the screen gives them, and answer with a sentence for the footer.

const noSuchSite = "That account and Region is not simulated."

// steer runs a control on an account and Region, at the present.
func (a *Account) steer(shown model.Target, control func(s *site, at float64) string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range a.sites {
		if a.shown(s.target) == shown {
			return control(s, a.elapsed())
		}
	}
	return noSuchSite
}

func (a *Account) shown(t model.Target) model.Target {
	return model.Target{Account: a.options.Privacy.Text(t.Account), Region: t.Region}
}

// Wave fires a wave of Fargate launches.
func (a *Account) Wave(t model.Target) string { return a.fire(t, wave, "a wave of 300 Fargate tasks") }

// Sweep fires a sweep of task definition reads.
func (a *Account) Sweep(t model.Target) string {
	return a.fire(t, sweep, "a sweep of 240 DescribeTaskDefinition calls")
}

func (a *Account) fire(t model.Target, caller func(at float64) sim.Caller, what string) string {
	const most, seconds = 4, 7 // so that a key which is held down does not pile up work
	return a.steer(t, func(s *site, at float64) string {
		if s.fired = slices.DeleteFunc(s.fired, func(earlier float64) bool { return at-earlier > seconds }); len(s.fired) >= most {
			return fmt.Sprintf("%d waves or sweeps are under way. Wait for one to end.", most)
		}
		c := caller(at)
		s.fired = append(s.fired, at)
		s.account.Add(c)
		return c.Who.Principal + " started " + what + "."
	})
}

// scales are the multiples of a scenario's traffic that the keys step through.
var scales = []float64{0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4}

// ScaleTraffic makes every account's traffic some steps heavier, or lighter if they are negative.
func (a *Account) ScaleTraffic(steps int) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	scale := stepped(scales, a.scale, steps)
	if scale == a.scale {
		return fmt.Sprintf("Traffic is ×%g, which is as far as it goes.", scale)
	}
	a.scale = scale
	for _, s := range a.sites {
		s.account.Scale(a.elapsed(), scale)
	}
	if scale == 1 {
		return "Traffic is back to the scenario's own."
	}
	return fmt.Sprintf("Traffic is now ×%g of the scenario's, for every caller.", scale)
}

// Raise doubles a bucket's limit.
func (a *Account) Raise(t model.Target, id quotas.ID) string {
	const most = 16 // times the limit at the start
	return a.steer(t, func(s *site, at float64) string {
		b, listed := s.bucket(id)
		if !listed {
			return "The simulated AWS has no limit for that action."
		}
		now := s.limit(b)
		if now.Refill >= most*b.Limit.Refill {
			return fmt.Sprintf("%s stays at %s. The demo raises it no further.", b.Name, now)
		}
		return a.grant(s, b, quotas.Limit{Capacity: 2 * now.Capacity, Refill: 2 * now.Refill}, at)
	})
}

// grant gives a bucket a limit in the simulated AWS, and has the next batch tell the model.
func (a *Account) grant(s *site, b quotas.Bucket, limit quotas.Limit, at float64) string {
	s.granted[b.ID] = limit
	s.account.SetLimit(at, b.ID, limit)
	a.grants = append(a.grants, model.Grant{Target: s.target, Bucket: b.ID, Limit: limit, From: a.timeAt(at)})
	return fmt.Sprintf("Raised %s to a burst of %g and a refill of %g a second.", b.Name, limit.Capacity, limit.Refill)
}

// Changes lists what the controls have changed for an account and Region.
func (a *Account) Changes(t model.Target) (changes []string) {
	a.steer(t, func(s *site, _ float64) string {
		if a.scale != 1 {
			changes = append(changes, fmt.Sprintf("traffic ×%g", a.scale))
		}
		if n := len(s.fixed); n == 1 {
			changes = append(changes, "fix applied")
		} else if n > 1 {
			changes = append(changes, fmt.Sprintf("%d fixes applied", n))
		}
		if len(s.granted) > 1 {
			changes = append(changes, words.Count(len(s.granted), "limit")+" raised")
			return ""
		}
		for id, limit := range s.granted {
			b, _ := s.bucket(id)
			changes = append(changes, b.Name+" raised to "+limit.String())
		}
		return ""
	})
	return changes
}
