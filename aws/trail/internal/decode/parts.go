package decode

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/caller"
	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/aws/trail/internal/record"
)

// Four fifths of a record as CloudTrail writes it are the same in many others: who called, what
// they called and with which tool, and the closing members. Those parts are decoded once and then
// looked up by their text, which leaves the time, the request, the response and the IDs.
//
//	{opening,"eventTime":"...",middle,"requestParameters":...,"requestID":"...","eventID":"...",closing}
//
// Every part is checked to be valid JSON with none of another's members, so the result is that of decoding the whole.
type parts struct {
	opening, time, middle, payload, requestID, eventID, closing string
}

// cutRecord finds the parts.
func cutRecord(text string) (p parts, ok bool) {
	if !strings.HasPrefix(text, `{"eventVersion":`) || !strings.HasSuffix(text, "}") {
		return p, false
	}
	rest := text[1 : len(text)-1]
	if p.opening, rest, ok = cutAt(rest, `,"event`, `Time":"`); !ok {
		return p, false
	}
	if p.time, rest, ok = plainString(rest[len(`"eventTime":"`):]); !ok {
		return p, false
	}
	if p.middle, rest, ok = cutAt(rest, `,"request`, `Parameters":`); !ok {
		return p, false
	}
	if p.payload, rest, ok = cutAt(rest, `,"request`, `ID":"`); !ok {
		return p, false
	}
	if p.requestID, rest, ok = plainString(rest[len(`"requestID":"`):]); !ok {
		return p, false
	}
	if rest, ok = strings.CutPrefix(rest, `"eventID":"`); !ok {
		return p, false
	}
	p.eventID, p.closing, ok = plainString(rest)
	return p, ok
}

// cutAt cuts text at the comma that head+tail begins with.
func cutAt(text, head, tail string) (before, after string, found bool) {
	i := printed.Index(text, head, tail)
	if i < 0 {
		return "", "", false
	}
	return text[:i], text[i+1:], true
}

// plainString returns the rest of a JSON string that is ASCII with no escapes, and what follows its comma.
// It takes eight bytes at a time, and so does not see a string end among the last seven of the text.
func plainString(text string) (value, rest string, ok bool) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for i := 0; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[i : i+8]))
		// The lowest top bit marks the first byte that is not ASCII, a control character, a backslash or a quote.
		if odd := (word | (word - ' '*ones) | ((word ^ '\\'*ones) - ones) | ((word ^ '"'*ones) - ones)) & tops; odd != 0 {
			end := i + bits.TrailingZeros64(odd)/8
			rest, ok = strings.CutPrefix(text[end:], `",`)
			return text[:end], rest, ok
		}
	}
	return "", "", false
}

// byParts decodes a record that is laid out as CloudTrail writes it. If it reports false, nothing has been counted.
func (d *Decoder) byParts(text string) (read bool, err error) {
	p, ok := cutRecord(text)
	if !ok {
		return false, nil
	}
	who := part(d, &d.cache.openings, p.opening, (*Decoder).opening)
	what := part(d, &d.cache.middles, p.middle, (*Decoder).middle)
	last := part(d, &d.cache.closings, p.closing, (*Decoder).closing)
	if who == nil || what == nil || last == nil {
		return false, nil
	}
	how := record.Details{RequestID: p.requestID, EventID: p.eventID, EventType: last.eventType,
		RecipientAccountID: last.account, FromConsole: last.fromConsole, Extra: last.extra}
	if !d.payload(p.payload, what, &how) {
		return false, nil
	}
	return true, d.addRecord(p.time, who, what, &how)
}

// payload decodes the request, the response, and the one member that may follow them. It reports whether each is one sound value.
func (d *Decoder) payload(text string, what *record.Operation, how *record.Details) bool {
	asked, answered, ok := cutAt(text[len(`"requestParameters":`):], `,"response`, `Elements":`)
	if !ok {
		return false
	}
	answered = answered[len(`"responseElements":`):]
	if answered != null {
		if before, more, found := cutAt(answered, `,"additional`, `EventData":`); found {
			answered, ok = before, valid(more[len(`"additionalEventData":`):])
		} else if before, more, found := strings.Cut(answered, `,"headroom":`); found {
			answered, how.Extra = before, new(record.Extra)
			ok = fits(more, how.Extra)
		}
	}
	if !what.ReadsPayload() {
		return ok && valid(asked) && valid(answered)
	}
	if asked != null {
		how.Request = d.cache.emptyRequest()
		ok = ok && fits(asked, how.Request)
	}
	if answered != null {
		how.Response = new(record.Response)
		ok = ok && fits(answered, how.Response)
	}
	return ok
}

const null = "null"

func valid(value string) bool { return value == null || printed.ValidJSON(value) }

func fits(value string, v any) bool {
	misfit, err := printed.Unmarshal(value, v)
	return err == nil && !misfit && value[0] == '{'
}

// maxPart is the longest that is remembered.
const maxPart = 4 << 10

// part returns what take makes of some of a record's members. Take clears those that it uses, and no other may be set.
func part[T any](d *Decoder, known *memo[*T], members string, take func(*Decoder, *message) *T) *T {
	if len(members) > maxPart || !strings.HasPrefix(members, `"`) {
		return nil
	}
	return remember(known, members, func() *T {
		m := &d.message
		*m = message{}
		if misfit, err := printed.Unmarshal("{"+members+"}", m); err == nil && !misfit {
			if made := take(d, m); *m == (message{}) {
				return made
			}
		}
		return nil
	})
}

func (d *Decoder) opening(m *message) *caller.Actor {
	who := d.cache.actorOf(&m.UserIdentity)
	m.EventVersion, m.UserIdentity = "", caller.Identity{}
	return who
}

func (d *Decoder) middle(m *message) *record.Operation {
	if !fields.IsAWS(m.EventSource) || m.EventName == "" {
		return nil
	}
	what := d.cache.operationOf(&m.Invocation)
	m.Invocation = record.Invocation{}
	return what
}

func (d *Decoder) closing(m *message) *closing {
	if m.IsSummary() || m.RepeatsCall() {
		return nil
	}
	last := &closing{account: d.cache.intern(m.RecipientAccountID), eventType: d.cache.intern(m.EventType), fromConsole: m.FromConsole, extra: m.Extra}
	m.RecipientAccountID, m.EventType, m.EventCategory, m.FromConsole, m.Extra = "", "", "", false, nil
	return last
}
