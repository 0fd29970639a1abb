package cloudwatch_test

import (
	"bytes"
	"io"
	"net/http"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
)

// nesting answers CloudWatch's requests with an unknown member that is a million lists deep.
type nesting struct{ *awstest.Server }

func (n nesting) Do(r *http.Request) (*http.Response, error) {
	answer, err := n.Server.Do(r)
	if err == nil && answer.Header.Get("Content-Type") == "application/cbor" {
		const mapOfOne, keyX, listOfOne, zero = "\xa1", "\x61x", "\x81", "\x00"
		body := slices.Concat([]byte(mapOfOne+keyX), bytes.Repeat([]byte(listOfOne), 1<<20), []byte(zero))
		answer.Body = io.NopCloser(bytes.NewReader(body))
	}
	return answer, err
}

func TestADeeplyNestedAnswerIsAnError(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20)) // so that a megabyte is enough to overflow it
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		c := w.Config("cloudwatch", "cloudtrail")
		c.HTTPClient = nesting{w.Server}
		sourcetest.WantError(t, w.Once(c), "cloudwatch")
		if got := w.Feed("cloudwatch"); len(got.Covered) > 0 {
			t.Errorf("it covers %v", got.Covered)
		}
	})
}
