package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

func TestTheReportsAreThoseOfTheCommand(t *testing.T) {
	e := newEstate(sweep(1, "sweeper", 130), sweep(2, "<b>calm", 10))
	written := func(name string) string {
		var out strings.Builder
		view := report.Named(name).View(halfAnHour())
		if err := report.Named(name).Traffic(&out, report.Traffic{Snapshot: e.Snapshot(view), Seconds: e.Seconds(view)}, report.Options{}); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	if got, want := get(e.handler(), "/report.json"), written("json"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	page := get(e.handler(), "/")
	wantAll(t, page, `<meta http-equiv="refresh" content="30">`, "As of 2026-05-04 09:30:00 UTC.", `href="report.json"`)
	if got, want := regexp.MustCompile(`(?s)<meta http-equiv="refresh".*?\n|<nav>.*</nav>\n`).ReplaceAllString(page, ""), written("html"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALinkLandsOnItsAccountAndRegion(t *testing.T) {
	e := newEstate(sweep(0, "mild", 115))
	for n := 1; n <= 12; n++ { // more than the whole report tells in full
		_ = e.Add(sweep(n, fmt.Sprintf("worse%c", 'a'+n), 200))
	}
	h, query := e.handler(), "?account=111122200000&region=eu-west-1"
	wantAll(t, get(h, "/"), `href="./`+strings.ReplaceAll(query, "&", "&amp;")+`"`)
	page := get(h, "/"+query)
	wantAll(t, page, "<title>ECS throttling report: throttled", "mild", "<dt>Fix</dt>", "<svg", `href="./"`, `href="report.json?account=111122200000`)
	wantNone(t, page, "worse", place(1).Account)
	for query, want := range map[string]int64{query: 1, "?account=111122200003": 1, "?region=eu-west-1": 13, "?account=&region=": 13, "?region=us-east-1": 0} {
		got := gjson.Parse(get(h, "/report.json"+query))
		if targets, feeds := got.Get("targets.#").Int(), got.Get("feeds.#").Int(); targets != want || feeds != want {
			t.Errorf("%s has %d accounts and %d sources, want %d", query, targets, feeds, want)
		}
	}
	missing := get(h, `/?account=%22%3E%3Cb%3E`)
	wantAll(t, missing, "report: unknown", "There is no data for that account and Region.", `href="./"`)
	wantNone(t, missing, "<b>")
}

func TestNothingReadsOKWhileASourceLoadsOrFails(t *testing.T) {
	beside := func(f model.Feed) []model.Batch {
		f.Name = "second"
		return []model.Batch{sweep(1, "calm", 10), {Feed: f}}
	}
	history := sweep(1, "calm", 10)
	history.Feed = model.Feed{}
	for name, c := range map[string]struct {
		batches []model.Batch
		state   string
		reload  int
	}{
		"nothing yet":       {nil, "unknown", 5},
		"only the history":  {[]model.Batch{history}, "unknown", 5},
		"loading":           {beside(model.Feed{Target: place(1), Shows: model.ShowsTotals}), "unknown", 5},
		"a log group loads": {beside(model.Feed{Shows: model.ShowsCalls}), "unknown", 5},
		"denied":            {beside(model.Feed{Target: place(1), Shows: model.ShowsCalls, Health: model.Denied}), "unknown", 30},
		"stale":             {beside(model.Feed{Target: place(1), Shows: model.ShowsTotals, Health: model.Stale}), "unknown", 30},
		"optional":          {beside(model.Feed{Target: place(1), Shows: model.ShowsTotals, Health: model.Denied, NotAllowed: true}), "ok", 30},
		"only quotas":       {beside(model.Feed{Target: place(1), Health: model.Stale}), "ok", 30},
		"trouble shows":     {append(beside(model.Feed{Target: place(1), Shows: model.ShowsTotals}), sweep(1, "sweeper", 130)), "throttled", 5},
	} {
		t.Run(name, func(t *testing.T) {
			h := newEstate(c.batches...).handler()
			wantAll(t, get(h, "/"), `<header class="`+c.state+`"`, fmt.Sprintf(`"refresh" content="%d"`, c.reload))
			if got := gjson.Get(get(h, "/report.json"), "state").String(); got != c.state {
				t.Errorf("JSON says %s", got)
			}
		})
	}
}

func TestAHundredReadersCostOneSnapshotAndOneRendering(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate(sweep(1, "sweeper", 130))
		h := e.handler()
		costs := func(want int32) {
			t.Helper()
			if reports, charts, trailing := e.reports.Load(), e.charts.Load(), e.trailing.Load(); reports != want || charts != want || trailing != want {
				t.Errorf("%d snapshots, %d renderings and %d snapshots for metrics; want %d of each", reports, charts, trailing, want)
			}
		}
		for round := range int32(2) {
			time.Sleep(time.Hour)
			costs(round)
			var readers sync.WaitGroup
			for i := range 100 {
				readers.Go(func() { wantAll(t, get(h, fmt.Sprint("/?ignored=", i)), "sweeper") })
				readers.Go(func() { wantAll(t, get(h, "/metrics"), "headroom_throttled_total{") })
			}
			readers.Wait()
			costs(round + 1)
		}
	})
}

func TestASlowReportIsReusedForLonger(t *testing.T) {
	for took, reused := range map[time.Duration]time.Duration{0: 2 * time.Second, 3 * time.Second: 12 * time.Second, time.Minute: 20 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			e := newEstate()
			e.duringReport = func() { time.Sleep(took) }
			h := e.handler()
			for i, wait := range []time.Duration{0, reused - time.Millisecond, time.Millisecond} {
				time.Sleep(wait)
				if get(h, "/"); int(e.reports.Load()) != 1+i/2 {
					t.Errorf("one that took %s was made %d times by request %d", took, e.reports.Load(), i)
				}
			}
		})
	}
}

