package decode

import "slices"

// Contents is what was met in a stream, apart from its calls.
type Contents struct {
	Found    int            // records, and other things that were understood
	Grouped  int            // further calls that rows with a count stand for
	Kept     int            // ECS calls, events and counts
	Sources  map[string]int // other records, by source; complete only while Kept is 0
	Others   map[string]int // what is no record, by kind
	Caveats  []string       // what the format cannot show, each worded to follow the name of the file
	Warnings []string       // that a recording has noted
}

// Bounds on what is said about one input.
const (
	maxCaveats = 20
	maxSources = 1000
)

// Things that a file can hold in place of records.
const (
	otherDigests       = "CloudTrail digest"
	otherInsights      = "CloudTrail Insights event"
	otherCallSummaries = "client-side monitoring total"
	otherSeries        = "other CloudWatch metric"
	otherServices      = "service with no events"
	otherPreviews      = "search preview row"
)

// Add takes in what another stream, or another part of this one, held.
func (c *Contents) Add(other *Contents) {
	c.Found, c.Kept, c.Grouped = c.Found+other.Found, c.Kept+other.Kept, c.Grouped+other.Grouped
	for source, n := range other.Sources {
		c.addSource(source, n)
	}
	for kind, n := range other.Others {
		c.AddOthers(kind, n)
	}
	c.caveat(other.Caveats...)
	c.Warnings = withNew(c.Warnings, other.Warnings)
}

func (c *Contents) addSource(source string, n int) {
	if c.Kept > 0 {
		return
	}
	if c.Sources == nil {
		c.Sources = map[string]int{}
	}
	if len(c.Sources) < maxSources || c.Sources[source] > 0 {
		c.Sources[source] += n
	}
}

// AddOthers counts things that are no record.
func (c *Contents) AddOthers(kind string, n int) {
	if n == 0 {
		return
	}
	if c.Others == nil {
		c.Others = map[string]int{}
	}
	c.Others[kind] += n
}

// other notes something that is known and holds no call.
func (c *Contents) other(kind string) {
	c.Found++
	c.AddOthers(kind, 1)
}

func (c *Contents) caveat(texts ...string) { c.Caveats = withNew(c.Caveats, texts) }

// withNew adds the texts that the list lacks, while there is room.
func withNew(list, texts []string) []string {
	for _, text := range texts {
		if len(list) < maxCaveats && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}
