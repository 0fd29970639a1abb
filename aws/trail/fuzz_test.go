package trail

import (
	"bytes"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/recording"
	"github.com/headroom/headroom/model"
)

// FuzzRead checks that any input gives sound calls and printable warnings, and names whatever it loses.
func FuzzRead(f *testing.F) {
	for _, text := range formats(fixtures(3)) {
		f.Add(text)
	}
	members := map[string]string{"a.json.gz": zipped(deliveryFile(fixtures(3)))}
	for _, text := range []string{version1(f), describedServices, describedTasks, zipOf(members), tarOf(members)} {
		f.Add(text)
	}
	f.Add(selection(fixtures(3), '|', selected) + "(3 rows)\n")
	f.Add("Events:\n- CloudTrailEvent: '" + fixtures(1)[0].json() + "'\n")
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
		for _, id := range keptIDs(all) {
			if !slices.Contains(ids, id) {
				t.Errorf("lost %s", id)
			}
		}
	})
}

// FuzzWrapping checks that a record gives the same call under any name, as an object, a string, a cell or a member of an archive.
func FuzzWrapping(f *testing.F) {
	for _, name := range []string{"_raw", "a.b", "eventName", "Records", ""} {
		f.Add(name, "other")
	}
	record := fixtures(1)[0]
	want := readText(f, record.json()).Calls
	f.Fuzz(func(t *testing.T, name, beside string) {
		if !namelike.MatchString(name) || !namelike.MatchString(beside) || fields.RoleOf(name) == fields.HoldsPayload {
			return
		}
		for _, text := range []string{
			marshal(object{"z": object{name: record.raw()}, "y": beside}),
			marshal([]object{{"z": object{name: record.json()}, "y": beside}}),
			csvFile(',', "y,"+name, [][]string{{beside, record.json()}}),
			zipOf(map[string]string{name + ".tar": tarOf(map[string]string{"m" + beside: record.json()})}),
		} {
			if got := readText(t, text); !reflect.DeepEqual(got.Calls, want) {
				t.Errorf("%q gives %+v and %q", text, got.Calls, got.Warnings)
			}
		}
	})
}

var namelike = regexp.MustCompile(`^[\w@. -]{0,40}$`)

// FuzzRecording checks that whatever is decoded is recorded and read back the same.
func FuzzRecording(f *testing.F) {
	f.Add(fixtures(1)[0].event())
	for line := range strings.Lines(version1(f)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, message string) {
		calls := Decode([]byte(message)).Calls
		var file bytes.Buffer
		if err := recording.NewWriter(&file, model.MaskPeople).Write(model.Batch{Calls: calls}); err != nil {
			t.Fatal(err)
		}
		for i := range calls {
			if calls[i] = model.MaskPeople.Stored(calls[i]); calls[i].Kind != model.APICall {
				calls[i].Outcome, calls[i].Launch.Fargate = model.OutcomeUnknown, false
			}
		}
		if got := Decode(file.Bytes()).Calls; len(got)+len(calls) > 0 && !reflect.DeepEqual(got, calls) {
			t.Errorf("wrote %+v\nas %s\nand read %+v", calls, &file, got)
		}
	})
}