func TestAScrapeDoesNotAskTheModelWhileAReportHasIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate(sweep(1, "sweeper", 130))
		e.duringReport = func() { time.Sleep(time.Minute) }
		h := e.handler()
		get(h, "/metrics")
		go get(h, "/")
		for i, wait := range []time.Duration{15 * time.Second, 30 * time.Second, 20 * time.Second} { // behind it, too old, and after it
			time.Sleep(wait)
			if get(h, "/metrics"); int(e.trailing.Load()) != i+1 {
				t.Errorf("%d snapshots by scrape %d", e.trailing.Load(), i)
			}
		}
	})
}

// stalledReader takes no bytes until it is released.
type stalledReader struct {
	http.ResponseWriter
	release chan struct{}
}

func (s stalledReader) Write(b []byte) (int, error) {
	<-s.release
	return len(b), nil
}

func TestAStalledReaderHoldsUpNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, release := newEstate(sweep(1, "sweeper", 130)), make(chan struct{})
		defer close(release)
		h := e.handler()
		for _, path := range []string{"/", "/report.json", "/metrics"} {
			go h.ServeHTTP(stalledReader{httptest.NewRecorder(), release}, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
		}
		time.Sleep(time.Minute)
		_ = e.Add(sweep(2, "newcomer", 200))
		for _, path := range []string{"/", "/report.json", "/metrics"} {
			wantAll(t, get(h, path), place(2).Account)
		}
	})
}

func TestOnlyTheLatestReportsAreKept(t *testing.T) {
	r := newReports(newEstate().options())
	whole := r.keep(subject{format: "html"})
	for n := range 10 * mostKept {
		if r.keep(subject{"html", place(n)}); r.keep(subject{format: "html"}) != whole || len(r.kept) > mostKept {
			t.Fatalf("after %d places, %d are kept, or the one in use was dropped", n, len(r.kept))
		}
	}
}

func TestTheGaugeOfHeadroomIsTheReportsFigure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate(sweep(1, "sweeper", 130), sweep(2, "calm", 10))
		h := e.handler()
		for range 2 {
			metrics, buckets := get(h, "/metrics"), gjson.Get(get(h, "/report.json"), "buckets").Array()
			for _, b := range buckets {
				wantAll(t, metrics, fmt.Sprintf("headroom_bucket_headroom_ratio{account=%q,bucket=\"service-read\",region=\"eu-west-1\"} %s\n", b.Get("account").Str, b.Get("headroom").Raw))
			}
			if n := strings.Count(metrics, "headroom_bucket_headroom_ratio{"); n != 2 || len(buckets) != 2 {
				t.Errorf("%d gauges for %d buckets with calls", n, len(buckets))
			}
			_ = e.Add(sweep(2, "late", 30)) // the account that is not in focus
			time.Sleep(time.Minute)
		}
	})
}

func TestPartOfTheTrafficProvesOnlyALackOfHeadroom(t *testing.T) {
	little, much := sweep(1, "calm", 10), sweep(2, "sweeper", 200)
	little.Covered.From, much.Covered.From = now.Add(-15*time.Minute), now.Add(-15*time.Minute)
	metrics := get(newEstate(little, much).handler(), "/metrics")
	wantNone(t, metrics, `headroom_ratio{account="`+place(1).Account)
	wantAll(t, metrics, `headroom_ratio{account="`+place(2).Account)
}
