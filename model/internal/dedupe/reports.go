package dedupe

import (
	"cmp"
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/order"
	"github.com/headroom/headroom/model/internal/call"
)

// selfReports are the calls that clients report themselves. A report comes at once and names no role, and CloudTrail's
// record of the same call comes minutes later. The calls that have both show who the client is, and the rest take that name.
type selfReports struct {
	alone   map[uint32]*call.Class // the entries that only a report shows, as it gave them
	matches map[client]map[identity]*matchCount
	changed bool
}

// client is who calls, as its own reports have it.
type client struct {
	target call.Target
	caller call.Caller
	signer uint32
}

func clientOf(c *call.Class) client { return client{c.Target, c.Caller, c.Signer} }

// identity is who calls, as CloudTrail has it.
type identity struct {
	target      call.Target
	caller      call.Caller
	sessionOnly bool
}

// matchCount is the calls that show a client to have one identity.
type matchCount struct {
	calls    int
	byAction map[string]int
	last     call.Stamp
	session  uint32 // of the last
}

func (s *selfReports) await(i uint32, report *call.Class) {
	if s.alone == nil {
		s.alone = map[uint32]*call.Class{}
	}
	s.alone[i], s.changed = report, true
}

// match notes that a report was of the same call as a record.
func (s *selfReports) match(report *call.Class, record Entry) {
	who, is := clientOf(report), identity{record.Class.Target, record.Class.Caller, record.Class.SessionOnly}
	if s.matches == nil {
		s.matches = map[client]map[identity]*matchCount{}
	}
	if s.matches[who] == nil {
		s.matches[who] = map[identity]*matchCount{}
	}
	seen := s.matches[who][is]
	if seen == nil {
		seen = &matchCount{byAction: map[string]int{}}
		s.matches[who][is] = seen
	}
	seen.calls, s.changed = seen.calls+1, true
	seen.byAction[report.Action]++
	if cmp.Or(cmp.Compare(record.At, seen.last), cmp.Compare(record.Session, seen.session)) > 0 {
		seen.last, seen.session = record.At, record.Session
	}
}

func (s *selfReports) forget(sec int64) {
	maps.DeleteFunc(s.matches, func(_ client, seenAs map[identity]*matchCount) bool {
		maps.DeleteFunc(seenAs, func(_ identity, seen *matchCount) bool { return seen.last.Second() < sec })
		return len(seenAs) == 0
	})
}

// settleReports names each call that only a report shows.
func (r *Register) settleReports() {
	s := &r.reports
	if !s.changed || len(s.matches) == 0 {
		return
	}
	named := map[*call.Class]Entry{}
	for i, report := range s.alone {
		as, known := named[report]
		if !known {
			as = r.identify(report)
			named[report] = as
		}
		if e := *r.entry(i); as.Class != nil && (e.Class != as.Class || e.Session != as.Session) {
			e.Class, e.Session = as.Class, as.Session
			r.replace(i, e)
		}
	}
	s.changed = false
}

// identify returns the class and the session of a report under its client's identity, or nothing if that is not known.
// Of several identities it takes the one that made most calls of the report's action.
func (r *Register) identify(report *call.Class) Entry {
	seenAs := r.reports.matches[clientOf(report)]
	if len(seenAs) == 0 {
		return Entry{}
	}
	is := slices.MaxFunc(slices.Collect(maps.Keys(seenAs)), func(a, b identity) int {
		return cmp.Or(seenAs[a].byAction[report.Action]-seenAs[b].byAction[report.Action], seenAs[a].calls-seenAs[b].calls,
			a.caller.Compare(b.caller), a.target.Compare(b.target), order.TrueFirst(a.sessionOnly, b.sessionOnly))
	})
	p := report.Profile
	p.Target, p.Caller, p.SessionOnly = is.target, is.caller, is.sessionOnly
	return Entry{Class: r.counter.ClassOf(p), Session: seenAs[is].session}
}
