package webhook

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"
)

const secretPath = "/services/SECRET?token=SECRET"

// tryOnce posts with the real client, and returns the reason for any failure.
func tryOnce(t *testing.T, server string, timeout time.Duration) string {
	t.Helper()
	to, err := url.Parse(server + secretPath)
	if err != nil {
		t.Fatal(err)
	}
	p := newPoster(to, nil)
	p.timeout = timeout
	if f := p.post(t.Context(), []byte("{}")); f != nil {
		return f.reason
	}
	return ""
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestPostsJSON(t *testing.T) {
	got := make(chan string, 1)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, password, _ := r.BasicAuth()
		got <- fmt.Sprintln(r.Method, r.RequestURI, r.Header.Get("Content-Type"), user, password, string(body))
		w.WriteHeader(http.StatusNoContent)
	})
	if reason := tryOnce(t, strings.Replace(server, "//", "//me:word@", 1), time.Minute); reason != "" {
		t.Fatal(reason)
	}
	want(t, "request", []string{<-got}, "POST "+secretPath+" application/json me word {}\n")
}

func TestFailuresAreToldWithoutTheURL(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	redirect := func(status int) string {
		return serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere+secretPath, status) })
	}
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, http.StatusNotFound) })
	revoked := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no_service", http.StatusNotFound) })
	broken := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	gone := httptest.NewServer(nil)
	gone.Close()

	for _, c := range []struct{ server, reason string }{
		{gone.URL, "its server cannot be reached"},
		{broken, "the connection broke before it answered"},
		{untrusted.URL, "its TLS certificate is not trusted"},
		{strings.Replace(echo, "http", "https", 1), "its server does not speak HTTPS"},
		{echo, "it answered 404 Not Found"},
		{revoked, "it answered 404 Not Found (no_service)"},
		{redirect(http.StatusFound), "it answered with a redirect (302), which headroom does not follow"},
		{redirect(http.StatusPermanentRedirect), "it answered with a redirect (308), which headroom does not follow"},
	} {
		want(t, "reason", []string{tryOnce(t, c.server, time.Minute)}, c.reason)
	}

	unknownHost := &url.Error{Op: "Post", URL: secretPath, Err: &net.OpError{Op: "dial", Err: &net.DNSError{Name: "SECRET.test"}}}
	want(t, "reason", []string{explainError(unknownHost)}, "its host name was not found")
}

func TestSilentServerTimesOut(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	want(t, "reason", []string{tryOnce(t, server, time.Second)}, "it did not answer within 1s")
}
