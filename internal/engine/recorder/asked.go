package recorder

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/headroom/headroom/model"
)

const (
	// longestDelay is more than any feed is behind the clock when it has read all that there is.
	longestDelay = 20 * time.Minute
	// turnaround is how far behind its own watermark a working feed's coverage may be, as in the model.
	turnaround = 2 * time.Minute
)

// asker works out what a recording says that its run set out to read: the window, as far as working feeds
// would have read it by now. That is written as the run goes, so however it ends, what it did not get to is
// a gap. It is not safe for concurrent use.
type asker struct {
	window model.Span
	now    func() time.Time
	feeds  map[feedKey]*progress
	open   []*progress // those that at first named no account or no Region
	until  map[askKey]time.Time
	named  names
	// known are the targets of any feed or call, and own those that have a feed of calls to themselves.
	known, own map[model.Target]bool
	signedIn   map[string]bool // by account
}

// askKey is a target, and the mark of the source that is to read it if that is open.
type askKey struct {
	target model.Target
	source string
}

func newAsker(window model.Span, now func() time.Time) *asker {
	return &asker{
		window: window, now: now, feeds: map[feedKey]*progress{}, until: map[askKey]time.Time{}, named: names{},
		known: map[model.Target]bool{}, own: map[model.Target]bool{}, signedIn: map[string]bool{},
	}
}

// feedKey leaves out the account, which a feed may learn late.
type feedKey struct{ name, profile, region string }

// progress is how far a feed has got.
type progress struct {
	model.Feed
	began   time.Time
	covered time.Time // the end of what it has vouched for
	worked  time.Time // when it last was not failing
	openSource
}

// stalled reports whether its notes have stopped while the clock goes on: it fails, or its source has fallen silent.
func (p *progress) stalled() bool {
	return p.Failing() || (p.Health == model.Live && p.Watermark.Sub(later(p.covered, p.began)) > turnaround)
}

// due is how far it would have read by now. That leaves out its usual delay, since a note cannot be taken
// back, and a feed that recovers must be able to cover all that was asked.
func (p *progress) due(now time.Time) time.Time {
	if p.Failing() && !p.Watermark.IsZero() {
		return later(p.Watermark, p.covered).Add(now.Sub(p.worked))
	}
	return cmp.Or(p.Watermark, now.Add(-longestDelay))
}

// withNotes returns a batch after the notes to write ahead of it.
func (a *asker) withNotes(b model.Batch) []model.Batch {
	if b.Feed.Name == "" {
		return []model.Batch{b}
	}
	p, changed := a.follow(b)
	notes := a.judge(changed)
	if p.Shows&(model.ShowsCalls|model.ShowsTotals) != 0 {
		notes = append(notes, a.ask(p)...)
	}
	if p.Shows == 0 && len(changed) > 0 || isOpen(p.Target) && !b.Covered.To.IsZero() {
		notes = append(notes, a.askUnheard()...)
	}
	b.Source = p.askFor(p.Target).source
	return append(notes, b)
}

func (p *progress) askFor(t model.Target) askKey {
	if t == p.Target && isOpen(t) {
		return askKey{t, p.mark}
	}
	return askKey{t, ""}
}

// ask returns the notes of what a feed has yet to read.
func (a *asker) ask(p *progress) (notes []model.Batch) {
	_, asked := a.until[p.askFor(p.Target)]
	looksBack := p.Shows&(model.ShowsCalls|model.NoLookBack) == model.ShowsCalls
	var targets []model.Target
	switch {
	case looksBack && (!asked || p.Health == model.Loading || p.Health == model.Behind):
		targets = []model.Target{p.Target}
	case p.stalled(): // until then its own notes extend the recording
		targets = slices.DeleteFunc(append(slices.Collect(maps.Keys(p.delivered)), p.Target), func(t model.Target) bool { return a.hasStandIn(p, t) })
	}
	for _, t := range targets {
		from := a.window.From
		if !looksBack {
			from = later(from, p.covered)
		}
		notes = append(notes, a.extend(p.askFor(t), from, p.due(a.now()))...)
	}
	return notes
}

// follow also returns the targets for which the batch may have changed who speaks.
func (a *asker) follow(b model.Batch) (p *progress, changed []model.Target) {
	key := feedKey{b.Feed.Name, b.Feed.Profile, b.Feed.Target.Region}
	p, met := a.feeds[key]
	if !met {
		p = &progress{began: a.now(), worked: a.now()}
		a.feeds[key] = p
	}
	renamed := !met || p.Target != b.Feed.Target
	if p.Feed, p.covered = b.Feed, later(p.covered, b.Covered.To); !p.Failing() {
		p.worked = a.now()
	}
	if isOpen(p.Target) && p.Shows&(model.ShowsCalls|model.ShowsLaunches) != 0 {
		if p.mark == "" { // it must differ from those of other runs in the same file
			p.mark = strconv.FormatInt(p.began.UnixMicro(), 36) + "." + strconv.Itoa(len(a.open))
			p.delivered, p.held, p.lacks = map[model.Target]bool{}, map[model.Target]bool{}, map[model.Target]bool{}
			a.open = append(a.open, p)
		}
		changed = p.take(b)
	}
	for _, t := range changed {
		a.known[t] = true
	}
	if renamed {
		a.meet(p.Feed)
		return p, slices.Collect(maps.Keys(a.known))
	}
	if len(changed) > 0 {
		changed = slices.AppendSeq(changed, maps.Keys(a.named))
	}
	return p, changed
}

// meet takes in a feed's own target.
func (a *asker) meet(f model.Feed) {
	a.signedIn[f.Target.Account] = true
	switch {
	case f.Shows == 0: // each account and Region that the user asked for has a feed of its quotas, which shows nothing
		if a.named.add(f.Target); f.InUse {
			a.named[f.Target] = f.Target
		}
		a.known[f.Target] = true
	case f.Shows&model.ShowsCalls != 0 && !isOpen(f.Target):
		a.known[f.Target], a.own[f.Target] = true, true
	}
}

// hasStandIn reports whether another feed still reads a target's calls, so that asking would make a gap of its delay.
// Totals ask only where there is no feed of calls.
func (a *asker) hasStandIn(stalled *progress, t model.Target) bool {
	for _, p := range a.feeds {
		reading := !p.stalled() && p.Health != model.Done
		if p.mayHold(t) && (stalled.Shows&model.ShowsCalls == 0 || reading && (isOpen(t) || a.speaksFor(p, t))) {
			return true
		}
	}
	return false
}

// extend returns a note of what a span adds to that asked of a target, if anything. The first is never empty.
func (a *asker) extend(key askKey, from, to time.Time) []model.Batch {
	if !a.window.To.IsZero() && to.After(a.window.To) {
		to = a.window.To
	}
	until, asked := a.until[key]
	if to = to.UTC().Truncate(time.Second); asked {
		from = until
	} else {
		to = later(to, from.Add(time.Second))
	}
	if a.until[key] = later(from, to); !to.After(from) {
		return nil
	}
	return []model.Batch{{Feed: model.Feed{Target: key.target}, Source: key.source, Asked: model.Span{From: from, To: to}}}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
