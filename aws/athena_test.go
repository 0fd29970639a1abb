package aws

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/awstest"
	"github.com/headroom/headroom/model"
)

const tableSource = "athena:audit.trail"

// cannedTable has two rows, of three calls and one duplicate each, for every second of the window's first 15 minutes.
// The integration tests run the SQL itself.
func cannedTable() awstest.Table {
	row := func(cells ...string) (row []*string) {
		for _, cell := range cells {
			row = append(row, &cell)
		}
		return row
	}
	rows := [][]*string{row("called", "account_id", "region_name", "action", "arn", "tasks", "calls", "repeats")}
	for i := range 1800 {
		called := ago(30*time.Minute - time.Duration(i/2)*time.Second).UTC().Format("2006-01-02T15:04:05")
		rows = append(rows, row(called, home.Account, home.Region, "RunTask", "arn:aws:sts::1:assumed-role/batch/", "FARGATE/ FARGATE/FARGATE_SPOT", "3", "1"))
	}
	return awstest.Table{
		Columns:    map[string]string{"eventtime": "string", "eventsource": "string", "eventname": "string"},
		Partitions: map[string]string{"timestamp": "string"}, Takes: 20 * time.Second,
		Query: func(sql string) ([][]*string, error) {
			if strings.Contains(sql, "information_schema") {
				return nil, errors.New("no information schema")
			}
			return rows, nil
		},
	}
}

func TestTableIsCountedThroughFaults(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		start := time.Now()
		w.SetTable(cannedTable())
		w.Fail("GetTableMetadata", awstest.Always, awstest.Denial)
		for _, operation := range []string{"StartQueryExecution", "GetQueryExecution", "GetQueryResults"} {
			w.Fail(operation, 1, awstest.Throttle)
			w.Fail(operation, 1, awstest.Hang)
		}
		w.mustRead(w.config(tableSource))
		got := w.feed("athena")
		got.wantStatus(t, model.Done, "3.22 GB")
		call := got.Calls[0]
		if len(got.Calls) != 1800 || call.Count != 3 || call.Launch.OnDemand != 1 || call.Launch.Spot != 1 || call.Caller.Name() != "batch" {
			t.Errorf("got %d rows like %+v", len(got.Calls), call)
		}
		if got.Input != (model.Input{Records: 7200, Duplicates: 1800}) || got.Owns[0] != home || !got.covers(start.Add(-30*time.Minute), start) {
			t.Errorf("got %+v, owning %v in %v", got.Input, got.Owns, got.covered)
		}
		wantText(t, w.notices, "scans all of it")
	})
}

func TestTailRunsTheQueryOnceAndLeavesTheNewestToOthers(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		end := ago(handover)
		w.SetTable(cannedTable())
		w.follow(w.config(tableSource, "cloudtrail"))
		time.Sleep(5 * time.Minute)
		got := w.feed("athena")
		if n := len(w.Requests("StartQueryExecution")); n != 1 || !got.covers(end.Add(-time.Minute), end) || got.covers(end, end.Add(time.Second)) {
			t.Errorf("%d queries covered %v", n, got.covered)
		}
	})
}

func TestHistoryStopsWhereTheTableEnds(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		table := cannedTable()
		table.Takes = 0
		w.SetTable(table)
		w.Log(calls(600, 30*time.Minute, 3*time.Second)...)
		w.mustRead(w.config(tableSource, "cloudtrail"))
		if got := len(w.feed("cloudtrail").Calls); got < 300 || got > 350 {
			t.Errorf("LookupEvents read %d calls; the table lacks 300", got)
		}
	})
}

func TestInterruptStopsTheQuery(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		w.SetTable(cannedTable())
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(5*time.Second, cancel)
		if err := w.start(ctx, w.config(tableSource))(); !errors.Is(err, context.Canceled) || len(w.Requests("StopQueryExecution")) != 1 {
			t.Errorf("got %v after %d stops", err, len(w.Requests("StopQueryExecution")))
		}
	})
}

func TestFailedQueryGivesItsReason(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		table := cannedTable()
		table.Query = func(string) ([][]*string, error) {
			return nil, errors.New("User: x is not authorized to perform: glue:GetPartitions on resource y")
		}
		w.SetTable(table)
		wantError(t, w.once(w.config(tableSource)), "glue:GetPartitions")
		w.feed("athena").wantStatus(t, model.Denied, "glue:GetPartitions")
	})
}

func TestQueryPrunesPartitionsAndQuotesUserText(t *testing.T) {
	newYear := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	span := model.Span{From: newYear.Add(-time.Hour), To: newYear.Add(-time.Minute)}
	text, number := column{kind: "string", partition: true}, column{kind: "int", partition: true}
	for want, partitions := range map[string]schema{
		`"timestamp" >= '2026/12/31' AND "timestamp" < '2027/01/02'`:                                    {"timestamp": text},
		`(("delivered" >= '2026-12-31' AND "delivered" < '2027-01-02'))`:                                {"delivered": {"string", true, "yyyy-MM-dd-HH"}},
		`"dt" >= DATE '2026-12-31'`:                                                                     {"dt": {kind: "date", partition: true}},
		`"day" IN ('31')) OR ("year" IN ('2027') AND "month" IN ('01', '1') AND "day" IN ('01', '1')))`: {"year": text, "month": text, "day": text},
		`(("year" IN (2026) AND "month" IN (12)) OR ("year" IN (2027) AND "month" IN (1)))`:             {"year": number, "month": number},
		`"region" IN ('it''s')`: {"region": text, "day": text},
	} {
		s := usualSchema()
		for name, c := range partitions {
			s[name] = c
		}
		sql, pruned, err := countingQuery(`a"b`, "{name}", s, span, []string{"it's"})
		if err != nil || !pruned || !strings.Contains(sql, want) || !strings.Contains(sql, `FROM "a""b"."{name}"`) {
			t.Errorf("want %s; got %v, %v:\n%s", want, pruned, err, sql)
		}
	}
	_, _, err := countingQuery("a", "b", schema{"eventtime": {}}, span, nil)
	wantError(t, err, "no eventsource column")
}

func TestTableOwnsNothingAfterItsLastRow(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		end := ago(15 * time.Minute)
		w.SetTable(cannedTable())
		w.mustRead(w.config(tableSource))
		var owned time.Time
		for _, b := range w.batches {
			if len(b.Owns) > 0 {
				owned = later(owned, b.Covered.To)
			}
		}
		if !owned.Equal(end) {
			t.Errorf("owns up to %v, want %v", owned, end)
		}
	})
}
