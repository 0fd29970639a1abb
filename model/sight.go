package model

import (
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

const (
	// feedPatience is how long a feed may be silent before it is stale, whatever it last said.
	feedPatience = 3 * time.Minute
	// maxLag is the furthest that levels are projected past the watermark, in seconds.
	maxLag = 20 * 60
)

type feedState struct {
	Feed
	covered, gaps intervals
	delivered     map[Target]bool // the targets of its records, if its own is open
}

func (m *Mirror) noteFeed(b Batch) {
	covered := b.Covered.interval().clip(forever)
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
		m.feeds = append(m.feeds, &feedState{delivered: map[Target]bool{}})
	}
	f := m.feeds[i]
	f.Feed = b.Feed
	if f.Target.Account == "" || f.Target.Region == "" {
		for i := range b.Calls {
			f.delivered[b.Calls[i].Target] = true
		}
	}
	f.covered, f.gaps = f.covered.plus(covered), f.gaps.minus(covered)
	for _, gap := range b.Gaps {
		f.covered, f.gaps = f.covered.minus(gap.interval()), f.gaps.plus(gap.interval())
	}
}

func (m *Mirror) noteSaved(b Batch, covered interval) {
	m.records = m.records.join(covered)
	m.recorded = m.recorded || (b.Input.Records == 0 && len(b.Calls) == 0 && !covered.empty())
	t := b.Feed.Target
	// A recording's own word that a span was read again closes a gap. Records on both sides of it do not.
	if b.Input.Records == 0 && len(m.savedGaps[t]) > 0 {
		m.savedGaps[t] = m.savedGaps[t].minus(covered)
	}
	for _, gap := range b.Gaps {
		m.savedGaps[t] = m.savedGaps[t].plus(gap.interval())
		m.records = m.records.join(gap.interval().clip(forever))
		if t.Region != "" && m.wants(t) {
			m.ledgerOf(t) // it may have nothing but gaps
		}
	}
}

// status returns the feed as of now.
func (f *feedState) status(now time.Time) Feed {
	s := f.Feed
	if s.Health != Done && s.Health != Denied && s.Health != Stale && !s.Heard.IsZero() && now.Sub(s.Heard) > feedPatience {
		s.Health, s.Detail = Stale, "It has not answered since "+words.Clock(s.Heard)+" UTC."
	}
	return s
}

func (f Feed) failing() bool { return f.Health == Stale || f.Health == Denied }

// sight is how much of a window some feeds show.
type sight struct {
	watermark int64     // 0 if nothing is shown
	covered   intervals // read whole, up to the watermark
	gaps      intervals // the rest of the window before the watermark
	fresh     bool      // the time from the watermark to the window's end is only the feeds' usual delay
}

// unseen returns the parts of the window that neither calls nor a forecast speak for.
func (s sight) unseen(window interval) intervals {
	if s.fresh {
		return s.gaps
	}
	return slices.Clone(s.gaps).plus(interval{max(s.watermark, window.from), window.to})
}

// sightOfCalls returns how much of a bucket's traffic is shown call by call.
func (v *viewer) sightOfCalls(l *ledger, b quotas.Bucket) sight {
	if len(v.feeds) == 0 {
		return v.savedSight(l)
	}
	reads := slices.ContainsFunc(b.Actions, func(action string) bool {
		return strings.HasPrefix(action, "Describe") || strings.HasPrefix(action, "List") || strings.HasPrefix(action, "Get")
	})
	feeds := v.feedsOf(l.target, func(s Shows) bool {
		return (s&ShowsCalls != 0 && (!reads || s&NoReads == 0)) || (s&ShowsLaunches != 0 && b.ID.CountsTasks())
	})
	// A feed of some clients vouches for the account only when the user chose no better one.
	optIn := func(f *feedState) bool { return f.Shows&OptIn != 0 }
	if whole := slices.DeleteFunc(slices.Clone(feeds), optIn); len(whole) > 0 {
		feeds = whole
	}
	return v.sightOf(feeds)
}

func (v *viewer) sightOfTotals(l *ledger) sight {
	if len(v.feeds) > 0 {
		return v.sightOf(v.feedsOf(l.target, func(s Shows) bool { return s&ShowsTotals != 0 }))
	}
	extent := v.usageOf(l).extent
	if extent.empty() {
		return sight{}
	}
	covered := intervals{extent}
	return sight{v.window.to, covered, covered.missing(v.window), true}
}

func (v *viewer) feedsOf(t Target, shows func(Shows) bool) (feeds []*feedState) {
	// A bucket or queue may hold nothing of this target, so its silence cannot stand in for the target's own feed.
	hasOwn := slices.ContainsFunc(v.feeds, func(f *feedState) bool { return f.Target == t && f.Shows&ShowsCalls != 0 })
	for _, f := range v.feeds {
		// A target with no account is a profile that could not sign in, and only its own feeds speak for it.
		shared := t.Account != "" && f.Target.matches(t) && (!hasOwn || f.delivered[t] || f.Shows&ShowsTotals != 0)
		if shows(f.Shows) && (f.Target == t || shared) {
			feeds = append(feeds, f)
		}
	}
	return feeds
}

func (v *viewer) sightOf(feeds []*feedState) (s sight) {
	from, canLookBack := v.window.to, false
	for _, f := range feeds {
		mark := min(f.covered.extent().to, v.window.to)
		if !f.Watermark.IsZero() {
			mark = min(mark, f.Watermark.Unix())
		}
		canLookBack = canLookBack || f.Shows&NoHistory == 0
		if len(f.covered) == 0 {
			continue
		}
		for _, iv := range f.covered {
			s.covered = s.covered.plus(iv.clip(interval{0, mark}))
		}
		s.watermark = max(s.watermark, mark)
		s.fresh = s.fresh || mark == v.window.to || (!f.status(v.Now).failing() && v.window.to-mark <= maxLag)
		from = min(from, f.covered.extent().from)
	}
	if canLookBack || from < v.window.from {
		from = v.window.from
	}
	s.gaps = s.covered.missing(interval{from, s.watermark})
	// A window that lies wholly inside the feeds' delay has only the forecast to go on.
	s.fresh = s.fresh && len(s.covered) > 0
	return s
}

// savedSight takes saved calls to be whole, except where they say otherwise or minute totals reach further.
func (v *viewer) savedSight(l *ledger) sight {
	if !l.hasCalls() {
		return sight{}
	}
	covered := intervals{v.held.join(v.window)}
	if !v.usageOf(l).extent.empty() {
		covered = intervals{v.records}
	}
	for t, gaps := range v.savedGaps {
		if t.matches(l.target) {
			covered = covered.minus(gaps...)
		}
	}
	return sight{v.window.to, covered, covered.missing(v.window), true}
}
