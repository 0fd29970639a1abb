package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

const loopback = "127.0.0.1"

func serveCommand() command {
	listenFlag := func(set *pflag.FlagSet, o *options) {
		set.StringVar(&o.listen, "listen", loopback+":9747", "serve on `ADDRESS`: HOST:PORT, or PORT for loopback")
	}
	return command{
		name:    "serve",
		summary: "Serve Prometheus metrics, with no console",
		about:   "Serves /metrics and /healthz until SIGTERM or Ctrl+C. There is no authentication.",
		examples: []example{
			{"headroom serve", "on loopback"},
			{"headroom serve --listen 0.0.0.0:9747 --source logs:my-trail --source cloudwatch", "in a container"},
		},
		flags: []flagGroup{
			listenFlag, targetFlags, sourceFlag, athenaFlags, sinceFlag, horizonFlag, recordFlag, historyFlag, limitFlags, generalFlags,
		},
		run: runServe,
	}
}

func runServe(ctx context.Context, inv *invocation, _ []string) error {
	address := inv.listen
	if !strings.Contains(address, ":") {
		address = net.JoinHostPort(loopback, address)
	}
	_, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return usagef("--listen %q is neither HOST:PORT nor PORT, with a port of at most 65535", inv.listen)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	run, err := inv.connect(ctx)
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	inv.stderr.line(fmt.Sprintf("headroom: serving http://%s/metrics", listener.Addr()))
	// The window is twice CloudTrail's worst delay, so a late record or a spike between scrapes still shows.
	trailing := func() *model.Snapshot {
		view := run.trailingView(model.LiveWindow)
		view.ChartSpan = time.Second // a console's view, which spares the callers and fixes that no metric has
		return run.Snapshot(view)
	}
	log := newRunLog(inv)
	return follow(ctx, run.Loop, tap(run.feeds, log.see), func(ctx context.Context) error {
		go log.warnUntilDone(ctx, trailing)
		return serveUntilDone(ctx, listener, metricsHandler(trailing))
	})
}

func metricsHandler(trailing func() *model.Snapshot) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(report.NewCollector(trailing), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	// A restart mends no feed, so this says only that the process runs; headroom_source_up has the rest.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /{$}", http.RedirectHandler("/metrics", http.StatusFound))
	return mux
}

func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute}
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
