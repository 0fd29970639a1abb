package history

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	// MostCalls is how many calls a console loads at once: about 200 MB in a mirror.
	MostCalls = 2_000_000
	// longestDelay is how late a feed may deliver a call.
	longestDelay = 20 * time.Minute
	// margin is loaded on either side of a window, so that a step in time seldom needs another load.
	margin = 15 * time.Minute
	// reloadAfter is how long a loaded window is good for while the feeds may still add to it.
	reloadAfter = 10 * time.Second
	// listEvery is how often incidents are listed. A run that is killed leaves the rest to the next.
	listEvery = time.Minute
)

// Live is the engine that a run's feeds add to.
type Live interface {
	Snapshot(model.View) *model.Snapshot
	Find(text string, privacy model.Privacy) []model.Match
}

// Engine answers as a live engine does, but reaches back through the history. It is safe for concurrent use.
type Engine struct {
	run    *Run
	live   Live
	mirror model.Options

	listing  sync.Mutex
	listedAt time.Time

	mu       sync.Mutex
	start    time.Time // of the history of so many targets
	targets  int
	loaded   *model.Mirror
	span     model.Span
	goodTill time.Time // zero for ever

	quotas sync.Map // the live answers, from model.Target to quotas.Values
}

// Behind puts the history behind a live engine, whose mirror has the given options, and from then on
// lists that engine's incidents. Call it before the feeds run.
func (r *Run) Behind(live Live, mirror model.Options) *Engine {
	e := &Engine{run: r, live: live, mirror: mirror, listedAt: r.store.now()}
	r.afterBatch = func(b model.Batch) {
		if b.Quotas != nil {
			e.quotas.Store(b.Feed.Target, b.Quotas)
		}
		if e.listing.TryLock() {
			defer e.listing.Unlock()
			if r.store.now().Sub(e.listedAt) >= listEvery {
				e.listIncidents()
			}
		}
	}
	return e
}

// ListIncidents writes down the live engine's incidents that the history lacks.
func (e *Engine) ListIncidents() {
	e.listing.Lock()
	defer e.listing.Unlock()
	e.listIncidents()
}

func (e *Engine) listIncidents() {
	before, now := e.listedAt, e.run.store.now()
	e.listedAt = now
	all := e.run.list(e.continued(e.glance(model.ShowPeople).Timeline))
	// The mirror forgets an incident after a day, and a nightly job needs several.
	aged := slices.DeleteFunc(slices.Clone(all), func(in model.Incident) bool {
		at := in.Span.To.Add(time.Hour)
		return at.Before(before) || !at.Before(now)
	})
	if len(aged) > 0 {
		_ = e.run.options.Add(model.Batch{Earlier: aged}) // the feed's next batch meets the same error
	}
}

// continued adds their listed beginning to the incidents of which the live engine has only the later part.
// The two parts overlap, so only what follows the listed one is added to its count.
func (e *Engine) continued(incidents []model.Incident) []model.Incident {
	listed, incidents := e.run.incidents(), slices.Clone(incidents)
	for i, in := range incidents {
		for _, start := range listed {
			if start.Target == in.Target && start.Bucket == in.Bucket &&
				start.Span.From.Before(in.Span.From) && in.Span.From.Before(start.Span.To) && start.Span.To.Before(in.Span.To) {
				incidents[i].Span.From = start.Span.From
				incidents[i].Throttled = max(in.Throttled, start.Throttled+e.throttledSince(start.Span.To, in))
			}
		}
	}
	return incidents
}

// throttledSince counts an incident's throttles from a time on, leaving out a minute that can no longer be split.
func (e *Engine) throttledSince(from time.Time, in model.Incident) int {
	if from.Before(e.run.store.now().Add(-model.LiveWindow)) {
		from = from.Add(time.Minute - time.Second).Truncate(time.Minute)
	}
	if !from.Before(in.Span.To) {
		return 0
	}
	for _, board := range e.live.Snapshot(model.View{Window: model.Span{From: from, To: in.Span.To}, ChartSpan: time.Second, Privacy: model.ShowPeople}).Boards {
		for _, b := range board.Buckets {
			if board.Target == in.Target && b.ID == in.Bucket {
				return int(b.Observed.Value)
			}
		}
	}
	return 0
}

// list stores the incidents that are new or have grown, and returns all that are known.
func (r *Run) list(incidents []model.Incident) []model.Incident {
	type identity struct {
		bucketKey
		from, to  int64
		throttled int
	}
	identify := func(in model.Incident) identity {
		return identity{bucketKey{in.Target, in.Bucket}, in.Span.From.Unix(), in.Span.To.Unix(), in.Throttled}
	}
	r.mu.Lock()
	listed := map[identity]bool{}
	for _, in := range r.earlier {
		listed[identify(in)] = true
	}
	tooOld := moment(r.store.kept().From)
	all := slices.DeleteFunc(merged(r.earlier, incidents), func(in model.Incident) bool { return in.Span.To.Before(tooOld) })
	r.earlier = all
	r.mu.Unlock()
	r.check(r.store.listIncidents(slices.DeleteFunc(slices.Clone(all), func(in model.Incident) bool { return listed[identify(in)] })))
	return all
}

