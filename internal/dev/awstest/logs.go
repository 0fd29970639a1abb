package awstest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

type logEvent struct {
	group, id, message string
	stamped, ingested  time.Time
}

// LogOrder is how FilterLogEvents orders its answer.
type LogOrder int

// Orders of log events. All but the first are those of servers other than AWS.
const (
	AsAsked         LogOrder = iota
	OldestFirst              // whatever StartFromHead says
	AsPut                    // not sorted at all
	OnlyOldestFirst          // StartFromHead is an error
)

type logStore struct {
	events []logEvent
	groups map[string]int // the bytes in each
	order  LogOrder
	scans  map[string][]logEvent // those under way, by what their tokens begin with
}

// OrderLogs sets the order of FilterLogEvents.
func (s *Server) OrderLogs(order LogOrder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logs.order = order
}

// PutLog adds a message with a timestamp to LogGroup in Region. It can be read once it is ingested.
func (s *Server) PutLog(message string, stamped, ingested time.Time) {
	s.PutLogIn(LogGroup, message, stamped, ingested)
}

// PutLogIn is PutLog for any group, which exists once it has a message.
func (s *Server) PutLogIn(group, message string, stamped, ingested time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logs.events = append(s.logs.events, logEvent{group, strconv.Itoa(len(s.logs.events)), message, stamped, ingested})
	s.logs.groups[group] += len(message)
}

func newLogStore() logStore {
	return logStore{groups: map[string]int{LogGroup: 0}, scans: map[string][]logEvent{}}
}

func (s *Server) describeLogGroups(r Request) any {
	in := input[struct {
		LogGroupNamePrefix, LogGroupNamePattern, NextToken string
		Limit                                              int
	}](r)
	if in.LogGroupNamePrefix != "" && in.LogGroupNamePattern != "" {
		return invalid("InvalidParameterException", "LogGroup name prefix and LogGroup name pattern are mutually exclusive parameters.")
	}
	groups := []fields{}
	for _, name := range slices.Sorted(maps.Keys(s.logs.groups)) {
		if strings.HasPrefix(name, in.LogGroupNamePrefix) && strings.Contains(name, in.LogGroupNamePattern) && r.Region == Region {
			if groups = append(groups, fields{"logGroupName": name}); in.LogGroupNamePattern == "" {
				groups[len(groups)-1]["storedBytes"] = s.logs.groups[name]
			}
		}
	}
	groups, next := page(groups, in.NextToken, in.Limit, 50)
	return fields{"logGroups": groups, "nextToken": next}
}

type filterInput struct {
	LogGroupName, LogGroupIdentifier, FilterPattern, NextToken string
	StartTime, EndTime                                         int64
	Limit                                                      int
	StartFromHead                                              *bool
}

func (in filterInput) group() string {
	return cmp.Or(in.LogGroupName, in.LogGroupIdentifier[strings.LastIndexByte(in.LogGroupIdentifier, ':')+1:])
}

func (s *Server) filterLogEvents(r Request) any {
	in := input[filterInput](r)
	if _, exists := s.logs.groups[in.group()]; !exists || r.Region != Region {
		return invalid("ResourceNotFoundException", "The specified log group does not exist.")
	}
	// A token fixes the events of the scan, so that new ones do not shift its pages.
	scan, offset, _ := strings.Cut(in.NextToken, " ")
	if in.NextToken == "" {
		found, err := s.logs.find(in, r.Time)
		if err != nil {
			return invalid("InvalidParameterException", err.Error())
		}
		scan = fmt.Sprint(serial.Add(1))
		if s.logs.scans[scan] = found; s.emptyPages {
			return fields{"events": []fields{}, "nextToken": scan + " 0"}
		}
	}
	found, known := s.logs.scans[scan]
	if !known {
		return invalid("InvalidParameterException", "The specified nextToken is invalid.")
	}
	found, next := page(found, offset, in.Limit, 200)
	events := []fields{}
	for _, e := range found {
		events = append(events, fields{
			"eventId": e.id, "message": e.message, "timestamp": e.stamped.UnixMilli(), "ingestionTime": e.ingested.UnixMilli(),
		})
	}
	if next == nil {
		delete(s.logs.scans, scan)
		return fields{"events": events}
	}
	return fields{"events": events, "nextToken": fmt.Sprint(scan, " ", next)}
}

func (l *logStore) find(in filterInput, now time.Time) (found []logEvent, err error) {
	matches, err := parsePattern(in.FilterPattern)
	if err != nil {
		return nil, err
	}
	backward := in.StartFromHead != nil && !*in.StartFromHead
	if backward && (l.order == OnlyOldestFirst || time.UnixMilli(in.StartTime).UTC().Year() < 2024) {
		return nil, errors.New("startFromHead cannot be false for this request")
	}
	group := in.group()
	for _, e := range l.events {
		if at := e.stamped.UnixMilli(); e.group == group && at >= in.StartTime && (in.EndTime == 0 || at <= in.EndTime) && !e.ingested.After(now) && matches(e.message) {
			found = append(found, e)
		}
	}
	if l.order != AsPut {
		slices.SortStableFunc(found, func(a, b logEvent) int { return a.stamped.Compare(b.stamped) })
	}
	if backward && l.order == AsAsked {
		slices.Reverse(found)
	}
	return found, nil
}
