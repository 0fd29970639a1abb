package decode

import (
	"testing"
	"unsafe"

	"github.com/headroom/headroom/model"
)

func ecsRecord(members string) string {
	return `{"eventVersion":"1.11","eventTime":"2026-03-14T09:00:00Z","eventSource":"ecs.amazonaws.com","eventName":"ListTasks",` + members + `}`
}

// decode reads an object, and then wipes it, to which the batch must be indifferent.
func decode(t *testing.T, object string) model.Batch {
	t.Helper()
	d, text := ForMessage(), []byte(object)
	if err := d.Object(unsafe.String(&text[0], len(text))); err != nil {
		t.Fatalf("%v: %s", err, object)
	}
	clear(text)
	return d.Batch()
}

func onlyCall(t *testing.T, object string) model.Call {
	t.Helper()
	b := decode(t, object)
	if len(b.Calls) != 1 {
		t.Fatalf("got %d calls from %s", len(b.Calls), object)
	}
	return b.Calls[0]
}
