package model

import (
	"slices"

	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/launch"
	"github.com/headroom/headroom/model/internal/others"
	"github.com/headroom/headroom/model/internal/store"
)

// startUp is how many seconds after its launch a task may still be fetching its secrets and its image.
const startUp = 120

// refusalsOfUnknownCost returns the refusals by other services that may have cost a launch, where nothing shows
// whether tasks then failed. The most refused action comes first.
func (in *boardInput) refusalsOfUnknownCost() []others.Use {
	if !in.ledger.ThrottledElsewhere() {
		return nil
	}
	fatesShown, starting := in.taskEventsRead(), in.tasksStarting()
	var refused []others.Calls
	for _, c := range in.path.calls {
		if c.Outcome != call.Throttled || fatesShown.Holds(c.At) || in.path.reportedByECS(c) {
			continue
		}
		// A record does not always show that it is a task's, and anyone's calls use up the same limit.
		if service := services.Of(c.Service); c.ForTask || !service.ExemptsECS && service.CalledByLaunch(c.Action) && starting.Holds(c.At) {
			refused = append(refused, c)
		}
	}
	return others.Sum(refused, in.path.secondsFrom)
}

// reportedByECS reports whether a service's event tells of a refusal, and so of what it cost.
func (p *launchPath) reportedByECS(c others.Calls) bool {
	return slices.ContainsFunc(p.Problems, func(s launch.Problem) bool {
		return s.Form == launch.Reported && s.Cause != nil && slices.Contains(s.Cause.Services, c.Service) && s.During.Holds(c.At)
	})
}

// taskEventsRead returns the time in which a task that failed would have been seen.
func (in *boardInput) taskEventsRead() span.Set {
	showsTasks := func(f coverage.Feed) bool { return f.Shows&coverage.Launches != 0 }
	if in.ledger.SeesLaunches() && !slices.ContainsFunc(in.feeds, showsTasks) {
		return span.Of(span.Forever) // a file is taken to hold all of each kind of record that it has
	}
	return coverage.OfTaskEvents(in.feeds)
}

// tasksStarting returns the time in which tasks were on their way up.
func (in *boardInput) tasksStarting() span.Set {
	var starting []span.Interval
	window := in.frame.tallied()
	for sec := range in.ledger.Series[store.LaunchGroup].Tallies(span.New(window.From-startUp, window.To)) {
		if n := len(starting); n > 0 && starting[n-1].To >= sec {
			starting[n-1].To = sec + startUp
		} else {
			starting = append(starting, span.New(sec, sec+startUp))
		}
	}
	return starting
}
