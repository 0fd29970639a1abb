// Package recording writes what headroom has read as JSON lines, which package trail reads back as the same calls and figures.
// A call is a trimmed CloudTrail record or EventBridge event. All else in a batch is a note, whose format is defined here.
package recording

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/goccy/go-json"

	"github.com/headroom/headroom/aws/trail/internal/record"
	"github.com/headroom/headroom/model"
)

// maxWarnings is how many different warnings one Writer notes.
const maxWarnings = 20

// Writer writes batches as the lines of a recording. People are masked. It is safe for concurrent use.
type Writer struct {
	mutex   sync.Mutex
	out     io.Writer
	lines   bytes.Buffer
	warned  map[string]bool
	privacy model.Privacy
	begun   bool // a note has been written
}

// NewWriter returns a Writer that appends to w, and masks as p does.
func NewWriter(w io.Writer, p model.Privacy) *Writer {
	return &Writer{out: w, warned: map[string]bool{}, privacy: p}
}

// Write writes a batch in one piece, so that a kill damages at most the last line.
// A batch that holds only its source's status writes nothing.
func (w *Writer) Write(b model.Batch) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.lines.Reset()
	encoder := json.NewEncoder(&w.lines)
	encoder.SetEscapeHTML(false)
	for line := range w.linesOf(b) {
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	if w.lines.Len() == 0 {
		return nil
	}
	_, err := w.out.Write(w.lines.Bytes())
	w.begun = w.begun || err == nil
	return err
}

func (w *Writer) linesOf(b model.Batch) iter.Seq[any] {
	b = w.toNote(b)
	return func(yield func(any) bool) {
		// A recording begins with a note, so that no part of it that a kill leaves can pass for a whole export.
		if len(b.Calls) > 0 && (!w.begun || b.Asked != model.Span{}) {
			if opening, _ := noteLine(model.Batch{Feed: b.Feed, Asked: b.Asked, Actions: b.Actions}); !yield(opening) {
				return
			}
			b.Asked = model.Span{}
		}
		for _, call := range b.Calls {
			if !yield(record.Line(w.privacy.Stored(call))) {
				return
			}
		}
		// The note comes last, so that it never claims to cover calls which a kill cut off.
		if rest, needed := noteLine(b); needed {
			yield(rest)
		}
	}
}

// toNote returns the batch with all but its calls masked, and less what is not to be noted.
func (w *Writer) toNote(b model.Batch) model.Batch {
	const provesTime = model.ShowsCalls | model.ShowsLaunches | model.ShowsTotals | model.ShowsOtherServices
	if b.Feed.Name != "" && b.Feed.Shows&provesTime == 0 {
		b.Covered, b.Gaps = model.Span{}, nil // read back, they would speak of calls
	}
	mask := func(t *model.Target) { t.Account = w.privacy.Text(t.Account) }
	mask(&b.Feed.Target)
	b.Owns = edited(b.Owns, mask)
	b.Usage = edited(b.Usage, func(u *model.Usage) { mask(&u.Target) })
	b.VCPUs = edited(b.VCPUs, func(u *model.VCPUUsage) { mask(&u.Target) })
	warnings := b.Warnings
	b.Warnings = nil
	for _, warning := range warnings {
		if !w.warned[warning] && len(w.warned) < maxWarnings {
			w.warned[warning] = true
			b.Warnings = append(b.Warnings, w.privacy.Text(warning))
		}
	}
	return b
}

func edited[T any](values []T, edit func(*T)) []T {
	values = slices.Clone(values)
	for i := range values {
		edit(&values[i])
	}
	return values
}
