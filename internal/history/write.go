package history

import (
	"errors"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// coverageEvery is how often a feed that has loaded writes what it has covered. A kill costs that much re-reading.
const coverageEvery = time.Minute

// writer keeps the batches of one feed. Its coverage rests only on calls that it wrote itself,
// so losing another's blocks cannot make it untrue. It is safe for concurrent use.
type writer struct {
	store *Store
	scope Scope
	id    uint64

	mu      sync.Mutex
	feed    model.Feed
	counts  bool // the feed gives counts with no IDs
	covered coverage
	totals  map[totalKey]float64
	places  map[place]*placeState
	// targets are those that the feed speaks for; true once they have all of noted.
	targets    map[model.Target]bool
	noted      coverage
	notedShows model.Shows
	notedAt    time.Time
}

type placeState struct {
	serial uint32
	part   int
}

// totalKey names one of CloudWatch's figures: an action's calls, or else vCPUs.
type totalKey struct {
	target model.Target
	minute int64
	action string
	spot   bool
}

// newWriter returns a writer for one feed of a run.
func (s *Store) newWriter(scope Scope) *writer {
	return &writer{
		store: s, scope: scope, id: rand.Uint64(), covered: coverage{},
		totals: map[totalKey]float64{}, places: map[place]*placeState{}, targets: map[model.Target]bool{},
	}
}

// Write stores a batch. Its calls are in the system's hands when it returns, so a queue may then delete them.
// After an error it can be called again, but vouches for nothing more in the hours that lost calls.
func (w *writer) Write(b model.Batch) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	settled := b.Feed.Health == w.feed.Health && b.Feed.Health != model.Loading && b.Feed.Shows == w.feed.Shows && len(b.Gaps) == 0
	if w.feed.Name == "" && !storable(b.Feed.Target) {
		for _, t := range w.store.servedBy(w.scope, b.Feed.Name) {
			w.targets[t] = false
		}
	}
	w.feed = b.Feed
	// Counts cannot be told from the same counts read again, so they would add up. Their table is an archive already.
	w.counts = w.counts || len(b.Owns) > 0 || slices.ContainsFunc(b.Calls, func(c model.Call) bool { return c.Count > 0 })
	if w.counts {
		b.Calls, w.covered = nil, coverage{}
	} else {
		w.covered.add(b)
	}
	err := w.meet(b.Feed.Target)
	for _, t := range b.Served {
		// The next run may skip the only record of an idle one. An organisation's thousands of others have no board to vouch for.
		if slices.Contains(w.scope.Targets, t) {
			err = errors.Join(err, w.meet(t))
		}
	}
	for at, part := range w.sort(b) {
		part.Feed = model.Feed{Target: at.target}
		err = errors.Join(err, w.meet(at.target), w.put(at, label{Count: uint32(len(part.calls))}, part.extent, part.batches))
	}
	if !settled || w.store.now().Sub(w.notedAt) >= coverageEvery {
		err = errors.Join(err, w.noteCoverage())
	}
	return err
}

// Flush writes the coverage that is still waiting.
func (w *writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.noteCoverage()
}

// keepsCalls is false for a feed whose calls the history leaves out.
func (w *writer) keepsCalls() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return !w.counts
}

// served returns the accounts and Regions that the feed is known to speak for.
func (w *writer) served() []model.Target {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.targets))
}

// meet takes note of a target. A feed of many accounts vouches only for those that it has been seen to serve.
func (w *writer) meet(t model.Target) error {
	if _, met := w.targets[t]; met || !storable(t) || !t.Within(w.feed.Target) || !w.scope.wants(t) {
		return nil
	}
	w.targets[t] = false
	return w.mark(t)
}

func (w *writer) mark(t model.Target) error {
	if _, met := w.targets[t]; !met || storable(w.feed.Target) {
		return nil
	}
	return w.store.remember(w.scope, w.feed.Name, t)
}

// portion is the part of a batch that belongs in one place.
type portion struct {
	model.Batch // all but the calls
	calls       []*model.Call
	extent      span.Interval
}

// batches yields the portion a few calls at a time, since in a storm large buffers cost more than the encoding.
func (p *portion) batches(yield func(model.Batch) bool) {
	const few = 8
	b := model.Batch{Feed: p.Feed, Calls: make([]model.Call, 0, few)}
	for calls := range slices.Chunk(p.calls, few) {
		b.Calls = b.Calls[:0]
		for _, c := range calls {
			b.Calls = append(b.Calls, *c)
		}
		if !yield(b) {
			return
		}
	}
	yield(p.Batch)
}

