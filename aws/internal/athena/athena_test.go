package athena_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

func TestTableIsCountedThroughFaults(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		start := time.Now()
		w.SetAthenaTable(sourcetest.CannedAthenaTable())
		w.Fail("GetTableMetadata", awstest.Always, awstest.Denial)
		for _, operation := range []string{"StartQueryExecution", "GetQueryExecution", "GetQueryResults"} {
			w.Fail(operation, 1, awstest.Throttle)
			w.Fail(operation, 1, awstest.Hang)
		}
		c := w.Config(sourcetest.AthenaSource)
		c.MayScan = c.Sources
		w.MustRead(c)
		got := w.Feed("athena")
		got.WantStatus(t, model.Done, "3.22 GB")
		call := got.Calls[0]
		if len(got.Calls) != 1800 || call.Count != 3 || call.Launch.OnDemand != 1 || call.Launch.Spot != 1 || call.Caller.Name() != "batch" {
			t.Errorf("got %d rows like %+v", len(got.Calls), call)
		}
		if got.Input != (model.Input{Records: 7200, Duplicates: 1800}) || got.Owns[0] != sourcetest.Home || !got.Covers(start.Add(-30*time.Minute), start.Add(-15*time.Minute)) {
			t.Errorf("got %+v, owning %v in %v", got.Input, got.Owns, got.Covered)
		}
		sourcetest.WantText(t, w.Notices, "scans all of ")
	})
}

func TestTailRunsTheQueryOnceAndLeavesTheNewestToOthers(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		end := sourcetest.Ago(15 * time.Minute)
		w.SetAthenaTable(sourcetest.CannedAthenaTable())
		w.Follow(w.Config(sourcetest.AthenaSource, "cloudtrail"))
		time.Sleep(5 * time.Minute)
		got := w.Feed("athena")
		if n := len(w.Requests("StartQueryExecution")); n != 1 || !got.Covers(end.Add(-time.Minute), end) || got.Covers(end, end.Add(time.Second)) {
			t.Errorf("%d queries covered %v", n, got.Covered)
		}
	})
}

func TestHistoryStopsWhereTheTableEnds(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		table := sourcetest.CannedAthenaTable()
		table.Takes = 0
		w.SetAthenaTable(table)
		w.Log(sourcetest.Calls(600, 30*time.Minute, 3*time.Second)...)
		w.MustRead(w.Config(sourcetest.AthenaSource, "cloudtrail"))
		if got := len(w.Feed("cloudtrail").Calls); got < 300 || got > 350 {
			t.Errorf("LookupEvents read %d calls; the table lacks 300", got)
		}
	})
}

func TestInterruptStopsTheQuery(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.SetAthenaTable(sourcetest.CannedAthenaTable())
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(5*time.Second, cancel)
		if err := w.Start(ctx, w.Config(sourcetest.AthenaSource))(); !errors.Is(err, context.Canceled) || len(w.Requests("StopQueryExecution")) != 1 {
			t.Errorf("got %v after %d stops", err, len(w.Requests("StopQueryExecution")))
		}
	})
}

func TestFailedQueryGivesItsReason(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		table := sourcetest.CannedAthenaTable()
		table.Query = func(string) ([][]*string, error) {
			return nil, errors.New("User: x is not authorized to perform: glue:GetPartitions on resource y")
		}
		w.SetAthenaTable(table)
		sourcetest.WantError(t, w.Once(w.Config(sourcetest.AthenaSource)), "glue:GetPartitions")
		w.Feed("athena").WantStatus(t, model.Denied, "glue:GetPartitions")
	})
}

func TestTableOwnsNothingAfterItsLastRow(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		end := sourcetest.Ago(15 * time.Minute)
		w.SetAthenaTable(sourcetest.CannedAthenaTable())
		w.MustRead(w.Config(sourcetest.AthenaSource))
		var owned time.Time
		for _, b := range w.Sent() {
			if len(b.Owns) > 0 {
				owned = times.Later(owned, b.Covered.To)
			}
		}
		if !owned.Equal(end) {
			t.Errorf("owns up to %v, want %v", owned, end)
		}
	})
}

func TestInjectedPartitionsAreGivenTheirValues(t *testing.T) {
	for _, denyMetadata := range []bool{false, true} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			table, asked := sourcetest.CannedAthenaTable(), ""
			table.Partitions = map[string]string{"accountid": "string", "region": "string"}
			table.Parameters = map[string]string{"projection.accountid.type": "injected", "projection.region.type": "injected"}
			answer := table.Query
			table.Query = func(sql string) ([][]*string, error) { asked = sql; return answer(sql) }
			if w.SetAthenaTable(table); denyMetadata {
				w.Fail("GetTableMetadata", awstest.Always, awstest.Denial)
			}
			c := w.Config(sourcetest.AthenaSource)
			c.Regions, c.MayScan = []string{awstest.Region, "eu-west-1"}, c.Sources
			w.MustRead(c)
			for _, condition := range []string{`"accountid" = '111122223333'`, `"region" IN ('us-east-1', 'eu-west-1')`} {
				sourcetest.WantText(t, []string{asked}, condition)
			}
		})
	}
}

func TestATableOfWritesDisplacesNoOtherFeed(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		sourcetest.Stores[sourcetest.AthenaSource](w, sourcetest.Minutely("", "StopTask", 30, 16))
		w.Log(sourcetest.Calls(30, 30*time.Minute, time.Minute)...)
		w.MustRead(w.Config(sourcetest.AthenaSource, "cloudtrail"))
		if got := w.Feed("athena"); len(got.Owns)+len(got.Calls)+len(got.Covered)+len(got.Gaps) > 0 {
			t.Errorf("it owns %v in %v, with gaps %v", got.Owns, got.Covered, got.Gaps)
		}
		w.Feed("cloudtrail").WantCalls(t, 30)
	})
}

func TestATableThatCannotShowAThrottleProvesNoTime(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		table := sourcetest.CannedAthenaTable()
		delete(table.Columns, "errorcode")
		w.SetAthenaTable(table)
		w.MustRead(w.Config(sourcetest.AthenaSource))
		if got := w.Feed("athena"); len(got.Calls) != 1800 || len(got.Covered) > 0 {
			t.Errorf("got %d rows, and a claim of %v", len(got.Calls), got.Covered)
		}
	})
}
