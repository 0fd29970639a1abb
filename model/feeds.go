package model

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/wording"
)

// feedPatience is how long a feed may be silent before it is stale, whatever it last said.
const feedPatience = 3 * time.Minute

// feedState is a live feed's latest status, and what it has proved.
type feedState struct {
	Feed
	proof     coverage.Proof
	loaded    bool            // it has filled its window once
	vouched   bool            // it has claimed some time
	delivered map[Target]bool // the targets of its records, if its own is open
	served    map[Target]bool // those that it is otherwise known to hold
}

func (f *feedState) target() call.Target { return call.Target(f.Target) }

func (m *Mirror) noteFeed(b Batch) {
	covered := b.Covered.interval().Clip(span.Forever)
	if b.Feed.Name == "" {
		m.noteSaved(b, covered)
		return
	}
	// A feed that started without credentials learns its account later.
	i := slices.IndexFunc(m.feeds, func(f *feedState) bool {
		return f.Name == b.Feed.Name && f.Profile == b.Feed.Profile && f.Target.Region == b.Feed.Target.Region &&
			(f.Target.Account == b.Feed.Target.Account || f.Target.Account == "")
	})
	if i < 0 {
		i = len(m.feeds)
		m.feeds = append(m.feeds, &feedState{delivered: map[Target]bool{}, served: map[Target]bool{}})
	}
	f := m.feeds[i]
	if f.Name != "" && f.Target != b.Feed.Target {
		m.rename(f, call.Target(b.Feed.Target))
	}
	f.Feed, f.loaded = b.Feed, f.loaded || b.Feed.Health == Live
	if f.Target.Account == "" || f.Target.Region == "" {
		for i := range b.Calls {
			f.delivered[b.Calls[i].Target] = true
		}
	}
	for _, t := range b.Served {
		f.served[t] = true
	}
	f.vouched = f.vouched || !covered.Empty()
	f.proof.Add(covered, b.Actions...)
	for _, gap := range b.Gaps {
		f.proof.Remove(gap.interval(), b.Actions...)
	}
}

// rename gives what a feed said before it knew its account to that account.
func (m *Mirror) rename(f *feedState, to call.Target) {
	switch unnamed := m.store.Find(f.target()); {
	case unnamed == nil:
	case f.Shows&ShowsTotals != 0:
		m.store.LedgerOf(to).Usage.Take(&unnamed.Usage)
	case f.Shows == 0 && unnamed.Values != nil:
		m.store.SetQuotas(m.store.LedgerOf(to), unnamed.Values)
	}
}

func (m *Mirror) noteSaved(b Batch, covered span.Interval) {
	t, shows := call.Target(b.Feed.Target), coverage.Shows(b.Feed.Shows)
	m.records = m.records.Join(covered)
	for _, e := range b.Extents {
		if m.wants(e.Target) {
			m.saved.Whole(call.Target(e.Target), e.Span.interval().Clip(span.Forever), e.Records)
		}
	}
	if !m.wants(b.Feed.Target) {
		return
	}
	m.saved.Lack(t, b.Source, b.Lacks)
	switch isNote := b.Input.Records == 0 && len(b.Calls) == 0; {
	case covered.Empty():
	case isNote:
		m.saved.Note(t, b.Source, shows, covered, b.Actions...)
	case !b.Partial:
		m.saved.Whole(t, covered, 0)
	}
	if asked := b.Asked.interval().Clip(span.Forever); !asked.Empty() || (t != call.Target{} && len(b.Usage) > 0) {
		m.saved.Ask(t, b.Source, asked)
	}
	for _, gap := range b.Gaps {
		m.saved.Gap(t, b.Source, shows, gap.interval().Clip(span.Forever), b.Actions...)
	}
	if t.Region != "" && m.saved.Noted(t) {
		m.store.LedgerOf(t) // it may have nothing but notes
	}
}

// status returns the feed as of a snapshot.
func (f *feedState) status(at *frame) Feed {
	s := f.Feed
	if s.Health != Done && !s.Failing() && !s.Heard.IsZero() && at.now.Sub(s.Heard) > feedPatience {
		s.Health, s.Detail = Stale, at.say(wording.SilentSince(s.Heard.Unix()))
	}
	return s
}

// Answers reports whether a feed has loaded, and is neither denied nor stale.
func (f Feed) Answers() bool { return f.Health != Loading && !f.Failing() }

// Failing reports whether a feed gets no answer that it can use.
func (f Feed) Failing() bool { return f.Health == Stale || f.Health == Denied }

// finding says what is wrong with a feed, if anything is.
func (f Feed) finding() wording.FeedStatus {
	troubles := map[Health]wording.FeedTrouble{Loading: wording.FeedLoading, Behind: wording.FeedBehind, Stale: wording.FeedStale, Denied: wording.FeedDenied}
	status := wording.FeedStatus{Name: f.Name, Trouble: troubles[f.Health], Progress: f.Progress, Detail: f.Detail}
	if f.Health == Loading && f.Shows == 0 {
		status.Trouble = wording.FeedWorks
	}
	if f.Target.Account == "" {
		status.Profile = f.Profile
	}
	return status
}

// feedsOf returns the live feeds that speak for a target.
func (m *Mirror) feedsOf(t call.Target) []*feedState {
	speaks := m.speaksForAccount(t)
	if t.Account == "" {
		// It stands for a profile whose account is not known, and only that profile's feeds speak for it.
		profile := m.profileOfTarget(t)
		speaks = func(f *feedState) bool { return f.target() == t && f.Profile == profile }
	}
	var feeds []*feedState
	for _, f := range m.feeds {
		if f.Shows != 0 && speaks(f) {
			feeds = append(feeds, f)
		}
	}
	return feeds
}

