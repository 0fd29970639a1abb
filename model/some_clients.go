package model

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/wording"
)

// OtherEndpoint begins the name that stands for the account of calls to an emulator or the like. Its host follows.
const OtherEndpoint = "endpoint "

// proved returns the coverage that speaks for all callers. What some clients report shows trouble, and never its absence.
func (g *gauge) proved() coverage.Coverage {
	if g.calls.SomeClients {
		return coverage.Coverage{}
	}
	return g.calls
}

// seesOnlySomeClients reports whether clients' own reports are all that shows the board.
func (in *boardInput) seesOnlySomeClients() bool {
	return len(in.feeds) > 0 && !slices.ContainsFunc(in.feeds, func(f coverage.Feed) bool { return f.Shows&coverage.OptIn == 0 })
}

// markExcluded marks the boards that have no say in the overall state, if there is one that a whole source shows: those of
// other endpoints, and those of which clients' own reports show no trouble.
func markExcluded(boards []madeBoard) {
	elsewhere := func(b *madeBoard) bool { return strings.HasPrefix(b.ledger.Target.Account, OtherEndpoint) }
	hasWhole := false
	for i := range boards {
		hasWhole = hasWhole || !boards[i].someClients && !elsewhere(&boards[i])
	}
	for i := range boards {
		b := &boards[i]
		if b.Excluded = hasWhole && (elsewhere(b) || b.someClients && b.State == StateUnknown); b.Excluded {
			b.caveats = []caveat{{finding: wording.Excluded{OtherEndpoint: elsewhere(b), Throttled: b.State == StateThrottled}}}
		}
	}
}
