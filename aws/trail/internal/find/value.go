package find

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/aws/trail/internal/records"
)

// head returns the value that text begins with, unchecked, or as much of it as the lookahead holds.
func (s *splitter) head() string {
	return printed.FirstJSON(s.text[:min(len(s.text), lookahead)])
}

// value gives the value at the start of text to read, which fails if it is not valid JSON.
func (s *splitter) value(read func(raw string) error) error {
	raw := s.head()
	if raw == "" || len(raw) >= lookahead || len(raw) == len(s.text) && !printed.ValidJSON(raw) {
		s.wasted += int64(len(raw))
		length, err := s.measure()
		if err != nil {
			return s.enterInstead(length, err)
		}
		s.wasted -= int64(len(raw))
		raw = s.text[:length]
	}
	err := s.try(func() error { return read(raw) })
	if undecoded(err) {
		s.wasted += int64(len(raw))
		sound, fault := s.measure()
		if errors.Is(fault, records.ErrNotJSON) {
			err = fault // which says where
		}
		if err = s.enterInstead(sound, err); fault != nil || !errors.Is(err, ErrPanic) {
			return err
		}
		raw = s.text[:sound] // it is valid JSON, so its end is known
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
	case errors.Is(err, records.ErrUnrelated) && s.lost: // part of the damaged record
		s.resume()
	case errors.Is(err, records.ErrUnrelated):
		s.noteUnrelated(raw)
		s.skip(len(raw))
	default:
		s.damage(s.window, err)
		s.accept(raw)
	}
	return nil
}

func (s *splitter) accept(raw string) {
	s.skip(len(raw))
	s.lost = false
}

// noteUnrelated counts a value that stands where a record could.
func (s *splitter) noteUnrelated(raw string) {
	if s.envelopes > 0 && len(s.open) == 0 || s.inObject() && !s.key.isList {
		return // it is part of another value
	}
	s.noteKeys(raw, len(s.open) > 0)
	if len(s.open) == 0 || s.inObject() {
		s.Unrelated++
	} else if list := s.open[len(s.open)-1]; !list.incidental || s.progress() > list.progress {
		s.Unrelated++
	}
}

var listOfValues = regexp.MustCompile(`\[\s*[{[]`)

// enterInstead steps into a value that cannot be read whole, if it may list records in the bytes that are sound.
// So the size of an export does not matter, and damage to it costs one record.
func (s *splitter) enterInstead(sound int, why error) error {
	text := s.text
	key, _ := firstKey(text)
	tooLarge := errors.Is(why, errTooLong) || errors.Is(why, errTooWide)
	switch {
	case errors.Is(why, records.ErrTooDeep), s.lost:
	case text[0] == '[':
		return s.enter(container{closing: ']', owed: why})
	case key == "", recordKeys[key], messageKeys[key] && !tooLarge:
	case listOfValues.MatchString(text[:min(sound, len(text), windowSize)]):
		return s.enter(container{closing: '}', owed: why})
	}
	return why
}

// measure returns the length of the long or doubtful value that text begins with, or with an error
// how much of it is sound. Unlike matching brackets, it stops at the first fault.
func (s *splitter) measure() (int, error) {
	decoder := json.NewDecoder(&windowReader{window: s.window, separator: ","})
	var syntax *json.SyntaxError
	switch err := decoder.Decode(&struct{}{}); {
	case errors.As(err, &syntax):
		s.wasted += syntax.Offset
		if strings.Contains(syntax.Error(), "depth") {
			return 0, records.ErrTooDeep
		}
		return int(syntax.Offset), fmt.Errorf("%w: at its byte %d, %w", records.ErrNotJSON, syntax.Offset, syntax)
	case errors.Is(err, errTooWide):
		s.wasted += int64(len(s.text))
		return len(s.text), err
	case errors.Is(err, io.ErrUnexpectedEOF):
		s.wasted += int64(len(s.text))
		if len(s.text) >= maxRecord {
			return len(s.text), errTooLong
		}
		return len(s.text), errCutOff
	}
	return int(decoder.InputOffset()), nil
}

func (s *splitter) validList(raw string) error {
	if !printed.ValidJSON(raw) {
		return records.ErrNotJSON
	}
	return s.list(raw)
}

// scalar reads the value of a member.
func (s *splitter) scalar(raw string) error {
	if !printed.ValidJSON(raw) {
		return records.ErrNotJSON
	}
	return s.inText(gjson.Parse(raw).Str, s.key.role)
}

// quoted reads a message that was printed as a JSON string.
func (s *splitter) quoted(raw string) error {
	next := strings.TrimLeft(s.text[len(raw):], " \t\r")
	if !printed.ValidJSON(raw) || next != "" && !strings.ContainsAny(next[:1], ",]\n") {
		return errNoRecord
	}
	before := s.progress()
	if err := s.inText(gjson.Parse(raw).Str, fields.HoldsMessage); err != nil || s.progress() > before {
		return err
	}
	return records.ErrUnrelated
}
