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
	errTooLong         = fmt.Errorf("a record is longer than the limit of %d MiB. Remove it, or export the file again", maxRecord>>20)
	errTooWide         = fmt.Errorf("a record has more than the limit of %d values. Remove it, or export the file again", maxValues)
	errTooDeepToSearch = fmt.Errorf("the JSON is nested deeper than the %d levels that headroom searches. Export the records alone", maxDepth)
	errTooWrapped      = fmt.Errorf("the data is wrapped or compressed more than the limit of %d times. Unpack it first", MaxEnvelopes)
	errBarren          = fmt.Errorf("headroom skipped the rest, after %d MiB or %d items with no record. Export the records alone",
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
