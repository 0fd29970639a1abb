package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/internal/webhook"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/alert"
	"github.com/headroom/headroom/ui/report"
)

const (
	// Looks that take long are spaced out, within these bounds, so that they get one part in lookCost of the engine's time.
	shortestRest, longestRest = 2 * time.Second, 30 * time.Second
	lookCost                  = 100
	// rememberEvery is how often the memory of alerts learns that an incident goes on.
	rememberEvery = time.Minute
)

// alerts is a process's one stream of events. It outlasts the console's switches between profiles.
type alerts struct {
	stderr  *messages
	webhook *webhook.Sender // may be nil
	report  *url.URL        // where people reach the report; may be nil
	// audience is who must not hear of an incident twice. If it is empty, nothing is remembered between runs.
	audience string

	mu        sync.Mutex
	tracker   *alert.Tracker
	store     alert.Store     // empty for none
	underWay  int             // events that the webhook has neither taken nor given up
	lost      map[string]bool // the stories whose last event the webhook never took
	lastSaved time.Time
}

// Who hears of events when there is no webhook.
const toLog, toBell = "log", "bell"

func newAlerts(stderr *messages, s settings, sender *webhook.Sender, audience string) *alerts {
	if sender != nil {
		audience = "webhook " + sender.ID()
	}
	if s.config.NoHistory || audience == toBell && !s.config.Bell {
		audience = ""
	}
	return &alerts{stderr: stderr, webhook: sender, audience: audience, lost: map[string]bool{}}
}

// overview is the light snapshot of a live run's present, without the callers and fixes of most accounts.
// Its window is twice CloudTrail's worst delay, so a late record or a spike between two of them still shows.
func overview(live *engine.Live) *model.Snapshot {
	view := live.Trailing(model.LiveWindow)
	view.ChartSpan = time.Second
	return live.Traffic.Loop.Snapshot(view)
}

// during watches a live run for as long as work runs. After each look it gives see the events, if any, and the title.
func (a *alerts) during(live *engine.Live, look func() *model.Snapshot, see func([]alert.Event, string), work func(context.Context) error) func(context.Context) error {
	study := func() *model.Snapshot { return live.Traffic.Loop.Snapshot(live.Trailing(model.LiveWindow)) }
	return func(ctx context.Context) error {
		a.recall(live.AWS().Endpoint())
		ctx, stop := context.WithCancel(ctx)
		var watching sync.WaitGroup
		watching.Go(func() {
			var took time.Duration
			for {
				start := time.Now()
				s := look()
				// One slow look may only have been held up, as by a report or by Ctrl+Z.
				before := took
				took = time.Since(start)
				see(a.see(s, study))
				select {
				case <-ctx.Done():
					a.rememberAll(s.Now, 0)
					return
				case <-time.After(min(max(shortestRest, lookCost*min(before, took)), longestRest)):
					a.rememberAll(s.Now, rememberEvery)
				}
			}
		})
		defer watching.Wait()
		defer stop()
		return work(ctx)
	}
}

// recall starts from what earlier runs told the same audience. A trial against a fake never mixes with an account.
func (a *alerts) recall(endpoint string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.tracker != nil {
		return
	}
	var told []alert.Record
	if dir, err := history.Dir(); err == nil && a.audience != "" { // the history warns if it has no folder
		sum := sha256.Sum256([]byte(a.audience + "\x00" + endpoint))
		a.store = alert.Store(filepath.Join(dir, "alerts", fmt.Sprintf("%x.json", sum[:8])))
		if told, err = a.store.Load(); err != nil {
			a.stderr.warn(fmt.Sprintf("Alerts from before this start may be repeated: %v.", err))
		}
	}
	a.tracker = alert.NewTracker(told)
}

// see sends a snapshot's events to the webhook. One counts as told only once it has been delivered.
func (a *alerts) see(s *model.Snapshot, study func() *model.Snapshot) ([]alert.Event, string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	events := a.tracker.See(s, study)
	var told []alert.Record
	for _, e := range events {
		if a.webhook == nil {
			told = append(told, e.Memory...)
		} else {
			a.post(e, s.Now)
		}
	}
	a.remember(told, s.Now)
	return events, a.tracker.Title()
}

// post needs the lock.
func (a *alerts) post(e alert.Event, now time.Time) {
	if a.report != nil {
		if e.Link = a.report.String() + "/"; len(e.Others) == 0 && e.Target.Account != "" {
			e.Link += report.PlaceQuery(e.Target)
		}
	}
	a.underWay++
	a.webhook.Send(e, func(delivered bool) {
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, r := range e.Memory {
			if delete(a.lost, r.Story); !delivered {
				a.lost[r.Story] = true
			}
		}
		if a.underWay--; delivered {
			a.remember(e.Memory, now)
		}
	})
}

func (a *alerts) rememberAll(now time.Time, atMostEvery time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.underWay == 0 && now.Sub(a.lastSaved) >= atMostEvery {
		a.lastSaved = now
		a.remember(slices.DeleteFunc(a.tracker.Memory(), func(r alert.Record) bool { return a.lost[r.Story] }), now)
	}
}

func (a *alerts) remember(told []alert.Record, now time.Time) {
	if a.store == "" || len(told) == 0 {
		return
	}
	if err := a.store.Save(told, now); err != nil {
		a.store = ""
		a.stderr.warn(fmt.Sprintf("A restart will repeat this run's alerts, because they cannot be saved: %v.", err))
	}
}

// inbox keeps a live run's events until its console takes them.
type inbox struct {
	mu     sync.Mutex
	events []alert.Event
	title  string
}

func (b *inbox) put(events []alert.Event, title string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events, b.title = append(b.events, events...), title
}

func (b *inbox) take() (events []alert.Event, title string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	events, b.events = b.events, nil
	return events, b.title
}
