package aws

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
)

const (
	ecsEventSource = "ecs.amazonaws.com"
	lookupAction   = "cloudtrail:LookupEvents"
	lookupPage     = 50
	historyKept    = 90 * day
	// slowPages is how many pages a span may take before the user hears of faster feeds.
	slowPages   = 40
	fasterFeeds = "LookupEvents gives at most 100 events a second; " +
		"--source logs:GROUP, sqs:QUEUE_URL or s3://BUCKET would keep up, and `headroom doctor` finds yours."
)

// history is the cloudtrail feed: CloudTrail's event history, read by LookupEvents.
type history struct {
	*link
	client  *cloudtrail.Client
	window  model.Span
	counted *counted
	sent    delivered
	passes  int
	delays  delayMeter
	readAt  map[int64]time.Time // when each recent second was last read whole
	tailing time.Time           // when the tail began; zero in a one-off read
}

// scan is a pass over one span, newest first, that can be left and resumed between pages.
type scan struct {
	asked model.Span // fixed while there is a token
	left  model.Span // not yet read whole; zero at the end
	token *string
	pass  int
	pages int
	began time.Time
	// caughtUp says that the last page ended on a record already sent.
	caughtUp bool
}

func (c Config) readHistory(ctx context.Context, l *link) error {
	h := &history{
		link: l, client: cloudtrail.NewFromConfig(l.session.in("")), window: c.Window, counted: c.counted,
		delays: delayMeter{assumed: trailDelay}, readAt: map[int64]time.Time{},
	}
	h.window.From = h.window.From.Truncate(time.Second)
	if oldest := time.Now().Add(-historyKept).Truncate(time.Second); h.window.From.Before(oldest) {
		h.window.From = oldest
		warning := "CloudTrail's event history holds 90 days. For earlier calls use --source s3://BUCKET or athena:DATABASE.TABLE."
		if err := l.send(model.Batch{Warnings: []string{warning}}); err != nil {
			return err
		}
	}
	if l.follow {
		return h.tail(ctx)
	}
	return h.readOnce(ctx)
}

