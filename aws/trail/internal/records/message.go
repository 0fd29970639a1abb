package records

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/caller"
	"github.com/headroom/headroom/aws/trail/internal/extent"
	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/note"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/aws/trail/internal/series"
	"github.com/headroom/headroom/model"
)

// Why an object was not read. Any other error is about a record that is valid JSON.
var (
	ErrNotJSON = errors.New("a record is not valid JSON")
	ErrTooDeep = errors.New("it is nested deeper than the limit of 10000 levels") // the JSON libraries' own
	// ErrUnrelated is for valid JSON that is no record as it stands. It may hold one, or be a row.
	ErrUnrelated = errors.New("JSON that is not a record")
)

// message is a CloudTrail record, with the members that tell every other shape from one.
// Members match in any letter case.
type message struct {
	record
	CloudTrailEvent string  `json:"CloudTrailEvent"` // from lookup-events
	Type            string  `json:"Type"`            // of a datagram
	Error           present `json:"error"`           // where a log tool has moved the error code

	// An EventBridge event.
	ID         string  `json:"id"`
	DetailType string  `json:"detail-type"`
	Source     string  `json:"source"`
	Account    string  `json:"account"`
	Time       string  `json:"time"`
	BusRegion  string  `json:"region"`
	Detail     *record `json:"detail"`

	// What CloudWatch prints, and a trail's digest.
	Timestamps present `json:"Timestamps"`
	Datapoints present `json:"Datapoints"`
	Digest     present `json:"digestStartTime"`
}

// Object reads a JSON object of any shape that AWS writes. If it fails, nothing of it has been counted.
func (d *Decoder) Object(text string) error {
	if read, err := d.byParts(text); read {
		return err
	}
	return d.whole(text)
}

func (d *Decoder) whole(text string) error {
	m := &d.message
	*m = message{}
	misfit, err := unmarshal(text, m)
	switch {
	case err != nil:
		return err
	case m.CloudTrailEvent != "":
		return d.lookedUp(m.CloudTrailEvent)
	case m.DetailType != "":
		return d.event(m, text)
	case m.summary():
		return d.other(otherInsights)
	case m.EventSource != "" && !strings.HasPrefix(m.EventSource, "aws:"):
		incomplete := m.EventName == "" || m.EventTime == "" || bool(m.Error)
		anonymous := m.UserIdentity == caller.Identity{}
		if incomplete || anonymous && m.EventVersion == "" && selected(text) || (misfit || anonymous || m.Region == "") && flat(text) {
			return ErrUnrelated
		}
		return d.record(&m.record)
	case m.Type == "ApiCallAttempt":
		return d.datagram(text)
	case m.Type == "ApiCall":
		return d.other(otherCallSummaries)
	case m.Extra != nil && m.EventTime == "" && note.Is(text):
		return d.note(text)
	case bool(m.Timestamps || m.Datapoints) && series.Is(text):
		return d.series(text)
	case bool(m.Digest):
		return d.other(otherDigests)
	}
	return ErrUnrelated
}

// lookedUp takes the short way to a record that lookup-events printed. What fails here is found, and reported, the long way.
func (d *Decoder) lookedUp(text string) error {
	if read, err := d.byParts(text); read {
		return err
	}
	return ErrUnrelated
}

// selected reports whether an object lacks both members that every record has and few queries ask for.
// It may then have lost its error code too.
func selected(object string) bool {
	return !gjson.Get(object, "userIdentity").Exists() && !gjson.Get(object, "eventVersion").Exists()
}

// flat reports whether a JSON object is a row of a table and not a record as CloudTrail writes it.
func flat(object string) bool {
	for key, value := range gjson.Parse(object).All() {
		switch name := key.Str; {
		case strings.ContainsAny(name, "@._"), // Logs Insights, Splunk
			name != "eventName" && strings.EqualFold(name, "eventName"), // Athena, or lookup-events without its records
			fields.IsForeign(name),
			name == "eventTime" && value.Type == gjson.Number,
			(name == "userIdentity" || name == "requestParameters") && value.Type == gjson.String:
			return true
		}
	}
	return false
}

// record counts a CloudTrail record of any service, and keeps it if it matters.
func (d *Decoder) record(r *record) error {
	r.RecipientAccountID = d.intern(r.RecipientAccountID)
	return d.addRecord(r.EventTime, d.actorOf(&r.UserIdentity), d.operationOf(&r.invocation), &r.details)
}

// event reads an EventBridge event, which is in both m and text.
func (d *Decoder) event(m *message, text string) error {
	switch r := m.Detail; {
	case r != nil && r.summary():
		return d.other(otherInsights)
	case r != nil && strings.HasSuffix(m.DetailType, "via CloudTrail"):
		r.EventTime, r.Region = cmp.Or(r.EventTime, m.Time), cmp.Or(r.Region, m.BusRegion)
		r.EventID, r.RecipientAccountID = cmp.Or(r.EventID, m.ID), cmp.Or(r.RecipientAccountID, m.Account)
		if r.EventSource == "" && m.Source == ecsEventSource {
			r.EventSource = ecsSource
		}
		return d.record(r)
	case m.Source == ecsEventSource:
		var e event
		if _, err := unmarshal(text, &e); err != nil {
			return err
		}
		return d.keep(e.call())
	}
	when, _, _ := printed.Time(m.Time)
	d.count(d.intern(m.Source), model.Target{Account: m.Account, Region: m.BusRegion}, when)
	return nil
}

func (d *Decoder) datagram(text string) error {
	var g datagram
	if _, err := unmarshal(text, &g); err != nil {
		return err
	}
	var account string
	if d.emit != nil || d.forked { // a live feed knows better
		account = extent.SelfReported
	}
	if !matters(g.source(), g.API, g.errorCode()) || g.unanswered() {
		when, _, _ := printed.Time(g.Timestamp.String())
		d.count(d.intern(g.source()), model.Target{Account: account, Region: g.Region}, when)
		return nil
	}
	call, err := g.call()
	call.Target.Account = account
	d.caveat("Client-side monitoring shows only the clients that opted in, and no task counts.")
	return d.keep(call, err)
}

// note sends a recorded note as a batch of its own, in its turn.
func (d *Decoder) note(text string) error {
	d.Familiar, d.recorded = true, true
	b, err := note.Read(text)
	if err != nil {
		return err
	}
	d.Found, d.Kept = d.Found+1, d.Kept+len(b.Usage)
	d.caveat(b.Warnings...)
	b.Warnings = nil
	d.flush()
	d.send(b)
	return nil
}

func (d *Decoder) series(text string) error {
	d.Familiar = true
	s, err := series.Read(text, d.name)
	if err != nil {
		return err
	}
	if d.caveat(s.Caveats...); s.Action == "" {
		return d.other(otherSeries)
	}
	d.Found, d.Kept = d.Found+1, d.Kept+len(s.Usage)
	d.batch.Usage = append(d.batch.Usage, s.Usage...)
	d.flush()
	return nil
}