// speaksForAccount allows for a bucket, table or queue that may hold nothing of a target. Its silence cannot stand in
// for the target's own feed, nor vouch for an account that only another such source has shown to exist, nor for
// one of several that were asked for unless it holds that one.
func (m *Mirror) speaksForAccount(t call.Target) func(*feedState) bool {
	hasOwn, signedIn, delivered := false, false, false
	for _, f := range m.feeds {
		hasOwn = hasOwn || f.target() == t && f.Shows&ShowsCalls != 0
		signedIn = signedIn || f.Target.Account == t.Account
		delivered = delivered || f.delivered[Target(t)]
	}
	named := m.namedPart(t)
	return func(f *feedState) bool {
		lacks := f.known() && !f.holds(named)
		silenceCounts := !hasOwn && !lacks && (signedIn || !delivered || f.served[Target(t)])
		reported := f.Shows&OptIn != 0 && f.delivered[Target(t)] // a client may call anywhere
		return f.target() == t || reported || f.target().Matches(t) && (silenceCounts || f.delivered[Target(t)] || f.Shows&ShowsTotals != 0)
	}
}

// namedPart returns what tells a target from the others that were asked for, which is nothing if it is not one of
// several. The rest may be only where the reader signed in, as when an audit account reads the others' trail.
func (m *Mirror) namedPart(t call.Target) (named Target) {
	asked := false
	for _, f := range m.feeds {
		if f.Shows != 0 { // each that was asked for has a feed of its quotas
			continue
		}
		if f.InUse && f.target() == t {
			return Target(t)
		}
		asked = asked || f.target() == t
		if f.Target.Account != "" && f.Target.Account != t.Account {
			named.Account = t.Account
		}
		if f.Target.Region != "" && f.Target.Region != t.Region {
			named.Region = t.Region
		}
	}
	if !asked {
		return Target{}
	}
	return named
}

// known reports whether anything says what the feed's source holds, as the history may before the feed has read.
func (f *feedState) known() bool {
	return f.vouched || len(f.delivered)+len(f.served) > 0 || f.Target.Account != "" && f.Target.Region != ""
}

// holds reports whether the feed's source is known to hold a target, in which an empty field matches any.
func (f *feedState) holds(t Target) bool {
	fits := func(o Target) bool {
		return o.Account == cmp.Or(t.Account, o.Account) && o.Region == cmp.Or(t.Region, o.Region)
	}
	if fits(f.Target) {
		return true
	}
	for _, known := range []map[Target]bool{f.delivered, f.served} {
		for o := range known {
			if fits(o) {
				return true
			}
		}
	}
	return false
}

// unheardOf reports whether a target is one of several that were asked for, and no source is known to hold it, as with
// a trail of one Region. While nothing is known of any source it is too early to say, and all is unknown anyway.
func (m *Mirror) unheardOf(t call.Target) bool {
	named := m.namedPart(t)
	return named != Target{} &&
		slices.ContainsFunc(m.feeds, func(f *feedState) bool { return f.Shows != 0 && f.known() }) &&
		!slices.ContainsFunc(m.feeds, func(f *feedState) bool { return f.Shows != 0 && f.holds(named) })
}

// liveEvidence returns the feeds, the history among them, from which a target's coverage follows in a live run.
func (m *Mirror) liveEvidence(t call.Target, at *frame) []coverage.Feed {
	var feeds []coverage.Feed
	if t.Account != "" { // whose history it would be is not known
		feeds = m.saved.Of(t, nil).Feeds
	}
	for _, f := range m.feedsOf(t) {
		feed := coverage.Feed{Shows: coverage.Shows(f.Shows), Proof: &f.proof, Current: !f.status(at).Failing()}
		if !f.Watermark.IsZero() {
			feed.Watermark = f.Watermark.Unix()
		}
		feeds = append(feeds, feed)
	}
	return feeds
}

// profileOfTarget returns the AWS profile through which a target is read.
func (m *Mirror) profileOfTarget(t call.Target) string {
	// A source of many accounts has no account either, and must not hide a profile that could not sign in.
	if i := slices.IndexFunc(m.feeds, func(f *feedState) bool { return t.Account == "" && f.target() == t && f.Failing() }); i >= 0 {
		return m.feeds[i].Profile
	}
	var profile, reader string
	for _, f := range m.feeds {
		if f.target() == t && f.Profile != "" {
			return f.Profile
		}
		if f.target().Matches(t) && !f.Failing() {
			profile = cmp.Or(profile, f.Profile)
			if f.delivered[Target(t)] || f.served[Target(t)] { // any profile whose account is not known matches too
				reader = cmp.Or(reader, f.Profile)
			}
		}
	}
	return cmp.Or(reader, profile)
}

func (m *Mirror) feedStatuses(at *frame) (feeds []Feed) {
	text := at.style.Privacy.Text
	for _, f := range m.feeds {
		if at.leavesOut(f.target()) {
			continue
		}
		s := f.status(at)
		s.Target = at.shown(f.target())
		s.Name, s.Profile, s.Detail, s.Reading = text(s.Name), text(s.Profile), text(s.Detail), text(s.Reading)
		feeds = append(feeds, s)
	}
	// Feeds of calls come first, whichever answered first.
	slices.SortStableFunc(feeds, func(a, b Feed) int {
		return cmp.Or(call.Target(a.Target).Compare(call.Target(b.Target)), int(b.Shows&ShowsCalls)-int(a.Shows&ShowsCalls), strings.Compare(a.Name, b.Name))
	})
	return feeds
}
