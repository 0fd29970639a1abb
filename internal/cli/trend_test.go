package cli

import (
	"strconv"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/internal/dev/awstest"
)

const day = 24 * time.Hour

func TestTrendSamplesTheDefaultSourcesOnce(t *testing.T) {
	simulate(t, func(t *testing.T, fake simulation) {
		const days, sweep, noise = 6, 45, 20
		today := time.Now().UTC().Truncate(day)
		for n := range days {
			noon := today.Add(time.Duration(n-days-2)*day + day/2)
			records := awstest.Series(awstest.Record{Time: noon, Action: "ListClusters", Role: "sync"}, sweep-3*(days-n), 0)
			records = append(records, awstest.Series(awstest.Record{Time: noon.Add(time.Hour), Action: "ListClusters"}, noise, time.Minute)...)
			fake.Log(records...)
			fake.Count(records...)
		}
		args := []string{"trend", "--until", today.Add(-2 * day).Format(time.DateOnly), "--since", today.Add(-(days + 2) * day).Format(time.DateOnly), "--format", "json"}
		first := fake.json(args...)
		row := first.Get("rows.0") // of its days, all is read but the 78 minutes between the two that were sampled
		if !first.Get("sampled").Bool() || row.Get("outlook").String() != "soon" || row.Get("growing_caller").String() != "sync (Boto3)" ||
			row.Get("days.0.demand").Int() != sweep-3*days+noise || row.Get("days.0.read").Float() > 0.95 {
			t.Errorf("got %s", first)
		}
		lookups := len(fake.Lookups())
		if second := fake.json(args...); second.Get("rows").Raw != first.Get("rows").Raw || len(fake.Lookups()) > lookups {
			t.Errorf("%d more look-ups gave %s", len(fake.Lookups())-lookups, second)
		}
	})
}

func TestTrendJoinsTotalsToTheAccountThatOnlyRecordsName(t *testing.T) {
	simulate(t, func(t *testing.T, fake simulation) {
		fake.Fail("GetCallerIdentity", awstest.Always, awstest.Denial)
		noon := time.Now().UTC().Truncate(day).Add(-3*day + day/2)
		records := awstest.Series(awstest.Record{Time: noon, Action: "ListClusters"}, 40, 0)
		records = append(records, awstest.Series(awstest.Record{Time: noon.Add(time.Hour), Action: "ListClusters"}, 20, time.Minute)...)
		fake.Log(records...)
		fake.Count(records...)
		got := fake.json("trend", "--since", noon.Format(time.DateOnly), "--until", noon.Add(day).Format(time.DateOnly), "--format", "json")
		if got.Get("rows.#").Int() != 1 || got.Get("rows.0.account").String() != awstest.Account || got.Get("rows.0.days.0.demand").Int() != 60 {
			t.Errorf("got %s", got)
		}
	})
}

func TestTrendCountsATableInPlaceOfItsFiles(t *testing.T) {
	simulate(t, func(t *testing.T, fake simulation) {
		first := time.Now().UTC().Truncate(day).Add(-9 * day)
		var rows [][]*string
		row := func(cells ...string) {
			rows = append(rows, nil)
			for _, cell := range cells {
				rows[len(rows)-1] = append(rows[len(rows)-1], &cell)
			}
		}
		row("called", "account_id", "region_name", "action", "arn", "calls", "sign_of_life")
		const stamp = "2006-01-02T15:04:05"
		for at := first; at.Before(first.Add(8 * day)); at = at.Add(10 * time.Minute) {
			row(at.Format(stamp), "", "", "", "", "1", "read")
			if since := at.Sub(first); since%day == day/2 {
				calls := 40 + 5*int(since/day)
				row(at.Format(stamp), awstest.Account, awstest.Region, "DescribeServices", "arn:aws:sts::1:assumed-role/sync/", strconv.Itoa(calls), "")
				fake.Deliver("AWSLogs/", at, awstest.Series(awstest.Record{Time: at, Action: "DescribeServices"}, calls, 0)...)
			}
		}
		fake.SetAthenaTable(awstest.AthenaTable{
			Columns:    map[string]string{"eventtime": "string", "eventsource": "string", "eventname": "string", "errorcode": "string"},
			Partitions: map[string]string{"timestamp": "string"},
			Query:      func(string) ([][]*string, error) { return rows, nil },
		})
		got := fake.json("trend", "athena:audit.trail", "s3://"+awstest.S3Bucket, "--format", "json").Get("rows.0")
		if got.Get("outlook").String() != "soon" || got.Get("growing_caller").String() != "sync" ||
			got.Get("days.#.demand").Raw != "[40,45,50,55,60,65,70,75]" || got.Get("days.3.read").Float() != 1 {
			t.Errorf("got %s", got)
		}
	})
}

func (s simulation) json(args ...string) gjson.Result {
	s.t.Helper()
	out, _ := s.want(0, args...)
	return gjson.Parse(out)
}
