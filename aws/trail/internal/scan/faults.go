package scan

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/internal/words"
)

// ErrPanic stands for a panic in a decoder. That costs the smallest thing around it that can be passed over: a value, a cell or a row,
// and only failing those the rest of the stream. The panic's own text is not shown, since it may quote the record.
var ErrPanic = errors.New("headroom's decoder failed on it. That is a bug in headroom, so please report it")

// Why a part of a stream was not read. Those about a limit are beside the limits.
var (
	errCutOff   = errors.New("the data is cut off. Download or export the file again")
	errNoRecord = errors.New("the text is not a record. Remove it, or export the file again")
	errTorn     = errors.New("the start of a record is missing. Export the file again")
	errNoHeader = errors.New("a row looks like a call, but no header names its columns. Add a header with eventTime, eventSource and eventName")
	errQuote    = errors.New("a row has a stray or missing quote. Repair it, or export the file again")
)

func errWidth(cells, headings int) error {
	return fmt.Errorf("a row has %s where the header has %d. Repair it, or export the file again", words.Count(cells, "cell"), headings)
}

// syntaxFault is printed.ErrNotJSON with the place and the kind of the fault.
type syntaxFault struct{ syntax *json.SyntaxError }

func (f syntaxFault) Error() string {
	return fmt.Sprintf("a record is not valid JSON at its byte %d (%v). Repair it, or export the file again", f.syntax.Offset, f.syntax)
}

func (syntaxFault) Unwrap() error { return printed.ErrNotJSON }

// undecoded reports whether a decoder could make nothing of some text, which may then not end where it was taken to.
func undecoded(err error) bool { return errors.Is(err, printed.ErrNotJSON) || errors.Is(err, ErrPanic) }

func unrelated(err error) bool { return errors.Is(err, decode.ErrUnrelated) }
