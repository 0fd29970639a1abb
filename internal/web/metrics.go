package web

import (
	"net/http"
	"net/url"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"

	"github.com/headroom/headroom/internal/share"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

// A scrape reuses what was worked out a moment ago. While a report holds the model, it takes an older snapshot instead of waiting.
const scrapeAge, scrapeAgeBehindReport = time.Second, 30 * time.Second

func metricsHandler(o Options, externalURL *url.URL, reportIsRendering func() bool) http.Handler {
	trailing := func() *model.Snapshot {
		if reportIsRendering() {
			return o.Trailing.Get(scrapeAgeBehindReport)
		}
		return o.Trailing.Get(scrapeAge)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		report.NewCollector(trailing), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		info("build", "Always 1. The labels give headroom's version, and the Go release that built it.",
			prometheus.Labels{"version": o.Version, "goversion": runtime.Version()}))
	registry.MustRegister(o.Collectors...)
	if externalURL != nil {
		registry.MustRegister(info("page", "Always 1. The url label is where people reach the report, from --external-url. Absent without that flag.",
			prometheus.Labels{"url": externalURL.String()}))
	}
	type gathered struct {
		families []*dto.MetricFamily
		err      error
	}
	latest := share.New(func() (g gathered) {
		g.families, g.err = registry.Gather()
		return g
	})
	return promhttp.HandlerFor(prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		g := latest.Get(scrapeAge)
		return g.families, g.err
	}), promhttp.HandlerOpts{})
}

func info(name, help string, labels prometheus.Labels) prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "headroom_" + name + "_info", Help: help, ConstLabels: labels}, func() float64 { return 1 })
}
