package aws

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
)

const (
	filterAction = "logs:FilterLogEvents"
	// ecsPattern matches CloudTrail's records of ECS, and ECS's events as EventBridge stores them.
	ecsPattern = `{ ($.eventSource = "ecs.amazonaws.com") || ($.source = "aws.ecs") }`
	// filterWait allows for a scan of a large group, which AWS cuts into pages by time as well as size.
	filterWait = 10 * time.Second
	// filterGap keeps under the lowest Regional limit, 5 requests a second.
	filterGap = 220 * time.Millisecond

	logsEvery   = 5 * time.Second
	logsOverlap = 30 * time.Second
	// A re-read of all that can be late rests for logsSweepEvery, or longer to keep to rereadRate records a second.
	logsSweepEvery = 15 * time.Second
	rereadRate     = 100
	sweepPages     = 4 // between two polls
)

// logGroup is the logs feed. AWS does not say whether a trail stamps a log event with the time of the call
// or of its delivery, so calls are placed by their own time, and both older and later stamps are read.
type logGroup struct {
	*link
	client *cloudwatchlogs.Client
	source Source
	window model.Span
	sent   delivered
	passes int
	// rereadFrom is the oldest stamp that a tail reads again. Nothing older needs remembering.
	rereadFrom time.Time
	asked      time.Time // when the last request was sent
	delays     delayMeter
	// backdated measures how far stamps lie before ingestion, and so how far back each poll must look.
	backdated delayMeter
	tailing   bool
	seen      model.Shows
}

// filterScan is a pass over a span of stamps, oldest first.
type filterScan struct {
	span          model.Span
	token         *string
	pass, records int
	reached       time.Time
	done          bool
}

func (c Config) newLogGroup(l *link, source Source) *logGroup {
	return &logGroup{
		link: l, client: cloudwatchlogs.NewFromConfig(l.session.in(source.resource().region)),
		source: source, window: c.Window, delays: delayMeter{assumed: trailDelay},
	}
}

func (g *logGroup) read(ctx context.Context) error {
	start := time.Now()
	g.rereadFrom = start.Add(-lateReach - logsOverlap)
	fill := g.newScan(g.window.From, start)
	for !fill.done {
		batch, err := g.page(ctx, fill)
		if err != nil {
			return err
		}
		batch.Covered = until(g.window, fill.reached.Add(-longestDelay).Truncate(time.Second))
		g.update(func(f *model.Feed) {
			f.Progress, f.Watermark = share(fill.reached.Sub(fill.span.From), length(fill.span)), g.delays.watermark(start)
		})
		if err := g.send(batch); err != nil {
			return err
		}
	}
	if err := g.vouchFor(start); err != nil || !g.follow {
		return err
	}
	return g.tail(ctx, start)
}

func (g *logGroup) tail(ctx context.Context, last time.Time) error {
	g.tailing = true
	sweep, swept := &filterScan{done: true}, last
	for {
		if err := sleep(ctx, logsEvery); err != nil {
			return err
		}
		now := time.Now()
		if err := g.advance(ctx, g.newScan(last.Add(-logsOverlap-g.backdated.delay()), now), -1); err != nil {
			return err
		}
		if rest := max(logsSweepEvery, time.Duration(sweep.records)*time.Second/rereadRate); sweep.done && now.Sub(swept) >= rest {
			// It reaches back from the last poll, so that what came during an outage is found too.
			sweep, swept = g.newScan(last.Add(-lateReach), now), now
		}
		if err := g.advance(ctx, sweep, sweepPages); err != nil {
			return err
		}
		if err := g.vouchFor(now); err != nil {
			return err
		}
		last = now
	}
}

// advance reads so many pages of a scan, or with -1 all.
func (g *logGroup) advance(ctx context.Context, s *filterScan, pages int) error {
	for ; !s.done && pages != 0; pages-- {
		batch, err := g.page(ctx, s)
		if err != nil {
			return err
		}
		if err := g.send(batch); err != nil {
			return err
		}
	}
	return nil
}

// vouchFor reports that everything delivered by the given time has been read.
func (g *logGroup) vouchFor(read time.Time) error {
	mark := g.delays.watermark(read)
	g.update(func(f *model.Feed) {
		f.Health, f.Progress, f.Watermark, f.Detail = model.Live, 1, mark, ""
		switch {
		case g.seen == 0:
			f.Detail = "The log group has no ECS records in this window. If ECS is in use, check that it is the right group."
		case g.seen&model.ShowsCalls == 0:
			f.Detail = "The log group has ECS events but no API calls; add --source cloudtrail to see those."
		case time.Since(read) > time.Minute && g.tailing:
			f.Health, f.Detail = model.Behind, "The log group fills faster than it can be read; --source sqs:QUEUE_URL reads in parallel."
		}
	})
	return g.send(model.Batch{Covered: g.vouch(g.window, read, mark)})
}

