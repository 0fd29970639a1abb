package trail

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/headroom/headroom/aws/trail/internal/scan"
	"github.com/headroom/headroom/model"
)

// layouts put records in a file, each written by record, which damages one of them.
var layouts = map[string]func(all []fixture, record func(fixture, string) string) string{
	"lines": func(all []fixture, record func(fixture, string) string) string {
		return joined(all, "\n", func(f fixture) string { return record(f, f.json()) })
	},
	"delivery file": func(all []fixture, record func(fixture, string) string) string {
		return `{"Records":[` + joined(all, ",", func(f fixture) string { return record(f, f.json()) }) + `]}`
	},
	"indented array": func(all []fixture, record func(fixture, string) string) string {
		return "[\n  " + joined(all, ",\n  ", func(f fixture) string { return record(f, pretty(sortedKeys(f.json()))) }) + "\n]"
	},
	"events": func(all []fixture, record func(fixture, string) string) string {
		return joined(all, "\n", func(f fixture) string { return record(f, f.event()) })
	},
	"strings": func(all []fixture, record func(fixture, string) string) string {
		return "[\n  " + joined(all, ",\n  ", func(f fixture) string { return record(f, marshal(f.json())) }) + "\n]"
	},
	"log events": func(all []fixture, record func(fixture, string) string) string {
		return `{"events":[` + joined(all, ",", func(f fixture) string { return record(f, `{"timestamp":1,"message":`+marshal(f.json())+`}`) }) + `]}`
	},
	"Logs export": func(all []fixture, record func(fixture, string) string) string {
		return joined(all, "\n", func(f fixture) string { return f.stamp() + " " + record(f, f.json()) })
	},
}

func TestARecordCutAnywhereCostsOnlyItself(t *testing.T) {
	all := fixtures(7)
	for name, layout := range layouts {
		for _, victim := range []int{0, 2, 3, 6} {
			want := keptIDs(slices.Delete(slices.Clone(all), victim, victim+1))
			for keep, length := 1, 2; keep < length; keep++ {
				text := layout(all, func(f fixture, record string) string {
					if f.number != victim {
						return record
					}
					length = len(record)
					return record[:keep]
				})
				got := readText(t, text)
				ids := slices.DeleteFunc(got.ids(), func(id string) bool { return id == all[victim].id() })
				// Other services' records are not validated, so damage to one may go unnoticed.
				if counted := got.Input.Malformed == 1 || got.Input.Malformed == 0 && all[victim].source != ecsSource; !counted || !slices.Equal(ids, want) {
					t.Errorf("%s, record %d cut to %d bytes: got %q, %+v, %q", name, victim, keep, got.ids(), got.Input, got.Warnings)
					break
				}
			}
		}
	}
}

func TestDamageIsCountedAndPlaced(t *testing.T) {
	all := fixtures(6)
	before, after := jsonLines(all[:3]), jsonLines(all[3:])
	sound := fixture{source: ecsSource, action: "ListTasks"}.json()
	for line, reason := range map[string]string{
		"not JSON at all":  "not a record",
		`{"broken": }`:     "not valid JSON at its byte 12 (invalid character '}'",
		`{"took": NaN}`:    "not valid JSON at its byte 10 (invalid character 'N'",
		`{"a":[{}],}`:      "not valid JSON at its byte 11 (invalid character '}'",
		`[{"a":1},]`:       "not valid JSON at its byte 10 (invalid character ']'",
		"{\"a\":\x1b[2J}":  `invalid character '\x1b'`,
		"\x00\x00\xff\xfe": "not a record",
		sound[1:]:          "not a record",
		sound[200:]:        "not a record",
		strings.Replace(sound, `"eventName":`, `"eventName"`, 1):               "not valid JSON",
		strings.Replace(sound, testStart.Format(time.RFC3339), "yesterday", 1): `"yesterday" is not a date`,
		strings.Replace(sound, `"eventName"`, `"name"`, 1):                     "no eventName",
		strings.Replace(sound, `"eventSource"`, `"from"`, 1):                   "no eventSource",
	} {
		got := readText(t, before+line+"\n"+after)
		if !slices.Equal(got.ids(), keptIDs(all)) || got.Input != (model.Input{Records: 6, Malformed: 1}) {
			t.Errorf("%.30q: got %q and %+v", line, got.ids(), got.Input)
		}
		got.wantWarning(t, fmt.Sprintf("input was not read at line 4, byte %d: ", len(before)+1), reason)
	}
}