// sort splits a batch by place, and leaves out totals that have been written already.
func (w *writer) sort(b model.Batch) map[place]*portion {
	portions, kept := map[place]*portion{}, w.store.kept()
	var last place
	var found *portion
	portionOf := func(t model.Target, at time.Time, seconds int64) *portion {
		sec := at.Unix()
		if !kept.Holds(sec) {
			return &portion{}
		}
		if here := (place{t, hourOf(sec)}); here != last {
			if last, found = here, portions[here]; found == nil {
				if found = (&portion{}); storable(t) {
					portions[here] = found
				}
			}
		}
		found.extent = found.extent.Join(span.Interval{From: sec, To: sec + seconds})
		return found
	}
	for i := range b.Calls {
		p := portionOf(b.Calls[i].Target, b.Calls[i].Time, 1)
		p.calls = append(p.calls, &b.Calls[i])
	}
	for _, u := range b.Usage {
		if w.isNews(totalKey{u.Target, u.Minute.Unix(), u.Action, false}, float64(u.Calls)) {
			p := portionOf(u.Target, u.Minute, 60)
			p.Usage = append(p.Usage, u)
		}
	}
	for _, v := range b.VCPUs {
		if w.isNews(totalKey{v.Target, v.Minute.Unix(), "", v.Spot}, v.InUse) {
			p := portionOf(v.Target, v.Minute, 60)
			p.VCPUs = append(p.VCPUs, v)
		}
	}
	if len(b.Quotas) > 0 {
		portionOf(b.Feed.Target, w.store.now(), 1).Quotas = b.Quotas
	}
	if b.Input.Malformed > 0 { // a later run must not call whole what this one could not
		for _, t := range append(slices.Collect(maps.Keys(w.targets)), b.Feed.Target) {
			portionOf(t, w.store.now(), 1).Input.Malformed = b.Input.Malformed
		}
	}
	return portions
}

func (w *writer) isNews(key totalKey, value float64) bool {
	was, written := w.totals[key]
	w.totals[key] = value
	return !written || was != value
}

// noteCoverage writes anew the coverage of each hour in which it has changed.
func (w *writer) noteCoverage() (err error) {
	kept := w.store.kept()
	// Past its watermark a feed has read what there was, which is not yet all that there will be.
	complete := kept
	if !w.feed.Watermark.IsZero() {
		complete.To = w.feed.Watermark.Unix()
	}
	// A queue's coverage that stops with an hour tells a reader that the next hour is lost. Its next run makes up the second.
	if end := w.covered[everyAction].Clip(complete).Extent().To; consumes(w.feed) && end%hourSeconds == 0 {
		complete.To = end - 1
	}
	now := w.covered.clip(complete)
	was := w.noted.clip(kept)
	all := now.beyond(nil).Plus(was.beyond(nil)...)
	changed := now.beyond(was).Plus(was.beyond(now)...)
	for t, upToDate := range w.targets {
		due := changed
		if !upToDate || w.feed.Shows != w.notedShows {
			due = all
		}
		for _, hour := range hoursOf(due) {
			notes := now.clip(hour).notes(model.Feed{Target: t, Shows: w.feed.Shows})
			err = errors.Join(err, w.put(place{t, hour}, label{Coverage: true, Count: uint32(len(w.targets))}, all.Clip(hour).Extent(), slices.Values(notes)))
		}
		w.targets[t] = true
	}
	w.noted, w.notedShows, w.notedAt = now, w.feed.Shows, w.store.now()
	w.forget(kept)
	return err
}

func hoursOf(set span.Set) (hours []span.Interval) {
	for _, iv := range set {
		for hour := hourOf(iv.From); hour.From < iv.To; hour = hourOf(hour.To) {
			hours = append(hours, hour)
		}
	}
	return slices.Compact(hours)
}

// forget bounds the memory of a long run. A total that comes again after it is only written twice.
func (w *writer) forget(kept span.Interval) {
	recent := w.store.now().Add(-time.Hour).Unix()
	w.covered = w.covered.clip(kept)
	maps.DeleteFunc(w.totals, func(key totalKey, _ float64) bool { return key.minute < recent })
	maps.DeleteFunc(w.places, func(at place, _ *placeState) bool { return at.hour.To < kept.From })
}

// put appends one block. Its serial number is used up even if that fails, which shows readers that it is missing.
func (w *writer) put(at place, l label, extent span.Interval, batches iter.Seq[model.Batch]) error {
	var markErr error
	state := w.places[at]
	if state == nil {
		state, markErr = &placeState{}, w.mark(at.target)
		w.places[at] = state
	}
	l.Writer, l.Source, l.Serial = w.id, w.scope.sourceID(w.feed.Name), state.serial
	l.From, l.To, l.Written = extent.From, extent.To, w.store.now().Unix()
	state.serial++
	data, err := pack(batches, w.store.privacy)
	if err != nil {
		return err
	}
	l.stamp(data)
	state.part = w.store.partWithRoom(at, state.part)
	return errors.Join(markErr, w.store.appendTo(at.target, w.store.hourFile(at.hour, state.part), data))
}
