// Package cloudwatch reads minute totals from CloudWatch's usage metrics.
package cloudwatch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

const (
	minutesKept = 15 * times.Day
	// usageOverlap is how far back each poll reads again, because recent minutes are revised.
	usageOverlap = 10 * time.Minute
	usageEvery   = 55 * time.Second
	// surveyEvery is how often every known series is read, listed or not.
	surveyEvery = 5 * time.Minute
)

// reader polls the minute totals in the AWS/Usage namespace.
type reader struct {
	session *conn.Session
	status  *conn.Status
	sender  *conn.Sender
	totals  *source.Totals
	fetcher *fetcher
	finder  finder
	window  model.Span
	// besideCloudTrail says that CloudTrail's reader takes every reading. Other readers look only at the first.
	besideCloudTrail bool

	active     map[string]series // those that are listed, or had a point in the last poll
	surveyedAt time.Time
	read       map[string]model.Span // how much of each series has been read
	final      map[string]int64      // for each action, the time before which a missing point means no call
	target     model.Target          // of the points that were sent
	sent       map[point]bool        // the points of the last poll
	newest     time.Time             // the latest minute with a call count
}

// OldestMinute leaves an hour's margin on what CloudWatch keeps.
func OldestMinute(now time.Time) time.Time {
	return now.Add(-minutesKept + time.Hour).Truncate(time.Minute)
}

func newReader(j source.Job, retrier conn.Retrier, status *conn.Status, sender *conn.Sender) *reader {
	window := j.Window
	window.From = times.Later(window.From, OldestMinute(j.Session.Now())).Truncate(time.Minute)
	if !window.To.IsZero() {
		window.To = times.RoundUp(window.To, time.Minute)
	}
	// A poll is many requests, so the SDK retries each before the poll as a whole is tried again.
	client := cloudwatch.NewFromConfig(j.Session.In(""), func(o *cloudwatch.Options) {
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) { o.MaxBackoff, o.RateLimiter = time.Second, ratelimit.None })
	})
	totals := j.Peers.Totals(j.Session)
	points := &fetcher{retry: retrier, client: client, failed: func() { totals.Post() }}
	return &reader{
		session: j.Session, status: status, sender: sender, totals: totals, fetcher: points, window: window, besideCloudTrail: j.Peers.Beside.CloudTrail,
		finder: finder{session: j.Session, client: client, fetcher: points, window: window, held: j.Held, sightings: &j.Peers.Sightings},
		read:   map[string]model.Span{}, final: map[string]int64{},
	}
}

// Read sends the window, and in a tail goes on until ctx ends.
func Read(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
	retrier := j.Retrier(sender)
	if j.Peers.Beside.Several { // a failing CloudWatch must not hold up the report
		retrier.Patience = sidePatience
	}
	r := newReader(j, retrier, status, sender)
	defer r.totals.Post()
	if r.window.From.After(j.Window.From.Add(time.Minute)) {
		warning := "CloudWatch keeps its counts of calls per minute for 15 days, so it has none for the earlier part of this window."
		if err := sender.Send(model.Batch{Warnings: []string{warning}}); err != nil {
			return err
		}
	}
	for {
		if err := r.poll(ctx); err != nil || !j.Follow {
			return err
		}
		if err := times.Sleep(ctx, usageEvery); err != nil {
			return err
		}
	}
}

func (r *reader) poll(ctx context.Context) error {
	now := r.session.Now()
	if r.sent != nil && r.session.Target() != r.target { // what was sent had no account
		r.read, r.sent, r.surveyedAt = map[string]model.Span{}, nil, time.Time{}
	}
	first := r.sent == nil
	listed, err := r.finder.listing(ctx, r.active != nil || now.Sub(r.window.From) < recentListing, first)
	if err != nil {
		return err
	}
	if listed != nil && !r.finder.hasMetrics {
		if err := r.searchUnlisted(ctx, now, first); err != nil {
			return err
		}
		if !r.finder.hasMetrics {
			return r.sendBare(now)
		}
		listed = nil // it has been shown to leave some out
	}
	wanted := r.wanted(listed, now)
	points, err := r.readSeries(ctx, wanted, listed, now)
	if err != nil {
		return err
	}
	r.active, r.finder.hasMetrics = maps.Clone(listed), r.finder.hasMetrics || len(points) > 0
	if r.active == nil {
		r.active = map[string]series{}
	}
	for _, p := range points {
		if s, known := wanted[p.key]; known {
			r.active[p.key] = s
		}
	}
	return r.publish(points, wanted, now)
}

