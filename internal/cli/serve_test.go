//go:build unix

package cli

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/web"
)

const throttledSeven = `headroom_throttled_total{account="111122223333",bucket="service-read",region="us-east-1"} 7`

func startServing(t *testing.T) (p *process, url string) {
	awstest.Start(t).Log(refusedCalls(7)...)
	p = newProcess(t, "headroom", "serve", "--listen", "0").onPipe()
	return p, strings.TrimSuffix(p.await(`http://127\.0\.0\.1:\d+/`), "/")
}

// fetchUntil returns the page once it holds every text wanted.
func fetchUntil(t *testing.T, url string, wanted ...string) (page string) {
	t.Helper()
	eventually(t, func() error {
		response, err := http.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s, %v", url, response.Status, err)
		}
		page = string(body)
		if slices.ContainsFunc(wanted, func(text string) bool { return !strings.Contains(page, text) }) {
			return fmt.Errorf("%s lacks some of %q:\n%s", url, wanted, page)
		}
		return nil
	})
	return page
}

func TestServe(t *testing.T) {
	p, url := startServing(t)
	fetchUntil(t, url+"/healthz", "ok")
	fetchUntil(t, url+"/metrics", throttledSeven, "headroom_bucket_capacity{", "headroom_demand_total{", "headroom_seconds_to_throttle{",
		`headroom_bucket_tokens_lowest{account="111122223333",bucket="service-read",region="us-east-1"} 0`,
		`headroom_source_up{source="cloudtrail"} 1`, `headroom_source_lag_seconds{source="cloudtrail"}`)

	newProcess(t, "headroom", "serve", "--listen", strings.TrimPrefix(url, "http://")).onPipe().wantStatus(exitFailed)
	p.terminate()
	p.wantStatus(0)
}

func TestServeShowsAndLogsADenial(t *testing.T) {
	fake, headroom := inParallel(t)
	fake.Fail("LookupEvents", awstest.Always, awstest.Denial)
	p := headroom("serve", "--listen", "0", "--source", "cloudtrail").onPipe()
	p.await("warning: .*cloudtrail:LookupEvents")
	metrics := fetchUntil(t, p.await(`http://\S+/metrics`), `headroom_source_up{source="cloudtrail"} 0`)
	if strings.Contains(metrics, "headroom_bucket_tokens") || strings.Contains(metrics, "headroom_throttled_total") {
		t.Errorf("it claims to know the buckets:\n%s", metrics)
	}
}

func TestServeLogsWarnings(t *testing.T) {
	fake, headroom := inParallel(t)
	fake.Send("not an event")
	p := headroom("serve", "--listen", "0", "--source", "sqs:"+awstest.QueueURL).onPipe()
	p.await("warning: .*other than the ECS events")
}

func TestServeLogsALimitThatNoMetricHas(t *testing.T) {
	fake, headroom := inParallel(t)
	fake.Log(awstest.Series(awstest.Record{
		Time: time.Now().Add(-10 * time.Minute), Action: "RegisterTaskDefinition", ErrorCode: "ClientException",
		ErrorMessage: "Too many concurrent attempts to create a new revision of the specified family.",
	}, 6, 0)...)
	headroom("serve", "--listen", "0").onPipe().await("warning: .*: 6 .*Two registrations")
}

func TestServeHasTheReportWithPeopleMasked(t *testing.T) {
	fake, headroom := inParallel(t)
	fake.Log(refusedCalls(7)...)
	for _, redact := range []bool{false, true} {
		p := headroom("serve", "--listen", "0", "--tz", "Asia/Tokyo", "--no-history", fmt.Sprint("--redact=", redact)).onPipe()
		url := p.await(`http://127\.0\.0\.1:\d+/`)
		metrics := fetchUntil(t, url+"metrics", "headroom_last_throttle_timestamp_seconds{", "headroom_build_info{")
		link := "?region=us-east-1&account=" + regexp.MustCompile(`account="([^"]+)"`).FindStringSubmatch(metrics)[1]
		pages := fetchUntil(t, url+link, "report: throttled", "Admin", "JST. This page reloads") + fetchUntil(t, url+"report.json", `"state": "throttled"`, "Admin")
		if strings.Contains(pages, "ana@") || strings.Contains(pages, awstest.Account) == redact || strings.Contains(p.output(), "open to the network") {
			t.Errorf("with --redact=%t:\n%s\n%s", redact, p.output(), pages)
		}
	}
}

func TestServesReportCoversSinceAndNoLessThanTheMetrics(t *testing.T) {
	_, headroom := inParallel(t)
	for since, want := range map[string]time.Duration{"2h": 2 * time.Hour, "30m": 30 * time.Minute} {
		url := headroom("serve", "--listen", "0", "--since", since).onPipe().await(`http://127\.0\.0\.1:\d+/`)
		got := gjson.Parse(fetchUntil(t, url+"report.json", `"to": "`))
		if length := got.Get("to").Time().Sub(got.Get("from").Time()); (length - want).Abs() > time.Second {
			t.Errorf("--since %s gives a window of %s", since, length)
		}
	}
}

// networkListener has an address on the network, and opens no port.
type networkListener struct{ net.Listener }

func (networkListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 9747} }

func TestServeSaysWhoCanReadTheReport(t *testing.T) {
	external, err := parseExternalURL("https://ops.example/headroom/")
	got := strings.Join(startLines(web.Listener{Listener: networkListener{}, ExternalURL: external}), "\n")
	if err != nil || !strings.Contains(got, "report at https://ops.example/headroom/\n") || !strings.Contains(got, "callers' names") {
		t.Errorf("%v: %s", err, got)
	}
	for _, typed := range []string{"ops.example", "ops.example:9747", "ftp://ops.example", "https://", "https://ana:secret@ops.example", "https://ops.example/?a", "http://a b"} {
		if _, err := parseExternalURL(typed); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", typed, err)
		}
	}
}

func TestAlertsDashboardAndManualNameTheServersOwnMetrics(t *testing.T) {
	_, headroom := inParallel(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	p := headroom("serve", "--listen", "0", "--external-url", "https://ops.example", "--webhook", receiver.URL).onPipe()
	url := p.await(`http://\S+/metrics`)
	for _, path := range []string{"monitoring/alerts.yml", "monitoring/dashboard.json", "docs/monitoring.md"} {
		content, err := os.ReadFile("../../" + path)
		names := regexp.MustCompile(`headroom_(build|page|webhook)_\w+`).FindAllString(string(content), -1)
		if err != nil || len(names) == 0 {
			t.Fatalf("%s names none of them: %v", path, err)
		}
		fetchUntil(t, url, lists.Map(names, func(name string) string { return "# TYPE " + name + " " })...)
	}
}
