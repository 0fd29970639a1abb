package athena_test

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
)

func TestAFullScanNeedsLeave(t *testing.T) {
	const none, unknown = "has no date partition", "could not list its partitions"
	for name, test := range map[string]struct {
		partition string // in the metadata, which is denied without one
		extraInfo string // of a date column in the information schema, which fails without any
		says      string
	}{
		"by date":                {partition: "timestamp"},
		"by Region alone":        {partition: "region", says: none},
		"nothing can be learned": {says: unknown},
		"the schema shows a key": {extraInfo: "partition key"},
		"a date that is no key":  {extraInfo: " ", says: none},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			table, scans := sourcetest.CannedAthenaTable(), 0
			answer := table.Query
			table.Takes, table.Partitions = 0, map[string]string{test.partition: "string"}
			table.Query = func(sql string) ([][]*string, error) {
				if !strings.Contains(sql, "information_schema") {
					scans++
				} else if test.extraInfo != "" {
					rows := [][]*string{{new("column_name"), new("data_type"), new("extra_info")}, {new("dt"), new("date"), &test.extraInfo}}
					for column := range table.Columns {
						rows = append(rows, []*string{&column, new("varchar"), nil})
					}
					return rows, nil
				}
				return answer(sql)
			}
			if w.SetAthenaTable(table); test.partition == "" {
				w.Fail("GetTableMetadata", awstest.Always, awstest.Denial)
			}
			c := w.Config(sourcetest.AthenaSource)
			c.Regions = []string{awstest.Region}
			found, err := aws.FullScans(t.Context(), c)
			if err != nil || (len(found) > 0) != (test.says != "") {
				t.Fatalf("%s: got %v and %v", name, found, err)
			}
			if test.says != "" {
				sourcetest.WantError(t, found[0].Refusal(), test.says, "--scan-all")
				sourcetest.WantError(t, w.Once(c), test.says, "--scan-all")
				c.MayScan = c.Sources
			}
			if w.MustRead(c); scans != 1 {
				t.Errorf("%s: the table was scanned %d times", name, scans)
			}
		})
	}
}

func TestNobodyIsAskedAboutAQueryThatWillNotRun(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		table := sourcetest.CannedAthenaTable()
		table.Partitions = nil
		w.SetAthenaTable(table)
		c := w.Config(sourcetest.AthenaSource, "cloudtrail")
		c.Window.From = sourcetest.Ago(10 * time.Minute) // which is left to the other
		if found, err := aws.FullScans(t.Context(), c); err != nil || len(found) > 0 {
			t.Errorf("got %v and %v", found, err)
		}
	})
}