func (r *Run) incidents() []model.Incident {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.earlier)
}

// glance takes a snapshot of an empty window, which tells at next to no cost what does not depend on the window.
func (e *Engine) glance(privacy model.Privacy) *model.Snapshot {
	return e.live.Snapshot(model.View{Window: model.Span{From: moment(1), To: moment(1)}, ChartSpan: time.Second, Privacy: privacy})
}

// Snapshot reports on a window, from the history if that starts before what the live mirror has in full.
// Its Timeline and Held take in the whole history.
func (e *Engine) Snapshot(v model.View) *model.Snapshot {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.fromHistory(v)
	if s == nil {
		s = new(*e.live.Snapshot(v))
	}
	if targets := e.run.targets(); len(targets) != e.targets || e.start.IsZero() {
		e.start, e.targets = e.run.store.start(targets), len(targets)
	}
	if !e.start.IsZero() && e.start.Before(s.Held.From) {
		s.Held.From = e.start
	}
	earlier := slices.DeleteFunc(e.run.incidents(), func(in model.Incident) bool {
		return len(e.mirror.Only) > 0 && !slices.Contains(e.mirror.Only, in.Bucket)
	})
	for i := range earlier {
		earlier[i].Target.Account = v.Privacy.Text(earlier[i].Target.Account)
	}
	s.Timeline = merged(earlier, s.Timeline)
	return s
}

// fromHistory returns nil for a view that the live mirror answers as well or better.
func (e *Engine) fromHistory(v model.View) *model.Snapshot {
	now := e.run.store.now()
	from, to := v.Window.From, v.Window.To
	reachesBack := from.Before(e.mirror.Window.From) || from.Before(now.Add(-model.LiveWindow))
	if from.IsZero() || !from.Before(to) || !reachesBack {
		return nil
	}
	live := e.glance(v.Privacy)
	// Only the live mirror knows how far the feeds are behind, and what the history could not keep.
	complete, loading := now, false
	for _, f := range live.Feeds {
		if f.Shows&model.ShowsCalls != 0 && !f.Watermark.IsZero() && f.Watermark.Before(complete) {
			complete = f.Watermark
		}
		loading = loading || (f.Health != model.Live && f.Health != model.Done)
	}
	keptAll := !e.run.failed.Load() && !slices.ContainsFunc(e.run.allWriters(), func(w *writer) bool { return !w.keepsCalls() })
	if (to.After(complete) && to.After(now.Add(-longestDelay))) || (!keptAll && to.After(live.Held.From)) {
		return nil
	}
	if e.loaded == nil || from.Before(e.span.From) || to.After(e.span.To) || (!e.goodTill.IsZero() && now.After(e.goodTill)) {
		e.load(model.Span{From: from.Add(-margin), To: to.Add(margin)})
		if e.goodTill = (time.Time{}); e.span.To.After(now.Add(-longestDelay)) || (loading && e.span.To.After(e.mirror.Window.From)) {
			e.goodTill = e.run.store.now().Add(reloadAfter)
		}
	}
	v.Now = time.Time{}
	s := new(*e.loaded.Snapshot(v))
	s.Now, s.Held, s.Feeds, s.Timeline = live.Now, live.Held, live.Feeds, merged(live.Timeline, s.Timeline)
	for i, board := range s.Boards {
		if j := slices.IndexFunc(live.Boards, func(b model.Board) bool { return b.Target == board.Target }); j >= 0 {
			s.Boards[i].Profile = cmp.Or(board.Profile, live.Boards[j].Profile)
		}
	}
	return s
}

func (e *Engine) load(window model.Span) {
	options := e.mirror
	options.Window = window
	e.loaded, e.span = model.New(options), window
	add := func(b model.Batch) error {
		e.loaded.Add(b)
		return nil
	}
	_ = e.run.read(e.run.ctx, selection{Window: window, MostCalls: MostCalls}, add) // it fails only as the run ends, and then proves nothing
	for _, t := range e.run.targets() {
		limits, _ := e.quotas.Load(t)
		applied, _ := limits.(quotas.Values)
		e.loaded.Add(model.Batch{Feed: model.Feed{Target: t}, Asked: window, Quotas: applied})
	}
	e.loaded.Add(model.Batch{Earlier: e.run.incidents()})
}

// Find traces a text in the live mirror and, if that has no such call, in the window last loaded from the history.
func (e *Engine) Find(text string, privacy model.Privacy) []model.Match {
	placed := func(m model.Match) bool { return !m.Time.IsZero() }
	matches := e.live.Find(text, privacy)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loaded != nil && !slices.ContainsFunc(matches, placed) {
		if older := e.loaded.Find(text, privacy); slices.ContainsFunc(older, placed) {
			return older
		}
	}
	return matches
}
