package awstest

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/aws/smithy-go/encoding/cbor"
)

// metric is a series of AWS/Usage, the same in every account and Region.
type metric struct{ name, service, kind, resource, class string }

type metrics struct {
	points   map[metric]map[int64]float64 // by the Unix time of their minute
	unlisted []string                     // actions
}

// SetCallCount sets CloudWatch's count of an action's calls in a minute.
func (s *Server) SetCallCount(action string, minute time.Time, calls int) {
	s.setPoint(callCount(action), minute, float64(calls))
}

// Count adds records of ECS calls to CloudWatch's totals.
func (s *Server) Count(records ...Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range records {
		if r.source() == "ecs" {
			s.series(callCount(r.Action))[r.Time.Truncate(time.Minute).Unix()]++
		}
	}
}

// HideSeries keeps an action out of ListMetrics, as AWS does with a new series for up to 15 minutes.
func (s *Server) HideSeries(action string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.metrics.unlisted = append(s.metrics.unlisted, action)
}

func callCount(action string) metric { return metric{"CallCount", "ECS", "API", action, "None"} }

// SetVCPUs sets how many on-demand Fargate vCPUs were in use in a minute.
func (s *Server) SetVCPUs(minute time.Time, inUse float64) {
	s.setPoint(metric{"ResourceCount", "Fargate", "Resource", "vCPU", "Standard/OnDemand"}, minute, inUse)
}

func (s *Server) setPoint(m metric, minute time.Time, value float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.series(m)[minute.Truncate(time.Minute).Unix()] = value
}

func (s *Server) series(m metric) map[int64]float64 {
	if s.metrics.points == nil {
		s.metrics.points = map[metric]map[int64]float64{}
	}
	if s.metrics.points[m] == nil {
		s.metrics.points[m] = map[int64]float64{}
	}
	return s.metrics.points[m]
}

type metricInput struct {
	MetricName string
	Dimensions []struct{ Name, Value string }
}

func (in metricInput) metric() metric {
	value := map[string]string{}
	for _, d := range in.Dimensions {
		value[d.Name] = d.Value
	}
	return metric{in.MetricName, value["Service"], value["Type"], value["Resource"], value["Class"]}
}

// minutes returns the times of a series' points in a span, oldest first. A minute is published once it has ended.
func (s *Server) minutes(m metric, from, to float64) []int64 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.metrics.points[m])), func(minute int64) bool {
		return minute < int64(from)/60*60 || float64(minute) >= to || minute+60 > s.now().Unix()
	})
}

func (s *Server) listMetrics(r Request) any {
	in := input[struct {
		metricInput
		RecentlyActive string
	}](r)
	wanted, listed, reach := in.metric(), cbor.List{}, 14*24*time.Hour
	if in.RecentlyActive != "" {
		reach = 3 * time.Hour
	}
	for m := range s.metrics.points {
		if m.name != wanted.name || m.service != wanted.service || slices.Contains(s.metrics.unlisted, m.resource) {
			continue
		}
		if newest := slices.Max(slices.Collect(maps.Keys(s.metrics.points[m]))); r.Time.Sub(time.Unix(newest, 0)) > reach {
			continue
		}
		var dimensions cbor.List
		for name, value := range map[string]string{"Service": m.service, "Type": m.kind, "Resource": m.resource, "Class": m.class} {
			dimensions = append(dimensions, cbor.Map{"Name": cbor.String(name), "Value": cbor.String(value)})
		}
		listed = append(listed, cbor.Map{"Namespace": cbor.String("AWS/Usage"), "MetricName": cbor.String(m.name), "Dimensions": dimensions})
	}
	return cbor.Map{"Metrics": listed}
}

func (s *Server) getMetricStatistics(r Request) any {
	in := input[struct {
		metricInput
		StartTime, EndTime float64
		Statistics         []string
	}](r)
	if in.EndTime-in.StartTime > 1440*60 || len(in.Statistics) != 1 {
		return invalid("InvalidParameterCombination", "Ask for one statistic and at most 1,440 points")
	}
	points := cbor.List{}
	for _, minute := range s.minutes(in.metric(), in.StartTime, in.EndTime) {
		points = append(points, cbor.Map{"Timestamp": timestamp(minute), in.Statistics[0]: cbor.Float64(s.metrics.points[in.metric()][minute])})
	}
	return cbor.Map{"Datapoints": points}
}

// getMetricData answers 20 queries a page, newest point first.
func (s *Server) getMetricData(r Request) any {
	in := input[struct {
		StartTime, EndTime float64
		NextToken          string
		MetricDataQueries  []struct {
			ID         string
			MetricStat struct{ Metric metricInput }
		}
	}](r)
	queries, next := page(in.MetricDataQueries, in.NextToken, 0, 20)
	results := cbor.List{}
	for _, q := range queries {
		m, times, values := q.MetricStat.Metric.metric(), cbor.List{}, cbor.List{}
		for _, minute := range slices.Backward(s.minutes(m, in.StartTime, in.EndTime)) {
			times, values = append(times, timestamp(minute)), append(values, cbor.Float64(s.metrics.points[m][minute]))
		}
		results = append(results, cbor.Map{"Id": cbor.String(q.ID), "StatusCode": cbor.String("Complete"), "Timestamps": times, "Values": values})
	}
	answer := cbor.Map{"MetricDataResults": results}
	if token, ok := next.(string); ok {
		answer["NextToken"] = cbor.String(token)
	}
	return answer
}

func timestamp(unix int64) cbor.Value { return &cbor.Tag{ID: 1, Value: cbor.Float64(unix)} }

func writeCBOR(w http.ResponseWriter, answer any) {
	w.Header().Set("Smithy-Protocol", "rpc-v2-cbor")
	w.Header().Set("Content-Type", "application/cbor")
	if f, ok := answer.(Fault); ok {
		w.WriteHeader(f.Status)
		answer = cbor.Map{"__type": cbor.String(f.Code), "message": cbor.String(f.Message)}
	}
	_, _ = w.Write(cbor.Encode(answer.(cbor.Value)))
}

// cborToJSON lets CloudWatch's requests be decoded, and inspected by tests, like the others.
func cborToJSON(body []byte) string {
	value, err := cbor.Decode(body)
	if err != nil {
		return ""
	}
	return mustJSON(untagged(value))
}

func untagged(value cbor.Value) cbor.Value {
	switch v := value.(type) {
	case *cbor.Tag:
		return v.Value
	case cbor.Map:
		for key := range v {
			v[key] = untagged(v[key])
		}
	}
	return value
}
