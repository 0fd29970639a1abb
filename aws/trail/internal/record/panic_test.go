package record_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/aws/trail/internal/record"
	"github.com/headroom/headroom/model"
)

func event(number int, fatal bool) string {
	name := `"eventName":"SERVICE_STEADY_STATE"`
	if fatal {
		name = `"reason":"secret"`
	}
	return fmt.Sprintf(`{"time":"2026-03-14T09:00:00Z","id":"%d","detail-type":"ECS Service Action","source":"aws.ecs","detail":{%s}}`, number, name)
}

var columns = []string{"eventTime", "eventSource", "eventName", "userIdentity", "eventID"}

func row(number int, fatal bool) []string {
	identity := "{type=Root}"
	if fatal {
		identity = "secret"
	}
	return []string{"2026-03-14T09:00:00Z", "ecs.amazonaws.com", "ListTasks", identity, strconv.Itoa(number)}
}

func list(cells []string) string { return `["` + strings.Join(cells, `","`) + `"]` }

type layout struct {
	start, between, end string
	write               func(number int, fatal bool) string
}

var layouts = map[string]layout{
	"lines":             {"", "\n", "\n", event},
	"a list":            {"[", ",", "]", event},
	"a listing":         {`{"Records":[`, ",", "]}", event},
	"an unknown object": {`{"a":1,"hits":[`, ",", "]}", event},
	"strings":           {`{"events":[`, ",", "]}", func(n int, fatal bool) string { return `{"message":` + strconv.Quote(event(n, fatal)) + "}" }},
	"cells": {"n,message\n", "\n", "\n", func(n int, fatal bool) string {
		return `1,"` + strings.ReplaceAll(event(n, fatal), `"`, `""`) + `"`
	}},
	"rows":          {strings.Join(columns, ",") + "\n", "\n", "\n", func(n int, fatal bool) string { return strings.Join(row(n, fatal), ",") }},
	"query result":  {`{"a":1,"rows":[` + list(columns) + ",", ",", "]}", func(n int, fatal bool) string { return list(row(n, fatal)) }},
	"a late header": {`{"a":1,"rows":[`, ",", "," + list(columns) + "]}", func(n int, fatal bool) string { return list(row(n, fatal)) }},
}

// text returns so many records, of which one makes its decoder panic, and the IDs of the others.
func (l layout) text(count, fatal int) (text string, ids []string) {
	var parts []string
	for n := range count {
		if parts = append(parts, l.write(n, n == fatal)); n != fatal {
			ids = append(ids, strconv.Itoa(n))
		}
	}
	return l.start + strings.Join(parts, l.between) + l.end, ids
}

func idsOf(b model.Batch) (ids []string) {
	for _, c := range b.Calls {
		ids = append(ids, c.EventID)
	}
	return ids
}

func TestAPanicCostsOneRecordOfAFile(t *testing.T) {
	record.BreakDecoders(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // so that a long file is read in blocks
	for name, l := range layouts {
		for _, size := range []struct{ count, fatal int }{{3, 0}, {3, 1}, {3, 2}, {9000, 7000}} {
			if name == "a late header" && size.count > 3 {
				continue // only one page of rows waits for its header
			}
			text, want := l.text(size.count, size.fatal)
			var got, warnings []string
			malformed := 0
			err := trail.Read(t.Context(), "file", strings.NewReader(text), func(b model.Batch) error {
				got, warnings, malformed = append(got, idsOf(b)...), append(warnings, b.Warnings...), malformed+b.Input.Malformed
				return nil
			})
			said := strings.Join(warnings, " ")
			if err != nil || !slices.Equal(got, want) || malformed != 1 || !strings.Contains(said, "decoder failed") || strings.Contains(said, "secret") {
				t.Errorf("%s, %+v: %d calls, %d malformed, %v, %s", name, size, len(got), malformed, err, said)
			}
		}
	}
}

func TestAPanicCostsOneRecordOfAMessage(t *testing.T) {
	record.BreakDecoders(t)
	if b := trail.Decode([]byte(event(1, true))); len(b.Calls) != 0 || b.Input.Malformed != 1 {
		t.Errorf("alone: %+v", b)
	}
	text, want := layouts["strings"].text(3, 1)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(w, text)
	w.Close()
	for _, message := range []string{text, `{"data":"` + base64.StdEncoding.EncodeToString(zipped.Bytes()) + `"}`} {
		if b := trail.Decode([]byte(message)); !slices.Equal(idsOf(b), want) || b.Input.Malformed != 1 {
			t.Errorf("%.20s: %q, %+v", message, idsOf(b), b.Input)
		}
	}
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("in a decompressor") }

func TestAPanicBelowTheRecordsKeepsThoseBeforeIt(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, count := range []int{0, 3, 9000} {
		text, want := layouts["lines"].text(count, -1)
		calls, malformed := 0, 0
		source := io.MultiReader(strings.NewReader(strings.TrimLeft(text, "\n")), panickingReader{})
		err := trail.Read(t.Context(), "file", source, func(b model.Batch) error {
			calls, malformed = calls+len(b.Calls), malformed+b.Input.Malformed
			return nil
		})
		if err != nil || calls != len(want) || malformed != 1 {
			t.Errorf("%d records: %d calls, %d malformed, %v", count, calls, malformed, err)
		}
	}
}

func TestAPanicOfEmitIsNotTakenForDamage(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "in the model\n") {
			t.Errorf("got %s", got)
		}
	}()
	text, _ := layouts["lines"].text(600, -1)
	first := true
	_ = trail.Read(t.Context(), "file", strings.NewReader(text), func(model.Batch) error {
		if first {
			first = false
			panic("in the model")
		}
		return nil
	})
}

// These made earlier versions of the JSON library read past their input, some only one after another.
func TestBrokenEscapesCostOnlyTheirRecord(t *testing.T) {
	broken := []string{`{"\`, `{"\u`, `{"\u00`, `{"\ud800\u`, `{"\0\`, `{"a\q":1}`, `{"time":"\`, `{"detail":{"\`, `{"eventVersion":"1","\`}
	for _, first := range broken {
		for _, second := range broken {
			b := trail.Decode([]byte(strings.Join([]string{event(1, false), first, event(2, false), second, event(3, false)}, "\n")))
			if !slices.Equal(idsOf(b), []string{"1", "2", "3"}) || b.Input.Malformed != 2 {
				t.Errorf("%s and %s: %q, %+v", first, second, idsOf(b), b.Input)
			}
		}
	}
}
