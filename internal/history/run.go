package history

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/query"
	"github.com/headroom/headroom/model"
)

// RunOptions join a run to the history.
type RunOptions struct {
	Scope  Scope
	Window model.Span // that the feeds will read
	// MostCalls, if set, bounds what is loaded of each account and Region.
	MostCalls int
	// Add is given what the history holds of the window, and its warnings. It must be safe for concurrent use.
	Add func(model.Batch) error
}

// Run is the history's part in one live run. It stores what the feeds deliver, and loads the past of each
// account and Region as soon as a feed names it. It is safe for concurrent use.
type Run struct {
	store   *Store
	options RunOptions
	ctx     context.Context // bounds loads that a feed's question sets off

	failed, warned atomic.Bool

	mu      sync.Mutex
	feeds   map[*Writer]model.Feed // as each last described itself
	pasts   map[model.Target]func() (*past, error)
	earlier []model.Incident // all that are listed, oldest first
	// afterBatch is told of each batch that has been counted.
	afterBatch func(model.Batch)
}

// past is what the history held of one account and Region when the run began.
type past struct {
	proofs []Proof
	calls  []model.Usage
}

// Begin returns the history's part in a run.
func (s *Store) Begin(ctx context.Context, o RunOptions) *Run {
	return &Run{
		store: s, options: o, ctx: ctx, afterBatch: func(model.Batch) {},
		feeds: map[*Writer]model.Feed{}, pasts: map[model.Target]func() (*past, error){},
	}
}

// Keep returns feeds that store each batch before they hear that it has counted, and so before a queue deletes it.
// A queue's feed first waits until no other run is reading it. A nil Run keeps nothing.
func (r *Run) Keep(feeds []aws.Feed) []aws.Feed {
	if r == nil {
		return feeds
	}
	kept := make([]aws.Feed, len(feeds))
	for i, feed := range feeds {
		kept[i] = func(ctx context.Context, emit func(model.Batch) error) error {
			// One function may run several feeds, and what one has read proves nothing of another.
			var writers sync.Map // by feedKey
			var locks sync.Map   // of queues, which are given up only once all is written
			defer locks.Range(func(lock, _ any) bool { r.check(lock.(*flock.Flock).Unlock()); return true })
			defer writers.Range(func(_, w any) bool { r.check(w.(*Writer).Flush()); return true })
			return feed(ctx, func(b model.Batch) error {
				key := feedKey{b.Feed.Name, b.Feed.Profile, b.Feed.Target}
				w, found := writers.Load(key)
				if !found && consumes(b.Feed) {
					lock := r.store.queueLock(b.Feed.Name)
					locks.Store(lock, nil)
					if err := r.awaitTurn(ctx, lock, b.Feed, emit); err != nil {
						return err
					}
				}
				if !found {
					w, _ = writers.LoadOrStore(key, r.store.NewWriter(r.options.Scope))
				}
				return r.keep(w.(*Writer), b, emit)
			})
		}
	}
	return kept
}

type feedKey struct {
	name, profile string
	target        model.Target
}

func (r *Run) keep(w *Writer, b model.Batch, emit func(model.Batch) error) error {
	if err := r.introduce(w, b.Feed, emit); err != nil {
		return err
	}
	defer r.afterBatch(b)
	if consumes(b.Feed) && len(b.Calls) > 0 {
		r.check(r.noteTaken(b.Feed))
	}
	// In a storm each of the two takes much of a core.
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() { r.check(w.Write(b)) })
	return emit(b)
}

// introduce loads the past of the targets that a feed speaks for, unless it has named them before.
func (r *Run) introduce(w *Writer, f model.Feed, emit func(model.Batch) error) error {
	r.mu.Lock()
	was := r.feeds[w]
	r.feeds[w] = f
	r.mu.Unlock()
	if f.Shows == 0 || was.Shows != 0 {
		return nil
	}
	return r.announce(f, emit)
}

