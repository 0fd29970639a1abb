package find

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/aws/trail/internal/records"
)

// How gzip data, a JSON object and one that is printed over several lines begin in base64.
const zippedBase64, objectBase64, printedBase64 = "H4sI", "ey", "ew"

var errTorn = errors.New("a record has lost its start")

// object reads a JSON object: as a record, or else by the records within it, or else as a row.
func (f *finder) object(text string) error {
	return f.try(func() error { return f.recordOrRow(text) })
}

func (f *finder) recordOrRow(text string) error {
	if err := f.to.Object(text); !errors.Is(err, records.ErrUnrelated) {
		return err
	}
	var named fields.Row
	named.SetMembers(text)
	before, whole, parsed := f.progress(), named.Complete(), gjson.Parse(text)
	if !whole && f.envelopes == 0 { // in a string or a cell, a task is part of a response
		if err := f.to.Described(text); !errors.Is(err, records.ErrUnrelated) {
			return err
		}
	}
	listings := f.listings
	for key, value := range parsed.All() {
		if key.Str == "preview" && f.progress() == before && isPreview(parsed) {
			return f.to.Preview()
		}
		f.to.Familiar = f.to.Familiar || logKeys[key.Str]
		if value.Type != gjson.String && value.Type != gjson.JSON || whole && !strings.Contains(value.Raw, "eventSource") {
			continue
		}
		if listKeys[key.Str] && value.IsArray() && !value.Get("0").Exists() {
			f.accounted++
		}
		f.search(value, fields.RoleOf(key.Str))
		if whole && f.progress() > before {
			break // a second copy would be the same call
		}
	}
	if f.listings > listings && !whole {
		f.noteStatements(parsed)
	}
	switch {
	case f.progress() > before:
		return nil
	case whole:
		return f.to.Row(&named, 0)
	case named.Lacks() != "":
		f.to.Familiar = true
		return fmt.Errorf("the record has no %s", named.Lacks())
	}
	return records.ErrUnrelated
}

// logKeys show an object to be from CloudWatch Logs, and so no stranger even if its message is no record.
var logKeys = set("logStreamName", "@message")

// search reads the records within a member or an element, and counts any damage to them.
func (f *finder) search(value gjson.Result, role fields.Role) {
	const shortestMessage = len(`{"headroom":{"v":1}}`)
	switch {
	case role == fields.HoldsPayload:
	case value.Type == gjson.String:
		f.searchText(value.Str, role)
	case len(value.Raw) < shortestMessage:
	case f.depth >= maxDepth:
		f.report(errTooDeepToSearch)
	case value.IsObject():
		f.depth++
		f.report(f.object(value.Raw))
		f.depth--
	case value.IsArray():
		f.depth++
		f.report(f.try(func() error { return f.list(value.Raw) }))
		f.depth--
	}
}

// searchText reads the records in a string or a cell, and counts any damage to them.
func (f *finder) searchText(text string, role fields.Role) {
	f.report(f.try(func() error { return f.inText(text, role) }))
}

// call reads named fields as a call.
func (f *finder) call(named *fields.Row, order printed.DayOrder) error {
	return f.try(func() error { return f.to.Row(named, order) })
}

func (f *finder) report(err error) {
	if err != nil && !errors.Is(err, records.ErrUnrelated) {
		f.damageAt(f.outer.place, err)
	}
}

// inText reads the records in a string or a cell.
func (f *finder) inText(text string, role fields.Role) error {
	text = strings.TrimSpace(text)
	expected := role == fields.HoldsMessage
	switch marked := func() bool { return hasRecordMember(text) }; {
	case role == fields.HoldsPayload:
	case strings.HasPrefix(text, zippedBase64):
		return f.enclosed(text)
	case (strings.HasPrefix(text, objectBase64) || strings.HasPrefix(text, printedBase64)) && !strings.Contains(text, "{"):
		// Tokens begin like this too.
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && hasRecordMember(string(decoded)) {
			return f.enclosed(string(decoded))
		}
	case strings.HasPrefix(text, `"{`) && printed.ValidJSON(text): // quoted twice
		return f.inText(gjson.Parse(text).Str, role)
	case strings.HasPrefix(text, "{") && (expected || marked() || printed.ValidJSON(text)):
		return f.enclosed(text)
	case marked() && !strings.ContainsAny(text[:max(strings.IndexByte(text, '{'), 0)], `"}`) && strings.Contains(text, `{"`):
		return f.enclosed(text) // a list, or a record after a log line's columns
	case marked():
		return errTorn
	case expected && (f.to.Familiar || f.header != nil):
		f.LogMessages++
	}
	return nil
}

// enclosed reads a message that another one carries as text.
func (f *finder) enclosed(text string) error {
	if f.envelopes >= MaxEnvelopes {
		return errTooWrapped
	}
	f.envelopes++
	defer func() { f.envelopes-- }()
	if strings.HasPrefix(text, zippedBase64) {
		f.to.Familiar = true
		s := Open(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
		defer s.Close()
		f.stream(s.window)
		return nil
	}
	if text[0] == '{' { // nearly always one object
		if err := f.object(text); !undecoded(err) {
			return err
		}
	}
	f.split(textWindow(text))
	return nil
}

// hasRecordMember reports whether text holds a member that a CloudTrail record or an EventBridge event has.
func hasRecordMember(text string) bool {
	return strings.Contains(text, `"`) && slices.ContainsFunc(
		[]string{`"eventSource"`, `"eventID"`, `"eventType"`, `"recipientAccountId"`, `"eventCategory"`, `"detail-type"`},
		func(member string) bool { return strings.Contains(text, member) })
}

// list reads a JSON array: as a row of a query's result or the header of such rows, or else element by element.
func (f *finder) list(text string) error {
	elements := gjson.Parse(text).Array()
	row, isRow := rowOf(elements)
	if isRow {
		if err := f.resultRow(row); !errors.Is(err, records.ErrUnrelated) {
			return err
		}
	}
	before, unrelated := f.progress(), 0
	for _, element := range elements {
		earlier := f.progress()
		if f.search(element, fields.MayHoldRecord); f.progress() == earlier && element.Type == gjson.JSON {
			unrelated++
			f.noteKeys(element.Raw, true)
		}
	}
	if f.progress() == before {
		if isRow && len(text) < lookahead {
			return f.unplaced(row)
		}
		return records.ErrUnrelated
	}
	f.listings++
	f.Unrelated += unrelated // among records, they may be some that were not understood
	return nil
}

// noteKeys remembers the keys of an unrelated object. One in a list says more than the wrapper around it.
func (f *finder) noteKeys(text string, listed bool) {
	into := &f.Keys
	if listed {
		into = &f.keys
	}
	if *into != nil || f.to.Found > 0 || !strings.HasPrefix(text, "{") {
		return
	}
	var keys []string
	for key := range gjson.Parse(text).Keys() {
		keys = append(keys, key.Str)
	}
	*into = namesIn(keys)
}
