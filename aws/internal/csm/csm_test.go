package csm_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

func TestAPortThatIsTakenIsNamed(t *testing.T) {
	w := &sourcetest.World{Server: awstest.Start(t), T: t}
	taken, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	sourcetest.WantError(t, w.Once(w.Config(fmt.Sprint("csm:", taken.LocalAddr().(*net.UDPAddr).Port))), "cannot listen", "csm:PORT")
}

// hear has the feed listen on a port that the system picks, and returns what it made of datagrams that hold so many calls.
func hear(t *testing.T, w *sourcetest.World, calls int, datagrams ...string) sourcetest.Sum {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	await := func(done func(sourcetest.Sum) bool) {
		for !done(w.Feed("csm")) && times.Sleep(ctx, 5*time.Millisecond) == nil {
			continue
		}
	}
	config := w.Config()
	config.Sources = []aws.Source{{Kind: aws.CSM, Name: "0"}}
	wait := w.Start(ctx, config)
	await(func(a sourcetest.Sum) bool { return a.Feed.Health == model.Live })
	conn, err := net.Dial("udp", "127.0.0.1:"+regexp.MustCompile(`\d+`).FindString(w.Feed("csm").Feed.Detail))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for _, datagram := range datagrams {
		fmt.Fprint(conn, datagram)
	}
	await(func(a sourcetest.Sum) bool { return len(a.Calls) >= calls })
	cancel()
	if err := wait(); err != nil {
		t.Errorf("the end of a one-off read is %v", err)
	}
	return w.Feed("csm")
}

func datagram(kind, fqdn, key string) string {
	return fmt.Sprintf(`{"Version":1,"Type":%q,"Service":"ECS","Api":"ListTasks","Timestamp":%d,"Region":"eu-west-1","Fqdn":%q,`+
		`"AccessKey":%q,"SessionToken":"SECRETTOKEN","HttpStatusCode":400,"AwsException":"ThrottlingException"}`, kind, time.Now().UnixMilli(), fqdn, key)
}

func TestCSMNeedsNoCredentialsAndKeepsNone(t *testing.T) {
	w := &sourcetest.World{Server: awstest.Start(t), T: t}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_REGION", "")
	got := hear(t, w, 1, `{"SessionToken":"SECRETTOKEN`, datagram("ApiCall", "", "SECRETKEY"), datagram("ApiCallAttempt", "", "SECRETKEY"))
	got.WantStatus(t, model.Done, "only the clients")
	if len(got.Calls) != 1 || got.Calls[0].Outcome != model.Throttled || got.Calls[0].Target != (model.Target{Account: "local", Region: "eu-west-1"}) {
		t.Errorf("got %+v", got.Calls)
	}
	if strings.Contains(fmt.Sprint(w.Sent()), "SECRET") {
		t.Error("a batch holds credentials")
	}
}

func TestCallsAreToldApartByTheirEndpointAndTheirCredentials(t *testing.T) {
	w := &sourcetest.World{Server: awstest.Start(t), T: t}
	t.Setenv("AWS_ENDPOINT_URL_ECS", "http://127.0.0.1:2")
	own := strings.TrimPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://")
	const attempt = "ApiCallAttempt"
	calls := hear(t, w, 4, datagram(attempt, own, "A"), datagram(attempt, "localhost:2", "A"), datagram(attempt, "localhost:3", "B"),
		datagram(attempt, "ecs.eu-west-1.amazonaws.com", "B")).Calls
	var accounts []string
	for _, c := range calls {
		accounts = append(accounts, c.Target.Account)
	}
	if want := []string{awstest.Account, awstest.Account, "endpoint localhost:3", "local"}; !slices.Equal(accounts, want) {
		t.Fatalf("got %q, want %q", accounts, want)
	}
	if calls[0].Signer != calls[1].Signer || calls[1].Signer == calls[2].Signer {
		t.Errorf("signers: %+v", calls)
	}
}
