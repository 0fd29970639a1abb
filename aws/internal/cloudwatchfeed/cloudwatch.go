// Package cloudwatchfeed reads minute totals from CloudWatch's usage metrics.
package cloudwatchfeed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"

	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/aws/internal/iam"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

const (
	minutesKept = 15 * times.Day
	// wholeAfter is how long after its end a minute's total may still grow. Until then it is only a lower bound.
	wholeAfter = 2 * time.Minute
	// usageDelay is how long after its end a minute with no point is taken to have had no calls, and the look-ups take any at its word.
	usageDelay = wholeAfter + time.Minute
	// usageOverlap is how far back each poll reads again, because recent minutes are revised.
	usageOverlap = 10 * time.Minute
	usageEvery   = 55 * time.Second
	// listingDelay is how long CloudWatch may take to list a new series, though its points can be read.
	listingDelay = 15 * time.Minute
	// surveyEvery is how often every known series is read, listed or not.
	surveyEvery = 5 * time.Minute
)

// usage is the cloudwatch feed: minute totals from the AWS/Usage namespace.
type usage struct {
	*link.Link
	job    link.Job
	client *cloudwatch.Client
	window model.Span
	// byData says that GetMetricStatistics, the cheaper call, does not serve.
	byData bool
	// hasMetrics says that something has shown the Region to have series, and sawCalls that calls were seen before anything did.
	hasMetrics, sawCalls bool
	// shares says that a cloudtrail feed takes every reading. Other feeds look only at the first.
	shares     bool
	active     map[string]series // those that are listed, or had a point in the last poll
	surveyedAt time.Time
	read       map[string]model.Span // how much of each series has been read
	final      map[string]int64      // for each action, the time before which a missing point means no call
	target     model.Target          // of the points that were sent
	sent       map[point]bool        // the points of the last poll
	newest     time.Time             // the latest minute with a call count
}

// point is one minute of the series with that key.
type point struct {
	key    string
	minute time.Time
	value  float64
}

// OldestMinute leaves an hour's margin on what CloudWatch keeps.
func OldestMinute(now time.Time) time.Time {
	return now.Add(-minutesKept + time.Hour).Truncate(time.Minute)
}

func newUsage(j link.Job, l *link.Link) *usage {
	window := j.Window
	window.From = times.Later(window.From, OldestMinute(l.Session.Now())).Truncate(time.Minute)
	if !window.To.IsZero() {
		window.To = times.RoundUp(window.To, time.Minute)
	}
	// A poll is many requests, so the SDK retries each before the poll as a whole is tried again.
	client := cloudwatch.NewFromConfig(l.Session.In(""), func(o *cloudwatch.Options) {
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) { o.MaxBackoff, o.RateLimiter = time.Second, ratelimit.None })
	})
	return &usage{Link: l, job: j, client: client, window: window, read: map[string]model.Span{}, final: map[string]int64{}}
}

// Read sends the window, and in a tail goes on until ctx ends.
func Read(ctx context.Context, j link.Job, l *link.Link) error {
	u := newUsage(j, l)
	u.shares = j.Beside.CloudTrail
	defer l.Session.Totals.Post()
	if u.window.From.After(j.Window.From.Add(time.Minute)) {
		warning := "CloudWatch keeps minute totals for 15 days, so it shows nothing earlier."
		if err := l.Send(model.Batch{Warnings: []string{warning}}); err != nil {
			return err
		}
	}
	for {
		if err := u.poll(ctx); err != nil || !l.Follow {
			return err
		}
		if err := times.Sleep(ctx, usageEvery); err != nil {
			return err
		}
	}
}

