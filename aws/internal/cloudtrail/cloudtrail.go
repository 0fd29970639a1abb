// Package cloudtrail reads CloudTrail's event history with the look-ups that package lookup plans.
package cloudtrail

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	eventsKept = 90 * times.Day
	// totalsPatience is how long the look-ups wait for CloudWatch's first answer, which saves far more than that.
	totalsPatience = 3 * time.Second
	// lastMoment is kept free before a deadline, for the last page and the last batch.
	lastMoment = time.Second
)

// reader makes the look-ups that its planner asks for, and tells the planner what they and the other sources show.
type reader struct {
	session *conn.Session
	window  model.Span
	follow  bool
	options source.LookupOptions
	held    func(model.Target) ([]source.HeldSpan, []model.Usage)
	peers   *source.Peers

	planner  *lookup.Planner
	pager    pager
	decoder  *decoder
	reporter reporter

	// consulted says that the planner has been told what the history holds.
	consulted bool
	// unchecked says that it holds some of the window, which the totals may yet contradict.
	unchecked bool
}

// Read sends the window, and in a tail goes on until ctx ends.
func Read(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
	status.Update(func(f *model.Feed) { f.Shows |= model.ShowsOtherServices })
	return read(ctx, j, status, sender, false)
}

// ReadSamples reads only each day's busiest minutes, by the totals that CloudWatch's reader has posted.
func ReadSamples(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
	return read(ctx, j, status, sender, true)
}

func read(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender, sample bool) error {
	began := j.Session.Now()
	var warnings []string
	if oldest := began.Add(-eventsKept).Truncate(time.Second); j.Window.From.Before(oldest) {
		j.Window.From = oldest
		warnings = []string{"CloudTrail's event history goes back only 90 days. For earlier calls, use --source s3://BUCKET or athena:DATABASE.TABLE."}
	}
	r := &reader{
		session: j.Session, window: j.Window, follow: j.Follow, options: j.Lookups, held: j.Held, peers: j.Peers,
		pager: newPager(j.Retrier(sender)), decoder: newDecoder(j.Session, j.Window, j.Follow, began),
	}
	r.planner = lookup.New(r.buckets(), plannerOptions(j, began, sample))
	r.reporter = reporter{
		session: j.Session, status: status, sender: sender, planner: r.planner, delays: &r.decoder.delays,
		follow: j.Follow, sample: sample, began: began,
	}
	if err := r.reporter.publish(model.Batch{Warnings: warnings}, nil); err != nil {
		return err
	}
	return r.run(ctx)
}

func plannerOptions(j source.Job, began time.Time, sample bool) lookup.Options {
	o := lookup.Options{
		Window: span.Interval{From: j.Window.From.Unix(), To: math.MaxInt64},
		Follow: j.Follow, Sample: sample, Late: int64(delivery.LateReach.Seconds()),
	}
	if !j.Window.To.IsZero() {
		o.Window.To = times.RoundUp(j.Window.To, time.Second).Unix()
	}
	if !j.Follow {
		o.Window.To, o.Only, o.Routine = min(o.Window.To, times.RoundUp(began, time.Second).Unix()), j.Lookups.Only, j.Lookups.Routine
	}
	return o
}

func (r *reader) buckets() []quotas.Bucket {
	target := r.session.Target()
	return r.options.Rules.Buckets(target.Account, target.Region, r.peers.Quotas(r.session))
}

// run makes the planner's look-ups until it has no more or, in a tail, until ctx ends.
func (r *reader) run(ctx context.Context) error {
	for first := true; ; first = false {
		if err := r.inform(); err != nil {
			return err
		}
		query, more := r.planner.Next(r.moment(ctx))
		var err error
		switch {
		case more:
			err = r.serve(ctx, query)
		case !r.follow && r.unchecked:
			r.peers.Totals(r.session).Await(ctx, delivery.CheckPatience)
			r.unchecked = false
		case !r.follow:
			return r.reporter.finish(false)
		default:
			if err = times.Sleep(ctx, time.Unix(r.planner.Wake(), 0).Sub(r.session.Now())); err == nil {
				err = r.reporter.publish(model.Batch{}, nil)
			}
		}
		if err != nil {
			if ctx.Err() != nil && !r.follow && !first {
				return cmp.Or(r.reporter.finish(true), err)
			}
			return err
		}
		if first && r.peers.Beside.CloudWatch && r.planner.Progress().Loading {
			r.peers.Totals(r.session).Await(ctx, totalsPatience)
		}
	}
}

// inform tells the planner what has been learned elsewhere, and passes on what that proves.
func (r *reader) inform() error {
	target := r.session.Target()
	if !r.consulted && target.Account != "" && r.held != nil {
		r.consulted = true
		r.hold(r.held(target))
	}
	if counted := r.peers.Counted(target); !counted.IsZero() {
		r.planner.Skip(counted.Unix())
	}
	r.planner.SetLimits(r.buckets())
	var notes []lookup.Note
	for _, reading := range r.peers.Totals(r.session).Take() {
		notes = append(notes, r.planner.Count(reading)...)
	}
	if len(notes) == 0 {
		return nil
	}
	return r.reporter.publish(model.Batch{}, notes)
}

func (r *reader) hold(read []source.HeldSpan, calls []model.Usage) {
	var spans []lookup.Held
	for _, s := range read {
		spans = append(spans, lookup.Held{
			Span:    span.Interval{From: times.RoundUp(s.Span.From, time.Second).Unix(), To: s.Span.To.Unix()},
			Actions: s.Actions, At: max(0, s.At.Unix()),
		})
	}
	r.unchecked = len(spans) > 0 && r.peers.Beside.CloudWatch
	foundFrom := cmp.Or(r.window.To, r.session.Now()).Add(-delivery.HeldCallsReach).Unix()
	r.planner.Hold(spans, source.CountsOf(calls), foundFrom)
}

func (r *reader) moment(ctx context.Context) lookup.Moment {
	m := lookup.Moment{Now: r.session.Now().Unix(), Delay: int64(r.decoder.delays.Delay().Seconds()), Pages: math.MaxInt}
	if r.options.First != nil {
		m.First = r.options.First(r.session.Target())
	}
	if deadline, ok := ctx.Deadline(); ok && !r.follow {
		m.Pages = int((time.Until(deadline) - lastMoment) / r.session.Lookups.Pace())
	}
	return m
}

// serve makes one look-up, and sends its records with what they prove.
func (r *reader) serve(ctx context.Context, query lookup.Query) error {
	if !query.Spare {
		r.reporter.reading(query.For)
	}
	out, query, err := r.pager.page(ctx, query, r.planner.Restart)
	if err != nil {
		return err
	}
	batch, page := r.decoder.decode(query, out)
	listed, notes := r.planner.Took(page)
	if r.follow && query.Filter == (lookup.Filter{}) {
		r.decoder.markListed(listed, time.Unix(query.Began, 0))
	}
	return r.reporter.publish(batch, notes)
}
