package fault

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

func answer(status int, code, message string) error {
	return &smithyhttp.ResponseError{
		Response: &smithyhttp.Response{Response: &http.Response{StatusCode: status}},
		Err:      &smithy.GenericAPIError{Code: code, Message: message},
	}
}

func TestClassify(t *testing.T) {
	const action = "s3:GetObject"
	for _, test := range []struct {
		err  error
		want Fault
	}{
		{answer(503, "ServiceUnavailable", ""), Fault{Kind: Outage}},
		{answer(400, "RequestTimeout", ""), Fault{Kind: Outage}},
		{context.DeadlineExceeded, Fault{Kind: Outage}},
		{ErrNoBody, Fault{Kind: Outage}},
		{answer(503, "SlowDown", ""), Fault{Kind: Throttled}},
		{answer(429, "", ""), Fault{Kind: Throttled}},
		{CredentialsError("none"), Fault{Kind: Unrecognised}},
		{answer(403, "ExpiredToken", ""), Fault{Kind: Unrecognised}},
		{answer(400, "InvalidSignatureException", "Signature expired"), Fault{Kind: Unrecognised, Skewed: true}},
		{answer(403, "", ""), Fault{Kind: Denied}},
		{answer(400, "AccessDeniedException", "because no identity-based policy allows it"), Fault{Kind: Denied}},
		{answer(403, "AccessDenied", "with an explicit deny in a service control policy"), Fault{Kind: Denied, Blocked: true}},
		{answer(403, "AccessDenied", "because no VPC endpoint policy allows it"), Fault{Kind: Denied, Blocked: true}},
		{answer(403, "AccessDenied", "with an explicit deny"), Fault{Kind: Denied, Blocked: true}},
		{answer(403, "InvalidObjectState", ""), Fault{Kind: Refused}},
		{answer(403, "OptInRequired", ""), Fault{Kind: Refused}},
		{answer(404, "NoSuchBucket", ""), Fault{Kind: Refused}},
	} {
		if f := Classify(test.err, action, ""); f.Kind != test.want.Kind || f.Blocked != test.want.Blocked || f.Skewed != test.want.Skewed {
			t.Errorf("%v: got %+v", test.err, *f)
		}
	}
}

func TestADenialNamesTheActionThatAWSNames(t *testing.T) {
	if f := Classify(answer(403, "AccessDenied", "is not authorized to perform: kms:Decrypt on the key"), "s3:GetObject", ""); f.Action != "kms:Decrypt" {
		t.Errorf("got %q", f.Action)
	}
}

func TestASignatureErrorIsNotQuoted(t *testing.T) {
	if f := Classify(answer(403, "SignatureDoesNotMatch", "x-amz-security-token:SECRET"), "", ""); strings.Contains(f.Text, "SECRET") {
		t.Errorf("got %q", f.Text)
	}
}

func TestBackoffDoublesUpToALimit(t *testing.T) {
	for _, test := range []struct {
		kind     Kind
		failures int
		most     time.Duration
	}{
		{Outage, 1, 250 * time.Millisecond}, {Outage, 4, 2 * time.Second}, {Outage, 1000, 8 * time.Second},
		{Throttled, 1, time.Second}, {Denied, 1, 2 * time.Second}, {Denied, 1000, 30 * time.Second},
	} {
		if got := (&Fault{Kind: test.kind}).Backoff(test.failures); got < test.most/2 || got > test.most {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestBackoffIsSpreadOutYetRepeatsOnASimulatedClock(t *testing.T) {
	var runs [2][]time.Duration
	for i := range runs {
		synctest.Test(t, func(*testing.T) {
			for range 100 {
				time.Sleep(time.Microsecond)
				runs[i] = append(runs[i], (&Fault{Kind: Throttled}).Backoff(1))
			}
		})
	}
	if spread := slices.Max(runs[0]) - slices.Min(runs[0]); spread < 450*time.Millisecond || !slices.Equal(runs[0], runs[1]) {
		t.Errorf("two runs waited\n%v\n%v", runs[0], runs[1])
	}
}
