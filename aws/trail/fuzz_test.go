package trail

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/headroom/headroom/model"
)

// FuzzRead checks that any input gives sound calls and printable warnings, and names whatever it loses.
func FuzzRead(f *testing.F) {
	for _, text := range formats(fixtures(3)) {
		f.Add(text)
	}
	f.Add(version1(f))
	f.Add(`{"Label":"ListTasks","Timestamps":[1773478800],"Values":[1]}`)
	f.Fuzz(func(t *testing.T, text string) {
		got := readText(t, text)
		if len(got.Calls) > got.Input.Records {
			t.Errorf("%d calls from %d records", len(got.Calls), got.Input.Records)
		}
		for _, c := range got.Calls {
			if c.Time.Before(got.Covered.From) || !c.Time.Before(got.Covered.To) || c.Kind == model.APICall && c.Action == "" {
				t.Errorf("got %+v, covering %v", c, got.Covered)
			}
		}
		if strings.ContainsFunc(strings.Join(got.Warnings, ""), unicode.IsControl) {
			t.Errorf("control characters in %q", got.Warnings)
		}
	})
}

// FuzzDamagedLine checks that no line takes the records after it along.
func FuzzDamagedLine(f *testing.F) {
	all := fixtures(5)
	for _, line := range []string{all[2].json()[:300], `{"Records":[`, `["`, `{"a":[`, `{"Events":[]`} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		ids := readText(t, jsonLines(all[:2])+line+"\n"+jsonLines(all[2:])).ids()
		for _, id := range ecsIDs(all) {
			if !slices.Contains(ids, id) {
				t.Errorf("lost %s", id)
			}
		}
	})
}

// FuzzRecording checks that whatever is decoded is recorded and read back the same.
func FuzzRecording(f *testing.F) {
	f.Add(fixtures(1)[0].event())
	for line := range strings.Lines(version1(f)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, message string) {
		calls := Decode([]byte(message)).Calls
		var file bytes.Buffer
		if err := NewWriter(&file).Write(model.Batch{Calls: calls}); err != nil {
			t.Fatal(err)
		}
		for i := range calls {
			if calls[i] = masked(calls[i]); calls[i].Kind != model.APICall {
				calls[i].Outcome, calls[i].Launch.Fargate = model.OutcomeUnknown, false
			}
		}
		if got := Decode(file.Bytes()).Calls; !reflect.DeepEqual(got, calls) {
			t.Errorf("wrote %+v\nas %s\nand read %+v", calls, &file, got)
		}
	})
}
