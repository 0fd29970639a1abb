package find

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/records"
)

const (
	space = " \t\r\n"
	// byteOrderMark is met inside a stream where files were joined.
	byteOrderMark = "\ufeff"
)

var (
	errCutOff   = errors.New("it is cut off")
	errNoRecord = errors.New("text that is not a record")
)

// The first key of an object is only a hint. It saves time, and shows where to go on after damage.
var (
	// listKeys are the members under which AWS's files and commands list their messages.
	listKeys = set("Records", "records", "Events", "events", "logEvents", "results", "MetricDataResults", "QueryResultRows")
	// commonListKeys are those of listKeys that unrelated files have too.
	commonListKeys = set("records", "events", "results")
	// recordKeys are the members that a CloudTrail record begins with, in its own order or sorted.
	recordKeys = set("eventVersion", "eventTime", "eventID", "eventSource", "eventName", "eventCategory",
		"userIdentity", "awsRegion", "additionalEventData", "addendum", "apiVersion")
	// messageKeys are the members that AWS's other messages begin with.
	messageKeys = set("version", "account", "id", "detail-type", "source", "EventId", "AccessKeyId", "CloudTrailEvent",
		"logStreamName", "eventId", "timestamp", "@timestamp", "@message", "Type", "EventSource", "Version", "Id", "headroom")
)

// startsListing reports whether an object with that first key lists messages.
func startsListing(key string) bool { return listKeys[key] || key == "messageType" }

func set(keys ...string) map[string]bool {
	members := map[string]bool{}
	for _, key := range keys {
		members[key] = true
	}
	return members
}

// splitter finds the values in JSON text, however they are laid out. It steps into a list, or an object
// that holds one, instead of keeping all of it in memory. Libraries find where each value ends and decode it.
type splitter struct {
	*window
	*finder
	open []container
	// key names the member whose value comes next.
	key memberKey
	likeness
	// lost is set from a damaged record to the next sound one.
	lost    bool
	damaged bool
	// inColumns is set on a line that has plain text in front of its record.
	inColumns bool
	patience  patience
	wasted    int64 // bytes searched for the ends of lists and damaged records
	blocks    blockPace
}

type memberKey struct {
	role   fields.Role
	isList bool // it is one of listKeys
}

// container is a list or an object that the splitter has stepped into.
type container struct {
	closing byte
	// incidental marks a list under an unknown key. What is in it is worth no word unless records are among it.
	incidental bool
	// owed is why the container could not be read whole. It is reported if nothing within accounts for it.
	owed     error
	progress int // the finder's, when it opened
	// start is where it opened, if what it owes names a byte, which counts from there.
	start string
}

// split gives every message in the window's stream to the decoder.
func (f *finder) split(w *window) {
	s := splitter{window: w, finder: f}
	s.run()
	switch {
	case !f.reading():
	case s.lost && w.err != nil: // the record that the failure cut in two has been counted
		f.explainEnd(w)
	case w.err != nil:
		f.damage(w, w.err)
	case len(s.open) > 0 && !s.damaged:
		f.damage(w, errCutOff)
	}
}

func (s *splitter) run() {
	for s.goOn() {
		if s.fill(lookahead); s.text == "" {
			break
		}
		if err := s.try(s.step); err != nil {
			s.damage(s.window, err)
			s.lost, s.damaged = true, true
			for s.inObject() {
				s.open = s.open[:len(s.open)-1]
			}
			s.resume()
		}
	}
}

func (s *splitter) goOn() bool {
	// This keeps the time linear when every record is left open.
	if s.wasted > 2*maxBarrenBytes+100*s.offset {
		s.abandon()
	}
	return s.patience.holds(s.finder, s.window)
}

