package web

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func TestPathsMethodsAndHeaders(t *testing.T) {
	h := newEstate(sweep(1, "sweeper", 130)).handler()
	for _, c := range []struct {
		method, path string
		status       int
		contentType  string
	}{
		{"GET", "/", 200, "text/html; charset=utf-8"}, {"HEAD", "/", 200, "text/html"}, {"GET", "/report.json", 200, "application/json"},
		{"GET", "/metrics", 200, "text/plain"}, {"GET", "/healthz", 200, "text/plain"},
		{"GET", "/index.html", 404, "text/plain"}, {"GET", "/report.json/x", 404, "text/plain"},
		{"POST", "/", 405, "text/plain"}, {"DELETE", "/report.json", 405, "text/plain"}, {"POST", "/metrics", 405, "text/plain"},
	} {
		got := ask(h, c.method, "localhost", c.path)
		header := got.Header()
		if got.Code != c.status || !strings.HasPrefix(header.Get("Content-Type"), c.contentType) ||
			header.Get("Cache-Control") != "no-store" || header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s %s: %d %v", c.method, c.path, got.Code, header)
		}
	}
}

func TestThePolicyAllowsThePagesStyleAndNothingElse(t *testing.T) {
	got := ask(newEstate(sweep(1, "sweeper", 130)).handler(), http.MethodGet, "localhost", "/")
	policy, page := got.Header().Get("Content-Security-Policy"), got.Body.String()
	styles := regexp.MustCompile(`(?s)<style>(.*?)</style>`).FindAllStringSubmatch(page, -1)
	if len(styles) != 1 {
		t.Fatalf("%d style sheets", len(styles))
	}
	sum := sha256.Sum256([]byte(styles[0][1]))
	wantAll(t, policy, "default-src 'none'", "frame-ancestors 'none'", "'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'")
	wantNone(t, policy, "unsafe")
	wantNone(t, page, " style=", "<script")
}

func TestOnLoopbackOnlyThisMachinesNamesGetTheReports(t *testing.T) {
	e := newEstate(sweep(1, "sweeper", 130))
	h := e.handler()
	for _, host := range []string{"site.example", "site.example:9747", "localhost.site.example", "127.0.0.1.site.example:9747", "notlocalhost", "192.0.2.1:9747", "[::2]"} {
		for _, path := range []string{"/", "/report.json"} {
			got := ask(h, http.MethodGet, host, path)
			if got.Code != http.StatusForbidden {
				t.Errorf("%s%s: %d", host, path, got.Code)
			}
			wantAll(t, got.Body.String(), "Host", host, "localhost", "--external-url")
		}
		wantAll(t, ask(h, http.MethodGet, host, "/metrics").Body.String(), "headroom_throttled_total{")
		wantAll(t, ask(h, http.MethodGet, host, "/healthz").Body.String(), "ok\n")
	}
	if n := e.reports.Load(); n > 0 {
		t.Errorf("refused requests cost %d snapshots", n)
	}
	for _, host := range []string{"localhost", "LocalHost:8080", "localhost.:1", "127.0.0.1", "127.0.0.2:9747", "[::1]", "[::1]:19747"} {
		wantAll(t, ask(h, http.MethodGet, host, "/").Body.String(), "sweeper")
	}
}

func TestNamesThatTheUserGaveAreAllowed(t *testing.T) {
	named, proxied := listenerAt("127.0.1.1"), listenerAt("::1")
	named.Host, proxied.ExternalURL = "Box", &url.URL{Scheme: "https", Host: "Headroom.example:8443"}
	for i, c := range []struct {
		listener Listener
		host     string
		status   int
	}{
		{named, "box:9747", 200}, {named, "site.example", 403}, {proxied, "headroom.example", 200}, {proxied, "localhost", 200}, {proxied, "site.example", 403},
		{listenerAt("0.0.0.0"), "site.example", 200}, {listenerAt("192.0.2.1"), "site.example", 200},
	} {
		if got := ask(newHandler(c.listener, newEstate().options()), http.MethodGet, c.host, "/"); got.Code != c.status {
			t.Errorf("%d, %s: got %d, want %d", i, c.host, got.Code, c.status)
		}
	}
}

func TestMetricsSayWhichBuildThisIsAndWhereItsPageIs(t *testing.T) {
	l := listenerAt("127.0.0.1")
	plain := get(newHandler(l, newEstate().options()), "/metrics")
	wantAll(t, plain, `headroom_build_info{goversion="go`, `version="1.2.3"} 1`)
	wantNone(t, plain, "headroom_page_info")
	l.ExternalURL = &url.URL{Scheme: "https", Host: "ops.example", Path: "/headroom"}
	wantAll(t, get(newHandler(l, newEstate().options()), "/metrics"), `headroom_page_info{url="https://ops.example/headroom"} 1`)
}
