package trail

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"github.com/tidwall/gjson"
)

// zippedBase64 is how gzip data begins in base64.
const zippedBase64 = "H4sI"

// errUnrelated is for valid JSON of no shape that is known here.
var errUnrelated = errors.New("JSON that is not a record")

// message is a CloudTrail record, with the members that tell every other shape from one.
// Members match in any letter case.
type message struct {
	record
	CloudTrailEvent string `json:"CloudTrailEvent"` // from lookup-events
	Type            string `json:"Type"`            // of a datagram

	// An EventBridge event.
	ID         string  `json:"id"`
	DetailType string  `json:"detail-type"`
	Source     string  `json:"source"`
	Account    string  `json:"account"`
	Time       string  `json:"time"`
	BusRegion  string  `json:"region"`
	Detail     *record `json:"detail"`
}

// enclosures are the paths at which services put a message inside their own.
var enclosures = []string{
	"message", `\@message`, "Message", "Sns.Message", "body", "Body", "awslogs.data", "kinesis.data", "data", "Data",
}

// decode validates text and fills v from it, with strings that share text's memory.
// A member of an unexpected type is left empty and reported as misfit.
func decode(text string, v any) (misfit bool, err error) {
	err = json.UnmarshalWithOption(bytesOf(text), v, json.DecodeNoCopyString())
	if err == nil {
		return false, nil
	}
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &mismatch) && json.Valid(bytesOf(text)):
		return true, nil
	case strings.Contains(err.Error(), "max depth"):
		return false, errTooDeep
	}
	return false, errNotJSON
}

// message reads one JSON object of any shape. If it fails, nothing of it has been counted.
func (c *collector) message(text string) error {
	if source, when, ok := skim(text); ok {
		c.count(source, when)
		return nil
	}
	m := &c.scratch
	*m = message{}
	misfit, err := decode(text, m)
	switch {
	case err != nil:
		return err
	case m.CloudTrailEvent != "":
		return c.enclosed(m.CloudTrailEvent)
	case m.DetailType != "":
		return c.event(m, text)
	case m.summary():
		return c.other(otherInsights)
	case m.EventSource != "" && !strings.HasPrefix(m.EventSource, "aws:"):
		if isECS(m.EventSource) && (misfit || m.UserIdentity == userIdentity{}) && flat(text) {
			return c.flatObject(text)
		}
		return c.record(&m.record)
	case m.Type == "ApiCallAttempt":
		return c.datagram(text)
	case m.Type == "ApiCall":
		return c.other(otherCallSummaries)
	case m.Extra != nil && m.EventTime == "":
		return c.note(text)
	}
	return c.rarity(text)
}

// rarity reads the shapes that have no member in message. Text is valid JSON.
func (c *collector) rarity(text string) error {
	object := gjson.Parse(text)
	c.familiar = c.familiar || object.Get("logStreamName").Exists() || object.Get(`\@message`).Exists()
	for _, path := range enclosures {
		switch inner := object.Get(path); {
		case inner.IsObject():
			return c.enclosed(inner.Raw)
		case inner.Type == gjson.String && (c.familiar || strings.HasPrefix(inner.Str, "{") || strings.HasPrefix(inner.Str, zippedBase64)):
			return c.enclosed(inner.Str)
		}
	}
	switch {
	case object.Get("Timestamps").IsArray(), object.Get("Datapoints").IsArray():
		return c.series(text)
	case object.Get("digestStartTime").Exists():
		return c.other(otherDigests)
	case object.Get("eventName").Exists() && object.Get("eventTime").Exists() && !object.Get("s3").Exists():
		c.familiar = true
		return errors.New("the record has no eventSource")
	}
	return errUnrelated
}

// enclosed reads a message that another one carries as text.
func (c *collector) enclosed(text string) error {
	if c.depth >= maxEnvelopes {
		return errTooWrapped
	}
	c.depth++
	defer func() { c.depth-- }()
	switch text = strings.TrimSpace(text); {
	case strings.HasPrefix(text, zippedBase64):
		c.familiar = true
		c.stream(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	case strings.HasPrefix(text, "{"):
		c.split(textWindow(text))
	case tornRecord(text):
		return errTorn
	default:
		c.others[otherLogLines]++
	}
	return nil
}

var errTorn = errors.New("a record has lost its start")

// tornRecord reports whether text that opens no object holds a member that a CloudTrail record has.
func tornRecord(text string) bool {
	return slices.ContainsFunc([]string{`"eventSource"`, `"eventID"`, `"eventType"`, `"recipientAccountId"`, `"eventCategory"`},
		func(member string) bool { return strings.Contains(text, member) })
}

// record counts a CloudTrail record of any service, and keeps it if it is a call to ECS.
func (c *collector) record(r *record) error {
	if !isECS(r.EventSource) || r.repeatsCall() {
		when, _, _ := parseTime(r.EventTime) // other services' records are not validated
		c.count(r.EventSource, when)
		return nil
	}
	return c.keep(r.call())
}

// event reads an EventBridge event, which is in both m and text.
func (c *collector) event(m *message, text string) error {
	switch r := m.Detail; {
	case r != nil && r.summary():
		return c.other(otherInsights)
	case r != nil && strings.HasSuffix(m.DetailType, "via CloudTrail"):
		r.EventTime, r.Region = cmp.Or(r.EventTime, m.Time), cmp.Or(r.Region, m.BusRegion)
		r.EventID, r.RecipientAccountID = cmp.Or(r.EventID, m.ID), cmp.Or(r.RecipientAccountID, m.Account)
		if r.EventSource == "" && m.Source == ecsEventSource {
			r.EventSource = ecsSource
		}
		return c.record(r)
	case m.Source == ecsEventSource:
		var e event
		if _, err := decode(text, &e); err != nil {
			return err
		}
		return c.keep(e.call())
	}
	when, _, _ := parseTime(m.Time)
	c.count(m.Source, when)
	return nil
}

func (c *collector) datagram(text string) error {
	var d datagram
	if _, err := decode(text, &d); err != nil {
		return err
	}
	if !strings.EqualFold(d.Service, "ECS") || d.unanswered() {
		when, _, _ := parseTime(d.Timestamp.String())
		c.count(d.Service, when)
		return nil
	}
	call, err := d.call()
	call.Target.Account = c.localAccount
	c.caveat("Client-side monitoring shows only the clients that opted in, and no task counts.")
	return c.keep(call, err)
}
