package lookup

import (
	"slices"

	"github.com/headroom/headroom/internal/span"
)

// keptCursors is more listings than there are actions, so none loses its place to the others' turns.
const keptCursors = 128

// scan is one listing, newest first, which can be left and resumed between pages.
type scan struct {
	id     int
	filter Filter
	asked  span.Interval // fixed while there is a token
	left   span.Interval // not yet read whole
	token  string
	pages  int
	began  int64
	// proves is the time up to which its records were due when it began. A span read sooner proves nothing.
	proves int64
	role   role
	spare  bool
	serves string
}

// role is why a scan is made.
type role uint8

const (
	firstRead role = iota // time that has not been read
	headRead              // the newest records, down to one that is known
	lateRead              // time that has been read, for records that came late
)

func (s *scan) query() Query {
	return Query{Filter: s.filter, Span: s.asked, Token: s.token, Scan: s.id, Began: s.began, Spare: s.spare, For: s.serves}
}

// scans makes listings, and keeps the unfinished ones.
type scans struct {
	known   *knowledge
	made    int
	cursors []*scan // oldest first
}

func (all *scans) begin(f Filter, iv span.Interval, now int64) *scan {
	all.made++
	return &scan{id: all.made, filter: f, asked: iv, left: iv, began: now, proves: all.known.due}
}

// resume returns the listing that has got as far as the end of a run, or else a new one from there back to from.
func (all *scans) resume(f Filter, run span.Interval, from, now int64) *scan {
	for _, s := range all.cursors {
		if s.filter == f && s.left.To == run.To && s.proves >= run.To {
			return s
		}
	}
	return all.begin(f, span.Interval{From: from, To: run.To}, now)
}

// restart makes what a listing has left a new one, with no token.
func (all *scans) restart(s *scan) {
	all.made++
	s.id, s.asked, s.token = all.made, s.left, ""
}

// keep holds a listing for later if it has more to give.
func (all *scans) keep(s *scan) {
	all.cursors = slices.DeleteFunc(all.cursors, func(other *scan) bool { return other == s })
	if !s.left.Empty() {
		all.cursors = append(all.cursors[max(0, len(all.cursors)-keptCursors+1):], s)
	}
}
