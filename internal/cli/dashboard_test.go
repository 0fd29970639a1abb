//go:build unix && integration

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/internal/dev/awstest"
)

// serveTrouble starts `serve` on an account with something for every panel and alert, and returns its address.
func serveTrouble(t *testing.T, fake *awstest.Server) string {
	now := time.Now().Truncate(time.Second)
	var records []awstest.Record
	for sweep := range 25 {
		at := now.Add(-time.Duration(sweep) * time.Minute)
		records = slices.Concat(records, awstest.Series(awstest.Record{Time: at, Action: "RegisterTaskDefinition"}, 20, 0),
			awstest.Series(awstest.Record{Time: at, Action: "RegisterTaskDefinition", ErrorCode: "ThrottlingException"}, 5, 0))
	}
	at := now.Add(-5 * time.Minute)
	records = append(records, awstest.Series(awstest.Record{Time: at, Service: "ssm", Action: "GetParameters", ErrorCode: "ThrottlingException"}, 50, 0)...)
	records = append(records, awstest.Record{Time: at, Action: "RunTask", Response: map[string]any{
		"failures": []any{map[string]any{"reason": "Capacity is unavailable at this time. Please try again later"}},
	}})
	for _, r := range records {
		fake.PutLog(r.JSON(), r.Time, r.Time)
	}
	p := newProcess(t, "headroom", "serve", "--listen", "0", "--source", "logs:"+awstest.LogGroup).onPipe()
	return strings.TrimPrefix(p.await(`http://127\.0\.0\.1:\d+`), "http://")
}

// startPrometheus scrapes an address each second with the project's alerts, and returns a way to query it as of a moment.
func startPrometheus(t *testing.T, scraped string) func(query string, at time.Time) []gjson.Result {
	alerts, err := filepath.Abs("../../monitoring/alerts.yml")
	config := filepath.Join(t.TempDir(), "prometheus.yml")
	if err == nil {
		err = os.WriteFile(config, fmt.Appendf(nil, "global: {scrape_interval: 1s, evaluation_interval: 1s}\nrule_files: [%q]\n"+
			"scrape_configs: [{job_name: headroom, static_configs: [{targets: [%q]}]}]\n", alerts, scraped), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	p := newProcess(t, "prometheus", "--config.file", config, "--web.listen-address", "127.0.0.1:0", "--storage.tsdb.path", "data").onPipe()
	address := strings.TrimPrefix(p.await(`address=127\.0\.0\.1:[1-9]\d*`), "address=")
	p.await("ready to receive")
	return func(query string, at time.Time) []gjson.Result {
		t.Helper()
		response, err := http.PostForm("http://"+address+"/api/v1/query", url.Values{"query": {query}, "time": {at.Format(time.RFC3339Nano)}})
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %v %s", query, err, body)
		}
		return gjson.GetBytes(body, "data.result").Array()
	}
}

func readDashboard(t *testing.T) gjson.Result {
	text, err := os.ReadFile("../../monitoring/dashboard.json")
	if err != nil {
		t.Fatal(err)
	}
	return gjson.ParseBytes(text)
}

func TestAnEmptyPanelClaimsNoHealth(t *testing.T) {
	for _, text := range readDashboard(t).Get("panels.#.fieldConfig.defaults.noValue").Array() {
		if text.String() != "unknown" && text.String() != "no metrics" {
			t.Errorf("with serve down, a panel says %q", text)
		}
	}
}

func TestOnPrometheusTheForecastPanelIsCalmOnlyWhenEveryBucketIsKnown(t *testing.T) {
	series := func(metric, bucket, rest string) string {
		return fmt.Sprintf("headroom_%s{account=\"1\",region=\"r\",bucket=%q%s\n", metric, bucket, rest)
	}
	page := "headroom_account_info{account=\"1\",name=\"shop\"} 1\n" + series("seconds_to_throttle", "calm", "} +Inf") +
		series("seconds_to_throttle", "draining", "} 90") + series("bucket_state", "unread", `,state="unknown"} 1`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
	defer server.Close()
	query := startPrometheus(t, server.Listener.Addr().String())
	// The queries are as of a scrape that worked, since a later one that times out hides the series.
	var scraped time.Time
	eventually(t, func() error {
		for _, s := range query("timestamp(headroom_account_info)", time.Now()) {
			scraped = time.UnixMilli(int64(math.Round(1000 * s.Get("value.1").Float())))
			return nil
		}
		return errors.New("nothing was scraped")
	})
	panel := readDashboard(t).Get(`panels.#(title=="Time to throttle")`)
	for buckets, want := range map[string]string{"calm": "none expected", "calm|unread": "", "absent": "", "calm|draining": "90", ".*": "90"} {
		var shown []string
		for _, s := range query(strings.NewReplacer("$account", ".*", "$region", ".*", "$bucket", buckets).Replace(panel.Get("targets.0.expr").String()), scraped) {
			value := s.Get("value.1").String()
			shown = append(shown, cmp.Or(panel.Get("fieldConfig.defaults.mappings.0.options."+value+".text").String(), value))
		}
		if got := strings.Join(shown, ", "); got != want {
			t.Errorf("%s: got %q, want %q", buckets, got, want)
		}
	}
}

func TestPrometheusAnswersEveryPanel(t *testing.T) {
	dashboard, fake := readDashboard(t), awstest.Start(t)
	query := startPrometheus(t, serveTrouble(t, fake))

	// wanted has the labels that each query's series must have. Variables are filled in as Grafana does it.
	wanted := map[string][]string{`ALERTS{alertname="HeadroomThrottled"}`: nil, `ALERTS{alertname="HeadroomLaunchesLost"}`: nil}
	fill := strings.NewReplacer("$account", awstest.Account, "$region", awstest.Region, "$bucket", ".*", "$__rate_interval", "1m")
	labelUse := regexp.MustCompile(`(?:{{|__field\.labels\.)(\w+)`) // in a legend or a link
	for _, panel := range dashboard.Get("panels").Array() {
		for _, target := range panel.Get("targets").Array() {
			expr := fill.Replace(target.Get("expr").String())
			for _, label := range labelUse.FindAllStringSubmatch(target.Get("legendFormat").String()+panel.Get("fieldConfig.defaults.links").Raw, -1) {
				wanted[expr] = append(wanted[expr], label[1])
			}
		}
	}
	for _, variable := range dashboard.Get(`templating.list.#(type=="query")#.query`).Array() {
		parts := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(variable.String())
		wanted[parts[1]] = append(wanted[parts[1]], parts[2])
	}
	if panels := dashboard.Get("panels.#").Int(); int64(len(wanted)) < panels {
		t.Fatalf("%d queries for %d panels", len(wanted), panels)
	}
	for deadline := time.Now().Add(patience); len(wanted) > 0; time.Sleep(time.Second) {
		// Rates need calls that arrive between two scrapes.
		now := time.Now()
		fake.PutLog(awstest.Record{Time: now, Action: "ListClusters", ErrorCode: "ThrottlingException"}.JSON(), now, now)
		for expr, labels := range wanted {
			series := query(expr, now)
			if len(series) > 0 && !slices.ContainsFunc(labels, func(label string) bool { return !series[0].Get("metric." + label).Exists() }) {
				delete(wanted, expr)
			} else if now.After(deadline) {
				t.Errorf("%s gave %v, want series with the labels %v", expr, series, labels)
				delete(wanted, expr)
			}
		}
	}
}
