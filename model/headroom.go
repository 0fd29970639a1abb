package model

import "github.com/headroom/headroom/model/internal/bucket"

// headroomCache keeps the headroom of a board out of focus for a turn.
type headroomCache struct {
	turn    int64
	members [bucket.MaxMembers]Figure
	of      [bucket.MaxMembers]extremes
}

// extremes change with any burst that changes the headroom much, so they end a turn early.
type extremes struct {
	peak   int
	lowest float64
}

// headroom returns how many times the window's traffic a bucket would hold. Where only the refused
// calls are shown, the traffic is not known.
func (in *boardInput) headroom(g *gauge) Figure {
	if g.sum.Demand == 0 || (g.sum.Observed > 0 && g.sum.Demand <= g.sum.Observed && !g.bucket.ID.Fargate()) {
		return Figure{}
	}
	cache, window := &in.analyses.of(g.series).headroom, in.frame.window
	if turn := window.To / headroomTurn; in.detail || cache.turn != turn {
		*cache = headroomCache{turn: turn}
	}
	if now := (extremes{g.sum.Peak, g.sum.Lowest}); !cache.members[g.member].Known() || cache.of[g.member] != now {
		cache.of[g.member] = now
		if pulses := g.series.Pulses(window, g.member); len(pulses) > 0 {
			cache.members[g.member] = Figure{bucket.Headroom(g.limit, pulses), Observed}
		}
	}
	if g.calls.SomeClients && cache.members[g.member].Value >= 1 { // other clients may use all the rest
		return Figure{}
	}
	return cache.members[g.member]
}

// headroomTurn is how many seconds a board out of focus keeps its headroom.
const headroomTurn = 15
