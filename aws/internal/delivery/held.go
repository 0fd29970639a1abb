package delivery

import (
	"cmp"
	"context"
	"time"

	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

const (
	// CheckPatience is how long a finished read waits for CloudWatch's first answer, to check the history by it.
	CheckPatience = 20 * time.Second
	// HeldCallsReach is how much of a window's end the history counts the calls of.
	HeldCallsReach = times.Day
)

// Held returns the time that earlier runs have put in the history from the job's source, which speaks for own,
// and when the last of them was still reading.
func Held(j source.Job, own model.Target) (read span.Set, at time.Time) {
	if j.Held == nil {
		return nil, at
	}
	spans, _ := j.Held(own)
	for _, held := range spans {
		if held.Source == j.Source && held.Actions == nil {
			read, at = read.Plus(times.SecondsOf(held.Span)), times.Later(at, times.Later(held.At, held.Span.To))
		}
	}
	return read, at
}

// Unheld returns the window less its start that the history holds. The last minutes of that are read
// again, since they can have gained late records.
func Unheld(j source.Job, own model.Target) model.Span {
	window := j.Window
	read, _ := Held(j, own)
	for _, iv := range read {
		if iv.Holds(j.Window.From.Unix()) {
			window.From = times.Later(window.From, times.Until(j.Window, times.SpanOf(iv).To).To.Add(-LongestDelay))
		}
	}
	return window
}

// Contradicted returns the stretch of a skipped span in which the history lacks calls that CloudWatch counted,
// in any account and Region that the reader speaks for. It waits a while for those counts.
func Contradicted(ctx context.Context, j source.Job, own model.Target, skipped model.Span) model.Span {
	skipped.From = times.Later(skipped.From, cmp.Or(j.Window.To, j.Session.Now()).Add(-HeldCallsReach))
	if !j.Peers.Beside.CloudWatch || !skipped.From.Before(skipped.To) {
		return model.Span{}
	}
	var lacking span.Set
	patience := CheckPatience
	if end, oneOff := ctx.Deadline(); oneOff { // the reader has yet to vouch for what it has read
		patience = min(patience, time.Until(end)/2)
	}
	deadline := time.Now().Add(patience)
	for _, s := range j.Peers.Sessions {
		if target := s.Target(); target.Account != "" && target.Region != "" && (own == target || own == model.Target{}) {
			j.Peers.Totals(s).Await(ctx, time.Until(deadline))
			_, found := j.Held(target)
			lacking = lacking.Plus(lookup.Lacking(times.SecondsOf(skipped), j.Peers.Totals(s).First(), source.CountsOf(found))...)
		}
	}
	return times.SpanOf(lacking.Extent())
}