func (u *usage) poll(ctx context.Context) error {
	now := u.Session.Now()
	if u.sent != nil && u.Session.Target() != u.target { // what was sent had no account
		u.read, u.sent, u.surveyedAt = map[string]model.Span{}, nil, time.Time{}
	}
	found, err := u.discover(ctx, now)
	if err != nil {
		return err
	}
	if found.bare {
		return u.sendBare(now)
	}
	listed := found.series
	wanted := u.wanted(listed, now)
	points, err := u.readSeries(ctx, wanted, listed, now)
	if err != nil {
		return err
	}
	u.active, u.hasMetrics = maps.Clone(listed), u.hasMetrics || len(points) > 0
	if u.active == nil {
		u.active = map[string]series{}
	}
	for _, p := range points {
		if s, known := wanted[p.key]; known {
			u.active[p.key] = s
		}
	}
	first := u.sent == nil
	if first {
		u.target = u.Session.Target()
	}
	batch := u.batch(points)
	// A point shows that its minute has been published. Younger minutes are sent too, as they can prove trouble, but are not claimed.
	mark := times.Later(now.Add(-usageDelay), times.Earlier(u.newest.Add(time.Minute), now.Add(-wholeAfter))).Truncate(time.Minute)
	batch.Covered = times.Until(u.window, mark)
	for _, s := range wanted {
		if s.countsCalls() {
			u.final[s.resource] = now.Add(-usageDelay).Truncate(time.Minute).Unix()
		}
	}
	if counted := times.Until(u.window, times.Later(mark, u.newest.Add(time.Minute))); (u.shares || first) && times.Length(counted) > 0 {
		u.Session.Totals.Post(lookup.Totals{
			Counts: session.CountsOf(batch.Usage), Counted: span.Interval{From: counted.From.Unix(), To: counted.To.Unix()}, Final: maps.Clone(u.final),
		})
	}
	u.Update(func(f *model.Feed) { f.Health, f.Progress, f.Watermark, f.Detail = model.Live, 1, mark, "" })
	return u.Send(batch)
}

// wanted returns the series to poll: the active ones and, now and then, all that are known.
func (u *usage) wanted(listed map[string]series, now time.Time) map[string]series {
	wanted := map[string]series{}
	if now.Sub(u.surveyedAt) >= surveyEvery {
		u.surveyedAt = now
		for _, s := range knownSeries() {
			wanted[s.key()] = s
		}
	}
	maps.Copy(wanted, u.active)
	maps.Copy(wanted, listed)
	return wanted
}

// readSeries reads each series from a little before where it was left. One that is met for the first time is read
// from the window's start, unless its absence from the listing shows that only its newest minutes can have points.
func (u *usage) readSeries(ctx context.Context, wanted, listed map[string]series, now time.Time) (points []point, err error) {
	whole := times.Until(u.window, times.RoundUp(now, time.Minute))
	byStart := map[time.Time][]series{}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		from := whole.From
		if _, isListed := listed[key]; listed != nil && !isListed {
			from = times.Later(from, now.Add(-unlistedFor).Truncate(time.Minute))
		}
		if read := u.read[key]; times.Length(read) > 0 && !read.From.After(from) {
			from = times.Later(whole.From, read.To.Add(-usageOverlap))
		}
		byStart[from] = append(byStart[from], wanted[key])
	}
	for _, from := range slices.SortedFunc(maps.Keys(byStart), time.Time.Compare) {
		found, err := u.fetch(ctx, byStart[from], times.Between(from, whole.To), listed == nil && u.surveyedAt.Equal(now))
		if err != nil {
			return nil, err
		}
		points = append(points, found...)
		for _, s := range byStart[from] {
			u.read[s.key()] = times.Between(times.Earlier(from, cmp.Or(u.read[s.key()].From, from)), whole.To)
		}
	}
	return points, nil
}