func TestEachDamagedLineCountsButFewAreNamed(t *testing.T) {
	all := fixtures(2)
	got := readText(t, jsonLines(all[:1])+strings.Repeat(all[0].json()[:90]+"\nnoise\n", 500)+jsonLines(all[1:]))
	if got.Input != (model.Input{Records: 2, Malformed: 1000}) || len(got.Warnings) != scan.MaxFaults+1 {
		t.Errorf("got %+v and %q", got.Input, got.Warnings)
	}
	got.wantWarning(t, "995 more damaged records")
}

func TestACutOffFileKeepsWhatCameBefore(t *testing.T) {
	all := fixtures(3000)
	whole := deliveryFile(all)
	for name, text := range map[string]string{
		"in a record":     whole[:len(whole)/2],
		"between records": strings.TrimSuffix(deliveryFile(all[:1500]), "]}"),
		"gzip":            zipped(whole)[:len(zipped(whole))/2],
		"gzip lines":      zipped(jsonLines(all))[:len(zipped(whole))/2],
		"gzip CSV":        zipped(consoleCSV(all, ',', time.RFC3339))[:8000],
		"gzip checksum":   zipped(whole)[:len(zipped(whole))-4],
	} {
		got := readText(t, text)
		if got.Input.Malformed != 1 || got.Input.Records < 1000 || !slices.Equal(got.ids(), keptIDs(all[:got.Input.Records])) {
			t.Errorf("%s: got %+v", name, got.Input)
		}
		got.wantWarning(t, "cut off")
	}
}

func TestADamagedRowCostsOnlyItself(t *testing.T) {
	all := fixtures(6)
	rows := strings.SplitAfter(consoleCSV(all, ',', time.RFC3339), "\n")
	for _, bad := range []string{"poller,\"open quote\n", "too,few\n", strings.TrimSpace(rows[1]) + ",too,many\n", strings.Replace(rows[1], "2026", "20x6", 1)} {
		got := readText(t, strings.Join(slices.Insert(slices.Clone(rows), 3, bad), ""))
		if !slices.Equal(got.ids(), keptIDs(all)) || got.Input.Malformed != 1 {
			t.Errorf("%q: got %q and %+v", bad, got.ids(), got.Input)
		}
		got.wantWarning(t, "line 4")
	}
}

// endless repeats a text for ever, so that a test ends only if the reader gives up.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestReadReturnsFailuresThatAreNotTheContents(t *testing.T) {
	failure := errors.New("connection reset")
	text := deliveryFile(fixtures(3))
	var got received
	if err := Read(t.Context(), "input", io.MultiReader(strings.NewReader(text[:900]), iotest.ErrReader(failure)), got.add); !errors.Is(err, failure) {
		t.Errorf("a failing source gave %v", err)
	}
	if err := Read(t.Context(), "input", endless(text), func(model.Batch) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("a failing emit gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := Read(ctx, "input", endless(text), func(model.Batch) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func TestARecordThatLostItsStartInsideAnEnvelopeIsCounted(t *testing.T) {
	sound := fixtures(1)[0].json()
	for _, wrap := range []func(string) string{
		func(text string) string { return `{"EventId":"e","CloudTrailEvent":` + marshal(text) + "}\n" },
		func(text string) string { return "2026-03-14T09:05:00.000Z " + text + "\n" },
	} {
		if got := readText(t, wrap(sound)+wrap(sound[len(sound)-50:])); got.Input != (model.Input{Records: 1, Malformed: 1}) {
			t.Errorf("%.30q: got %+v", wrap(sound), got.Input)
		}
	}
}

func TestGzipIsOpenedUpToTheLimitOfLayers(t *testing.T) {
	all := fixtures(6)
	text := "\ufeff" + jsonLines(all)
	for range scan.MaxEnvelopes {
		text = zipped(text)
	}
	if got := readText(t, text); !slices.Equal(got.ids(), keptIDs(all)) || got.Input.Malformed > 0 {
		t.Errorf("got %q and %+v", got.ids(), got.Input)
	}
	readText(t, zipped(text)).wantWarning(t, "more than the limit of 8 times")
}
