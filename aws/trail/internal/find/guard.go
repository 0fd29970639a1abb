package find

import (
	"errors"
	"io"

	"github.com/headroom/headroom/aws/trail/internal/records"
)

// ErrPanic stands for a panic in a decoder. That costs the smallest thing around it that can be passed over: a value, a cell or a row,
// and only failing those the rest of the stream. The panic's own text is not shown, since it may quote the record.
var ErrPanic = errors.New("headroom's decoder failed on it")

// try returns what read does, or ErrPanic.
func (f *finder) try(read func() error) (err error) {
	depth, before := f.depth, f.progress()
	defer func() {
		if !records.Survive(recover()) {
			return
		}
		f.depth, f.to.Familiar, err = depth, true, ErrPanic // nothing shows that it was no record
		if f.progress() > before {                          // part of it has been counted, so it must not be read again
			f.damageAt(f.outer.place, ErrPanic)
			err = nil
		}
	}()
	return read()
}

// tryStream reads a whole stream, whose end is lost if that panics.
func (f *finder) tryStream(read func()) {
	finished := false
	f.report(f.try(func() error {
		read()
		finished = true
		return nil
	}))
	f.CutOff = f.CutOff || !finished
}

// undecoded reports whether a decoder could make nothing of some text, which may then not end where it was taken to.
func undecoded(err error) bool { return errors.Is(err, records.ErrNotJSON) || errors.Is(err, ErrPanic) }

// readSafely is source.Read, with a panic of a decompressor as its error.
func readSafely(source io.Reader, p []byte) (n int, err error) {
	defer func() {
		if records.Survive(recover()) {
			err = ErrPanic
		}
	}()
	return source.Read(p)
}