// fetch reads series by whichever of CloudWatch's two calls serves. GetMetricStatistics has a free tier,
// so it goes first, except for guessed series: they are many, and GetMetricData asks for all at once.
func (u *usage) fetch(ctx context.Context, group []series, part model.Span, guessed bool) (points []point, err error) {
	if times.Length(part) == 0 {
		return nil, nil
	}
	// GetMetricStatistics takes a request for each series and day, so a long span gets more time.
	wait := time.Duration(len(group)) * (times.Length(part) / times.Day) * time.Second
	get := func(ctx context.Context, byData bool) (err error) {
		r := session.Request{Action: statisticsAction, Wait: wait}
		read := getStatistics
		if byData {
			r.Action, read = dataAction, getData
		}
		r.Send = func(ctx context.Context) (err error) {
			points, err = read(ctx, u.client, group, part)
			return err
		}
		return u.Session.Attempt(ctx, link.FirstTimeout, r)
	}
	err = u.Do(ctx, session.Request{Action: dataAction, Wait: 2 * (wait + link.FirstTimeout), Send: func(ctx context.Context) error {
		byData := u.byData || guessed
		first, failed := errors.AsType[*fault.Fault](get(ctx, byData))
		if !failed {
			return ctx.Err()
		}
		if first.Kind == fault.Unrecognised {
			return first
		}
		second, failed := errors.AsType[*fault.Fault](get(ctx, !byData))
		switch {
		case !failed && !first.Passes():
			u.byData = !byData
		case failed:
			u.Session.Totals.Post()
			return worthTelling(first, second)
		}
		return ctx.Err()
	}})
	return points, err
}

// worthTelling chooses between the faults of two ways to the same data: one that may pass, if any.
func worthTelling(first, second *fault.Fault) *fault.Fault {
	switch {
	case first.Kind == fault.Denied && second.Kind == fault.Denied:
		if second.Action == statisticsAction { // either would do, and this one has a free tier
			return second
		}
	case second.Passes() || first.Kind == fault.Refused:
		return second
	}
	return first
}

// batch returns the points that are new or have changed since the last poll.
func (u *usage) batch(points []point) model.Batch {
	var batch model.Batch
	target, sent := u.target, make(map[point]bool, len(points))
	for _, p := range points {
		p.minute = p.minute.UTC().Truncate(time.Minute)
		s, known := u.active[p.key]
		if sent[p] = true; u.sent[p] || !known || !(p.value >= 0) {
			continue
		}
		if s.countsCalls() {
			u.newest = times.Later(u.newest, p.minute)
			batch.Usage = append(batch.Usage, model.Usage{Target: target, Minute: p.minute, Action: s.resource, Calls: int(p.value + 0.5)})
		} else {
			batch.VCPUs = append(batch.VCPUs, model.VCPUUsage{Target: target, Minute: p.minute, Spot: s.class == spotClass, InUse: p.value})
		}
	}
	u.sent = sent
	return batch
}

// sidePatience is how long a one-off report waits for CloudWatch to recover when it has other sources.
const sidePatience = 8 * time.Second

// Prepare keeps a failing CloudWatch from holding up a report that has other sources.
func Prepare(j link.Job, l *link.Link) {
	if j.Beside.Any {
		l.Patience = sidePatience
	}
}

// Probe gives the age of the newest minute with a call count.
func Probe(ctx context.Context, j link.Job, l *link.Link) (link.Finding, error) {
	u := newUsage(j, l)
	err := u.poll(ctx)
	if err == nil && len(u.read) == 0 { // one series is enough to try the permission
		_, err = u.fetch(ctx, knownSeries()[:1], times.Until(u.window, l.Session.Now()), false)
	}
	if u.newest.IsZero() {
		return link.Finding{Detail: "It has no ECS call counts for the last 30 minutes."}, err
	}
	return link.Finding{Lag: l.Session.Now().Sub(u.newest.Add(time.Minute)), Detail: fmt.Sprintf("Active series: %d.", len(u.active))}, err
}

// Permit returns the IAM statements that reading the metrics takes.
func Permit(_, _ string) []iam.Statement {
	return []iam.Statement{iam.Allow("UsageMetrics", iam.Everything, dataAction, statisticsAction, listMetricsAction)}
}
