package trail

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws/trail/recording"
	"github.com/headroom/headroom/model"
)

const (
	testAccount = "011122223333"

	awsDomain     = ".amazonaws.com"
	ecsSource     = "ecs" + awsDomain
	throttleCode  = "ThrottlingException"
	runTask       = "RunTask"
	byteOrderMark = "\ufeff"
)

var testStart = time.Date(2026, time.March, 14, 9, 0, 0, 0, time.UTC)

// fixture is a call that the tests can write in each format.
type fixture struct {
	number               int
	source, action, code string
	padding              int // bytes added to the request
}

// fixtures returns n records a second apart. Every third is another service's, and every fifth is throttled.
func fixtures(n int) []fixture {
	all := make([]fixture, n)
	for i := range all {
		all[i] = fixture{number: i, source: ecsSource, action: "DescribeTasks"}
		if i%3 == 2 {
			all[i].source, all[i].action = "ec2.amazonaws.com", "DescribeSubnets"
		}
		if i%5 == 4 {
			all[i].code = throttleCode
		}
	}
	return all
}

func (f fixture) kept() bool      { return f.source == ecsSource || f.code != "" }
func (f fixture) time() time.Time { return testStart.Add(time.Duration(f.number) * time.Second) }
func (f fixture) stamp() string   { return f.time().Format(time.RFC3339) }
func (f fixture) id() string      { return fmt.Sprint("event-", f.number) }

func (f fixture) json() string {
	failure := ""
	if f.code != "" {
		failure = `"errorCode":"` + f.code + `","errorMessage":"Rate exceeded",`
	}
	return fmt.Sprintf(`{"eventVersion":"1.11","userIdentity":{"type":"AssumedRole","arn":"arn:aws:sts::%[1]s:assumed-role/poller/run-1",`+
		`"accessKeyId":"ASIAEXAMPLEEXAMPLE00"},"eventTime":%[2]q,"eventSource":%[3]q,"eventName":%[4]q,"awsRegion":"us-east-1",`+
		`"userAgent":"Boto3/1.35.0 {odd} [\"agent\"]",%[5]s"requestParameters":{"cluster":"prod","tasks":["a","b%[7]s"]},"responseElements":null,`+
		`"eventID":%[6]q,"recipientAccountId":%[1]q}`, testAccount, f.stamp(), f.source, f.action, failure, f.id(), strings.Repeat("b", f.padding))
}

func (f fixture) event() string {
	return `{"version":"0","id":"bus-` + f.id() + `","detail-type":"AWS API Call via CloudTrail","source":"aws.` +
		strings.TrimSuffix(f.source, awsDomain) + `","time":"` + f.stamp() + `","resources":[],"detail":` + f.json() + `}`
}

func each[T any](all []fixture, write func(fixture) T) (written []T) {
	for _, f := range all {
		written = append(written, write(f))
	}
	return written
}

func joined(all []fixture, separator string, write func(fixture) string) string {
	return strings.Join(each(all, write), separator)
}

func deliveryFile(all []fixture) string {
	return `{"Records":[` + joined(all, ",", fixture.json) + `]}`
}
func jsonLines(all []fixture) string { return joined(all, "\n", fixture.json) + "\n" }

func marshal(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func pretty(text string) string {
	var out bytes.Buffer
	if err := json.Indent(&out, []byte(text), "", "  "); err != nil {
		panic(err)
	}
	return out.String()
}

func sortedKeys(text string) string {
	var v any
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		panic(err)
	}
	return marshal(v)
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func csvFile(separator rune, header string, rows [][]string) string {
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.Comma = separator
	_ = w.Write(strings.Split(header, ","))
	_ = w.WriteAll(rows)
	return out.String()
}

// consoleCSV writes an Event history download with times in the given layout.
func consoleCSV(all []fixture, separator rune, layout string) string {
	return csvFile(separator, "User name,Event time,Event source,Event name,AWS region,User agent,Error code,Event ID,Recipient Account Id",
		each(all, func(f fixture) []string {
			return []string{"poller", f.time().Format(layout), f.source, f.action, "us-east-1", `Boto3/1.35.0 ("a", b)`, f.code, f.id(), testAccount}
		}))
}

// received is everything that a read sent.
type received struct {
	model.Batch
	batches []model.Batch
}

func (r *received) add(b model.Batch) error {
	b.Calls, b.Usage = slices.Clone(b.Calls), slices.Clone(b.Usage)
	r.batches = append(r.batches, b)
	r.Calls, r.Usage, r.Warnings = append(r.Calls, b.Calls...), append(r.Usage, b.Usage...), append(r.Warnings, b.Warnings...)
	r.Extents, r.Gaps = append(r.Extents, b.Extents...), append(r.Gaps, b.Gaps...)
	r.Input.Records += b.Input.Records
	r.Input.Malformed += b.Input.Malformed
	if from := b.Covered.From; !from.IsZero() && (r.Covered.From.IsZero() || from.Before(r.Covered.From)) {
		r.Covered.From = from
	}
	if b.Covered.To.After(r.Covered.To) {
		r.Covered.To = b.Covered.To
	}
	return nil
}

func (r *received) ids() (ids []string) {
	for _, c := range r.Calls {
		ids = append(ids, c.EventID)
	}
	return ids
}

func keptIDs(all []fixture) (ids []string) {
	for _, f := range all {
		if f.kept() {
			ids = append(ids, f.id())
		}
	}
	return ids
}

func (r *received) wantWarning(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(r.Warnings, "\n"), part) {
			t.Errorf("no warning says %q: %q", part, r.Warnings)
		}
	}
}

func readFrom(t testing.TB, name string, input io.Reader) *received {
	t.Helper()
	var r received
	if err := Read(t.Context(), name, input, r.add); err != nil {
		t.Fatal(err)
	}
	return &r
}

func readText(t testing.TB, text string) *received {
	t.Helper()
	return readFrom(t, "input", strings.NewReader(text))
}

func onlyCall(t *testing.T, message string) model.Call {
	t.Helper()
	b := Decode([]byte(message))
	if len(b.Calls) != 1 || b.Input.Malformed != 0 {
		t.Fatalf("got %d calls and %+v from %s", len(b.Calls), b.Input, message)
	}
	return b.Calls[0]
}

const vcpuReason = "You've reached the limit on the number of vCPUs you can run concurrently"

func ecsRecord(members string) string {
	return `{"eventTime":"2026-03-14T09:00:00Z","eventSource":"ecs.amazonaws.com","eventName":"ListTasks",` + members + `}`
}

// recordedAndRead fails unless a call comes back from a recording as it went in.
func recordedAndRead(t *testing.T, c model.Call) {
	t.Helper()
	var file bytes.Buffer
	if err := recording.NewWriter(&file, model.MaskPeople).Write(model.Batch{Calls: []model.Call{c}}); err != nil {
		t.Fatal(err)
	}
	if got := readText(t, file.String()).Calls; !reflect.DeepEqual(ofNoFile(got), ofNoFile([]model.Call{c})) {
		t.Errorf("wrote %+v\nas %s\nand read %+v", c, &file, got)
	}
}
