package sourcetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/span"
)

// The fake's resources, as --source names them.
const (
	GroupSource  = "logs:" + awstest.LogGroup
	QueueSource  = "sqs:" + awstest.QueueURL
	S3Source     = "s3://" + awstest.S3Bucket
	AthenaSource = "athena:audit.trail"
)

// Ago returns the time so long before the simulated present.
func Ago(d time.Duration) time.Time { return time.Now().Add(-d) }

// Calls returns n DescribeTasks, one every so often, from that long ago.
func Calls(n int, start, every time.Duration) []awstest.Record {
	return awstest.Series(awstest.Record{Time: Ago(start), Action: "DescribeTasks"}, n, every)
}

// Minutely returns a call for each minute, from so many minutes ago to so many.
func Minutely(service, action string, first, last int) []awstest.Record {
	return awstest.Series(awstest.Record{Time: Ago(time.Duration(first) * time.Minute), Service: service, Action: action}, first-last+1, time.Minute)
}

// MinutesAgo returns the seconds from so many minutes before the simulated noon to so many.
func MinutesAgo(from, to int64) span.Interval {
	noon := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC).Unix()
	return span.Interval{From: noon - 60*from, To: noon - 60*to}
}

// Stores are the sources that hold a whole trail, each with a way to deliver records as soon as they were made.
var Stores = map[string]func(*World, []awstest.Record){
	GroupSource: func(w *World, records []awstest.Record) {
		for _, r := range records {
			w.PutLog(r.JSON(), r.Time, r.Time)
		}
	},
	S3Source: func(w *World, records []awstest.Record) {
		for _, r := range records {
			w.Deliver("AWSLogs/", r.Time, r)
		}
	},
	AthenaSource: func(w *World, records []awstest.Record) {
		rows := [][]string{{"called", "account_id", "region_name", "action", "calls", "sign_of_life"}}
		for _, r := range records {
			called, sign := r.Time.UTC().Format("2006-01-02T15:04:05"), map[bool]string{true: "read", false: "write"}[r.ReadOnly()]
			if r.Service == "" {
				rows = append(rows, []string{called, Home.Account, Home.Region, r.Action, "1", ""})
			} else {
				rows = append(rows, []string{called, "", "", "", "1", sign})
			}
		}
		slices.SortFunc(rows[1:], slices.Compare)
		w.SetAthenaTable(athenaTableOf(rows))
	},
}

// CannedAthenaTable has two rows, of three calls and one duplicate each, for every second of the window's first 15 minutes.
// The integration tests run the SQL itself.
func CannedAthenaTable() awstest.AthenaTable {
	rows := [][]string{{"called", "account_id", "region_name", "action", "arn", "tasks", "calls", "repeats", "sign_of_life"}}
	for i := range 1800 {
		called := Ago(30*time.Minute - time.Duration(i/2)*time.Second).UTC().Format("2006-01-02T15:04:05")
		if i == 0 {
			rows = append(rows, []string{called, "", "", "", "", "", "1", "0", "read"})
		}
		rows = append(rows, []string{called, Home.Account, Home.Region, "RunTask", "arn:aws:sts::1:assumed-role/batch/", "FARGATE/ FARGATE/FARGATE_SPOT", "3", "1"})
	}
	table := athenaTableOf(rows)
	table.Takes = 20 * time.Second
	return table
}

// athenaTableOf returns a table whose every query gives these cells.
func athenaTableOf(cells [][]string) awstest.AthenaTable {
	rows := make([][]*string, len(cells))
	for i, row := range cells {
		for _, cell := range row {
			rows[i] = append(rows[i], &cell)
		}
	}
	return awstest.AthenaTable{
		Columns:    map[string]string{"eventtime": "string", "eventsource": "string", "eventname": "string", "errorcode": "string"},
		Partitions: map[string]string{"timestamp": "string"},
		Query: func(sql string) ([][]*string, error) {
			if strings.Contains(sql, "information_schema") {
				return nil, errors.New("no information schema")
			}
			return rows, nil
		},
	}
}

// Organisation gives each of so many accounts a file of some other service in each of ten Regions, and returns the last folder's record.
func (w *World) Organisation(accounts int) (last awstest.Record) {
	for account := range accounts {
		for _, region := range strings.Fields("us-east-1 us-east-2 us-west-1 us-west-2 ca-central-1 sa-east-1 eu-central-1 eu-north-1 eu-west-1 eu-west-2") {
			last = awstest.Record{Time: Ago(5 * time.Minute), Service: "iam", Action: "ListRoles", Account: fmt.Sprintf("9%011d", account), Region: region}
			w.Deliver(OrganisationFolder, last.Time, last)
		}
	}
	return last
}

// OrganisationFolder is what precedes the accounts in an organisation's bucket.
const OrganisationFolder = "AWSLogs/o-abc1234567/"