func (h *history) readOnce(ctx context.Context) error {
	start := time.Now()
	whole := until(h.window, roundUp(start, time.Second))
	h.update(func(f *model.Feed) { f.Watermark = h.delays.watermark(start) })
	for s := h.newScan(whole); length(s.left) > 0; {
		batch, read, err := h.page(ctx, s, urgentGap)
		if err != nil {
			if ctx.Err() != nil && s.pages > 0 {
				h.update(func(f *model.Feed) {
					f.Health, f.Detail = model.Behind, "Time ran out before the window was read. "+fasterFeeds
				})
				err = cmp.Or(h.send(model.Batch{Gaps: []model.Span{s.left}}), err)
			}
			return err
		}
		batch.Covered = read
		h.skipCounted(s)
		h.update(func(f *model.Feed) {
			f.Progress, f.Watermark = 1-share(length(s.left), length(whole)), h.delays.watermark(start)
		})
		if err := h.send(batch); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) newScan(span model.Span) *scan {
	h.passes++
	return &scan{asked: span, left: span, pass: h.passes, began: time.Now()}
}

// skipCounted ends a scan that has only what Athena counted left to read.
func (h *history) skipCounted(s *scan) {
	if !s.left.To.After(h.counted.until(h.session.target())) {
		s.left = model.Span{}
	}
}

// restart makes a scan ask afresh for what it has left.
func (h *history) restart(s *scan) {
	h.passes++
	s.asked, s.token, s.pass = s.left, nil, h.passes
}

// lookup asks for a page of ECS records. EndTime is inclusive, so neighbouring spans overlap a little.
func lookup(ctx context.Context, client *cloudtrail.Client, b *budget, span model.Span, token *string) (*cloudtrail.LookupEventsOutput, error) {
	out, err := client.LookupEvents(ctx, &cloudtrail.LookupEventsInput{
		LookupAttributes: []types.LookupAttribute{
			{AttributeKey: types.LookupAttributeKeyEventSource, AttributeValue: new(ecsEventSource)},
		},
		StartTime: &span.From, EndTime: &span.To, MaxResults: new(int32(lookupPage)), NextToken: token,
	})
	b.done(err)
	return out, err
}

// page reads a scan's next page. It returns the records not sent before, and the span newly read whole.
func (h *history) page(ctx context.Context, s *scan, gap time.Duration) (batch model.Batch, read model.Span, err error) {
	var out *cloudtrail.LookupEventsOutput
	err = h.do(ctx, request{
		action: lookupAction,
		pace:   func(ctx context.Context) error { return h.session.lookups.wait(ctx, gap) },
		send: func(ctx context.Context) (err error) {
			out, err = lookup(ctx, h.client, h.session.lookups, s.asked, s.token)
			if s.token != nil && errors.As(err, new(*types.InvalidNextTokenException)) {
				h.restart(s)
				return &fault{kind: outage, text: "CloudTrail keeps rejecting its own page token"}
			}
			return err
		},
	})
	if err != nil {
		return batch, read, err
	}
	batch, oldest := h.decode(s, out.Events)
	// More records of the oldest second may follow, so only what is later has been read whole.
	rest := s.left.To
	if s.token = out.NextToken; sdk.ToString(s.token) == "" {
		rest = s.left.From
	} else if !oldest.IsZero() {
		rest = later(s.left.From, earlier(rest, oldest.Truncate(time.Second).Add(time.Second)))
	}
	read, s.left = between(rest, s.left.To), between(s.left.From, rest)
	s.pages++
	h.markRead(read, s.began)
	return batch, read, nil
}

func (h *history) decode(s *scan, events []types.Event) (batch model.Batch, oldest time.Time) {
	now, delay := time.Now(), h.delays.delay()
	for _, event := range events {
		text := sdk.ToString(event.CloudTrailEvent)
		if event.EventTime != nil {
			if oldest = *event.EventTime; !within(h.window, oldest) {
				continue
			}
		}
		if s.caughtUp = !h.sent.add(cmp.Or(sdk.ToString(event.EventId), text), s.pass, now); s.caughtUp {
			continue
		}
		record := trail.Decode([]byte(text))
		merge(&batch, record)
		for _, call := range record.Calls {
			h.session.learn(call.Target.Account)
			h.measure(call.Time, now, delay)
		}
	}
	return batch, oldest
}

// measure notes the delay of a new record. How long it took us to find it says more of our pace than of
// AWS's, so the sample is how long it is known to have been missing.
func (h *history) measure(called, now time.Time, estimate time.Duration) {
	age := now.Sub(called)
	h.delays.bound(age)
	if missing, ok := h.readAt[called.Unix()]; ok {
		h.delays.measure(missing.Sub(called) + headEvery)
	} else if !h.tailing.IsZero() && called.After(h.tailing) {
		h.delays.measure(min(age, estimate))
	}
}

func (h *history) markRead(span model.Span, at time.Time) {
	if !h.follow {
		return
	}
	for t := later(span.From, at.Add(-lateReach)).Unix(); t < span.To.Unix(); t++ {
		h.readAt[t] = later(h.readAt[t], at)
	}
}

// accountsFromHistory names the accounts that STS did not, from a record of each. Any of them may
// prove to be the same account, so they share one budget until it is known.
func accountsFromHistory(ctx context.Context, sessions []*session) {
	var shared budget
	for _, s := range sessions {
		if s.knownAccount() != "" || s.err != nil || s.region == "" {
			continue
		}
		if event, _ := s.newestEvent(ctx, &shared); event != nil {
			s.learn(event.Target.Account)
		}
	}
	for _, s := range sessions {
		*s.lookups = shared
	}
}

// newestEvent returns the newest ECS call of the last day in the event history, if any.
func (s *session) newestEvent(ctx context.Context, b *budget) (newest *model.Call, err error) {
	err = s.quietLink(probeTimeout).do(ctx, request{
		action: lookupAction,
		pace:   func(ctx context.Context) error { return b.wait(ctx, urgentGap) },
		send: func(ctx context.Context) error {
			now := time.Now()
			out, err := lookup(ctx, cloudtrail.NewFromConfig(s.in("")), b, between(now.Add(-day), now), nil)
			if err != nil {
				return err
			}
			for _, event := range slices.Backward(out.Events) {
				if calls := trail.Decode([]byte(sdk.ToString(event.CloudTrailEvent))).Calls; len(calls) > 0 {
					newest = &calls[0]
				}
			}
			return nil
		},
	})
	return newest, err
}
