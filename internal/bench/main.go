// Command bench times a whole `headroom report` on a generated trail, beside DuckDB
// counting the same records. Run it from the root of the repository.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/quotas"
)

const (
	workDir = ".bench"
	threads = 2
	// hugeDeliveries fill one file with a little over 4 GB.
	hugeDeliveries = 1550
)

var (
	trailDir = filepath.Join(workDir, "trail")
	binary   = filepath.Join(workDir, "headroom")
)

func main() {
	runs := pflag.Int("runs", 7, "times to run each command")
	tenfold := pflag.Bool("tenfold", false, "also read ten times the input")
	huge := pflag.Bool("huge", false, "also read one 4 GB file")
	pflag.Parse()
	if err := bench(max(*runs, 1), *tenfold, *huge); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func bench(runs int, tenfold, huge bool) error {
	if _, err := exec.LookPath("duckdb"); err != nil {
		return fmt.Errorf("install the DuckDB command line (https://duckdb.org): %w", err)
	}
	fmt.Printf("Generating %d files of %d records in %s\n", trailFiles, recordsPerFile, trailDir)
	if err := writeTrail(trailDir, trailFiles); err != nil {
		return err
	}
	if _, _, err := run([]string{"go", "build", "-o", binary, "."}); err != nil {
		return err
	}
	if err := checkAgreement(); err != nil {
		return err
	}
	costs, err := measure(runs, report(trailDir), duckDB(trailDir))
	if err != nil {
		return err
	}
	costs[0].print("headroom report")
	costs[1].print("DuckDB count")
	costs[0].printShare("share of DuckDB's time", costs[1])
	if tenfold {
		if err := benchTenfold(runs); err != nil {
			return err
		}
	}
	if huge {
		return benchHuge()
	}
	return nil
}

func report(path string) []string { return []string{binary, "report", "--format", "json", path} }

// duckDB counts ECS records by second, action and caller, and prints their total.
func duckDB(dir string) []string {
	return []string{"duckdb", "-csv", "-noheader", "-c", fmt.Sprintf(`SET threads = %d;
		SELECT sum(calls) FROM (
			SELECT r.eventTime, r.eventName, r.userIdentity.sessionContext.sessionIssuer.userName, count(*) AS calls
			FROM (SELECT unnest(Records) AS r FROM read_json('%s/**/*.json.gz', columns = {Records:
				'STRUCT(eventTime TIMESTAMP, eventSource VARCHAR, eventName VARCHAR,
					userIdentity STRUCT(sessionContext STRUCT(sessionIssuer STRUCT(userName VARCHAR))))[]'}))
			WHERE r.eventSource = 'ecs.amazonaws.com'
			GROUP BY ALL)`, threads, filepath.ToSlash(dir))}
}

// runReport fails unless the report read all of so many deliveries. It returns the ECS calls counted.
func runReport(path string, deliveries int) (c cost, calls int, err error) {
	c, output, err := run(report(path))
	if err != nil {
		return c, 0, err
	}
	var result struct {
		Input   struct{ Records, Malformed int }
		Buckets []struct {
			ID     quotas.ID
			Demand int
		}
	}
	if err := json.Unmarshal(output, &result); err != nil {
		return c, 0, err
	}
	if want := deliveries * recordsPerFile; result.Input.Records != want || result.Input.Malformed != 0 {
		return c, 0, fmt.Errorf("the report read %+v, of %d records", result.Input, want)
	}
	for _, bucket := range result.Buckets {
		if !bucket.ID.Fargate() {
			calls += bucket.Demand
		}
	}
	return c, calls, nil
}

// checkAgreement makes sure that both programs do the work, and brings the files into the page cache.
func checkAgreement() error {
	_, calls, err := runReport(trailDir, trailFiles)
	if err != nil {
		return err
	}
	_, output, err := run(duckDB(trailDir))
	if err != nil {
		return err
	}
	if theirs := strings.TrimSpace(string(output)); theirs != strconv.Itoa(calls) {
		return fmt.Errorf("headroom counts %d ECS calls and DuckDB %s", calls, theirs)
	}
	fmt.Printf("Both count %d ECS calls\n", calls)
	return nil
}

func benchTenfold(runs int) error {
	dir := filepath.Join(workDir, "tenfold")
	defer os.RemoveAll(dir)
	if err := writeTrail(dir, 10*trailFiles); err != nil {
		return err
	}
	if _, _, err := runReport(dir, 10*trailFiles); err != nil {
		return err
	}
	costs, err := measure(runs, report(dir), report(trailDir))
	if err != nil {
		return err
	}
	costs[0].print("ten times the input")
	costs[0].printShare("multiple of the time", costs[1])
	return nil
}

func benchHuge() error {
	path := filepath.Join(workDir, "huge.json")
	defer os.Remove(path)
	if err := writeDeliveries(path, 0, hugeDeliveries); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	c, _, err := runReport(path, hugeDeliveries)
	if err == nil {
		c.print(fmt.Sprintf("one file of %.1f GB", float64(info.Size())/1e9))
	}
	return err
}
