package decode

import (
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/aws/trail/internal/caller"
	"github.com/headroom/headroom/aws/trail/internal/record"
)

func TestAPanicLeavesNoHalfMadeCall(t *testing.T) {
	d := &Decoder{cache: new(cache)}
	if err := d.Object(ecsRecord(`"userIdentity":{"type":"Root"},"awsRegion":"r"`)); err != nil {
		t.Fatal(err)
	}
	d.cache = nil // so copying the cluster's name panics, once the call is half made
	defer func() {
		if recovered := recover(); recovered == nil || len(d.out.batch.Calls) != 1 || d.out.batch.Input.Records != 1 {
			t.Errorf("after %v: %d calls of %d records", recovered, len(d.out.batch.Calls), d.out.batch.Input.Records)
		}
	}()
	what := record.Operation{Action: "ListTasks", Matters: true}
	_ = d.addRecord("2026-03-14T09:00:00Z", new(caller.Actor), &what, &record.Details{Request: &record.Request{Cluster: "c"}})
}

func TestACallSharesNoMemoryWithItsRecord(t *testing.T) {
	got := onlyCall(t, ecsRecord(`"recipientAccountId":"account","eventID":"event","requestParameters":{"cluster":"prod"},`+
		`"headroom":{"v":1,"session":"session","caller":{"principal":"role"},"client":{"sdk":"sdk"}}`))
	names := []string{got.Target.Account, got.EventID, got.Cluster, got.Session, got.Caller.Principal, got.Client.SDK}
	if want := []string{"account", "event", "prod", "session", "role", "sdk"}; !slices.Equal(names, want) {
		t.Errorf("got %q", names)
	}
	if got := onlyCall(t, ecsRecord(`"recipientAccountId":"account"`)).Target.Account; got != "account" {
		t.Errorf("with no headroom member, got %q", got)
	}
}

func TestANameIsKeptAsUTF8WithinItsLength(t *testing.T) {
	for name, want := range map[string]string{
		"café":                                  "café",
		"caf\xe9":                               "caf\uFFFD",
		strings.Repeat("a", maxName-1) + "é":    strings.Repeat("a", maxName-1),
		strings.Repeat("a", maxName-1) + "\xe9": strings.Repeat("a", maxName-1),
	} {
		if got := own(name); got != want {
			t.Errorf("%.20q: got %q", name, got)
		}
	}
}
