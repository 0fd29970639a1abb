// Package web is the HTTP side of `headroom serve`: the reports, the metrics, and who may ask for them.
package web

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/headroom/headroom/internal/share"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

// Data is what the reports are made from.
type Data interface {
	Snapshot(model.View) *model.Snapshot
	Seconds(model.View) iter.Seq[model.Second]
}

// Options say what is served.
type Options struct {
	Data Data
	// View returns the reports' window as of now, and their privacy.
	View func() model.View
	// Trailing is the snapshot for the metrics.
	Trailing *share.Value[*model.Snapshot]
	// Collectors are more metrics, such as the webhook's.
	Collectors []prometheus.Collector
	Version    string
}

func newHandler(l Listener, o Options) http.Handler {
	reports, guard := newReports(o), newHostGuard(l)
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", guard.before(reports.handler("html", "text/html; charset=utf-8")))
	mux.Handle("GET /"+report.JSONPath, guard.before(reports.handler("json", "application/json")))
	// These two name no caller, and scrapers reach a loopback port by many names, such as host.docker.internal.
	mux.Handle("GET /metrics", metricsHandler(o, l.ExternalURL, reports.rendering.Load))
	// A restart mends no feed, so this says only that the process runs; headroom_source_up has the rest.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })

	policy := report.ContentPolicy()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Cache-Control", "no-store")
		h.Set("Content-Security-Policy", policy)
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

// Serve answers requests until ctx ends, and then gives those in progress a moment to finish.
func Serve(ctx context.Context, listener Listener, o Options) error {
	server := &http.Server{
		Handler:           newHandler(listener, o),
		ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
