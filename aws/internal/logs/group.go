package logs

import (
	"context"
	"errors"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"
	"github.com/aws/smithy-go"
	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
)

const (
	// filterWait allows for a scan of a large group, which AWS cuts into pages by time as well as size.
	filterWait = 10 * time.Second
	// filterGap keeps under the lowest Regional limit, 5 requests a second.
	filterGap = 220 * time.Millisecond
)

// logGroup pages through a log group, and keeps what the records that it has seen prove.
type logGroup struct {
	retry  conn.Retrier
	client *cloudwatchlogs.Client
	name   string
	holds  Content
	window model.Span
	wants  func(region string) bool

	proof   delivery.Evidence // its window leaves out what the history holds
	passes  int
	asked   time.Time // when the last request was sent
	sampled time.Time // up to when its silences have been looked into
}

func newLogGroup(j source.Job, retry conn.Retrier) *logGroup {
	return &logGroup{
		retry: retry, client: cloudwatchlogs.NewFromConfig(j.Session.In(Locate(j.Name).Region)),
		name: j.Name, holds: ContentOf(j.Name), window: j.Window, wants: j.Wants, proof: delivery.Evidence{Window: j.Window},
	}
}

// stamps returns the stamps from one time to another that calls in the window can have.
func (g *logGroup) stamps(from, to time.Time) model.Span {
	if !g.window.To.IsZero() {
		to = times.Earlier(to, g.window.To.Add(delivery.LongestDelay))
	}
	return times.Between(times.Later(from, g.proof.Window.From), times.RoundUp(to, time.Second))
}

func (g *logGroup) scanOf(stamps model.Span) *filterScan {
	g.passes++
	return &filterScan{span: stamps, pattern: callsPattern(), pass: g.passes, done: times.Length(stamps) == 0}
}

func (g *logGroup) pastScan(stamps model.Span) *filterScan {
	s := g.scanOf(stamps)
	s.newestFirst = !stamps.From.Before(newestFirstSince)
	return s
}

func (g *logGroup) tailScan(from, to time.Time) *filterScan {
	s := g.scanOf(g.stamps(from, to))
	s.tails = true
	return s
}

// input names the group by ARN only if the user did, as that is how another account's is reached.
func (g *logGroup) input(s *filterScan) *cloudwatchlogs.FilterLogEventsInput {
	in := &cloudwatchlogs.FilterLogEventsInput{
		FilterPattern: conn.Optional(s.pattern), NextToken: s.token,
		StartTime: new(s.span.From.UnixMilli()), EndTime: new(s.span.To.UnixMilli()),
	}
	if s.newestFirst {
		in.StartFromHead = new(false)
	}
	if s.limit > 0 {
		in.Limit = &s.limit
	}
	if group := Locate(g.name); group.Account == "" || group.Account == g.retry.Session.KnownAccount() {
		in.LogGroupName = &group.Name
	} else {
		in.LogGroupIdentifier = new(strings.TrimSuffix(g.name, ":*"))
	}
	return in
}

// fetch returns a scan's next page, which may be empty and still not be its last.
func (g *logGroup) fetch(ctx context.Context, s *filterScan) ([]types.FilteredLogEvent, error) {
	var out *cloudwatchlogs.FilterLogEventsOutput
	err := g.retry.Do(ctx, conn.Request{
		Action: filterAction, Wait: filterWait,
		Pace: func(ctx context.Context) error { return times.Sleep(ctx, time.Until(g.asked.Add(filterGap))) },
		Send: func(ctx context.Context) (err error) {
			g.asked = time.Now()
			out, err = g.client.FilterLogEvents(ctx, g.input(s))
			if s.token == nil && s.newestFirst && rejected(err) { // a server that does not know the order
				s.newestFirst = false
				out, err = g.client.FilterLogEvents(ctx, g.input(s))
			}
			if s.token != nil && rejected(err) {
				g.passes++
				s.restart(g.passes)
				return &fault.Fault{Kind: fault.Outage, Text: "CloudWatch Logs keeps calling its own page token invalid, so the rest of its results cannot be read"}
			}
			if err != nil {
				return err
			}
			return s.tokens.Check(filterAction, out.NextToken)
		},
	})
	if err != nil {
		return nil, err
	}
	s.token, s.done, s.records = out.NextToken, sdk.ToString(out.NextToken) == "", s.records+len(out.Events)
	for _, event := range out.Events {
		s.see(stampOf(event))
	}
	return out.Events, nil
}

// rejected reports whether the server found fault with a request's parameters.
func rejected(err error) bool {
	answer, ok := errors.AsType[smithy.APIError](err)
	return ok && (answer.ErrorCode() == "InvalidParameterException" || answer.ErrorCode() == "ValidationException")
}

func stampOf(event types.FilteredLogEvent) time.Time {
	return time.UnixMilli(sdk.ToInt64(event.Timestamp))
}

// witness decodes a message, and adds it to the evidence unless it is of another Region, whose alone the trail may be.
func (g *logGroup) witness(text string) model.Batch {
	record, fields := trail.Decode([]byte(text)), gjson.Parse(text)
	if !g.wants(fields.Get("awsRegion").String()) {
		return record
	}
	for _, call := range record.Calls {
		g.proof.Witness(call)
	}
	if g.proof.LearnFromTrail(fields) {
		if called := fields.Get("eventTime").Time(); !called.IsZero() {
			g.proof.AliveIn(times.SecondOf(called))
		}
	}
	return record
}