// announce sends a feed's status, and loads the past of its targets.
func (r *Run) announce(f model.Feed, emit func(model.Batch) error) error {
	status, targets := model.Batch{Feed: f}, r.targetsOf(f)
	for _, t := range targets {
		if t != f.Target { // this run may skip all that the source has of it
			status.Served = append(status.Served, t)
		}
	}
	// The feed's status goes first, or for a moment the past alone would pass for the whole window.
	if err := emit(status); err != nil {
		return err
	}
	var proofs []Proof
	for _, t := range targets {
		p, err := r.pastOf(t)
		if err != nil {
			return err
		}
		proofs = append(proofs, p.proofs...)
	}
	return r.showLosses(f, proofs)
}

// Load loads the past of the accounts signed in to and of those that some sources have served, without waiting
// for feeds to name them. A nil Run loads nothing.
func (r *Run) Load(sources []aws.Source) error {
	if r == nil {
		return nil
	}
	targets := slices.Clone(r.options.Scope.Targets)
	for _, source := range sources {
		targets = append(targets, r.store.TargetsOf(r.options.Scope, source.String())...)
	}
	for _, t := range slices.DeleteFunc(targets, func(t model.Target) bool { return !storable(t) }) {
		if _, err := r.pastOf(t); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) targetsOf(f model.Feed) []model.Target {
	if storable(f.Target) {
		return []model.Target{f.Target}
	}
	return slices.DeleteFunc(r.store.TargetsOf(r.options.Scope, f.Name), func(t model.Target) bool { return !query.Within(t, f.Target) })
}

// pastOf loads a target once, and has later callers wait for that.
func (r *Run) pastOf(t model.Target) (*past, error) {
	r.mu.Lock()
	if r.pasts[t] == nil {
		r.pasts[t] = sync.OnceValues(func() (*past, error) { return r.load(t) })
	}
	load := r.pasts[t]
	r.mu.Unlock()
	return load()
}

func (r *Run) load(t model.Target) (*past, error) {
	incidents := r.store.incidents(t)
	r.mu.Lock()
	r.earlier = merged(r.earlier, incidents)
	r.mu.Unlock()
	if len(incidents) > 0 {
		if err := r.options.Add(model.Batch{Earlier: incidents}); err != nil {
			return nil, err
		}
	}
	counter := callCounter{
		from: cmp.Or(r.options.Window.To, r.store.now()).Add(-countedFor).Truncate(time.Minute),
		seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}, counts: map[model.Usage]int{},
	}
	q := Query{Targets: []model.Target{t}, Window: r.options.Window, MostCalls: r.options.MostCalls}
	found, err := r.store.Read(r.ctx, q, func(b model.Batch) error {
		b.Quotas = nil // Service Quotas is asked again, and its answer may have come already
		counter.add(b.Calls)
		return r.options.Add(b)
	})
	if warnings := found.Warnings(); len(warnings) > 0 && !r.warned.Swap(true) {
		err = r.options.Add(model.Batch{Warnings: warnings})
	}
	return &past{found.Proofs, counter.totals()}, err
}

// check warns of the first failure to write.
func (r *Run) check(err error) {
	if err != nil && !r.failed.Swap(true) {
		r.warned.Store(true)
		_ = r.options.Add(model.Batch{Warnings: []string{WriteWarning(err)}}) // the feed's next batch meets the same error
	}
}

// WriteWarning says what it costs that the history cannot be written.
func WriteWarning(err error) string {
	if several, ok := err.(interface{ Unwrap() []error }); ok { // a join has an error a line
		return WriteWarning(several.Unwrap()[0])
	}
	return fmt.Sprintf("The history cannot be written (%v), so later runs will read this time again, "+
		"or show it as a gap if it came from a queue. --no-history does without one.", err)
}

// Held is an [aws.Config.Held]. For a target with an empty field it gives only what the same source read before.
func (r *Run) Held(t model.Target) (held aws.Held) {
	r.mu.Lock()
	feeds := slices.Collect(maps.Values(r.feeds))
	r.mu.Unlock()
	names := map[uint64]string{}
	for _, f := range feeds {
		if id := r.options.Scope.sourceID(f.Name); f.Target == t && id != 0 {
			if !storable(t) && names[id] == "" {
				held.Read = append(held.Read, r.heldOfSource(f, id)...)
			}
			names[id] = f.Name
		}
	}
	if !storable(t) {
		return held
	}
	p, err := r.pastOf(t)
	if err != nil {
		return held
	}
	for _, proof := range p.proofs {
		if name := names[proof.source]; proof.whole() || (name != "" && proof.Shows&model.NoLookBack != 0) {
			held.Read = append(held.Read, heldSpans(proof.read, proof.At, name)...)
		}
	}
	held.Calls = p.calls
	return held
}

