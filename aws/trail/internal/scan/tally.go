package scan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/decode"
)

// MaxFaults is how many damaged records of a stream are named.
const MaxFaults = 5

// Fault is a part of a stream that could not be read.
type Fault struct {
	Place  string // such as "line 4, byte 310"
	Reason string // what is wrong and what to do, to follow a colon
}

// Report is what a stream held that gave the decoder nothing.
type Report struct {
	// Familiar says that the stream is of a format that holds records, so that what could not be read of it is damage.
	Familiar   bool
	Unreadable string  // why it cannot be read, if that is plain; a few records may still have been found
	Malformed  int     // damaged records
	Faults     []Fault // the first few
	NotData    bool    // the first fault is text in no known format
	Suspected  bool    // it may hold calls that were not read, to judge by its start alone
	CutOff     bool    // its end is missing
	Stated     Stated

	Unrelated   int // JSON values that hold no record
	LogMessages int // that hold none
	// Keys are those of the first unrelated object, and Columns the headings of rows that were not understood.
	Keys, Columns []string

	Size int64 // bytes that were looked at, unzipped
}

// tally makes the Report of one stream, or of one block of it, from what the readers tell it.
type tally struct {
	report  Report
	decoder *decode.Decoder // is only asked how far it has come
	stream  *window         // the outermost text, in which damage is placed

	abandoned bool
	// accounted counts what is understood and is no record: an empty list of them, a header, a row that waits for one.
	accounted int
}

func newTally(decoder *decode.Decoder, stream *window, familiar bool) *tally {
	return &tally{report: Report{Familiar: familiar}, decoder: decoder, stream: stream}
}

func (t *tally) place() string { return t.stream.place() }

func (t *tally) found() int { return t.decoder.Found() }

// progress rises whenever something has been accounted for.
func (t *tally) progress() int {
	return t.found() + t.report.Malformed + t.report.LogMessages + t.accounted
}

func (t *tally) reading() bool { return t.decoder.Err() == nil && !t.abandoned }

// goOn counts one step through w, and reports whether to take another.
func (t *tally) goOn(p *patience, w *window) bool {
	if !p.holds(t.found(), w.offset) {
		t.abandon()
	}
	return t.reading()
}

// abandon gives up a stream that has stopped yielding records.
func (t *tally) abandon() {
	if r := &t.report; !t.abandoned {
		t.abandoned, r.CutOff, r.Malformed = true, true, max(r.Malformed, 1)
		r.Faults = append(r.Faults, Fault{t.place(), errBarren.Error()})
	}
}

func (t *tally) familiar() bool { return t.report.Familiar || t.found() > 0 }

// recognise notes a sign that the stream is of a format that holds records.
func (t *tally) recognise() { t.report.Familiar = true }

func (t *tally) account()             { t.accounted++ }
func (t *tally) countLogMessage()     { t.report.LogMessages++ }
func (t *tally) countUnrelated(n int) { t.report.Unrelated += n }
func (t *tally) state(stated Stated)  { t.report.Stated.add(stated, t.found()) }
func (t *tally) refuse(why string)    { t.report.Unreadable = why }

// remark reports whether a line only remarks on the records, and notes what it states.
func (t *tally) remark(line string) bool {
	stated, ok := remarkIn(line)
	t.state(stated)
	return ok
}

// noteKeys remembers the keys of the first unrelated object, to show if no record is found.
func (t *tally) noteKeys(value string) {
	if t.report.Keys == nil && t.found() == 0 && strings.HasPrefix(value, "{") {
		t.report.Keys = keysOf(value)
	}
}

// noteColumns does the same for the last headings.
func (t *tally) noteColumns(headings []string) {
	if names := namesIn(headings); names != nil {
		t.report.Columns = names
	}
}

// damage counts one record that could not be read, unless err is nil or says that the value was no record.
func (t *tally) damage(err error) {
	if err != nil && !unrelated(err) {
		t.damageAt("", err)
	}
}

// damageAt counts one at an earlier place, or at the present one if that is empty.
func (t *tally) damageAt(place string, err error) {
	r := &t.report
	if r.Malformed++; len(r.Faults) == 0 {
		r.NotData = errors.Is(err, errNoRecord)
	}
	if len(r.Faults) < MaxFaults {
		r.Faults = append(r.Faults, Fault{cmp.Or(place, t.place()), err.Error()})
	}
}

// damageIn counts what could not be read at the start of w's text, where the failure of its source may be the cause.
func (t *tally) damageIn(w *window, err error) {
	if errors.Is(err, errCutOff) {
		t.cutOff(w)
		if w.err != nil && !errors.Is(w.err, io.ErrUnexpectedEOF) {
			err = fmt.Errorf("the rest cannot be read (%w). Download or export the file again", w.err)
		}
	}
	t.damageAt("", err)
}

// end accounts for a failure of w's source, once its text has been read. Counted says that the last record was damaged, and stands for it.
func (t *tally) end(w *window, counted bool) {
	switch {
	case w.err == nil:
	case counted:
		t.cutOff(w)
	default:
		t.damageIn(w, errCutOff)
	}
}

func (t *tally) cutOff(w *window) { t.report.CutOff = t.report.CutOff || w == t.stream }

// try returns what read does, or ErrPanic.
func (t *tally) try(read func() error) (err error) {
	before := t.progress()
	defer func() {
		if recover() == nil {
			return
		}
		t.recognise()                              // nothing shows that it was no record
		if err = ErrPanic; t.progress() > before { // part of it has been counted, so it must not be read again
			t.damage(ErrPanic)
			err = nil
		}
	}()
	return read()
}

// tryStream reads the whole stream, whose end is missing if that panics.
func (t *tally) tryStream(read func()) {
	finished := false
	t.damage(t.try(func() error {
		read()
		finished = true
		return nil
	}))
	if !finished {
		t.cutOff(t.stream)
	}
}

// join takes in the tally of the next block, which had no damage, before the decoder takes in its records.
func (t *tally) join(next *tally) {
	t.state(next.report.Stated)
	t.report.Unrelated += next.report.Unrelated
	t.report.LogMessages += next.report.LogMessages
	t.accounted += next.accounted
}

// result returns the report so far.
func (t *tally) result() Report {
	r := t.report
	r.Familiar, r.Size = t.familiar(), t.stream.offset+int64(len(t.stream.text))
	return r
}