// newScan keeps to the stamps that calls in the window can have.
func (g *logGroup) newScan(from, to time.Time) *filterScan {
	if !g.window.To.IsZero() {
		to = earlier(to, g.window.To.Add(longestDelay))
	}
	g.passes++
	span := between(later(from, g.window.From), roundUp(to, time.Second))
	return &filterScan{span: span, pass: g.passes, reached: span.From, done: length(span) == 0}
}

// input names the group by ARN only if the user did, as that is how another account's is reached.
func (g *logGroup) input(span model.Span, token *string) *cloudwatchlogs.FilterLogEventsInput {
	in := &cloudwatchlogs.FilterLogEventsInput{
		FilterPattern: new(ecsPattern), NextToken: token,
		StartTime: new(span.From.UnixMilli()), EndTime: new(span.To.UnixMilli()),
	}
	if group := g.source.resource(); group.account == "" || group.account == g.session.knownAccount() {
		in.LogGroupName = &group.name
	} else {
		in.LogGroupIdentifier = new(strings.TrimSuffix(g.source.Name, ":*"))
	}
	return in
}

func (g *logGroup) page(ctx context.Context, s *filterScan) (batch model.Batch, err error) {
	var out *cloudwatchlogs.FilterLogEventsOutput
	err = g.do(ctx, request{
		action: filterAction, wait: filterWait,
		pace: func(ctx context.Context) error { return sleep(ctx, time.Until(g.asked.Add(filterGap))) },
		send: func(ctx context.Context) (err error) {
			g.asked = time.Now()
			out, err = g.client.FilterLogEvents(ctx, g.input(s.span, s.token))
			if s.token != nil && errors.As(err, new(*types.InvalidParameterException)) {
				g.passes++
				s.span.From, s.token, s.pass = s.reached, nil, g.passes
				return &fault{kind: outage, text: "CloudWatch Logs keeps rejecting its own page token"}
			}
			return err
		},
	})
	if err != nil {
		return batch, err
	}
	s.token, s.done, s.records = out.NextToken, sdk.ToString(out.NextToken) == "", s.records+len(out.Events)
	now := time.Now()
	for _, event := range out.Events {
		text, stamp := sdk.ToString(event.Message), time.UnixMilli(sdk.ToInt64(event.Timestamp))
		s.reached = later(s.reached, stamp)
		if !stamp.Before(g.rereadFrom) && !g.sent.add(cmp.Or(sdk.ToString(event.EventId), text), s.pass, now) {
			continue
		}
		ingested := now
		if event.IngestionTime != nil {
			ingested = time.UnixMilli(*event.IngestionTime)
		}
		record := trail.Decode([]byte(text))
		if len(record.Calls) == 1 && record.Calls[0].Kind == model.APICall && !within(g.window, record.Calls[0].Time) {
			continue // delivered in the window, but made outside it
		}
		merge(&batch, record)
		for _, call := range record.Calls {
			g.seen |= shownBy(call)
			g.delays.bound(now.Sub(call.Time))
			// What was ingested just before the start may be a backfill, which says nothing of the usual delay.
			if g.tailing || now.Sub(ingested) > time.Minute {
				g.delays.measure(ingested.Sub(call.Time))
				g.backdated.measure(ingested.Sub(stamp))
			}
		}
	}
	if g.seen != 0 {
		g.update(func(f *model.Feed) { f.Shows = g.seen })
	}
	return batch, nil
}

// probe returns the delivery delay of a recent record, if it finds one.
func (g *logGroup) probe(ctx context.Context) (found finding, err error) {
	found.detail = emptyGroupDetail
	err = g.session.quietLink(probeTimeout).do(ctx, request{action: filterAction, send: func(ctx context.Context) error {
		in := g.input(between(time.Now().Add(-lateReach), time.Now()), nil)
		in.Limit = new(int32(20))
		out, err := g.client.FilterLogEvents(ctx, in)
		if err != nil {
			return err
		}
		for _, event := range out.Events {
			for _, call := range trail.Decode([]byte(sdk.ToString(event.Message))).Calls {
				found = finding{lag: max(found.lag, time.UnixMilli(sdk.ToInt64(event.IngestionTime)).Sub(call.Time))}
			}
		}
		return nil
	}})
	return found, err
}

// shownBy says what a feed that delivers such a record shows.
func shownBy(call model.Call) model.Shows {
	switch call.Kind {
	case model.APICall:
		return model.ShowsCalls
	case model.TaskEvent:
		return model.ShowsLaunches
	}
	return 0
}

// logGroupShows guesses from its name what a group holds, until its records tell.
func logGroupShows(source Source) model.Shows {
	if strings.HasPrefix(source.resource().name, "/aws/events/") {
		return model.ShowsLaunches
	}
	return model.ShowsCalls
}
