package scan

import (
	"encoding/base64"
	"fmt"
	"io"
	"reflect"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/model"
)

// record returns a small record, whose ID is its number.
func record(number int) string {
	return fmt.Sprintf(`{"eventVersion":"1","eventTime":"2026-03-14T09:00:00Z","eventSource":"ecs.amazonaws.com","eventName":"ListTasks","eventID":"%d"}`, number)
}

// expand puts records in place of %1 to %3, as a JSON string in place of %s, and as a cell in place of %c.
var expand = strings.NewReplacer("%1", record(1), "%2", record(2), "%3", record(3),
	"%s", strconv.Quote(record(1)), "%c", `"`+strings.ReplaceAll(record(1), `"`, `""`)+`"`,
	"%r", "2026-03-14T09:00:00Z,ecs.amazonaws.com,ListTasks", "%h", "eventTime,eventSource,eventName,eventID").Replace

// outcome is what a scan gave: the IDs of its calls, joined, and its report.
type outcome struct {
	ids string
	Report
}

func scan(r io.Reader, spareCores int) outcome {
	var ids strings.Builder
	to := decode.ForFile(decode.File{}, func(b model.Batch) error {
		for _, c := range b.Calls {
			ids.WriteString(c.EventID)
		}
		return nil
	})
	s := Open(r)
	defer s.Close()
	report := s.Scan(to, func() int { return spareCores })
	to.Finish()
	return outcome{ids.String(), report}
}

func scanText(text string) outcome { return scan(strings.NewReader(expand(text)), 0) }

func TestWhatIsFoundAndWhatIsLost(t *testing.T) {
	for _, test := range []struct {
		name, text, ids      string
		malformed, unrelated int
		cutOff               bool
	}{
		{name: "one after another", text: "%1%2\n\n%3", ids: "123"},
		{name: "at any depth", text: `{"a":[[{"b":%1}],{"c":{"d":[%2,%3]}}]}`, ids: "123"},
		{name: "in a string", text: `{"a":%s}`, ids: "1"},
		{name: "in base64", text: `{"a":"` + base64.StdEncoding.EncodeToString([]byte(record(1))) + `"}`, ids: "1"},
		{name: "a token in base64", text: `%1 {"a":"` + base64.StdEncoding.EncodeToString([]byte(`{"b":1}`)) + `"}`, ids: "1", unrelated: 1},
		{name: "in a string within a string", text: `{"a":` + strconv.Quote(expand(`{"b":%s}`)) + `}`, ids: "1"},
		{name: "once, where an object has copies", text: `{"time":"2026-03-14T09:00:00Z","source":"ecs.amazonaws.com","eventName":"ListTasks","a":%1,"b":%1}`, ids: "1"},
		{name: "none in a query that matched nothing", text: `{"status":"Complete","results":[]}`},
		{name: "none in a large value", text: `{"a":[{"b":"` + strings.Repeat("b", maxRecord/2) + `"},{"b":"` + strings.Repeat("b", maxRecord/2) + `"}]} %1`, ids: "1", unrelated: 1},
		{name: "rows between bars, which quote nothing", text: "eventTime|eventSource|eventName|eventID|a\n2026-03-14T09:00:00Z|ecs.amazonaws.com|ListTasks|1|b \"c\"\n", ids: "1"},
		{name: "rows in Markdown", text: "|eventTime|eventSource|eventName|eventID|\n|---|---|---|---|\n|2026-03-14T09:00:00Z|ecs.amazonaws.com|ListTasks|1|\n", ids: "1"},
		{name: "rows without their empty ends", text: "%h,errorCode\n%r,1\n", ids: "1"},
		{name: "joined files with vague headings", text: strings.Repeat("date,service,eventName,eventID\n%r,1\n", 2), ids: "11"},
		{name: "beside a member that --query did not find", text: `[[%1,%2],null]`, ids: "12"},
		{name: "in a cell", text: "a,b\nx,%c\n", ids: "1"},
		{name: "after a log line's columns", text: "May 28 host: %1\n", ids: "1"},
		{name: "not in a request", text: `%1 {"requestParameters":%2}`, ids: "1", unrelated: 1},
		{name: "once, where a row has copies", text: "%h,a,b\n%r,9,%c,%c\n", ids: "1"},
		{name: "among strangers", text: `[%1,{"a":1},%2]`, ids: "12", unrelated: 1},
		{name: "rows under a title", text: "Export\n\n%h\n%r,1\n,,,\n%h\n%r,2", ids: "12"},
		{name: "Excel for Mac", text: "%h,a\r%r,1,\"b\nc\"\r%r,2,d", ids: "12"},
		{name: "rows before their header", text: `{"a":[["2026-03-14T09:00:00Z","ecs.amazonaws.com","ListTasks","1"]],"b":["time","source","eventName","eventID"]}`, ids: "1"},
		{name: "rows with no header", text: `%1 [["2026-03-14T09:00:00Z","ecs.amazonaws.com"]]`, ids: "1", malformed: 1},

		{name: "a torn line", text: "%1\n" + record(2)[:50] + "\n%3", ids: "13", malformed: 1},
		{name: "a torn element", text: `{"Records":[%1,` + record(2)[:50] + `,%3]}`, ids: "13", malformed: 1},
		{name: "a lost end", text: `{"Records":[%1,%2`, ids: "12", malformed: 1, cutOff: true},
		{name: "a stray quote", text: "%h\n%r,1\n%r,\"2\n%r,3\n", ids: "13", malformed: 1},
		{name: "a short row", text: "%h\n%r\n%r,2\n", ids: "2", malformed: 1},
	} {
		got := scanText(test.text)
		if got.ids != test.ids || got.Malformed != test.malformed || got.Unrelated != test.unrelated || got.CutOff != test.cutOff {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}

func TestOnlyNamesAreShownOfAFile(t *testing.T) {
	for line, want := range map[string]string{
		"@a.b, tasks{}, Größe (GB)":    "@a.b tasks{} Größe (GB)",
		"a,1":                          "",
		"a,b=c":                        "",
		"a," + strings.Repeat("K", 40): "",
		strings.Repeat("a,", 20) + "a": strings.Repeat("a ", 12) + "...",
	} {
		if got := strings.Join(namesIn(strings.Split(line, ",")), " "); got != want {
			t.Errorf("%s gives %q", line, got)
		}
	}
}

// endless repeats a text for ever, so that a test ends only if the reader gives up.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func (o outcome) blames(err error) bool {
	return slices.ContainsFunc(o.Faults, func(fault Fault) bool { return fault.Reason == err.Error() })
}

const openRecord = `{"eventVersion":"1","eventSource":"ecs.amazonaws.com","requestParameters":`

func TestARecordPastALimitCostsOnlyItself(t *testing.T) {
	wrapped := record(3)
	for range MaxEnvelopes + 1 {
		wrapped = `{"message":` + strconv.Quote(wrapped) + "}"
	}
	for _, test := range []struct {
		line string
		want error
	}{
		{openRecord + `"` + strings.Repeat("a", maxRecord) + `"}`, errTooLong},
		{openRecord + "[" + strings.Repeat("0,", maxValues) + "0]}", errTooWide},
		{openRecord + strings.Repeat("[", maxNesting) + strings.Repeat("]", maxNesting) + "}", printed.ErrTooDeep},
		{strings.Repeat("[", 5_000_000), printed.ErrTooDeep},
		{strings.Repeat(`{"message":`, maxDepth+1) + record(3) + strings.Repeat("}", maxDepth+1), errTooDeepToSearch},
		{wrapped, errTooWrapped},
	} {
		if got := scanText("%1\n" + test.line + "\n%2"); got.ids != "12" || got.Malformed != 1 || !got.blames(test.want) {
			t.Errorf("%v: got %+v", test.want, got)
		}
	}
}

func TestDeepNestingInAStringOrACellCannotOverflowTheStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(32 << 20))
	deep := strings.Repeat("[", 1<<20)
	for _, text := range []string{`%1 {"x":"{\"a\":` + deep + `"}`, "%h,userIdentity\n%r,1," + `"{a={""a"":` + deep + `"`} {
		if got := scanText(text); got.ids != "1" {
			t.Errorf("%.30q: got %+v", text, got)
		}
	}
}

