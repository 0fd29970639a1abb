package scan

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
)

// split gives every value in the window's text to the searcher. Blocks may be nil.
func split(search *searcher, in *window, blocks *blockReader) {
	s := splitter{in: in, search: search, tally: search.tally, blocks: blocks}
	switch s.run(); {
	case !s.tally.reading():
	case in.err != nil:
		s.tally.end(in, s.astray)
	case s.inContainer() && !s.damaged:
		s.tally.damageIn(in, errCutOff)
	}
}

func (s *splitter) run() {
	for s.goOn() {
		if s.in.fill(lookahead); s.in.text == "" {
			break
		}
		if err := s.tally.try(s.step); err != nil {
			s.tally.damageIn(s.in, err)
			s.astray, s.damaged = true, true
			for s.inObject() {
				s.open = s.open[:len(s.open)-1]
			}
			s.resume()
		}
	}
}

// step consumes one message, or one piece of what lies between messages.
func (s *splitter) step() error {
	switch first := s.in.text[0]; {
	case first == '{':
		return s.objectAhead()
	case first == '\n':
		s.inColumns = false
		s.skipSpace()
	case first <= ' ' && first != 0, first == ',':
		s.skipSpace()
	case s.inColumns:
		return s.plainText()
	case first == '[' && startsRow(s.in.text):
		return s.value(s.list)
	case first == '[':
		return s.enter(']', nil)
	case (first == ']' || first == '}') && slices.ContainsFunc(s.open, func(c container) bool { return c.closing == first }):
		s.leave(first)
	case first == '"' && s.inObject():
		return s.member()
	case first == '"':
		return s.value(s.quoted)
	case strings.HasPrefix(s.in.text, byteOrderMark):
		s.in.skip(len(byteOrderMark))
	default:
		return s.plainText()
	}
	return nil
}

// skipSpace passes over one separator and the blanks after it, up to the end of the line.
func (s *splitter) skipSpace() {
	text, n := s.in.text, 1
	for n < len(text) && (text[n] == ' ' || text[n] == ',' || text[n] == '\t' || text[n] == '\r') {
		n++
	}
	s.in.skip(n)
}

func (s *splitter) objectAhead() error {
	if s.opening != "" && !s.astray && !s.inObject() && strings.HasPrefix(s.in.text, s.opening) {
		if workers := s.blocks.due(s.in); workers > 0 && !s.inColumns {
			s.blocks.read(s.search, s.in, workers, s.blockFormat())
			return nil
		}
		if guess := guessObject(s.in.text, s.opening, s.inContainer()); guess != "" {
			if err := s.search.object(guess); !undecoded(err) {
				return s.settle(guess, err)
			}
		}
	}
	key, opening := firstKey(s.in.text)
	if recordKeys[key] || startsListing(key) && !commonListKeys[key] {
		s.tally.recognise()
	}
	if startsListing(key) {
		return s.enter('}', nil)
	}
	found, opening := s.tally.found(), strings.Clone(opening)
	err := s.value(s.search.object)
	if s.tally.found() > found {
		s.opening = opening
	}
	return err
}

// blockFormat reads on from between two objects that open as the last one did.
func (s *splitter) blockFormat() blockFormat {
	open, opening := slices.Clone(s.open), s.opening
	for i := range open {
		open[i].fault, open[i].progress = nil, -1 // records have been found in each
	}
	same := func(a, b container) bool {
		return a.closing == b.closing && a.incidental == b.incidental && a.fault == nil
	}
	return blockFormat{
		cut: func(text string) int { return strings.LastIndex(text, opening) },
		read: func(search *searcher, block *window) bool {
			part := splitter{in: block, search: search, tally: search.tally, open: slices.Clone(open), opening: opening}
			part.run()
			return slices.EqualFunc(part.open, open, same) && !part.inColumns
		},
	}
}

// member consumes the key of an object's member, and its value unless that is a list or an object.
func (s *splitter) member() error {
	key := s.in.head()
	value, isKey := strings.CutPrefix(strings.TrimLeft(s.in.text[len(key):], space), ":")
	if value = strings.TrimLeft(value, space); value == "" && s.in.ended() {
		return errCutOff
	} else if !isKey || value == "" {
		return printed.ErrNotJSON
	}
	key = strings.Trim(key, `"`)
	s.key = memberKey{fields.RoleOf(key), listKeys[key]}
	s.in.skip(len(s.in.text) - len(value))
	opens, read := value[0] == '{' || value[0] == '[', statements[key]
	if s.in.fill(lookahead); read != nil {
		s.tally.state(read(gjson.Parse(s.in.head())))
	}
	if opens {
		return nil
	}
	return s.value(s.scalar)
}