// publish sends a poll's points, and posts them for the other readers.
func (r *reader) publish(points []point, wanted map[string]series, now time.Time) error {
	first := r.sent == nil
	if first {
		r.target = r.session.Target()
	}
	batch := r.batch(points)
	// A point shows that its minute has been published. Younger minutes are sent too, as they can prove trouble, but are not claimed.
	mark := times.Later(now.Add(-usageDelay), times.Earlier(r.newest.Add(time.Minute), now.Add(-wholeAfter))).Truncate(time.Minute)
	batch.Covered = times.Until(r.window, mark)
	for _, s := range wanted {
		if s.countsCalls() {
			r.final[s.resource] = now.Add(-usageDelay).Truncate(time.Minute).Unix()
		}
	}
	if counted := times.Until(r.window, times.Later(mark, r.newest.Add(time.Minute))); (r.besideCloudTrail || first) && times.Length(counted) > 0 {
		r.totals.Post(lookup.Totals{
			Counts: source.CountsOf(batch.Usage), Counted: span.Interval{From: counted.From.Unix(), To: counted.To.Unix()}, Final: maps.Clone(r.final),
		})
	}
	r.status.Update(func(f *model.Feed) { f.Health, f.Progress, f.Watermark, f.Detail = model.Live, 1, mark, "" })
	return r.sender.Send(batch)
}

// wanted returns the series to poll: the active ones and, now and then, all that are known.
func (r *reader) wanted(listed map[string]series, now time.Time) map[string]series {
	wanted := map[string]series{}
	if now.Sub(r.surveyedAt) >= surveyEvery {
		r.surveyedAt = now
		for _, s := range knownSeries() {
			wanted[s.key()] = s
		}
	}
	maps.Copy(wanted, r.active)
	maps.Copy(wanted, listed)
	return wanted
}

// readSeries reads each series from a little before where it was left. One that is met for the first time is read
// from the window's start, unless its absence from the listing shows that only its newest minutes can have points.
func (r *reader) readSeries(ctx context.Context, wanted, listed map[string]series, now time.Time) (points []point, err error) {
	whole := times.Until(r.window, times.RoundUp(now, time.Minute))
	byStart := map[time.Time][]series{}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		from := whole.From
		if _, isListed := listed[key]; listed != nil && !isListed {
			from = times.Later(from, now.Add(-unlistedFor).Truncate(time.Minute))
		}
		if read := r.read[key]; times.Length(read) > 0 && !read.From.After(from) {
			from = times.Later(whole.From, read.To.Add(-usageOverlap))
		}
		byStart[from] = append(byStart[from], wanted[key])
	}
	for _, from := range slices.SortedFunc(maps.Keys(byStart), time.Time.Compare) {
		found, err := r.fetcher.fetch(ctx, byStart[from], times.Between(from, whole.To), listed == nil && r.surveyedAt.Equal(now))
		if err != nil {
			return nil, err
		}
		points = append(points, found...)
		for _, s := range byStart[from] {
			r.read[s.key()] = times.Between(times.Earlier(from, cmp.Or(r.read[s.key()].From, from)), whole.To)
		}
	}
	return points, nil
}

// batch returns the points that are new or have changed since the last poll.
func (r *reader) batch(points []point) model.Batch {
	var batch model.Batch
	target, sent := r.target, make(map[point]bool, len(points))
	for _, p := range points {
		p.minute = p.minute.UTC().Truncate(time.Minute)
		s, known := r.active[p.key]
		if sent[p] = true; r.sent[p] || !known || !(p.value >= 0) {
			continue
		}
		if s.countsCalls() {
			r.newest = times.Later(r.newest, p.minute)
			batch.Usage = append(batch.Usage, model.Usage{Target: target, Minute: p.minute, Action: s.resource, Calls: int(p.value + 0.5)})
		} else {
			batch.VCPUs = append(batch.VCPUs, model.VCPUUsage{Target: target, Minute: p.minute, Spot: s.class == spotClass, InUse: p.value})
		}
	}
	r.sent = sent
	return batch
}

// searchUnlisted looks for series that CloudWatch does not list yet. That may wait for the other readers.
func (r *reader) searchUnlisted(ctx context.Context, now time.Time, first bool) error {
	r.totals.Post() // so they must not wait for totals
	if first {
		r.status.Update(func(f *model.Feed) { f.Health = model.Live })
		if err := r.sender.Send(model.Batch{}); err != nil {
			return err
		}
	}
	return r.finder.tryCalled(ctx, now, first)
}

// sendBare claims the window if the empty listing speaks for all of it, and else none: in a recording, the
// unlisted minutes after a claim would pass for the source's usual delay. Calls that CloudWatch has not counted
// show that its silence means nothing here.
func (r *reader) sendBare(now time.Time) error {
	r.target, r.sent = r.session.Target(), map[point]bool{}
	var batch model.Batch
	w := r.window
	proven := !r.finder.sawCalls && now.Sub(w.From) <= listingReach && !w.To.IsZero() && now.Sub(w.To) >= unlistedFor
	if proven {
		batch.Covered = w
	}
	r.status.Update(func(f *model.Feed) {
		f.Health, f.Progress, f.Watermark = model.Live, 1, now.Add(-usageDelay).Truncate(time.Minute)
		if !proven && !r.besideCloudTrail {
			f.Detail = unlistedDetail
		}
	})
	return r.sender.Send(batch)
}
