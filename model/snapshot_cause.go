package model

import (
	"strings"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model/internal/cause"
	"github.com/headroom/headroom/quotas"
)

// Cause is the incidents of one caller that have one fix, or that all have none, in any accounts, Regions and buckets.
type Cause struct {
	// Incident is them all as one: their time and harm together, what their culprits have in common, and as its only
	// remedy the one that holds in each. Its Target and Bucket are those of the worst. Its Culprit has a * for each part
	// of the name that differs from place to place, as in "scanner-* (Boto3)".
	Incident
	Incidents []*Incident // worst first; they are those of the Boards
	Targets   []Target    // by their worst incident
	Buckets   []quotas.ID // likewise
	Reach     string      // "3 accounts and 2 Regions", or "4 incidents" if it has one target
	AtLeast   bool        // more may have been throttled, in time that was not read or in incidents that were not studied
}

// Wide reports whether the cause is in more than one account and Region.
func (c *Cause) Wide() bool { return len(c.Targets) > 1 }

// CauseOf returns the cause of one of the Boards' incidents, or nil.
func (s *Snapshot) CauseOf(in *Incident) *Cause {
	if in.Cause == 0 {
		return nil
	}
	return &s.Causes[in.Cause-1]
}

// Stem returns what stays the same of a caller's name from one account and Region to the next.
func Stem(caller string) string {
	return strings.Join(lists.Map(strings.Fields(caller), cause.Stem), " ")
}
