package scan

import (
	"errors"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
)

// splitter finds where the values in JSON text begin and end, however they are laid out, and gives each to a searcher.
// It steps into a list, or an object that holds one, instead of keeping all of it in memory.
type splitter struct {
	in     *window
	search *searcher
	tally  *tally
	blocks *blockReader

	open []container
	key  memberKey // names the member whose value comes next
	// opening is the last object that held a record, up to the end of its first key. The next is likely to begin the same.
	opening string

	astray    bool // from a damaged record to the next sound one
	damaged   bool // from the first damaged record on
	inColumns bool // on a line that has plain text in front of its record

	patience patience
	wasted   int64 // bytes searched for the ends of lists and damaged records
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
	progress   int // the tally's, when it opened
	// fault is why the container could not be read whole, and place is where it opened.
	// They are reported if nothing within accounts for it.
	fault error
	place string
}

func (s *splitter) goOn() bool {
	// This keeps the time linear when every record is left open.
	if s.wasted > 2*maxBarrenBytes+100*s.in.offset {
		s.tally.abandon()
	}
	return s.tally.goOn(&s.patience, s.in)
}

func (s *splitter) inContainer() bool { return len(s.open) > 0 }

func (s *splitter) inObject() bool { return s.inContainer() && s.open[len(s.open)-1].closing == '}' }

// accept consumes a value whose end is beyond doubt.
func (s *splitter) accept(raw string) {
	s.in.skip(len(raw))
	s.astray = false
}

// enter steps into the list or object that text begins with.
func (s *splitter) enter(closing byte, fault error) error {
	if len(s.open) >= maxNesting {
		s.open = nil
		return printed.ErrTooDeep
	}
	c := container{closing: closing, incidental: s.inObject() && !s.key.isList, progress: s.tally.progress(), fault: fault}
	if fault != nil {
		c.place = s.tally.place()
	}
	s.open = append(s.open, c)
	s.in.skip(1)
	return nil
}

// leave closes the innermost container that the bracket can close.
func (s *splitter) leave(closing byte) {
	for {
		c := s.open[len(s.open)-1]
		s.open = s.open[:len(s.open)-1]
		switch {
		case c.fault == nil, s.tally.progress() > c.progress:
		case errors.Is(c.fault, errTooLong), errors.Is(c.fault, errTooWide): // it is large, and sound
			s.noteUnrelated("")
		default:
			s.tally.damageAt(c.place, c.fault)
		}
		if c.closing == closing {
			s.in.skip(1)
			return
		}
	}
}

// noteUnrelated counts a value that holds no record, if it stands where one could.
func (s *splitter) noteUnrelated(raw string) {
	if s.inObject() && !s.key.isList {
		return // it is part of another value
	}
	s.tally.noteKeys(raw)
	if !s.inContainer() || s.inObject() {
		s.tally.countUnrelated(1)
	} else if list := s.open[len(s.open)-1]; !list.incidental || s.tally.progress() > list.progress {
		s.tally.countUnrelated(1)
	}
}
