package awstest

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

type history struct {
	records []Record
	cursors map[string]cursor      // by page token
	lookups map[string][]time.Time // the last second's, by account and Region
}

// cursor is the rest of a lookup, as it stood at its first page.
type cursor struct {
	from, to float64
	rest     []Record
}

// Log adds records to the event history that LookupEvents reads.
func (s *Server) Log(records ...Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range records {
		s.history.records = append(s.history.records, r.filled())
	}
}

func (s *Server) lookupEvents(r Request) any {
	in := input[struct {
		StartTime, EndTime float64
		MaxResults         int
		NextToken          string
	}](r)
	h := &s.history
	if !h.admit(r) {
		return Throttle
	}
	if in.StartTime > in.EndTime {
		return invalid("InvalidTimeRangeException", "The start is after the end")
	}
	c, size := h.cursors[in.NextToken], min(cmp.Or(in.MaxResults, 50), 50)
	if in.NextToken == "" {
		c = cursor{in.StartTime, in.EndTime, h.find(r, epoch(in.StartTime), epoch(in.EndTime))}
		if s.emptyPages {
			size = 0
		}
	} else if c.from != in.StartTime || c.to != in.EndTime {
		return invalid("InvalidNextTokenException", "The token is for other parameters")
	}
	size = min(size, len(c.rest))
	events := []fields{}
	for _, record := range c.rest[:size] {
		events = append(events, fields{
			"EventId": record.ID, "EventName": record.Action, "EventTime": record.Time.Unix(), "CloudTrailEvent": record.JSON(),
		})
	}
	answer := fields{"Events": events}
	if c.rest = c.rest[size:]; len(c.rest) > 0 {
		token := fmt.Sprint("page-", serial.Add(1))
		h.cursors[token], answer["NextToken"] = c, token
	}
	delete(h.cursors, in.NextToken)
	return answer
}

// admit keeps the limit of two lookups a second.
func (h *history) admit(r Request) bool {
	if h.lookups == nil {
		h.lookups, h.cursors = map[string][]time.Time{}, map[string]cursor{}
	}
	scope := r.Account + r.Region
	recent := slices.DeleteFunc(h.lookups[scope], func(t time.Time) bool { return r.Time.Sub(t) >= time.Second })
	admitted := len(recent) < 2
	if admitted {
		recent = append(recent, r.Time)
	}
	h.lookups[scope] = recent
	return admitted
}

// find returns the delivered records from one time to another, both inclusive, newest first.
func (h *history) find(r Request, from, to time.Time) []Record {
	var found []Record
	for _, record := range h.records {
		at := record.Time.Truncate(time.Second)
		if record.Account == r.Account && record.Region == r.Region &&
			!at.Before(from) && !at.After(to) && !record.delivered().After(r.Time) {
			found = append(found, record)
		}
	}
	slices.SortStableFunc(found, func(a, b Record) int { return b.Time.Compare(a.Time) })
	return found
}

// describeTrails shows one trail, which delivers to Bucket and LogGroup.
func (s *Server) describeTrails(r Request) any {
	return fields{"trailList": []fields{{
		"Name": "main", "S3BucketName": Bucket, "HomeRegion": Region, "IsMultiRegionTrail": true,
		"CloudWatchLogsLogGroupArn": fmt.Sprintf("arn:aws:logs:%s:%s:log-group:%s:*", Region, r.Account, LogGroup),
	}}}
}
