package engine

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
)

func TestListeningEndsOnceEveryClientsCallsHaveBeenRead(t *testing.T) {
	const timeout, never = 2 * time.Minute, time.Hour
	source := func(shows model.Shows, takes time.Duration, ends model.Health) loop.Source {
		return func(ctx context.Context, emit func(model.Batch) error) error {
			_ = emit(model.Batch{Feed: model.Feed{Name: "a", Shows: shows}})
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(takes):
				return emit(model.Batch{Feed: model.Feed{Name: "a", Shows: shows, Health: ends}})
			}
		}
	}
	trail, totals := source(model.ShowsCalls, 5*time.Second, model.Done), source(model.ShowsTotals, 9*time.Second, model.Done)
	for name, tt := range map[string]struct {
		beside []loop.Source
		took   time.Duration
		cutOff bool
	}{
		"alone":           {nil, timeout, false},
		"a trail":         {[]loop.Source{trail, totals}, 9 * time.Second, false},
		"only totals":     {[]loop.Source{totals}, timeout, false},
		"a denied trail":  {[]loop.Source{source(model.ShowsCalls, time.Second, model.Denied)}, timeout, false},
		"an endless read": {[]loop.Source{trail, source(model.ShowsCalls, never, model.Done)}, timeout, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithTimeout(t.Context(), timeout)
			defer stop()
			began, ends := time.Now(), listeners{onceRead: stop}
			feeds := append([]loop.Source{source(model.ShowsCalls|model.OptIn, never, model.Done)}, tt.beside...)
			err := loop.New(model.New(model.Options{}), loop.Options{}).Run(ctx, ends.watch(feeds)...)
			if took := time.Since(began); err != nil || took != tt.took || ends.cutOff() != tt.cutOff {
				t.Errorf("%s: took %v, cut off %v, error %v", name, took, ends.cutOff(), err)
			}
		})
	}
}
