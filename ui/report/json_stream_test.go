package report

import (
	"bytes"
	"errors"
	"io"
	"math"
	"testing"
)

func TestAStreamedObjectIsTheObjectEncodedWhole(t *testing.T) {
	whole := struct {
		A string
		B []limitJSON
		C []string
		D map[string]int
	}{"a <b> & \"c\"\n", make([]limitJSON, 3), []string{}, map[string]int{"b": 1, "a": 2}}
	var got, want bytes.Buffer
	out := newJSONStream(&got)
	out.member("A", whole.A)
	streamList(out, "B", whole.B, asIs)
	streamList(out, "C", []string(nil), asIs)
	out.member("D", whole.D)
	if err := errors.Join(out.close(), writeJSON(&want, whole)); err != nil || got.String() != want.String() {
		t.Errorf("%v: got\n%s\nwant\n%s", err, &got, &want)
	}
}

func TestAStreamThatCannotBeWrittenIsAnError(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	if err := trafficJSON(closed, Traffic{Snapshot: sweepIncident()}, Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("to a closed pipe: %v", err)
	}
	out := newJSONStream(io.Discard)
	out.member("a", math.NaN())
	if out.member("b", 1); out.close() == nil {
		t.Error("a number that JSON cannot hold gave no error")
	}
}
