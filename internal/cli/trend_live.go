package cli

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
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
)

const (
	// trendWindow is how far back a trend reads unless told otherwise: four of each weekday.
	trendWindow = 28 * day
	// samplingTime allows about 600 look-ups in each account and Region.
	samplingTime = 5 * time.Minute
)

// holdsWeeks reports whether a source can be read whole over weeks. A queue must not be consumed for a trend.
func holdsWeeks(s aws.Source) bool {
	return s.Kind == aws.S3 || s.Kind == aws.Athena || s.Kind == aws.Logs
}

// forTrend returns a Config that reads a trend's window once, from the sources that hold weeks if there are any.
func forTrend(config aws.Config, window model.Span) aws.Config {
	if window.From.IsZero() {
		window.From = cmp.Or(window.To, config.Now()).UTC().Add(-trendWindow).Truncate(day)
	}
	if slices.ContainsFunc(config.Sources, holdsWeeks) {
		config.Sources = slices.DeleteFunc(slices.Clone(config.Sources), func(s aws.Source) bool { return !holdsWeeks(s) })
	}
	config.Follow, config.Window = false, window
	return config
}

// dayReader reads weeks of the live sources into a collector.
type dayReader struct {
	*invocation
	into *trend.Collector
	// show displays progress until it is stopped.
	show func(progress func() (share float64, caption string)) (stop func())
}

// readLiveDays signs in, and reads the live sources for the trend command.
func (inv *invocation) readLiveDays(ctx context.Context, window model.Span, c *trend.Collector) (label string, err error) {
	config, deadline, err := inv.onTime(ctx, func(ctx context.Context, config aws.Config) (aws.Config, error) {
		config, err := aws.SignIn(ctx, config)
		if err != nil {
			return config, err
		}
		return inv.allowScans(ctx, forTrend(config, window))
	})
	if err != nil {
		return "", err
	}
	if inv.given("timeout") || !slices.ContainsFunc(config.Sources, holdsWeeks) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	return dayReader{inv, c, inv.stderr.showProgress}.read(ctx, config)
}

// liveTrend is the console's trend, which shares the console's sign-in and its rate of look-ups.
// Call wait once the console's context has ended, so that what was sampled reaches the history.
func (inv *invocation) liveTrend(config aws.Config) (work func(context.Context, func(float64)) (*trend.Report, error), wait func()) {
	var working sync.Mutex
	return func(ctx context.Context, progress func(float64)) (*trend.Report, error) {
		working.Lock()
		defer working.Unlock()
		config, err := inv.allowScans(ctx, forTrend(config, model.Span{To: config.Window.To}))
		if err != nil {
			return nil, err
		}
		return inv.trendOf(ctx, inv.Regions, func(c *trend.Collector) error {
			reading, cancel := context.WithTimeout(ctx, samplingTime)
			defer cancel()
			if slices.ContainsFunc(config.Sources, holdsWeeks) {
				reading = ctx
			}
			_, err := dayReader{inv, c, relayTo(progress)}.read(reading, config)
			return err
		})
	}, working.Lock
}

// relayTo shows progress by passing its share on.
func relayTo(tell func(share float64)) func(func() (float64, string)) (stop func()) {
	return func(progress func() (float64, string)) func() {
		done := make(chan struct{})
		go func() {
			for tick := time.Tick(time.Second / 4); ; {
				select {
				case <-done:
					return
				case <-tick:
					share, _ := progress()
					tell(max(0, share))
				}
			}
		}()
		return func() { close(done) }
	}
}

// read reads the sources that hold weeks or, if there is none, the history and a sample of the default ones.
func (r dayReader) read(ctx context.Context, config aws.Config) (label string, err error) {
	if slices.ContainsFunc(config.Sources, holdsWeeks) {
		return r.readWhole(ctx, config)
	}
	return r.sample(ctx, config)
}

func (r dayReader) sample(ctx context.Context, config aws.Config) (label string, err error) {
	kept := r.beginHistory(ctx, &config, r.into.Add)
	stop := r.show(func() (float64, string) { return -1, "reading the history" })
	err = kept.Load(config.Sources)
	stop()
	if err != nil {
		return "", err
	}
	feeds, err := aws.Sample(ctx, config)
	if err != nil {
		return "", err
	}
	if label = "cloudtrail and cloudwatch"; kept != nil {
		label = "the history, " + label
	}
	return label, r.run(ctx, kept.Keep(feeds))
}

// readWhole leaves the history alone: it would add nothing, and weeks of a trail would push it out.
func (r dayReader) readWhole(ctx context.Context, config aws.Config) (label string, err error) {
	config.Held = nil
	feeds, err := aws.Feeds(ctx, config)
	if err != nil {
		return "", err
	}
	var names []string
	for _, source := range config.Sources {
		names = append(names, source.String())
	}
	return inputLabel(names), r.run(ctx, feeds)
}

// run runs feeds to their end. One that fails leaves a warning, unless nothing at all was read.
func (r dayReader) run(ctx context.Context, feeds []aws.Feed) error {
	var meter loadMeter
	defer r.show(meter.progress)()
	var running errgroup.Group
	warnings, failed := make([]string, len(feeds)), make([]bool, len(feeds))
	for i, run := range tap(feeds, meter.count) {
		running.Go(func() (ours error) {
			var mu sync.Mutex
			var last model.Feed
			err := run(ctx, func(b model.Batch) error {
				err := r.into.Add(b)
				mu.Lock()
				defer mu.Unlock()
				if ours = cmp.Or(ours, err); showsTraffic(b.Feed) {
					last = b.Feed
				}
				return err
			})
			warnings[i], failed[i] = r.endOfFeed(last, err), err != nil && last.Name != "" && last.Health != model.Done
			return ours
		})
	}
	if err := running.Wait(); err != nil {
		return err
	}
	warnings = slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
	if slices.Contains(failed, true) && r.into.Empty() {
		return errors.New("no source could be read; `headroom doctor` shows what works\n" + strings.Join(warnings, "\n"))
	}
	return r.into.Add(model.Batch{Warnings: warnings})
}

// endOfFeed says what the user should know of how a feed ended, if anything.
func (r dayReader) endOfFeed(f model.Feed, err error) string {
	name := strings.TrimSpace(f.Name + " " + placeOf(r.bareBoard(f.Target, f.Profile)))
	switch {
	case f.Name != "" && f.Health != model.Done && err != nil:
		return fmt.Sprintf("%s was not read to its end. %s", name, cmp.Or(f.Detail, err.Error()))
	case f.Detail != "":
		return name + ": " + f.Detail
	}
	return ""
}