func TestAStreamThatHoldsNoMoreRecordsIsGivenUp(t *testing.T) {
	for start, unit := range map[string]string{"%1\n" + openRecord + `"`: "a", "%h\n%r,1\n\"": "a", "%1\n": "{", "%1\n[": "[],", "%h\n%r,1\n": ",\n"} {
		got := scan(io.MultiReader(strings.NewReader(expand(start)), endless(strings.Repeat(unit, 1<<14))), 0)
		if got.ids != "1" || !got.CutOff || !got.blames(errBarren) {
			t.Errorf("%q: got %+v", start, got)
		}
	}
}

// FuzzBlocks checks that whatever lies in the middle of a long stream, more cores change nothing.
func FuzzBlocks(f *testing.F) {
	shapes := []struct{ start, unit, end string }{{"", "%1\n", ""}, {`{"Records":[`, "%1,", "%2]}"}, {"%h\n", "%r,1\n", ""}}
	for shape := range shapes {
		for _, middle := range []string{"", `"`, `]},{"a":[`, `{"a":"\n`, "%2\n{\n", `["time","source","eventName"]`, "[",
			`[["2026-03-14T09:00:00Z","ecs.amazonaws.com"]]`} {
			f.Add(uint(shape), middle)
		}
	}
	f.Fuzz(func(t *testing.T, choice uint, middle string) {
		shape := shapes[choice%uint(len(shapes))]
		unit := expand(shape.unit)
		half := strings.Repeat(unit, 2*blockSize/len(unit))
		text := expand(shape.start) + half + expand(middle) + half + expand(shape.end)
		want, got := scan(strings.NewReader(text), 0), scan(strings.NewReader(text), 2)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%d IDs and %+v on three cores, %d and %+v on one", len(got.ids), got.Report, len(want.ids), want.Report)
		}
	})
}

func TestATokenInABlockKeepsItsPlaceAmongTheRecords(t *testing.T) {
	decoder := decode.ForFile(decode.File{}, func(model.Batch) error { return nil })
	whole := newTally(decoder, nil, false)
	forker, _ := decoder.Forker()
	defer forker.Close()
	for range 2 {
		b := block{text: expand(`{"rows":[%1,%2],"NextToken":"a"} %3`)}
		b.read(forker.Fork(), searchState{}, blockFormat{read: func(s *searcher, text *window) bool {
			split(s, text, nil)
			return true
		}})
		whole.join(b.tally)
		decoder.Join(b.fork)
	}
	if got := whole.report.Stated.TokenAfter; got != 5 {
		t.Errorf("the last token is after %d records", got)
	}
}
