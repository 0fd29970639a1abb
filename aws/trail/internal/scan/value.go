package scan

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
)

// value gives the value at the start of text to read, which fails if it is not valid JSON.
func (s *splitter) value(read func(raw string) error) error {
	raw := s.in.head()
	if raw == "" || len(raw) >= lookahead || len(raw) == len(s.in.text) && !printed.ValidJSON(raw) {
		s.wasted += int64(len(raw))
		length, err := s.measure()
		if err != nil {
			return s.enterInstead(length, err)
		}
		s.wasted -= int64(len(raw))
		raw = s.in.text[:length]
	}
	err := s.tally.try(func() error { return read(raw) })
	if undecoded(err) {
		s.wasted += int64(len(raw))
		sound, fault := s.measure()
		if errors.Is(fault, printed.ErrNotJSON) {
			err = fault // which says where
		}
		if err = s.enterInstead(sound, err); fault != nil || !errors.Is(err, ErrPanic) {
			return err
		}
		raw = s.in.text[:sound] // it is valid JSON, so its end is known
	}
	return s.settle(raw, err)
}

// settle consumes a value that is valid JSON, and accounts for what came of reading it.
func (s *splitter) settle(raw string, err error) error {
	switch {
	case err == nil:
		s.accept(raw)
	case errors.Is(err, errNoRecord):
		s.wasted += int64(len(raw))
		return err
	case unrelated(err) && s.astray: // part of the damaged record
		s.resume()
	case unrelated(err):
		s.noteUnrelated(raw)
		s.in.skip(len(raw))
	default:
		s.tally.damageIn(s.in, err)
		s.accept(raw)
	}
	return nil
}

var listOfValues = regexp.MustCompile(`\[\s*[{[]`)

// enterInstead steps into a value that cannot be read whole, if it may list records in the bytes that are sound.
// So the size of an export does not matter, and damage to it costs one record.
func (s *splitter) enterInstead(sound int, why error) error {
	text := s.in.text
	key, _ := firstKey(text)
	tooLarge := errors.Is(why, errTooLong) || errors.Is(why, errTooWide)
	switch {
	case errors.Is(why, printed.ErrTooDeep), s.astray:
	case text[0] == '[':
		return s.enter(']', why)
	case key == "", recordKeys[key], messageKeys[key] && !tooLarge:
	case listOfValues.MatchString(text[:min(sound, len(text), windowSize)]):
		return s.enter('}', why)
	}
	return why
}

// measure returns the length of the long or doubtful value that text begins with, or with an error
// how much of it is sound. Unlike matching brackets, it stops at the first fault.
func (s *splitter) measure() (int, error) {
	decoder := json.NewDecoder(&windowReader{window: s.in, separator: ","})
	var syntax *json.SyntaxError
	switch err := decoder.Decode(&struct{}{}); {
	case errors.As(err, &syntax):
		s.wasted += syntax.Offset
		if strings.Contains(syntax.Error(), "depth") {
			return 0, printed.ErrTooDeep
		}
		return int(syntax.Offset), syntaxFault{syntax}
	case errors.Is(err, errTooWide):
		s.wasted += int64(len(s.in.text))
		return len(s.in.text), err
	case errors.Is(err, io.ErrUnexpectedEOF):
		s.wasted += int64(len(s.in.text))
		if len(s.in.text) >= maxRecord {
			return len(s.in.text), errTooLong
		}
		return len(s.in.text), errCutOff
	}
	return int(decoder.InputOffset()), nil
}

func (s *splitter) list(raw string) error {
	if !printed.ValidJSON(raw) {
		return printed.ErrNotJSON
	}
	return s.search.list(raw)
}

// scalar reads the value of a member.
func (s *splitter) scalar(raw string) error {
	if !printed.ValidJSON(raw) {
		return printed.ErrNotJSON
	}
	return s.search.text(gjson.Parse(raw).Str, s.key.role)
}

// quoted reads a message that was printed as a JSON string.
func (s *splitter) quoted(raw string) error {
	next := strings.TrimLeft(s.in.text[len(raw):], " \t\r")
	if !printed.ValidJSON(raw) || next != "" && !strings.ContainsAny(next[:1], ",]\n") {
		return errNoRecord
	}
	before := s.tally.progress()
	if err := s.search.text(gjson.Parse(raw).Str, fields.HoldsMessage); err != nil || s.tally.progress() > before {
		return err
	}
	return decode.ErrUnrelated
}
