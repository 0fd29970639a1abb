// Package store holds the counts of calls by second, their roll-ups by minute, and a revision for each.
// It draws no conclusion from them.
package store

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/bucket"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/quotas"
)

// Place is where in a ledger a bucket is.
type Place struct{ Series, Member int }

// LaunchGroup is the index of the group that a launch draws on.
const LaunchGroup = 0

// maxCached bounds the caches that only save memory or name things.
const maxCached = 100_000

// Store is everything counted, for any number of accounts and Regions.
type Store struct {
	Ledgers  []*Ledger // in order of first sight
	Places   []Place   // of the buckets, in catalogue order
	Sessions SessionNames
	Samples  RequestSamples
	// Chosen are IDs that were asked for. Those that name an unlisted action give it a series in every ledger.
	Chosen []quotas.ID

	rules    quotas.Rules
	byAction map[string]Place
	byTarget map[call.Target]*Ledger
	classes  classCache
	serial   uint32
}

// New returns an empty store.
func New(rules quotas.Rules) *Store {
	s := &Store{
		rules: rules, Samples: RequestSamples{},
		byAction: map[string]Place{}, byTarget: map[call.Target]*Ledger{},
		classes: classCache{seed: maphash.MakeSeed(), all: map[uint64]*call.Class{}},
	}
	buckets, byID := rules.Buckets("", "", nil), map[quotas.ID]Place{}
	for i, tied := range quotas.Tied(buckets) {
		for member, b := range tied {
			byID[b.ID] = Place{i, member}
		}
	}
	for _, b := range buckets {
		s.Places = append(s.Places, byID[b.ID])
		for _, action := range b.Actions {
			s.byAction[action] = byID[b.ID]
		}
	}
	return s
}

// PlaceOf returns the place of an action's bucket, if it has one.
func (s *Store) PlaceOf(action string) (Place, bool) {
	p, ok := s.byAction[action]
	return p, ok
}

// PlacesIn returns the places of all of a ledger's buckets: the listed ones, and then those of its unlisted actions.
func (s *Store) PlacesIn(l *Ledger) []Place {
	places := slices.Clip(s.Places)
	for i := l.unlisted.listed; i < len(l.Series); i++ {
		places = append(places, Place{Series: i})
	}
	return places
}

// LedgerOf returns a target's ledger, which it adds if need be.
func (s *Store) LedgerOf(t call.Target) *Ledger {
	l := s.byTarget[t]
	if l == nil {
		l = s.Peek(t)
		l.index = int32(len(s.Ledgers))
		s.byTarget[t], s.Ledgers = l, append(s.Ledgers, l)
	}
	return l
}

// Find returns a target's ledger, or nil.
func (s *Store) Find(t call.Target) *Ledger { return s.byTarget[t] }

// Peek returns a target's ledger, or an empty one that the store does not keep.
func (s *Store) Peek(t call.Target) *Ledger {
	l := s.byTarget[t]
	if l == nil {
		l = &Ledger{Target: t}
		s.SetQuotas(l, nil)
		for _, id := range s.Chosen {
			if l.mayOwnSeries(string(id)) {
				l.action(string(id)).chosen = true
			}
		}
	}
	return l
}

// SetQuotas applies what Service Quotas said of a ledger's target.
func (s *Store) SetQuotas(l *Ledger, values quotas.Values) {
	l.Values = values
	for i, tied := range quotas.Tied(l.withGrants(s.rules.Buckets(l.Target.Account, l.Target.Region, values))) {
		if i == len(l.Series) {
			l.Series, l.unlisted.listed = append(l.Series, new(Series)), i+1
		}
		l.Series[i].setGroup(bucket.NewGroup(tied, s.rules.PodsPerSecond))
	}
	if len(l.unlisted.shared) > 0 {
		l.arrange()
	}
}

// ClassOf returns the class of the calls with a profile.
func (s *Store) ClassOf(p call.Profile) *call.Class { return s.classes.of(&p, s.newClass) }

