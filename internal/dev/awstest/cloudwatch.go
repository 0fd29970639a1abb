package awstest

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"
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
func (s *Server) minutes(m metric, from, to time.Time) []int64 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.metrics.points[m])), func(minute int64) bool {
		return minute < from.Truncate(time.Minute).Unix() || !time.Unix(minute, 0).Before(to) || minute+60 > s.now().Unix()
	})
}

func (s *Server) listMetrics(r Request) any {
	in := input[struct {
		metricInput
		RecentlyActive string
	}](r)
	wanted, listed, reach := in.metric(), []any{}, 14*24*time.Hour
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
		var dimensions []any
		for name, value := range map[string]string{"Service": m.service, "Type": m.kind, "Resource": m.resource, "Class": m.class} {
			dimensions = append(dimensions, fields{"Name": name, "Value": value})
		}
		listed = append(listed, fields{"Namespace": "AWS/Usage", "MetricName": m.name, "Dimensions": dimensions})
	}
	return fields{"Metrics": listed}
}

func (s *Server) getMetricStatistics(r Request) any {
	in := input[struct {
		metricInput
		StartTime, EndTime time.Time
		Statistics         []string
	}](r)
	if in.EndTime.Sub(in.StartTime) > 1440*time.Minute || len(in.Statistics) != 1 {
		return invalid("InvalidParameterCombination", "Ask for one statistic and at most 1,440 points")
	}
	points := []any{}
	for _, minute := range s.minutes(in.metric(), in.StartTime, in.EndTime) {
		points = append(points, fields{"Timestamp": time.Unix(minute, 0), in.Statistics[0]: s.metrics.points[in.metric()][minute]})
	}
	return fields{"Datapoints": points}
}

// getMetricData answers 20 queries a page, newest point first.
func (s *Server) getMetricData(r Request) any {
	in := input[struct {
		StartTime, EndTime time.Time
		NextToken          string
		MetricDataQueries  []struct {
			ID         string
			MetricStat struct{ Metric metricInput }
		}
	}](r)
	queries, next := page(in.MetricDataQueries, in.NextToken, 0, 20)
	results := []any{}
	for _, q := range queries {
		m, times, values := q.MetricStat.Metric.metric(), []any{}, []any{}
		for _, minute := range slices.Backward(s.minutes(m, in.StartTime, in.EndTime)) {
			times, values = append(times, time.Unix(minute, 0)), append(values, s.metrics.points[m][minute])
		}
		results = append(results, fields{"Id": q.ID, "StatusCode": "Complete", "Timestamps": times, "Values": values})
	}
	answer := fields{"MetricDataResults": results}
	if token, ok := next.(string); ok {
		answer["NextToken"] = token
	}
	return answer
}

// The options are fixed and valid.
var (
	cborOut, _ = cbor.EncOptions{Time: cbor.TimeUnix, TimeTag: cbor.EncTagRequired}.EncMode()
	cborIn, _  = cbor.DecOptions{DefaultMapType: reflect.TypeFor[fields]()}.DecMode()
)

func writeCBOR(w http.ResponseWriter, answer any) {
	w.Header().Set("Smithy-Protocol", "rpc-v2-cbor")
	w.Header().Set("Content-Type", "application/cbor")
	if f, ok := answer.(Fault); ok {
		w.WriteHeader(f.Status)
		answer = fields{"__type": f.Code, "message": f.Message}
	}
	_ = cborOut.NewEncoder(w).Encode(answer) // the client has gone
}

// cborToJSON lets CloudWatch's requests be decoded, and inspected by tests, like the others.
func cborToJSON(body []byte) string {
	var value any
	if err := cborIn.Unmarshal(body, &value); err != nil {
		return ""
	}
	return mustJSON(value)
}
