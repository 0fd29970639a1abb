package aws

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"

	"github.com/headroom/headroom/model"
)

const (
	minutesKept = 15 * day
	// usageDelay is how long after its end a minute with no point is taken to have had no calls.
	usageDelay = 3 * time.Minute
	// usageOverlap is how far back each poll reads again, because recent minutes are revised.
	usageOverlap = 10 * time.Minute
	usageEvery   = 55 * time.Second
	// guessEvery is how often every known series is read when CloudWatch lists none.
	guessEvery = 5 * time.Minute
)

// usage is the cloudwatch feed: minute totals from the AWS/Usage namespace.
type usage struct {
	*link
	client *cloudwatch.Client
	window model.Span
	// byData says that GetMetricStatistics, the cheaper call, does not serve.
	byData    bool
	active    map[string]series
	guessedAt time.Time
	read      map[string]time.Time // how far each series has been read
	sent      map[point]bool       // the points of the last poll
	newest    time.Time            // the latest minute with a call count
}

// point is one minute of the series with that key.
type point struct {
	key    string
	minute time.Time
	value  float64
}

func newUsage(l *link, window model.Span) *usage {
	window.From = later(window.From, time.Now().Add(-minutesKept+time.Hour)).Truncate(time.Minute)
	if !window.To.IsZero() {
		window.To = roundUp(window.To, time.Minute)
	}
	// A poll is many requests, so the SDK retries each before the poll as a whole is tried again.
	client := cloudwatch.NewFromConfig(l.session.in(""), func(o *cloudwatch.Options) {
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) { o.MaxBackoff, o.RateLimiter = time.Second, ratelimit.None })
	})
	return &usage{link: l, client: client, window: window, read: map[string]time.Time{}}
}

func (c Config) readUsage(ctx context.Context, l *link) error {
	u := newUsage(l, c.Window)
	if u.window.From.After(c.Window.From) {
		warning := "CloudWatch keeps minute totals for 15 days, so it shows nothing earlier."
		if err := l.send(model.Batch{Warnings: []string{warning}}); err != nil {
			return err
		}
	}
	for {
		if err := u.poll(ctx); err != nil || !l.follow {
			return err
		}
		if err := sleep(ctx, usageEvery); err != nil {
			return err
		}
	}
}

func (u *usage) poll(ctx context.Context) error {
	now := time.Now()
	span := until(u.window, roundUp(now, time.Minute))
	guessed, err := u.discover(ctx, now)
	if err != nil {
		return err
	}
	// A series met for the first time is read from the window's start.
	byStart := map[time.Time][]series{}
	for _, key := range slices.Sorted(maps.Keys(u.active)) {
		from := later(span.From, u.read[key].Add(-usageOverlap))
		byStart[from] = append(byStart[from], u.active[key])
	}
	var points []point
	for _, from := range slices.SortedFunc(maps.Keys(byStart), time.Time.Compare) {
		found, err := u.fetch(ctx, byStart[from], between(from, span.To), guessed)
		if err != nil {
			return err
		}
		points = append(points, found...)
	}
	for key := range u.active {
		u.read[key] = span.To
	}
	batch := u.batch(points)
	if guessed {
		maps.DeleteFunc(u.active, func(key string, _ series) bool {
			return !slices.ContainsFunc(points, func(p point) bool { return p.key == key })
		})
	}
	// A point shows that its minute has been published, though the last minute may yet grow.
	mark := later(now.Add(-usageDelay), earlier(u.newest.Add(time.Minute), now.Add(-time.Minute))).Truncate(time.Minute)
	batch.Covered = until(u.window, mark)
	u.update(func(f *model.Feed) { f.Health, f.Progress, f.Watermark = model.Live, 1, mark })
	return u.send(batch)
}

// discover renews the set of series to poll. If CloudWatch lists none, or may not be asked,
// it guesses that every known series is active.
func (u *usage) discover(ctx context.Context, now time.Time) (guessed bool, err error) {
	var listed []series
	err = u.session.attempt(ctx, firstTimeout, request{action: listMetricsAction, send: func(ctx context.Context) (err error) {
		listed, err = listSeries(ctx, u.client, u.active != nil || now.Sub(u.window.From) < 3*time.Hour)
		return err
	}})
	if ctx.Err() != nil {
		return false, err
	}
	if guessed = err != nil || !slices.ContainsFunc(listed, series.countsCalls); guessed {
		if now.Sub(u.guessedAt) < guessEvery {
			return false, nil
		}
		listed, u.guessedAt = knownSeries(), now
	}
	u.active = map[string]series{}
	for _, s := range listed {
		u.active[s.key()] = s
	}
	return guessed, nil
}

// fetch reads series by whichever of CloudWatch's two calls serves. GetMetricStatistics has a free tier,
// so it goes first, except for guessed series: they are many, and GetMetricData asks for all at once.
func (u *usage) fetch(ctx context.Context, group []series, span model.Span, guessed bool) (points []point, err error) {
	if length(span) == 0 {
		return nil, nil
	}
	// GetMetricStatistics takes a request for each series and day, so a long span gets more time.
	wait := time.Duration(len(group)) * (length(span) / day) * time.Second
	get := func(ctx context.Context, byData bool) (err error) {
		r := request{action: statisticsAction, wait: wait}
		read := getStatistics
		if byData {
			r.action, read = dataAction, getData
		}
		r.send = func(ctx context.Context) (err error) {
			points, err = read(ctx, u.client, group, span)
			return err
		}
		return u.session.attempt(ctx, firstTimeout, r)
	}
	err = u.do(ctx, request{action: dataAction, wait: 2 * (wait + firstTimeout), send: func(ctx context.Context) error {
		byData := u.byData || guessed
		first, failed := errors.AsType[*fault](get(ctx, byData))
		if !failed {
			return ctx.Err()
		}
		if first.kind == unrecognised {
			return first
		}
		second, failed := errors.AsType[*fault](get(ctx, !byData))
		switch {
		case !failed && !first.passes():
			u.byData = !byData
		case failed:
			return worthTelling(first, second)
		}
		return ctx.Err()
	}})
	return points, err
}

// worthTelling chooses between the faults of two ways to the same data: one that may pass, if any.
func worthTelling(first, second *fault) *fault {
	switch {
	case first.kind == denied && second.kind == denied:
		both := *first
		both.action = statisticsAction + " or " + dataAction
		both.deny("")
		return &both
	case second.passes() || first.kind == refused:
		return second
	}
	return first
}

// batch returns the points that are new or have changed since the last poll.
func (u *usage) batch(points []point) model.Batch {
	var batch model.Batch
	target, sent := u.session.target(), make(map[point]bool, len(points))
	for _, p := range points {
		p.minute = p.minute.UTC().Truncate(time.Minute)
		s, known := u.active[p.key]
		if sent[p] = true; u.sent[p] || !known || !(p.value >= 0) {
			continue
		}
		if s.countsCalls() {
			u.newest = later(u.newest, p.minute)
			batch.Usage = append(batch.Usage, model.Usage{Target: target, Minute: p.minute, Action: s.resource, Calls: int(p.value + 0.5)})
		} else {
			batch.VCPUs = append(batch.VCPUs, model.VCPUUsage{Target: target, Minute: p.minute, Spot: s.class == spotClass, InUse: p.value})
		}
	}
	u.sent = sent
	return batch
}
