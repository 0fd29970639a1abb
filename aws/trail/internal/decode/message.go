package decode

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/caller"
	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/record"
)

// message is a CloudTrail record, with the members that tell every other shape from one.
// Members match in any letter case.
type message struct {
	record.Record
	CloudTrailEvent string  `json:"CloudTrailEvent"` // from lookup-events
	Type            string  `json:"Type"`            // of a datagram
	Error           present `json:"error"`           // where a log tool has moved the error code

	// An EventBridge event.
	ID         string         `json:"id"`
	DetailType string         `json:"detail-type"`
	Source     string         `json:"source"`
	Account    string         `json:"account"`
	Time       string         `json:"time"`
	BusRegion  string         `json:"region"`
	Detail     *record.Record `json:"detail"`

	// What CloudWatch prints, and a trail's digest.
	Timestamps present `json:"Timestamps"`
	Datapoints present `json:"Datapoints"`
	Digest     present `json:"digestStartTime"`
}

// present says that an object has a member, whatever its value.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// isRow reports whether an object that has an event source is a row of a query's result, and no record as CloudTrail writes it.
// Misfit says that one of its members is of an unexpected type.
func (m *message) isRow(text string, misfit bool) bool {
	incomplete := m.EventName == "" || m.EventTime == "" || bool(m.Error)
	anonymous := m.UserIdentity == caller.Identity{}
	return incomplete || anonymous && m.EventVersion == "" && selected(text) || (misfit || anonymous || m.Region == "") && flat(text)
}

// selected reports whether an object lacks both members that every record has and few queries ask for.
// It may then lack its error code too.
func selected(object string) bool {
	return !gjson.Get(object, "userIdentity").Exists() && !gjson.Get(object, "eventVersion").Exists()
}

// flat reports whether a JSON object has a member that is named or typed as only a query or a log tool would.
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
