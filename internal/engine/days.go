package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
)

const (
	day = 24 * time.Hour
	// trendWindow is how far back a trend reads unless told otherwise: four of each weekday.
	trendWindow = 28 * day
)

// holdsWeeks reports whether a source can be read whole over weeks. A queue must not be consumed for a trend.
func holdsWeeks(s aws.Source) bool {
	return s.Kind == aws.S3 || s.Kind == aws.Athena || s.Kind == aws.Logs
}

// MustSample reports whether no source holds weeks, so that a trend has only the history and a sample of the default sources.
func MustSample(config aws.Config) bool { return !slices.ContainsFunc(config.Sources, holdsWeeks) }

// ForTrend returns a Config that reads a trend's span once, from the sources that hold weeks if there are any.
func ForTrend(r Request, config aws.Config, span model.Span) aws.Config {
	if span.From.IsZero() {
		span.From = cmp.Or(span.To, config.Now()).UTC().Add(-trendWindow).Truncate(day)
	}
	if !MustSample(config) {
		config.Sources = slices.DeleteFunc(slices.Clone(config.Sources), func(s aws.Source) bool { return !holdsWeeks(s) })
	}
	config.Follow, config.Window = false, span
	return r.aim(config)
}

// TrendOf works out the trend of whatever read gives to its collector.
func TrendOf(ctx context.Context, mirror model.Options, read func(*trend.Collector) error) (*trend.Report, error) {
	c := trend.New(trend.Options{Mirror: mirror})
	defer c.Close()
	if err := read(c); err != nil {
		return nil, err
	}
	return c.Report(ctx)
}

// DayReader reads weeks of the live sources for a trend.
type DayReader struct {
	Into    *trend.Collector
	History *History
	Meter   *Meter
	// Place names a source's account and Region in warnings.
	Place func(model.Feed) string
	// Note is told what an optional permission would add.
	Note func(string)
}

// Read reads a Config from [ForTrend], and returns the names of what it read.
func (r DayReader) Read(ctx context.Context, config aws.Config) (names []string, err error) {
	if err := r.Into.Add(model.Batch{Warnings: config.RegionWarnings()}); err != nil {
		return nil, err
	}
	if MustSample(config) {
		return r.sample(ctx, config)
	}
	// The history is left alone: it would add nothing, and weeks of a trail would push it out.
	feeds, err := aws.Feeds(ctx, config)
	if err != nil {
		return nil, err
	}
	for _, source := range config.Sources {
		names = append(names, source.String())
	}
	return names, r.run(ctx, feeds)
}

func (r DayReader) sample(ctx context.Context, config aws.Config) (names []string, err error) {
	kept, trim := r.History.begin(ctx, &config, r.Into.Add)
	defer trim()
	r.Meter.setReading("the history")
	err = kept.Load(config.Sources)
	if r.Meter.setReading(""); err != nil {
		return nil, err
	}
	feeds, err := aws.Sample(ctx, config)
	if err != nil {
		return nil, err
	}
	if kept != nil {
		names = []string{"the history"}
	}
	return append(names, "CloudTrail", "CloudWatch"), r.run(ctx, kept.Keep(feeds))
}

// run runs feeds to their end. One that fails leaves a warning, unless nothing at all was read.
func (r DayReader) run(ctx context.Context, feeds []loop.Source) error {
	var running errgroup.Group
	warnings, failed := make([]string, len(feeds)), make([]bool, len(feeds))
	for i, run := range tap(feeds, r.Meter.count) {
		running.Go(func() (collectErr error) {
			var mu sync.Mutex
			var last model.Feed
			err := run(ctx, func(b model.Batch) error {
				err := r.Into.Add(b)
				mu.Lock()
				defer mu.Unlock()
				if collectErr = cmp.Or(collectErr, err); showsTraffic(b.Feed) {
					last = b.Feed
				}
				return err
			})
			warnings[i], failed[i] = r.endOfFeed(last, err), err != nil && last.Name != "" && last.Health != model.Done
			return collectErr
		})
	}
	if err := running.Wait(); err != nil {
		return err
	}
	warnings = lists.NonEmpty(warnings...)
	if slices.Contains(failed, true) && r.Into.Empty() {
		return errors.Join(slices.Insert(lists.Map(warnings, errors.New), 0, errNothingRead)...)
	}
	return r.Into.Add(model.Batch{Warnings: warnings})
}

// endOfFeed says what the user should know of how a feed ended, if anything.
func (r DayReader) endOfFeed(f model.Feed, err error) string {
	name := strings.TrimSpace(f.Name + " " + r.Place(f))
	switch {
	case f.NotAllowed:
		r.Note(f.Detail)
	case f.Name != "" && f.Health != model.Done && err != nil:
		return fmt.Sprintf("%s was not read to its end. %s", name, cmp.Or(f.Detail, err.Error()))
	case f.Detail != "":
		return name + ": " + f.Detail
	}
	return ""
}