// heldOfSource returns what a source has read whole for every one of its targets. A run that served more
// targets than are now known counts for nothing: the history has lost one, whose calls only the source still has.
func (r *Run) heldOfSource(f model.Feed, id uint64) []aws.HeldSpan {
	var common coverage
	var at time.Time
	var wrote int64
	targets := r.targetsOf(f)
	for _, t := range targets {
		p, err := r.pastOf(t)
		if err != nil {
			return nil
		}
		read, heard := coverage{}, time.Time{}
		for _, proof := range p.proofs {
			if proof.source == id && proof.served <= len(targets) {
				read[everyAction] = read[everyAction].Plus(proof.fromLeadIn...)
				heard = slices.MaxFunc([]time.Time{heard, proof.At}, time.Time.Compare)
				wrote = max(wrote, proof.wrote)
			}
		}
		if common != nil {
			read[everyAction] = read[everyAction].Within(common[everyAction])
			heard = slices.MinFunc([]time.Time{heard, at}, time.Time.Compare)
		}
		common, at = read, heard
	}
	// A queue goes on from where its last run ended. Coverage that stops with an hour is not that end: the next hour is lost.
	// Nor is it if calls were taken after the last block of a run whose coverage is left.
	if consumes(f) && (common[everyAction].Extent().To%hourSeconds == 0 || r.takenAfter(f, wrote)) {
		return nil
	}
	return heldSpans(common, at, f.Name)
}

func heldSpans(read coverage, at time.Time, source string) (spans []aws.HeldSpan) {
	for _, note := range read.notes(model.Feed{}) {
		spans = append(spans, aws.HeldSpan{Span: note.Covered, Actions: note.Actions, At: at, Source: source})
	}
	return spans
}

// countedFor is how much of a window's end has its calls counted, so that memory does not grow with the days.
// [aws.Held] promises this much.
const countedFor = 24 * time.Hour

// callCounter counts CloudTrail's distinct ECS calls by action and minute, as CloudWatch does.
type callCounter struct {
	from   time.Time
	seed   maphash.Seed
	seen   map[uint64]struct{}
	counts map[model.Usage]int
}

func (n callCounter) add(calls []model.Call) {
	for i := range calls {
		c := &calls[i]
		if c.Kind != model.APICall || c.Service != "" || c.EventID == "" || c.Time.Before(n.from) {
			continue
		}
		id := maphash.String(n.seed, c.EventID)
		if _, repeat := n.seen[id]; !repeat {
			n.seen[id] = struct{}{}
			n.counts[model.Usage{Target: c.Target, Minute: c.Time.UTC().Truncate(time.Minute), Action: c.Action}]++
		}
	}
}

func (n callCounter) totals() (totals []model.Usage) {
	for total, calls := range n.counts {
		total.Calls = calls
		totals = append(totals, total)
	}
	return totals
}

// Targets returns the accounts and Regions that the run has loaded or written.
func (r *Run) Targets() []model.Target {
	r.mu.Lock()
	all, writers := map[model.Target]bool{}, slices.Collect(maps.Keys(r.feeds))
	for t := range r.pasts {
		all[t] = true
	}
	r.mu.Unlock()
	for _, w := range writers {
		for _, t := range w.served() {
			all[t] = true
		}
	}
	return slices.Collect(maps.Keys(all))
}

// Read streams a window of the run's accounts and Regions, up to what its feeds have just delivered.
func (r *Run) Read(ctx context.Context, q Query, emit func(model.Batch) error) error {
	for _, w := range r.allWriters() {
		r.check(w.Flush())
	}
	q.Targets = r.Targets()
	found, err := r.store.Read(ctx, q, emit)
	if err != nil {
		return err
	}
	return emit(model.Batch{Warnings: found.Warnings()})
}

func (r *Run) allWriters() []*Writer {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.feeds))
}
