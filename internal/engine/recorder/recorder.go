// Package recorder writes a live run as a recording. Beside the calls it notes what the run set out to read,
// so that however the run ends, what it did not get to reads back as a gap.
package recorder

import (
	"fmt"
	"io"
	"time"

	"github.com/headroom/headroom/aws/trail/recording"
	"github.com/headroom/headroom/model"
)

// Recorder records one run. It is not safe for concurrent use.
type Recorder struct {
	writer *recording.Writer
	asker  *asker
}

// New returns the Recorder of a run that reads a window.
func New(out io.Writer, privacy model.Privacy, window model.Span, now func() time.Time) *Recorder {
	return &Recorder{recording.NewWriter(out, privacy), newAsker(window, now)}
}

// Write records a batch.
func (r *Recorder) Write(b model.Batch) error {
	for _, part := range r.asker.withNotes(b) {
		if err := r.writer.Write(part); err != nil {
			return fmt.Errorf("cannot write the recording: %w", err)
		}
	}
	return nil
}
