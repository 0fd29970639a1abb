package athena

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"
	"github.com/aws/aws-sdk-go-v2/service/athena/types"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
)

const queryFailed = "QueryFailed"

// athenaTable runs queries on one table.
type athenaTable struct {
	retry          conn.Retrier
	client         *athena.Client
	database, name string
	options        source.AthenaOptions
	notify         func(format string, args ...any)
	// running is told from time to time how many bytes an unfinished query has scanned.
	running func(scanned int64) error
	// undescribed says why its partitions could not be learned, if they could not.
	undescribed error
}

func newAthenaTable(j source.Job, retry conn.Retrier) *athenaTable {
	database, name, _ := strings.Cut(j.Name, ".")
	return &athenaTable{
		retry: retry, client: athena.NewFromConfig(j.Session.In("")), database: database, name: name,
		options: j.Athena, notify: j.Notify, running: func(int64) error { return nil },
	}
}

func (t *athenaTable) fullName() string { return t.database + "." + t.name }

// run starts a query and waits for it to succeed. If it does not wait to the end, it stops the query.
func (t *athenaTable) run(ctx context.Context, sql string) (id string, scanned int64, err error) {
	in := &athena.StartQueryExecutionInput{
		QueryString: &sql, WorkGroup: conn.Optional(t.options.Workgroup),
		QueryExecutionContext: &types.QueryExecutionContext{Database: &t.database},
		ClientRequestToken:    new(rand.Text() + rand.Text()), // a retry must not start a second query
	}
	if t.options.Output != "" {
		in.ResultConfiguration = &types.ResultConfiguration{OutputLocation: &t.options.Output}
	}
	if err := t.retry.Do(ctx, conn.Request{Action: "athena:StartQueryExecution", Send: func(ctx context.Context) error {
		ctx, cancel := conn.Lingering(ctx) // only with its ID can the query be stopped
		defer cancel()
		out, err := t.client.StartQueryExecution(ctx, in)
		if err == nil {
			id = sdk.ToString(out.QueryExecutionId)
		}
		return err
	}}); id == "" {
		return "", 0, cmp.Or[error](err, fault.Refusal("Athena did not return an ID for the query"))
	}
	scanned, err = t.await(ctx, id)
	if f, ok := errors.AsType[*fault.Fault](err); err != nil && (!ok || f.Code != queryFailed) {
		t.stop(ctx, id)
	}
	return id, scanned, err
}

func (t *athenaTable) await(ctx context.Context, id string) (scanned int64, err error) {
	for wait := 200 * time.Millisecond; ; wait = min(wait*3/2, 2*time.Second) {
		var status types.QueryExecutionStatus
		if err := t.retry.Do(ctx, conn.Request{Action: "athena:GetQueryExecution", Send: func(ctx context.Context) error {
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
		if err := cmp.Or(t.running(scanned), times.Sleep(ctx, wait)); err != nil {
			return scanned, err
		}
	}
}

func queryFault(status types.QueryExecutionStatus) *fault.Fault {
	reason := strings.TrimSuffix(sdk.ToString(status.StateChangeReason), ".")
	f := fault.Refusal("the Athena query ended as %s: %s", status.State, cmp.Or(reason, "Athena gave no reason"))
	if f.Code, f.Cause = queryFailed, errors.New(reason); fault.DeniedAction.MatchString(reason) {
		f.Deny(reason)
	}
	return f
}

func (t *athenaTable) stop(ctx context.Context, id string) {
	ctx, cancel := conn.Lingering(ctx)
	defer cancel()
	if err := conn.Quick(t.retry.Session).Do(ctx, conn.Request{Action: "athena:StopQueryExecution", Send: func(ctx context.Context) error {
		_, err := t.client.StopQueryExecution(ctx, &athena.StopQueryExecutionInput{QueryExecutionId: &id})
		return err
	}}); err != nil {
		t.notify("Athena query %s could not be stopped, and may still be running. Stop it in the Athena console. %s", id, fault.Sentence(err.Error()))
		return
	}
	t.notify("Stopped Athena query %s.", id)
}

// results hands on each page of a query's rows. The first row of a SELECT names its columns.
func (t *athenaTable) results(ctx context.Context, id string, each func([]row) error) error {
	pages := athena.NewGetQueryResultsPaginator(t.client, &athena.GetQueryResultsInput{QueryExecutionId: &id, MaxResults: new(int32(1000))})
	next := conn.NextPageOf(pages, resultsAction, func(page *athena.GetQueryResultsOutput) *string { return page.NextToken })
	var header []string
	for pages.HasMorePages() {
		out, err := conn.Fetch(ctx, t.retry, conn.Request{Action: resultsAction}, next)
		if err != nil {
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
	}
	return nil
}
