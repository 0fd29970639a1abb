package scan

import "fmt"

// Limits on input. CloudTrail's largest record is 1 MB, about ten levels deep,
// and CloudWatch's longest series has about 200,000 values.
const (
	maxRecord  = 8 << 20 // bytes in one record or row
	maxValues  = 300_000 // in one record or row, counted by their separators
	maxNesting = 10_000  // levels of JSON; the decoders' own limit
	maxDepth   = 32      // levels of JSON that are searched for records
	// MaxEnvelopes bounds the layers of gzip, of messages inside messages, and of archives.
	MaxEnvelopes = 8

	// maxHeadlessRows is how many rows may wait for their header: a page of Athena's results.
	maxHeadlessRows = 1000

	maxBarrenBytes = 128 << 20 // in a row that hold no record
	maxBarrenSteps = 1_000_000 // lines, values and separators in a row that are no record
)

var (
	errTooLong         = fmt.Errorf("a record is longer than the limit of %d MiB", maxRecord>>20)
	errTooWide         = fmt.Errorf("a record has more than the limit of %d values", maxValues)
	errTooDeepToSearch = fmt.Errorf("what lies deeper than the limit of %d levels was not searched for records", maxDepth)
	errTooWrapped      = fmt.Errorf("a message is wrapped more than the limit of %d times", MaxEnvelopes)
	errBarren          = fmt.Errorf("the rest was not read, because too much in a row holds no record (the limit is %d MiB or %d items)",
		maxBarrenBytes>>20, maxBarrenSteps)
)

// patience ends the reading of a stream that has stopped yielding records, such as a zip bomb.
type patience struct {
	found  int   // the decoder's count when it last rose
	offset int64 // where that was
	steps  int   // since then
}

// holds counts one step, after which the stream is at that offset and has given so many records. It reports whether to go on.
func (p *patience) holds(found int, offset int64) bool {
	if p.steps++; found != p.found {
		*p = patience{found: found, offset: offset}
	}
	return offset-p.offset <= maxBarrenBytes && p.steps <= maxBarrenSteps
}
