package webhook

import "github.com/prometheus/client_golang/prometheus"

// metrics have no labels, so that nothing of the URL can reach them.
var metrics = []struct {
	desc  *prometheus.Desc
	kind  prometheus.ValueType
	value func(Status) int
}{
	{describe("up", "0 if the last try to post to the webhook failed, else 1."), prometheus.GaugeValue, up},
	{describe("waiting", "Messages that wait to be posted to the webhook."), prometheus.GaugeValue, func(s Status) int { return s.Waiting }},
	{describe("delivered_total", "Messages that the webhook accepted."), prometheus.CounterValue, func(s Status) int { return s.Delivered }},
	{describe("dropped_total", "Messages for the webhook that were given up."), prometheus.CounterValue, func(s Status) int { return s.Dropped }},
	{describe("failures_total", "Tries to post to the webhook that failed."), prometheus.CounterValue, func(s Status) int { return s.FailedTries }},
}

func describe(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("headroom_webhook_"+name, help, nil, nil)
}

func up(s Status) int {
	if s.Failing() {
		return 0
	}
	return 1
}

// Describe implements prometheus.Collector.
func (s *Sender) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(s, out) }

// Collect implements prometheus.Collector.
func (s *Sender) Collect(out chan<- prometheus.Metric) {
	status := s.Status()
	for _, m := range metrics {
		out <- prometheus.MustNewConstMetric(m.desc, m.kind, float64(m.value(status)))
	}
}
