// Package web is the HTTP side of `headroom serve`. It reaches data only through the functions in its Options.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/headroom/headroom/internal/share"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

// Options say what is served.
type Options struct {
	// Trailing is the snapshot for the metrics.
	Trailing *share.Value[*model.Snapshot]
	// Collectors are more metrics, such as the webhook's.
	Collectors []prometheus.Collector
}

func newHandler(o Options) http.Handler {
	registry := prometheus.NewRegistry()
	trailing := func() *model.Snapshot { return o.Trailing.Get(time.Second) }
	registry.MustRegister(report.NewCollector(trailing), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(o.Collectors...)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	// A restart mends no feed, so this says only that the process runs; headroom_source_up has the rest.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /{$}", http.RedirectHandler("/metrics", http.StatusFound))
	return mux
}

// Serve answers requests until ctx ends, and then gives those in progress a moment to finish.
func Serve(ctx context.Context, listener net.Listener, o Options) error {
	server := &http.Server{Handler: newHandler(o), ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute}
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
