// Package athenafeed counts a trail's calls with one Athena query.
package athenafeed

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/athena"

	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

const (
	// handover is how much of the newest data is left to other feeds, as the table may not have all of it.
	handover       = delivery.LongestDelay
	resultsAction  = "athena:GetQueryResults"
	metadataAction = "athena:GetTableMetadata"
)

// table is the athena feed: one query that counts a trail's calls by the second.
type table struct {
	*link.Link
	job            link.Job
	client         *athena.Client
	database, name string
	// undescribed says why its partitions could not be learned, if they could not.
	undescribed error
}

func newTable(j link.Job, l *link.Link) *table {
	t := &table{Link: l, job: j, client: athena.NewFromConfig(l.Session.In(""))}
	t.database, t.name, _ = strings.Cut(j.Name, ".")
	return t
}

// Read runs the query once, also in a tail, because each run is billed.
func Read(ctx context.Context, j link.Job, l *link.Link) error {
	t, now := newTable(j, l), l.Session.Now()
	in := t.scope(now)
	if times.Length(in.span) == 0 {
		return nil
	}
	mark := times.Earlier(in.span.To, now.Add(-delivery.TrailDelay).Truncate(time.Second))
	t.Update(func(f *model.Feed) { f.Watermark, f.Pending = mark, in.span.From })
	columns, err := t.schema(ctx)
	if err != nil {
		return err
	}
	id, scanned, err := t.query(ctx, columns, in)
	if err != nil {
		return err
	}
	j.Notify("Athena scanned %s (query %s).", words.Bytes(scanned), id)
	proof, err := t.count(ctx, id, in.span, j.Beside.Newest, columns.showsThrottles())
	if err != nil {
		return err
	}
	if j.Window.To.IsZero() {
		proof.Window.To = time.Time{} // the present is no end that a silence can run to
	}
	t.Update(func(f *model.Feed) {
		f.Watermark, f.Detail = proof.Watermark(mark, in.span.To), "Athena scanned "+words.Bytes(scanned)+"."
	})
	if caveat := proof.Caveat(in.span.To); caveat != "" {
		if err := t.Send(model.Batch{Warnings: []string{j.Source + ": " + caveat}}); err != nil {
			return err
		}
	}
	return proof.Claim(l, mark)
}

// scope is the window, less what is left to other feeds.
func (t *table) scope(now time.Time) scope {
	end := times.RoundUp(now, time.Second)
	if t.job.Beside.Newest {
		end = now.Add(-handover).Truncate(time.Second)
	}
	return scope{span: times.Until(t.job.Window, end), regions: t.job.Regions, signedIn: t.job.Targets()}
}

// needsValues finds the column that Athena names when a query lacks the values of an injected partition.
var needsValues = regexp.MustCompile(`(?i)CONSTRAINT_VIOLATION.*?injected (?:projected )?partition column:? ['"]?(\w+)`)

// query runs the counting query. Without the table's metadata only a refusal, which is free, shows that a partition is injected.
func (t *table) query(ctx context.Context, columns schema, in scope) (id string, scanned int64, err error) {
	for {
		sql, pruned, err := countingQuery(t.database, t.name, columns, in)
		if err != nil {
			return "", 0, err
		}
		switch {
		case pruned:
		case t.job.MayScan:
			t.job.Notify("Athena scans all of %s, as no partition narrows the query. Ctrl+C stops a running query.", t.job.Name)
		default:
			return "", 0, ScanRefusal(t.whyUnpruned())
		}
		if id, scanned, err = t.run(ctx, sql); err == nil {
			return id, scanned, t.Send(model.Batch{Warnings: slices.Concat(columns.lacks(), columns.injectionNotes(in))})
		}
		var named []string
		if f, ok := errors.AsType[*fault.Fault](err); ok && f.Code == queryFailed {
			named = needsValues.FindStringSubmatch(f.Cause.Error())
		}
		if named == nil || columns[strings.ToLower(named[1])].injected {
			return "", 0, err
		}
		c := columns[strings.ToLower(named[1])]
		c.partition, c.doubtful, c.injected = true, false, true
		columns[strings.ToLower(named[1])] = c
	}
}

// Prepare makes the feed speak for the Region that was named, if one was.
func Prepare(j link.Job, l *link.Link) { j.NarrowToRegion(l) }