func (s *Store) newClass(p call.Profile) *call.Class {
	s.serial++
	l := s.LedgerOf(p.Target)
	t := &call.Class{Profile: p, CallerKey: maphash.Comparable(s.classes.seed, p.Caller), Serial: s.serial, Ledger: l.index, Group: call.NoGroup}
	request := quotas.Request{Fargate: p.Launch.Fargate, OnDemand: int(p.Launch.OnDemand), Spot: int(p.Launch.Spot)}
	where, mapped := s.byAction[p.Action]
	mapped = mapped && p.Service == ""
	switch {
	case p.Kind == call.TaskEvent:
		t.Group = LaunchGroup
	case p.Kind == call.APICall && mapped:
		t.Group, request.Action = int16(where.Series), p.Action
	case p.Kind == call.APICall && p.Service == "":
		a := l.action(p.Action)
		t.Unlisted, t.Cost = true, bucket.OneCall
		a.classes++
		a.home.Classes++
	}
	if t.Group != call.NoGroup {
		t.Cost = l.Series[t.Group].Price(request)
		l.Series[t.Group].Classes++
	}
	if p.Kind == call.APICall {
		l.sawCall = true
		l.sawThrottle = l.sawThrottle || p.Outcome == call.Throttled && p.Service == ""
		l.sawSuccess = l.sawSuccess || p.Outcome == call.Succeeded || p.Outcome == call.OutcomeUnknown
	}
	t.Unbucketed = p.Attempt != (call.Attempt{}) || p.UnclearLaunch() || p.UnnamedLaunch() || (p.Kind == call.APICall && !mapped)
	return t
}

// SeriesOf returns the series that a class draws on, or nil if it takes no token.
func (s *Store) SeriesOf(t *call.Class) *Series {
	return s.Ledgers[t.Ledger].seriesOf(t)
}

// Counts is false for a call of which a feed of counts speaks alone.
func (s *Store) Counts(t *call.Class, at call.Stamp) bool {
	owned := s.Ledgers[t.Ledger].owned
	return len(owned) == 0 || !t.YieldsToCounts() || !owned.Holds(at.Second())
}

// Count adds n calls, or takes them back if n is negative.
func (s *Store) Count(t *call.Class, at call.Stamp, session uint32, resource uint16, n int) {
	if !s.Counts(t, at) {
		return
	}
	l := s.Ledgers[t.Ledger]
	if t.Service == "" {
		l.posted += n
	} else if t.Outcome == call.Throttled {
		l.elsewhere += n
	}
	t.Calls += n
	if series := l.seriesOf(t); series != nil {
		series.add(at, t, session, n)
		if resource != 0 && t.Outcome != call.Throttled {
			series.blockOf(at).resources.add(Tally{Class: t, Session: uint32(resource)}, n)
		}
	}
	if t.Unbucketed {
		l.addUnbucketed(at, t, 0, n)
	}
	if t.Kind == call.ServiceEvent {
		l.Events.add(at, t, 0, n)
	}
}

// RollUp forgets the seconds of a span, and all but the totals of the minutes before another time.
// The calls before shownFrom, which only set the levels, are kept out of its minute.
func (s *Store) RollUp(seconds span.Interval, minutesFrom, shownFrom int64) {
	for _, l := range s.Ledgers {
		for _, one := range l.Series {
			one.rollUp(seconds.To, minutesFrom, shownFrom)
		}
		for _, b := range l.Unbucketed.within(seconds) {
			b.coarsen()
		}
		l.Unbucketed.dropBefore(minutesFrom)
		l.Events.dropBefore(seconds.To)
		l.Usage.dropBefore(minutesFrom)
		l.rollUpUnlisted(seconds.To, minutesFrom)
	}
	maps.DeleteFunc(s.Samples, func(k sampleKey, _ []sample) bool { return k.minute*60 < minutesFrom })
}

// NewestMinuteOver returns the latest minute from which on more than so many tallies are held.
func (s *Store) NewestMinuteOver(tallies int) (minute int64, ok bool) {
	perMinute := map[int64]int{}
	for _, l := range s.Ledgers {
		for _, one := range l.Series {
			for _, b := range one.blocks {
				perMinute[b.minute] += len(b.tallies) + len(b.resources.tallies)
			}
		}
	}
	for _, minute := range slices.Backward(slices.Sorted(maps.Keys(perMinute))) {
		if tallies -= perMinute[minute]; tallies < 0 {
			return minute, true
		}
	}
	return 0, false
}
