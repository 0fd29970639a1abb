package logs

import (
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

// newestFirstSince is the earliest start of a scan that AWS will answer newest first.
var newestFirstSince = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// filterScan is a pass over a span of stamps, both ends included. A server may ignore the order that it
// is asked for, so how far a scan has got is judged by the order in which the stamps come.
type filterScan struct {
	span        model.Span
	pattern     string
	limit       int32 // of events on a page; 0 leaves it to AWS
	newestFirst bool  // is asked for
	tails       bool  // it looks for records that arrive during the run

	token         *string
	tokens        conn.PageTokens
	pass, records int
	last          time.Time // the stamp that came last
	rose, fell    bool      // a stamp has been later, or earlier, than the one before it
	done          bool
}

// see takes the stamp that came next.
func (s *filterScan) see(stamp time.Time) {
	if !s.last.IsZero() {
		s.rose, s.fell = s.rose || stamp.After(s.last), s.fell || stamp.Before(s.last)
	}
	s.last = stamp
}

func (s *filterScan) goesBack() bool    { return s.fell && !s.rose }
func (s *filterScan) goesForward() bool { return s.rose && !s.fell }

// unread returns the stamps that later pages may have. The last one is among them, since a page can end within a batch of one stamp.
func (s *filterScan) unread() model.Span {
	rest := s.span
	switch {
	case s.done:
		return model.Span{}
	case s.goesBack():
		rest.To = times.Later(rest.From, times.Earlier(rest.To, s.last))
	case s.goesForward():
		rest.From = times.Earlier(rest.To, times.Later(rest.From, s.last))
	}
	return rest
}

// restart makes the scan begin anew on what it has yet to read.
func (s *filterScan) restart(pass int) {
	*s = filterScan{span: s.unread(), pattern: s.pattern, limit: s.limit, newestFirst: s.newestFirst, tails: s.tails, pass: pass, records: s.records}
}
