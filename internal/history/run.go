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

	"github.com/headroom/headroom/aws"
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
	feeds   map[*writer]model.Feed // as each last described itself
	pasts   map[model.Target]func() (*past, error)
	earlier []model.Incident // all that are listed, oldest first
	// afterBatch is told of each batch that has been counted.
	afterBatch func(model.Batch)
}

// past is what the history held of one account and Region when the run began.
type past struct {
	proofs []proof
	calls  []model.Usage
}

// Begin returns the history's part in a run.
func (s *Store) Begin(ctx context.Context, o RunOptions) *Run {
	return &Run{
		store: s, options: o, ctx: ctx, afterBatch: func(model.Batch) {},
		feeds: map[*writer]model.Feed{}, pasts: map[model.Target]func() (*past, error){},
	}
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
	var proofs []proof
	for _, t := range targets {
		p, err := r.pastOf(t)
		if err != nil {
			return err
		}
		proofs = append(proofs, p.proofs...)
	}
	for _, gap := range losses(f, r.options.Scope.sourceID(f.Name), proofs) {
		if err := r.options.Add(gap); err != nil {
			return err
		}
	}
	return nil
}

// Load loads the past of the accounts signed in to and of those that some sources have served, without waiting
// for feeds to name them. A nil Run loads nothing.
func (r *Run) Load(sources []aws.Source) error {
	if r == nil {
		return nil
	}
	targets := slices.Clone(r.options.Scope.Targets)
	for _, source := range sources {
		targets = append(targets, r.store.servedBy(r.options.Scope, source.String())...)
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
	return slices.DeleteFunc(r.store.servedBy(r.options.Scope, f.Name), func(t model.Target) bool { return !t.Within(f.Target) })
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
	q := selection{Targets: []model.Target{t}, Window: r.options.Window, MostCalls: r.options.MostCalls}
	found, err := r.store.read(r.ctx, q, func(b model.Batch) error {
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
	return fmt.Sprintf("The history cannot be written (%v). Later runs will have to read this time again, "+
		"and what came from a queue will show as a gap. Pass --no-history to run without one.", err)
}

// targets returns the accounts and Regions that the run has loaded or written.
func (r *Run) targets() []model.Target {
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

// read streams a window of the run's accounts and Regions, up to what its feeds have just delivered.
func (r *Run) read(ctx context.Context, q selection, emit func(model.Batch) error) error {
	for _, w := range r.allWriters() {
		r.check(w.Flush())
	}
	q.Targets = r.targets()
	found, err := r.store.read(ctx, q, emit)
	if err != nil {
		return err
	}
	return emit(model.Batch{Warnings: found.Warnings()})
}

func (r *Run) allWriters() []*writer {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.feeds))
}
