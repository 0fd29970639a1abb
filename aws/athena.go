package aws

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"
	"github.com/aws/aws-sdk-go-v2/service/athena/types"

	"github.com/headroom/headroom/model"
)

const (
	// handover is how much of the newest data is left to other feeds, as the table may not have all of it.
	handover       = longestDelay
	metadataAction = "athena:GetTableMetadata"
)

// counted tells the cloudtrail feed how far Athena has counted each target,
// so that it does not spend hours of its budget on calls that the mirror would drop.
type counted struct{ ends sync.Map }

// until returns the zero time for a target that Athena has not counted.
func (c *counted) until(target model.Target) time.Time {
	end, _ := c.ends.Load(target)
	t, _ := end.(time.Time)
	return t
}

// table is the athena feed: one query that counts a trail's calls by the second.
type table struct {
	*link
	config         Config
	client         *athena.Client
	database, name string
}

func (c Config) newTable(l *link, source Source) *table {
	t := &table{link: l, config: c, client: athena.NewFromConfig(l.session.in(""))}
	t.database, t.name = source.table()
	return t
}

// readTable runs the query once, also in a tail, because each run is billed.
func (c Config) readTable(ctx context.Context, l *link, source Source) error {
	t, now := c.newTable(l, source), time.Now()
	span := until(c.Window, roundUp(now, time.Second))
	if c.uses(CloudTrail, Logs, S3, SQS) { // the feeds of calls that can look back
		span = until(c.Window, now.Add(-handover).Truncate(time.Second))
	}
	if length(span) == 0 {
		return nil
	}
	columns, err := t.schema(ctx)
	if err != nil {
		return err
	}
	sql, pruned, err := countingQuery(t.database, t.name, columns, span, c.Regions)
	if err != nil {
		return refusal("%v", err)
	}
	if !pruned {
		c.notify("Athena: %s has no date partitions that headroom knows, so the query scans all of it. Ctrl+C stops it.", source.Name)
	}
	id, scanned, err := t.run(ctx, sql)
	if err != nil {
		return err
	}
	c.notify("Athena scanned %s (query %s).", byteSize(scanned), id)
	if err := t.count(ctx, id, span); err != nil {
		return err
	}
	mark := earlier(span.To, now.Add(-trailDelay).Truncate(time.Second))
	t.update(func(f *model.Feed) { f.Watermark, f.Detail = mark, "Athena scanned "+byteSize(scanned)+"." })
	return t.send(model.Batch{})
}

// count sends the query's rows. They come in order of time, so each page vouches for the time before its last row.
func (t *table) count(ctx context.Context, id string, span model.Span) error {
	targets, reached := map[model.Target]bool{}, span.From
	var pending model.Batch // the rows of the last second so far, which the next page may continue
	flush := func(before time.Time) error {
		cut := len(pending.Calls)
		for cut > 0 && !pending.Calls[cut-1].Time.Before(before) {
			cut--
		}
		batch := pending
		batch.Calls, batch.Covered, batch.Owns = pending.Calls[:cut], between(span.From, before), slices.Collect(maps.Keys(targets))
		for _, call := range batch.Calls {
			batch.Input.Records += call.Count
		}
		pending = model.Batch{Calls: slices.Clone(pending.Calls[cut:])}
		t.update(func(f *model.Feed) { f.Progress = share(before.Sub(span.From), length(span)) })
		return t.send(batch)
	}
	err := t.results(ctx, id, func(rows []row) error {
		for _, r := range rows {
			call, repeats, ok := r.call()
			if !ok {
				pending.Input.Malformed++
				continue
			}
			pending.Calls, targets[call.Target], reached = append(pending.Calls, call), true, later(reached, call.Time)
			pending.Input.Records += repeats
			pending.Input.Duplicates += repeats
		}
		return flush(earlier(reached, span.To))
	})
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		pending.Warnings = []string{"The Athena table has no ECS calls in this window. If ECS was in use, check its partitions."}
	}
	// The table may lack its latest partitions, so after its last row other feeds' calls stand.
	owned := earlier(reached.Add(time.Second), span.To)
	for target := range targets {
		t.config.counted.ends.Store(target, owned)
	}
	if err := flush(owned); err != nil {
		return err
	}
	return t.send(model.Batch{Covered: span})
}

// schema finds the table's columns and partitions: from its metadata, or else from the free information schema.
func (t *table) schema(ctx context.Context) (schema, error) {
	found, err := t.metadata(ctx)
	if err == nil || ctx.Err() != nil {
		return found, err
	}
	found = schema{}
	id, _, err := t.run(ctx, columnsQuery(t.database, t.name))
	if err == nil {
		err = t.results(ctx, id, func(rows []row) error {
			for _, r := range rows {
				found[strings.ToLower(r["column_name"])] = column{kind: strings.ToLower(r["data_type"]), partition: true}
			}
			return nil
		})
	}
	if f, ok := errors.AsType[*fault](err); err != nil && (!ok || f.code != queryFailed) {
		return nil, err
	}
	if _, ok := found["eventtime"]; !ok {
		return usualSchema(), nil
	}
	return found, nil
}

