package record_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/record"
	"github.com/headroom/headroom/model"
)

var testStart = time.Date(2026, time.March, 14, 9, 0, 0, 0, time.UTC)

func seconds(from, to time.Duration) model.Span {
	return model.Span{From: testStart.Add(from * time.Second), To: testStart.Add(to * time.Second)}
}

func ecsRecord(action, members string) string {
	return `{"eventVersion":"1.11","eventTime":"2026-03-14T09:00:00Z","eventSource":"ecs.amazonaws.com","eventName":"` + action + `",` + members + `}`
}

const vcpuReason = "You've reached the limit on the number of vCPUs you can run concurrently"

func ecsEvent(kind, resource, detail string) string {
	return `{"id":"e","detail-type":"` + kind + `","source":"aws.ecs","account":"1","region":"eu-west-1",` +
		`"time":"2026-03-14T09:00:00Z","resources":["` + resource + `"],"detail":{` + detail + `}}`
}

func otherRecord(service, action, members string) string {
	return strings.Replace(ecsRecord(action, `"awsRegion":"us-east-1",`+members+`,"recipientAccountId":"1"`), `"ecs.`, `"`+service+`.`, 1)
}

// decoded reads an object as a live source does.
func decoded(t *testing.T, object string) model.Batch {
	t.Helper()
	d := decode.ForMessage()
	if err := d.Object(object); err != nil {
		t.Fatalf("%v: %s", err, object)
	}
	return d.Batch()
}

func onlyCall(t *testing.T, object string) model.Call {
	t.Helper()
	b := decoded(t, object)
	if len(b.Calls) != 1 {
		t.Fatalf("got %d calls from %s", len(b.Calls), object)
	}
	return b.Calls[0]
}

// recordedAndRead fails unless a call's line reads back as that call.
func recordedAndRead(t *testing.T, c model.Call) {
	t.Helper()
	line, err := json.Marshal(record.Line(c))
	if got := onlyCall(t, string(line)); err != nil || !reflect.DeepEqual(got, c) {
		t.Errorf("wrote %+v\nas %s\nand read %+v", c, line, got)
	}
}
