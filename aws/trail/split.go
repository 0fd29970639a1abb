package trail

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	space = " \t\r\n"
	// byteOrderMark is met inside a stream where files were joined.
	byteOrderMark = "\ufeff"
)

var (
	errCutOff   = errors.New("it is cut off")
	errNotJSON  = errors.New("a record is not valid JSON")
	errNoRecord = errors.New("text that is not a record")
)

// listKeys are the members under which AWS's files and commands list their messages.
var listKeys = set("Records", "records", "Events", "events", "logEvents", "results", "MetricDataResults")

// commonListKeys are those of listKeys that unrelated files have too.
var commonListKeys = set("records", "events", "results")

// recordKeys are the members that a CloudTrail record begins with, in its own order or sorted.
var recordKeys = set("eventVersion", "eventTime", "eventID", "eventSource", "eventName", "eventCategory",
	"userIdentity", "awsRegion", "additionalEventData", "addendum", "apiVersion")

// messageKeys are the members that the other messages begin with.
var messageKeys = set("version", "account", "id", "detail-type", "source", "EventId", "AccessKeyId", "CloudTrailEvent",
	"logStreamName", "eventId", "timestamp", "messageType", "@timestamp", "@message", "Type", "EventSource", "Version", "Id", "headroom")

func set(keys ...string) map[string]bool {
	members := map[string]bool{}
	for _, key := range keys {
		members[key] = true
	}
	return members
}

// splitter finds the messages in JSON text, however they are laid out, and steps into
// lists instead of holding them. Libraries find where each value ends and decode it.
type splitter struct {
	*window
	to *collector
	// lists has an entry for each open list: true if it is a member of an object.
	lists []bool
	// lost is set from a damaged record to the next sound one.
	lost    bool
	damaged bool
	// inColumns is set on a line that has plain text in front of its record.
	inColumns bool
	patience  patience
	wasted    int64 // bytes searched for the ends of lists and damaged records
}

// split gives every message in the window's stream to the collector.
func (c *collector) split(w *window) {
	s := splitter{window: w, to: c}
	for s.goOn() {
		if s.fill(lookahead); s.text == "" {
			break
		}
		if err := s.step(); err != nil {
			c.damage(w, err)
			s.lost, s.damaged = true, true
			s.resume()
		}
	}
	switch {
	case !c.reading():
	case s.lost && w.err != nil: // the record that the failure cut in two has been counted
		c.explainEnd(w)
	case w.err != nil:
		c.damage(w, w.err)
	case len(s.lists) > 0 && !s.damaged:
		c.damage(w, errCutOff)
	}
}

func (s *splitter) goOn() bool {
	// This keeps the time linear when every record is left open.
	if s.wasted > 2*maxBarrenBytes+100*s.offset {
		s.to.abandon()
	}
	return s.patience.holds(s.to, s.window)
}

// step consumes one message, or one piece of what lies between messages.
func (s *splitter) step() error {
	switch first := s.text[0]; {
	case first == '{':
		return s.object()
	case first == '\n':
		s.inColumns = false
		s.skip(1)
	case first <= ' ' && first != 0, first == ',':
		s.skip(len(s.text) - len(strings.TrimLeft(s.text[1:], " \t\r,")))
	case s.inColumns:
		return s.plainText()
	case first == '[':
		if key, _ := firstKey(strings.TrimLeft(s.text[1:], space)); key == "field" || key == "value" {
			return s.value(s.to.resultRow)
		}
		return s.enter(1, false)
	case first == ']' && len(s.lists) > 0:
		return s.leave()
	case first == '"':
		return s.value(s.quoted)
	case strings.HasPrefix(s.text, byteOrderMark):
		s.skip(len(byteOrderMark))
	case s.damaged && (first == ']' || first == '}'):
		s.skip(1)
	default:
		return s.plainText()
	}
	return nil
}

// firstKey returns the first key of the object that text begins with, and text up to that key's end.
func firstKey(text string) (key, opening string) {
	const longest = 256
	head := text[:min(len(text), longest)]
	before, rest, _ := strings.Cut(head, `"`)
	key, _, closed := strings.Cut(rest, `"`)
	if !closed || strings.TrimRight(before, space) != "{" {
		return "", ""
	}
	return key, head[:len(before)+len(key)+2]
}

func (s *splitter) object() error {
	key, opening := firstKey(s.text)
	listed := !s.lost && len(s.lists) > 0 && s.lists[len(s.lists)-1]
	switch {
	case recordKeys[key]:
		s.to.familiar = true
		if guess := untilNext(s.text, opening); guess != "" && s.to.message(guess) == nil {
			s.accept(guess)
			return nil
		}
	case !listed || listKeys[key]:
		head := s.head()
		if list, start := listStart(head); start > 0 {
			s.wasted += int64(len(head))
			s.to.familiar = s.to.familiar || !commonListKeys[list]
			if s.lost {
				s.lists, s.lost = s.lists[:0], false
			}
			return s.enter(start, true)
		}
	}
	return s.value(s.to.message)
}

