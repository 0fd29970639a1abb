// Package athena counts a trail's calls with one Athena query.
package athena

import (
	"context"
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// Prepare makes the source speak for the Region that was named, if one was.
func Prepare(j source.Job, f *model.Feed) { f.Target.Region = j.OnlyRegion() }

// Read runs the query once, also in a tail, because each run is billed.
func Read(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
	t, now := newAthenaTable(j, j.Retrier(sender)), j.Session.Now()
	t.running = func(scanned int64) error {
		status.Update(func(f *model.Feed) {
			f.Detail = "The Athena query is running, and has scanned " + words.Bytes(scanned) + "."
		})
		return sender.Send(model.Batch{})
	}
	in := scopeOf(j, now)
	if times.Length(in.span) == 0 {
		return nil
	}
	mark := times.Earlier(in.span.To, now.Add(-delivery.TrailDelay).Truncate(time.Second))
	status.Update(func(f *model.Feed) { f.Watermark, f.Pending = mark, in.span.From })
	columns, err := t.schema(ctx)
	if err != nil {
		return err
	}
	id, scanned, err := t.query(ctx, columns, in)
	if err != nil {
		return err
	}
	j.Notify("Athena scanned %s (query %s).", words.Bytes(scanned), id)
	if err := sender.Send(model.Batch{Warnings: slices.Concat(columns.lacks(), columns.injectionNotes(in))}); err != nil {
		return err
	}
	counts := newCounter(status, sender, in.span, j.Peers.Beside.Newest, columns.showsThrottles())
	if err := t.results(ctx, id, counts.addPage); err != nil {
		return err
	}
	if err := counts.finish(j.Peers.SetCounted); err != nil {
		return err
	}
	proof := &counts.proof
	if j.Window.To.IsZero() {
		proof.Window.To = time.Time{} // the present is no end that a silence can run to
	}
	status.Update(func(f *model.Feed) {
		f.Watermark, f.Detail = proof.Watermark(mark, in.span.To), "Athena scanned "+words.Bytes(scanned)+"."
	})
	if caveat := proof.Caveat(in.span.To); caveat != "" {
		if err := sender.Send(model.Batch{Warnings: []string{j.Source + ": " + caveat}}); err != nil {
			return err
		}
	}
	return proof.Claim(status, sender, mark)
}