// step consumes one message, or one piece of what lies between messages.
func (s *splitter) step() error {
	switch first := s.text[0]; {
	case first == '{':
		return s.objectAhead()
	case first == '\n':
		s.inColumns = false
		s.skipSpace()
	case first <= ' ' && first != 0, first == ',':
		s.skipSpace()
	case s.inColumns:
		return s.plainText()
	case first == '[':
		return s.listAhead()
	case (first == ']' || first == '}') && slices.ContainsFunc(s.open, func(c container) bool { return c.closing == first }):
		return s.leave(first)
	case first == '"' && s.inObject():
		return s.member()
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

// skipSpace passes over one separator and the blanks after it, up to the end of the line.
func (s *splitter) skipSpace() {
	text, n := s.text, 1
	for n < len(text) && (text[n] == ' ' || text[n] == ',' || text[n] == '\t' || text[n] == '\r') {
		n++
	}
	s.skip(n)
}

func (s *splitter) inObject() bool { return len(s.open) > 0 && s.open[len(s.open)-1].closing == '}' }

// firstKey returns the first key of the object that text begins with, and text up to that key's end.
func firstKey(text string) (key, opening string) {
	const longest = 256
	head := text[:min(len(text), longest)]
	before, rest, _ := strings.Cut(head, `"`)
	key, _, closed := strings.Cut(rest, `"`)
	if !closed || before != "{" && strings.TrimRight(before, space) != "{" {
		return "", ""
	}
	return key, head[:len(before)+len(key)+2]
}

func (s *splitter) objectAhead() error {
	if s.opening != "" && !s.lost && !s.inObject() && strings.HasPrefix(s.text, s.opening) {
		if workers := s.blocks.due(s.finder, s.window); workers > 0 && !s.inColumns {
			s.blocks.readBlocks(s.finder, s.window, workers, s.blockReader())
			return nil
		}
		if guess := s.guess(); guess != "" {
			if err := s.object(guess); !undecoded(err) {
				return s.settle(guess, err)
			}
		}
	}
	key, opening := firstKey(s.text)
	if startsListing(key) {
		s.to.Familiar = s.to.Familiar || !commonListKeys[key]
		if s.lost {
			s.open, s.lost = s.open[:0], false
		}
		return s.enter(container{closing: '}'})
	}
	s.to.Familiar = s.to.Familiar || recordKeys[key]
	found, start, opening := s.to.Found, s.offset, strings.Clone(opening)
	err := s.value(s.object)
	if s.to.Found > found {
		s.note(opening, int(s.offset-start))
	}
	return err
}

// blockReader reads on from between two objects that open as the last one did.
func (s *splitter) blockReader() blockReader {
	open, like, damaged := slices.Clone(s.open), s.likeness, s.damaged
	for i := range open {
		open[i].owed, open[i].progress = nil, -1 // records have been found in each
	}
	same := func(a, b container) bool {
		return a.closing == b.closing && a.incidental == b.incidental && a.owed == nil
	}
	return blockReader{
		cut: func(text string) int {
			if len(open) == 0 {
				if line := strings.LastIndex(text, "\n{"); line >= 0 {
					return line + 1
				}
			}
			return strings.LastIndex(text, like.opening)
		},
		read: func(f *finder, block *window) bool {
			part := splitter{window: block, finder: f, open: slices.Clone(open), likeness: like, damaged: damaged}
			part.run()
			return slices.EqualFunc(part.open, open, same) && !part.inColumns
		},
	}
}

func (s *splitter) listAhead() error {
	if startsRow(s.text) {
		return s.value(s.validList)
	}
	return s.enter(container{closing: ']'})
}

// enter steps into the list or object that text begins with.
func (s *splitter) enter(c container) error {
	if len(s.open) >= maxNesting {
		s.open = nil
		return records.ErrTooDeep
	}
	c.incidental, c.progress = s.inObject() && !s.key.isList, s.progress()
	if errors.Is(c.owed, records.ErrNotJSON) {
		c.start = s.outer.place()
	}
	s.open = append(s.open, c)
	s.skip(1)
	return nil
}

// leave closes the innermost container that the bracket can close.
func (s *splitter) leave(closing byte) error {
	for {
		c := s.open[len(s.open)-1]
		s.open = s.open[:len(s.open)-1]
		if c.owed != nil && s.progress() == c.progress {
			switch {
			case errors.Is(c.owed, errTooLong), errors.Is(c.owed, errTooWide):
				s.noteUnrelated("")
			case c.start != "":
				s.damageAt(func() string { return c.start }, c.owed)
			default:
				s.damage(s.window, c.owed)
			}
		}
		if c.closing == closing {
			s.skip(1)
			return nil
		}
	}
}

// member consumes the key of an object's member, and its value unless that is a list or an object.
func (s *splitter) member() error {
	key := s.head()
	value, isKey := strings.CutPrefix(strings.TrimLeft(s.text[len(key):], space), ":")
	if value = strings.TrimLeft(value, space); value == "" && s.ended() {
		return errCutOff
	} else if !isKey || value == "" {
		return records.ErrNotJSON
	}
	key = strings.Trim(key, `"`)
	s.key = memberKey{fields.RoleOf(key), listKeys[key]}
	s.skip(len(s.text) - len(value))
	opens, read := value[0] == '{' || value[0] == '[', statements[key]
	if s.fill(lookahead); read != nil {
		s.Stated.add(read(gjson.Parse(s.head())), s.to.Found)
	}
	if opens {
		return nil
	}
	return s.value(s.scalar)
}
