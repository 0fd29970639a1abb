package scan

import (
	"errors"
	"fmt"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/internal/words"
)

// ErrPanic stands for a panic in a decoder. That costs the smallest thing around it that can be passed over: a value, a cell or a row,
// and only failing those the rest of the stream. The panic's own text is not shown, since it may quote the record.
var ErrPanic = errors.New("headroom's decoder failed on it")

// Why a part of a stream was not read. Those about a limit are beside the limits.
var (
	errCutOff   = errors.New("it is cut off")
	errNoRecord = errors.New("text that is not a record")
	errTorn     = errors.New("a record has lost its start")
	errNoHeader = errors.New("a row looks like a call, but no header names its columns, such as eventTime, eventSource and eventName")
	errQuote    = errors.New("a row has a stray or missing quote")
)

func errWidth(cells, headings int) error {
	return fmt.Errorf("a row has %s where the header has %d", words.Count(cells, "cell"), headings)
}

// undecoded reports whether a decoder could make nothing of some text, which may then not end where it was taken to.
func undecoded(err error) bool { return errors.Is(err, printed.ErrNotJSON) || errors.Is(err, ErrPanic) }

func unrelated(err error) bool { return errors.Is(err, decode.ErrUnrelated) }
