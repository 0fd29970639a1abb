package logs

import (
	"context"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

const (
	// sampleSize is enough records for a management event to be among them, where a trail also logs data events.
	sampleSize = 50
	// sampleEvery is how often a tail whose filter passes nothing looks for other records.
	sampleEvery  = 30 * time.Second
	readsPattern = `{ ($.readOnly IS TRUE) && ($.eventCategory = "Management") }`
)

// silenceSteps are how far into a silence a record is looked for. A sample holds the oldest records from
// there on, so the longest step takes the fewest samples, and the others serve a group with few records.
var silenceSteps = []time.Duration{2 * delivery.LongestSilence / 3, delivery.LongestSilence / 3, time.Minute}

// sample adds the first records that match a pattern, or of any kind, to the evidence. It counts none of them.
func (g *logGroup) sample(ctx context.Context, pattern string, from, to time.Time) (events []types.FilteredLogEvent, err error) {
	s := &filterScan{span: g.stamps(from, to), pattern: pattern, limit: sampleSize}
	for s.done = times.Length(s.span) == 0; !s.done && len(events) == 0 && err == nil; {
		events, err = g.fetch(ctx, s)
	}
	for _, event := range events {
		g.witness(sdk.ToString(event.Message))
	}
	return events, err
}

// gatherEvidence looks past the filter for what the filtered records have not proven: that the group
// was alive up to mark, and that its trail logs reads.
func (g *logGroup) gatherEvidence(ctx context.Context, mark, now time.Time) error {
	if now.Sub(g.sampled) < sampleEvery || g.holds != AnyRecords { // those have no records that the filter leaves out
		return nil
	}
	from := times.Later(g.proof.Window.From, g.sampled.Add(-2*delivery.LongestSilence))
	g.sampled = now
	end := times.Until(g.window, mark).To
	for _, start := range []time.Time{end, end.Add(-delivery.LongestSilence / 3)} {
		if g.proof.Newest().Before(start) {
			if _, err := g.sample(ctx, "", start, now); err != nil {
				return err
			}
		}
	}
	for _, iv := range g.proof.Provable(times.Between(from, end)) {
		if err := g.sampleSilences(ctx, iv, now); err != nil {
			return err
		}
	}
	return g.findReads(ctx, from, now)
}

// sampleSilences looks for records of any service in the long silences of an interval.
func (g *logGroup) sampleSilences(ctx context.Context, rest span.Interval, now time.Time) error {
	for {
		silences := span.Of(rest).Minus(g.proof.Alive())
		if len(silences) == 0 {
			return nil
		}
		start := times.SpanOf(silences[0]).From
		for _, step := range silenceSteps {
			if g.proof.Alive().Overlaps(times.SecondsOf(model.Span{From: start, To: start.Add(delivery.LongestSilence + time.Second)})) {
				break
			}
			if _, err := g.sample(ctx, "", start.Add(step), now); err != nil {
				return err
			}
		}
		// Whether or not the silence stands, go on from the next records.
		next := g.proof.Alive().Clip(span.Interval{From: start.Unix(), To: rest.To})
		if len(next) == 0 {
			return nil
		}
		rest.From = next[0].To
	}
}

// findReads has AWS search for a read call while there has been none.
func (g *logGroup) findReads(ctx context.Context, from, to time.Time) (err error) {
	if g.proof.LacksReads() {
		_, err = g.sample(ctx, readsPattern, from, to)
	}
	return err
}
