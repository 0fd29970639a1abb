package trail

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// Bounds on what is said about one input.
const (
	maxFaultsPerFile = 5
	maxCaveats       = 20
	maxServices      = 1000
)

// Things that a file can hold in place of records.
const (
	otherJSON          = "unrelated JSON value"
	otherLogLines      = "other log message"
	otherDigests       = "CloudTrail digest"
	otherInsights      = "CloudTrail Insights event"
	otherCallSummaries = "client-side monitoring total"
	otherSeries        = "other CloudWatch metric"
)

// tally is what was met in a stream, apart from its calls.
type tally struct {
	familiar   bool   // the stream is of a known format
	found      int    // records, and other things that were understood
	unreadable string // why none of it can be read, if that is plain

	kept      int            // ECS calls, events and counts
	services  map[string]int // other records, by source
	others    map[string]int // what is no record, by kind
	malformed int
	faults    []string // the first few, each with its place
	caveats   []string // what the format cannot tell
}

func newTally() tally { return tally{services: map[string]int{}, others: map[string]int{}} }

func (t *tally) caveat(text string) {
	if len(t.caveats) < maxCaveats && !slices.Contains(t.caveats, text) {
		t.caveats = append(t.caveats, text)
	}
}

// understood reports whether any of the stream was read, if only to find no calls in it.
func (t *tally) understood() bool {
	sound := t.malformed == 0 && t.unreadable == "" && t.others[otherJSON] == 0
	return t.found > 0 || sound && (t.familiar || len(t.others) == 0)
}

// whyNot says why nothing was understood.
func (t *tally) whyNot() string {
	switch {
	case t.unreadable != "":
		return t.unreadable
	case len(t.faults) > 0 && (t.familiar || !strings.HasSuffix(t.faults[0], errNoRecord.Error())):
		return t.faults[0]
	case len(t.faults) > 0:
		return "it is text in none of the formats that headroom reads: CloudTrail records, ECS events or CloudWatch call counts"
	}
	return "it holds " + t.contents() + ", and no CloudTrail records, ECS events or CloudWatch call counts"
}

// losses returns how many records were lost, or 1 for a stream that is of no use, and warnings that name them.
func (t *tally) losses(name string) (malformed int, warnings []string) {
	name = model.ShowPeople.Text(name)
	if !t.understood() {
		malformed = 1
		if t.familiar {
			malformed = max(t.malformed, 1)
		}
		return malformed, []string{fmt.Sprintf("%s was not read: %s.", name, t.whyNot())}
	}
	for _, fault := range t.faults {
		warnings = append(warnings, fmt.Sprintf("%s, %s.", name, fault))
	}
	if more := t.malformed - min(len(t.faults), maxFaultsPerFile); more > 0 {
		warnings = append(warnings, fmt.Sprintf("%s has %s.", name, words.Count(more, "more damaged record")))
	}
	if skipped := t.others[otherJSON]; skipped > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: skipped %s.", name, words.Count(skipped, otherJSON)))
	}
	return t.malformed, warnings
}

// add takes in what another stream held.
func (t *tally) add(other *tally) {
	if other.understood() {
		t.found++
	}
	t.kept += other.kept
	for source, n := range other.services {
		if len(t.services) < maxServices {
			t.services[source] += n
		}
	}
	for kind, n := range other.others {
		t.others[kind] += n
	}
	for _, text := range other.caveats {
		t.caveat(text)
	}
}

// contents lists what was met other than ECS calls.
func (t *tally) contents() string {
	const shown = 3
	var parts []string
	if len(t.services) > 0 {
		sources := slices.SortedFunc(maps.Keys(t.services), func(a, b string) int {
			return cmp.Or(t.services[b]-t.services[a], cmp.Compare(a, b))
		})
		total, most := 0, []string{}
		for i, source := range sources {
			if total += t.services[source]; i < shown {
				most = append(most, fmt.Sprintf("%s %d", model.ShowPeople.Text(source), t.services[source]))
			}
		}
		if len(sources) > shown {
			most = append(most, words.Count(len(sources)-shown, "more source"))
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", words.Count(total, "other record"), strings.Join(most, ", ")))
	}
	for _, kind := range slices.Sorted(maps.Keys(t.others)) {
		parts = append(parts, words.Count(t.others[kind], kind))
	}
	return cmp.Or(strings.Join(parts, " and "), "an empty list")
}