func (t *table) metadata(ctx context.Context) (schema, error) {
	found := schema{}
	err := t.session.quietLink(probeTimeout).do(ctx, request{action: metadataAction, send: func(ctx context.Context) error {
		out, err := t.client.GetTableMetadata(ctx, &athena.GetTableMetadataInput{
			CatalogName: new("AwsDataCatalog"), DatabaseName: &t.database, TableName: &t.name, WorkGroup: optional(t.config.AthenaWorkgroup),
		})
		if err != nil {
			return err
		}
		m := out.TableMetadata
		if m == nil || len(m.Columns)+len(m.PartitionKeys) == 0 {
			return refusal("Athena lists no columns for the table")
		}
		if len(m.Columns) == 0 {
			found = usualSchema()
		}
		for i, c := range slices.Concat(m.Columns, m.PartitionKeys) {
			name := strings.ToLower(sdk.ToString(c.Name))
			found[name] = column{strings.ToLower(sdk.ToString(c.Type)), i >= len(m.Columns), m.Parameters["projection."+name+".format"]}
		}
		return nil
	}})
	return found, err
}

const queryFailed = "QueryFailed"

// run starts a query and waits for it to succeed. If it does not wait to the end, it stops the query.
func (t *table) run(ctx context.Context, sql string) (id string, scanned int64, err error) {
	in := &athena.StartQueryExecutionInput{
		QueryString: &sql, WorkGroup: optional(t.config.AthenaWorkgroup),
		QueryExecutionContext: &types.QueryExecutionContext{Database: &t.database},
		ClientRequestToken:    new(rand.Text() + rand.Text()), // a retry must not start a second query
	}
	if t.config.AthenaOutput != "" {
		in.ResultConfiguration = &types.ResultConfiguration{OutputLocation: &t.config.AthenaOutput}
	}
	if err := t.do(ctx, request{action: "athena:StartQueryExecution", send: func(ctx context.Context) error {
		ctx, cancel := lingering(ctx) // only with its ID can the query be stopped
		defer cancel()
		out, err := t.client.StartQueryExecution(ctx, in)
		if err == nil {
			id = sdk.ToString(out.QueryExecutionId)
		}
		return err
	}}); id == "" {
		return "", 0, cmp.Or[error](err, refusal("Athena gave the query no ID"))
	}
	scanned, err = t.await(ctx, id)
	if f, ok := errors.AsType[*fault](err); err != nil && (!ok || f.code != queryFailed) {
		t.stop(ctx, id)
	}
	return id, scanned, err
}

func (t *table) await(ctx context.Context, id string) (scanned int64, err error) {
	for wait := 200 * time.Millisecond; ; wait = min(wait*3/2, 2*time.Second) {
		var status types.QueryExecutionStatus
		if err := t.do(ctx, request{action: "athena:GetQueryExecution", send: func(ctx context.Context) error {
			out, err := t.client.GetQueryExecution(ctx, &athena.GetQueryExecutionInput{QueryExecutionId: &id})
			if err != nil || out.QueryExecution == nil || out.QueryExecution.Status == nil {
				return err
			}
			if status = *out.QueryExecution.Status; out.QueryExecution.Statistics != nil {
				scanned = sdk.ToInt64(out.QueryExecution.Statistics.DataScannedInBytes)
			}
			return nil
		}}); err != nil {
			return scanned, err
		}
		switch status.State {
		case types.QueryExecutionStateSucceeded:
			return scanned, nil
		case types.QueryExecutionStateFailed, types.QueryExecutionStateCancelled:
			return scanned, queryFault(status)
		}
		t.update(func(f *model.Feed) { f.Detail = "The query is running, and has scanned " + byteSize(scanned) + "." })
		if err := cmp.Or(t.send(model.Batch{}), sleep(ctx, wait)); err != nil {
			return scanned, err
		}
	}
}

func queryFault(status types.QueryExecutionStatus) *fault {
	reason := strings.TrimSuffix(sdk.ToString(status.StateChangeReason), ".")
	f := refusal("the query ended as %s: %s", status.State, cmp.Or(reason, "Athena gave no reason"))
	if f.code = queryFailed; deniedAction.MatchString(reason) {
		f.deny(reason)
	}
	return f
}

func (t *table) stop(ctx context.Context, id string) {
	ctx, cancel := lingering(ctx)
	defer cancel()
	if err := t.session.quietLink(probeTimeout).do(ctx, request{action: "athena:StopQueryExecution", send: func(ctx context.Context) error {
		_, err := t.client.StopQueryExecution(ctx, &athena.StopQueryExecutionInput{QueryExecutionId: &id})
		return err
	}}); err != nil {
		t.config.notify("Athena query %s may still be running: %v.", id, err)
		return
	}
	t.config.notify("Stopped Athena query %s.", id)
}

// results hands on each page of a query's rows. The first row of a SELECT names its columns.
func (t *table) results(ctx context.Context, id string, each func([]row) error) error {
	in := &athena.GetQueryResultsInput{QueryExecutionId: &id, MaxResults: new(int32(1000))}
	var header []string
	for {
		var out *athena.GetQueryResultsOutput
		if err := t.do(ctx, request{action: "athena:GetQueryResults", send: func(ctx context.Context) (err error) {
			out, err = t.client.GetQueryResults(ctx, in)
			return err
		}}); err != nil {
			return err
		}
		var rows []row
		for _, r := range cmp.Or(out.ResultSet, new(types.ResultSet)).Rows {
			cells := make([]string, len(r.Data))
			for i, cell := range r.Data {
				cells[i] = sdk.ToString(cell.VarCharValue)
			}
			if header == nil {
				header = cells
			}
			if !slices.Equal(cells, header) {
				rows = append(rows, newRow(header, cells))
			}
		}
		if err := each(rows); err != nil {
			return err
		}
		if in.NextToken = out.NextToken; sdk.ToString(in.NextToken) == "" {
			return nil
		}
	}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func byteSize(n int64) string {
	size, units := float64(n), []string{"bytes", "kB", "MB", "GB", "TB"}
	for size >= 999.5 && len(units) > 1 {
		size, units = size/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", size, units[0])
}