// untilNext guesses that a one-line record runs up to the next that opens in the same way.
// That is several times faster than matching its brackets, and a wrong guess fails to decode.
func untilNext(text, opening string) string {
	text = text[:min(len(text), lookahead)]
	next := strings.Index(text[1:], opening)
	if next < 0 {
		return ""
	}
	guess := strings.TrimRight(text[:1+next], space+",")
	if !strings.HasSuffix(guess, "}") || strings.Contains(guess, "\n") {
		return ""
	}
	return guess
}

// head returns the value that text begins with, unchecked, or as much of it as the lookahead holds.
func (s *splitter) head() string { return firstValue(s.text[:min(len(s.text), lookahead)]) }

func firstValue(text string) (raw string) {
	gjson.ForEachLine(text, func(value gjson.Result) bool {
		raw = value.Raw
		return false
	})
	return raw
}

// listStart returns the member in which an object lists messages, and where they begin; otherwise 0.
func listStart(object string) (list string, start int) {
	gjson.Parse(object).ForEach(func(key, value gjson.Result) bool {
		if value.IsArray() && listKeys[key.Str] {
			list, start = key.Str, value.Index+1
		}
		return start == 0
	})
	return list, start
}

func (s *splitter) enter(length int, member bool) error {
	if len(s.lists) >= maxNesting {
		s.lists = nil
		return errTooDeep
	}
	s.lists = append(s.lists, member)
	s.skip(length)
	return nil
}

// leave closes a list, and passes over what follows it in its object, such as a NextToken.
func (s *splitter) leave() error {
	member := s.lists[len(s.lists)-1]
	s.lists = s.lists[:len(s.lists)-1]
	if !member {
		s.skip(1)
		return nil
	}
	rest := strings.TrimLeft(s.text[1:], space+",")
	if strings.HasPrefix(rest, "}") {
		s.skip(len(s.text) - len(rest) + 1)
		return nil
	}
	s.skip(len(s.text) - len(rest))
	length, err := s.measure("{")
	s.skip(length)
	return err
}

// value gives the value at the start of text to read, which fails if it is not valid JSON.
func (s *splitter) value(read func(raw string) error) error {
	raw := s.head()
	if raw == "" || len(raw) >= lookahead || len(raw) == len(s.text) && !gjson.Valid(raw) {
		s.wasted += int64(len(raw))
		length, err := s.measure("")
		if err != nil {
			return err
		}
		s.wasted -= int64(len(raw))
		raw = s.text[:length]
	}
	switch err := read(raw); {
	case err == nil:
		s.accept(raw)
	case errors.Is(err, errNotJSON), errors.Is(err, errNoRecord):
		s.wasted += int64(len(raw))
		return err
	case errors.Is(err, errUnrelated) && s.lost: // part of the damaged record
		s.resume()
	case errors.Is(err, errUnrelated):
		s.to.others[otherJSON]++
		s.skip(len(raw))
	default: // valid JSON, so its end is certain
		s.to.damage(s.window, err)
		s.accept(raw)
	}
	return nil
}

func (s *splitter) accept(raw string) {
	s.skip(len(raw))
	s.lost = false
}

// measure returns the length of the long or doubtful value that text continues after prefix.
// Unlike matching brackets, it stops at the first fault.
func (s *splitter) measure(prefix string) (int, error) {
	decoder := json.NewDecoder(io.MultiReader(strings.NewReader(prefix), &windowReader{window: s.window, separator: ","}))
	var syntax *json.SyntaxError
	switch err := decoder.Decode(&struct{}{}); {
	case errors.As(err, &syntax):
		s.wasted += syntax.Offset
		if strings.Contains(syntax.Error(), "depth") {
			return 0, errTooDeep
		}
		return 0, errNotJSON
	case errors.Is(err, errTooWide):
		s.wasted += int64(len(s.text))
		return 0, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		s.wasted += int64(len(s.text))
		if len(s.text) >= maxRecord {
			return 0, errTooLong
		}
		return 0, errCutOff
	}
	return int(decoder.InputOffset()) - len(prefix), nil
}

// quoted reads a message that was printed as a JSON string.
func (s *splitter) quoted(raw string) error {
	next := strings.TrimLeft(s.text[len(raw):], " \t\r")
	if !gjson.Valid(raw) || next != "" && !strings.ContainsAny(next[:1], ",]\n") {
		return errNoRecord
	}
	return s.to.enclosed(gjson.Parse(raw).Str)
}
