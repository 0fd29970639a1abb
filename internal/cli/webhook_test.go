//go:build unix

package cli

import (
	"cmp"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/internal/dev/awstest"
)

const secretOfURL = "s3cr3t"

// receiver answers with the status that it is set to, and echoes the secret. With status 0 it keeps the sender waiting.
type receiver struct {
	url      string
	status   atomic.Int32
	tries    atomic.Int32
	accepted chan gjson.Result
}

func newReceiver(t *testing.T, status int32) *receiver {
	r := &receiver{accepted: make(chan gjson.Result, 100)}
	r.status.Store(status)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.tries.Add(1)
		for r.status.Load() == 0 && request.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		status := int(cmp.Or(r.status.Load(), http.StatusGatewayTimeout))
		if status == http.StatusOK {
			r.accepted <- gjson.ParseBytes(body)
		}
		http.Error(w, request.RequestURI, status)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/" + secretOfURL
	return r
}

// next returns the next message that was accepted, which must be of a kind.
func (r *receiver) next(t *testing.T, kind string) (body gjson.Result) {
	t.Helper()
	select {
	case body = <-r.accepted:
	case <-time.After(patience):
	}
	if body.Get("event").String() != kind {
		t.Fatalf("the webhook got %q, want %s", body.Raw, kind)
	}
	return body
}

// wantNoSecret looks in what an ended process printed, and in every file that it wrote.
func wantNoSecret(t *testing.T, p *process) {
	t.Helper()
	all, files := p.output(), os.DirFS(p.cmd.Dir)
	err := fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(files, path) // a folder has none
		all += path + string(content)
		return err
	})
	if err != nil || strings.Contains(all, secretOfURL) {
		t.Errorf("the URL got out (%v):\n%s", err, all)
	}
}

func TestServeOutlastsAWebhookThatIsSlowAndThenFails(t *testing.T) {
	fake, headroom := inParallel(t)
	fake.Log(burst(awstest.Region, "<!channel>")...)
	r := newReceiver(t, 0)
	p := headroom("serve", "--listen", "0", "--webhook", r.url, "--debug", "debug.log", "--record", "night.jsonl").onPipe()
	metrics := p.await(`http://\S+/metrics`)
	fetchUntil(t, metrics, "headroom_webhook_waiting 2", "headroom_webhook_delivered_total 0")

	r.status.Store(http.StatusServiceUnavailable)
	fetchUntil(t, metrics, "headroom_webhook_up 0", "headroom_webhook_failures_total 2", `headroom_source_up{source="cloudtrail"} 1`)

	r.status.Store(http.StatusOK)
	if text := r.next(t, "throttled").Get("text").String(); !strings.Contains(text, "&lt;!channel&gt;") || strings.Contains(text, "<") {
		t.Errorf("the caller's name is not text in:\n%s", text)
	}
	r.next(t, "recovered")
	fetchUntil(t, metrics, "headroom_webhook_up 1", "headroom_webhook_delivered_total 2", "headroom_webhook_waiting 0")
	p.terminate()
	p.wantStatus(0)
	if log := p.output(); strings.Count(log, "The webhook is failing") != 1 || strings.Count(log, "The webhook works again") != 1 {
		t.Errorf("want the start and the end of the failure once each in:\n%s", log)
	}
	wantNoSecret(t, p)
}

func TestARejectedMessageIsSentByTheNextRun(t *testing.T) {
	fake, headroom := inParallel(t)
	fake.Log(burst(awstest.Region, "deploy")...)
	r := newReceiver(t, http.StatusNotFound)
	first := headroom("serve", "--listen", "0", "--webhook", r.url).onPipe()
	first.await("not sent to the webhook, because it answered 404 Not Found: RECOVERED")
	first.terminate()
	first.wantStatus(0)

	r.status.Store(http.StatusOK)
	second := headroom(first.cmd.Args[1:]...)
	second.cmd.Env = first.cmd.Env
	second.onPipe()
	r.next(t, "throttled")
}

func TestTheConsoleShowsAFailingWebhookAndSendsItNoPerson(t *testing.T) {
	fake, headroom := inParallel(t)
	fake.Log(burst(awstest.Region, "AWSReservedSSO_Admin_0123456789abcdef")...)
	r := newReceiver(t, http.StatusBadGateway)
	p := headroom()
	p.cmd.Env = append(p.cmd.Env, webhookVariable+"="+r.url)
	p.onTerminal().await("502 Bad Gateway")
	r.status.Store(http.StatusOK)
	if body := r.next(t, "throttled").Raw; strings.Contains(body, "example.com") || !strings.Contains(body, "person-") {
		t.Errorf("the person is not masked in %s", body)
	}
	p.press("q")
	p.wantStatus(0)
	wantNoSecret(t, p)
}

func TestCommandsThatAnswerOnceSendNothing(t *testing.T) {
	fake, headroom := inParallel(t)
	fake.Log(burst(awstest.Region, "deploy")...)
	r, folder := newReceiver(t, http.StatusOK), t.TempDir()
	config, recording := filepath.Join(folder, "config.toml"), filepath.Join(folder, "night.jsonl")
	if err := os.WriteFile(config, []byte("webhook = '"+r.url+"'"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"watch", "--record", recording}, {"report", recording}, {"check", recording}, {"replay", recording}} {
		p := headroom(append(args, "--config", config)...).onPipe()
		p.await("(?i)throttled 30 calls")
		p.wait()
		wantNoSecret(t, p)
	}
	if n := r.tries.Load(); n > 0 {
		t.Errorf("the webhook was tried %d times", n)
	}
}
