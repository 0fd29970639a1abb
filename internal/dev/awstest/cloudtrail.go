package awstest

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"
)

// eventLog is what LookupEvents reads.
type eventLog struct {
	records []*Record // oldest first, unless more have been added since they were sorted
	sorted  int
	cursors map[string]cursor      // by page token
	lookups map[string][]time.Time // the last second's, by account and Region
}

// cursor is the rest of a lookup, as it stood at its first page.
type cursor struct {
	Lookup
	rest []*Record
}

// Lookup is what a LookupEvents request asks for, apart from its page.
type Lookup struct {
	Key, Value string // its attribute, such as "EventName" and "RunTask"; empty for none
	From, To   time.Time
}

type lookupInput struct {
	StartTime, EndTime float64
	LookupAttributes   []struct{ AttributeKey, AttributeValue string }
	MaxResults         int
	NextToken          string
}

func (in lookupInput) lookup() Lookup {
	l := Lookup{From: epoch(in.StartTime), To: epoch(in.EndTime)}
	for _, attribute := range in.LookupAttributes {
		l.Key, l.Value = attribute.AttributeKey, attribute.AttributeValue
	}
	return l
}

// Lookups returns what each LookupEvents request asked for, oldest first.
func (s *Server) Lookups() (lookups []Lookup) {
	for _, r := range s.Requests("LookupEvents") {
		lookups = append(lookups, input[lookupInput](r).lookup())
	}
	return lookups
}

func (l Lookup) matches(r *Record) bool {
	switch l.Key {
	case "EventName":
		return l.Value == r.Action
	case "EventSource":
		service, whole := strings.CutSuffix(l.Value, ".amazonaws.com")
		return whole && service == r.source()
	}
	return l.Key == ""
}

// Log adds records to the event history that LookupEvents reads.
func (s *Server) Log(records ...Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range records {
		s.events.records = append(s.events.records, new(r.filled()))
	}
}

func (s *Server) lookupEvents(r Request) any {
	in := input[lookupInput](r)
	asked := in.lookup()
	log := &s.events
	if !log.admit(r) {
		return Throttle
	}
	if in.StartTime > in.EndTime {
		return invalid("InvalidTimeRangeException", "The start is after the end")
	}
	if len(in.LookupAttributes) > 1 {
		return invalid("InvalidLookupAttributesException", "Give one attribute")
	}
	c, size := log.cursors[in.NextToken], min(cmp.Or(in.MaxResults, 50), 50)
	if in.NextToken == "" {
		c = cursor{asked, log.find(r, asked)}
		if s.emptyPages {
			size = 0
		}
	} else if c.Lookup != asked {
		return invalid("InvalidNextTokenException", "The token is for other parameters")
	}
	size = min(size, len(c.rest))
	events := []fields{}
	for _, record := range c.rest[:size] {
		events = append(events, fields{
			"EventId": record.ID, "EventName": record.Action, "EventSource": record.source() + ".amazonaws.com",
			"EventTime": record.Time.Unix(), "CloudTrailEvent": record.JSON(),
		})
	}
	answer := fields{"Events": events}
	if c.rest = c.rest[size:]; len(c.rest) > 0 {
		token := fmt.Sprint("page-", serial.Add(1))
		log.cursors[token], answer["NextToken"] = c, token
	}
	delete(log.cursors, in.NextToken)
	return answer
}

// admit keeps the limit of two lookups a second.
func (log *eventLog) admit(r Request) bool {
	if log.lookups == nil {
		log.lookups, log.cursors = map[string][]time.Time{}, map[string]cursor{}
	}
	scope := r.Account + r.Region
	recent := slices.DeleteFunc(log.lookups[scope], func(t time.Time) bool { return r.Time.Sub(t) >= time.Second })
	admitted := len(recent) < 2
	if admitted {
		recent = append(recent, r.Time)
	}
	log.lookups[scope] = recent
	return admitted
}

// find returns the delivered records from one time to another, both inclusive, newest first.
func (log *eventLog) find(r Request, asked Lookup) (found []*Record) {
	if log.sorted < len(log.records) {
		slices.SortStableFunc(log.records, func(a, b *Record) int { return a.Time.Compare(b.Time) })
		log.sorted = len(log.records)
	}
	after := sort.Search(len(log.records), func(i int) bool { return log.records[i].Time.Truncate(time.Second).After(asked.To) })
	for _, record := range slices.Backward(log.records[:after]) {
		if record.Time.Truncate(time.Second).Before(asked.From) {
			break
		}
		if asked.matches(record) && record.Account == r.Account && record.Region == r.Region && !record.delivered().After(r.Time) {
			found = append(found, record)
		}
	}
	return found
}

// describeTrails shows one trail, which delivers to S3Bucket and LogGroup.
func (s *Server) describeTrails(r Request) any {
	return fields{"trailList": []fields{{
		"Name": "main", "S3BucketName": S3Bucket, "HomeRegion": Region, "IsMultiRegionTrail": true,
		"CloudWatchLogsLogGroupArn": fmt.Sprintf("arn:aws:logs:%s:%s:log-group:%s:*", Region, r.Account, LogGroup),
	}}}
}
