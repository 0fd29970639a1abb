// Package find finds the records in a stream, whatever they are wrapped in, and hands them to a
// [records.Decoder]. It knows JSON, CSV and gzip, and how to go on after damage, but not what a record means.
//
// Two rules stand in for a reader for each tool: a record is found wherever it is nested, as an object,
// a string or a cell; and failing that, named fields make a row.
package find

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/records"
)

// MaxFaults is how many damaged records of a stream are named.
const MaxFaults = 5

// Report is what a stream held that gave the decoder nothing.
type Report struct {
	Unreadable string   // why it cannot be read, if that is plain; a few records may still have been found
	Malformed  int      // damaged records
	Faults     []string // the first few, each with its place
	NotData    bool     // the first fault is text in no known format
	Suspected  bool     // it may hold calls that were not read, to judge by its start alone
	CutOff     bool     // its end is lost
	Stated     Stated

	Unrelated   int // JSON values that hold no record
	LogMessages int // that hold none
	// Keys are those of the first unrelated object, and Columns the headings of a table that was not understood.
	Keys, Columns []string

	Size int64 // bytes that were looked at, unzipped
}

// finder reads one stream, or one block of it.
type finder struct {
	Report
	to *records.Decoder
	// spareCores says how many goroutines may read blocks of the stream. It is nil in a block.
	spareCores func() int
	abandoned  bool
	// accounted counts what is understood and is no record: an empty list of them, a header, a row that waits for one.
	accounted int
	// listings counts the lists in which something was accounted for.
	listings int

	outer     *window // the stream itself, where damage is placed
	envelopes int     // of messages inside messages
	depth     int     // of values inside the one that is being searched
	// header is the last list that named columns, for the rows of a query's result.
	header   *fields.Layout
	headless [][]string // rows that wait for one
	keys     []string   // of the first unrelated object, if it lay in a list
}

// Scan gives every record in the stream to the decoder, in order. It uses as many goroutines as spareCores
// allows at the time, which changes no result.
func (s *Stream) Scan(to *records.Decoder, spareCores func() int) Report {
	f, start := &finder{to: to, spareCores: spareCores, outer: s.window}, s.start()
	if f.Unreadable = s.unreadableKind(); f.Unreadable == "" {
		f.tryStream(func() { f.stream(s.window) })
	}
	if f.CutOff = f.CutOff || f.abandoned; f.keys != nil {
		f.Keys = f.keys
	}
	if to.Found == 0 && !slices.ContainsFunc(f.headless, namesAction) {
		f.Unrelated, f.headless = f.Unrelated+len(f.headless), nil
	}
	for range f.headless {
		f.damageAt(f.outer.place, errNoHeader)
	}
	to.Familiar = to.Familiar || f.headless != nil
	f.explain(start)
	f.Size = s.offset + int64(len(s.text))
	return f.Report
}

// Message gives the records in one message to the decoder.
func Message(text string, to *records.Decoder) Report {
	f := &finder{to: to, outer: textWindow(text)}
	f.tryStream(func() { f.split(f.outer) })
	return f.Report
}

// stream reads text of any format.
func (f *finder) stream(w *window) {
	w.mendLineEnds()
	if !f.table(w) {
		f.split(w)
	}
	f.to.Familiar = f.to.Familiar || w.err != nil
}

// progress rises whenever something has been accounted for.
func (f *finder) progress() int { return f.to.Found + f.Malformed + f.LogMessages + f.accounted }

func (f *finder) reading() bool { return f.to.Err() == nil && !f.abandoned }

// damage counts what could not be read at the start of w's text.
func (f *finder) damage(w *window, err error) {
	f.CutOff = f.CutOff || w == f.outer && (w.err != nil || errors.Is(err, errCutOff))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutOff
	} else if errors.Is(err, w.err) {
		err = fmt.Errorf("the rest cannot be read (%w)", err)
	}
	f.damageAt(f.outer.place, err)
}

func (f *finder) damageAt(place func() string, err error) {
	if f.Malformed++; len(f.Faults) == 0 {
		f.NotData = errors.Is(err, errNoRecord)
	}
	if len(f.Faults) < MaxFaults {
		f.Faults = append(f.Faults, place()+": "+err.Error())
	}
}

// explainEnd says why a stream failed, when the record that it failed in has been counted.
func (f *finder) explainEnd(w *window) {
	if f.CutOff = f.CutOff || w == f.outer; !errors.Is(w.err, io.ErrUnexpectedEOF) {
		f.damage(w, w.err)
		f.Malformed--
	}
}

// abandon gives up a stream that has stopped yielding records.
func (f *finder) abandon() {
	if !f.abandoned {
		f.abandoned, f.Malformed = true, max(f.Malformed, 1)
		f.Faults = append(f.Faults, f.outer.place()+": "+errBarren.Error())
	}
}

// nameLike is true of a key or a heading, and of hardly any value.
func nameLike(word string) bool {
	const longest = 80
	for i, r := range word {
		if !unicode.IsLetter(r) && r != '_' && r != '@' && (i == 0 || !strings.ContainsRune("0123456789 .(){}[]-", r)) {
			return false
		}
	}
	return word != "" && len(word) <= longest
}

// namesIn returns copies of the first few words if they all look like the names of keys or columns,
// so that a message never shows the data of a file that has none.
func namesIn(words []string) (names []string) {
	const most, longestWord = 12, 32
	for _, word := range words[:min(len(words), most+1)] {
		word = strings.TrimSpace(word)
		if !nameLike(word) {
			return nil
		}
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(" ._", r) }) {
			if len(part) > longestWord {
				return nil
			}
		}
		names = append(names, strings.Clone(word))
	}
	if len(names) > most {
		names[most] = "..."
	}
	return names
}
