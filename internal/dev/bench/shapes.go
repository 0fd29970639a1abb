package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// shape is one way to save the trail, and how DuckDB reads it.
type shape struct {
	name, title, file string
	goal              float64 // as a share of DuckDB's time
	write             func(path string) (records int, err error)
	// query gives eventTime, eventSource, eventName and role, from the path that it is given.
	query string
}

const (
	identityType = "STRUCT(sessionContext STRUCT(sessionIssuer STRUCT(userName VARCHAR)))"
	recordType   = "STRUCT(eventTime TIMESTAMP, eventSource VARCHAR, eventName VARCHAR, userIdentity " + identityType + ")"
	ofRecord     = "SELECT r.eventTime, r.eventSource, r.eventName, r.userIdentity.sessionContext.sessionIssuer.userName AS role FROM "
	ofLines      = ofRecord + "read_json('%s', format = 'newline_delimited', columns = " +
		"{eventTime: 'TIMESTAMP', eventSource: 'VARCHAR', eventName: 'VARCHAR', userIdentity: '" + identityType + "'}) AS r"
)

func oneFile(f format, ecsOnly bool) func(string) (int, error) {
	return func(path string) (int, error) { return f.write(path, trailRecords(trailFiles, ecsOnly)) }
}

var shapes = []shape{
	{
		"folder", "Folder of gzipped delivery files", "trail", 0.35, func(dir string) (int, error) { return writeTrail(dir, trailFiles) },
		ofRecord + "(SELECT unnest(Records) AS r FROM read_json('%s/**/*.json.gz', columns = {Records: '" + recordType + "[]'}))",
	},
	{"lines", "One file of lines, all services", "all.jsonl", 1, oneFile(linesFormat, false), ofLines},
	{"ecs-lines", "One file of lines, ECS only", "ecs.jsonl", 1.25, oneFile(linesFormat, true), ofLines},
	{
		"athena-csv", "Athena CSV", "athena.csv", 1.5, oneFile(athenaFormat, true),
		`SELECT eventTime, eventSource, eventName, split_part(split_part(useridentity, 'assumed-role/', 2), '/', 1) AS role ` +
			`FROM read_csv('%s', auto_detect = false, header = true, quote = '"', escape = '"', columns = {` + athenaTypes() + "})",
	},
	{
		"lookup-events", "`lookup-events` output", "lookup.json", 1.5, oneFile(lookupFormat, true),
		ofRecord + "(SELECT from_json(e.CloudTrailEvent, '" +
			`{"eventTime":"TIMESTAMP","eventSource":"VARCHAR","eventName":"VARCHAR","userIdentity":{"sessionContext":{"sessionIssuer":{"userName":"VARCHAR"}}}}` +
			"') AS r FROM (SELECT unnest(Events) AS e FROM read_json('%s', maximum_object_size = 250000000, columns = {Events: 'STRUCT(CloudTrailEvent VARCHAR)[]'})))",
	},
}

func athenaTypes() string {
	return strings.Replace(strings.Join(athenaColumns, ": 'VARCHAR', ")+": 'VARCHAR'", "eventtime: 'VARCHAR'", "eventtime: 'TIMESTAMP'", 1)
}

// duckDB counts ECS records by second, action and caller, and prints their total.
func (s shape) duckDB(path string) []string {
	return []string{"duckdb", "-csv", "-noheader", "-c", fmt.Sprintf(`SET threads = %d;
		SELECT sum(calls) FROM (
			SELECT eventTime, eventName, role, count(*) AS calls FROM (%s) WHERE eventSource = 'ecs.amazonaws.com' GROUP BY ALL)`,
		threads, fmt.Sprintf(s.query, filepath.ToSlash(path)))}
}

var shapeHeader = []string{"Input", "Records", "Report", "DuckDB", "Share of DuckDB's time", "Goal", "Of its CPU", "Reading alone", "Peak memory"}

// bench times a report beside DuckDB, once both have shown that they count the same calls.
func (s shape) bench(o options) ([]string, error) {
	path := filepath.Join(workDir, s.file)
	defer o.discard(path)
	records, err := s.write(path)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(checkRecords(path, records), s.checkCalls(path)); err != nil {
		return nil, err
	}
	costs, err := measure(o.runs, report(path), s.duckDB(path), readAlone(path))
	if err != nil {
		return nil, err
	}
	ours, theirs, reading := costs[0], costs[1], costs[2]
	return []string{
		s.title, fmt.Sprint(records), seconds(ours.wall), seconds(theirs.wall), ratio(ours.wall, theirs.wall), fmt.Sprint(s.goal),
		ratio(ours.cpu, theirs.cpu), ratio(reading.wall, theirs.wall), megabytes(ours.peakBytes),
	}, nil
}

func (s shape) checkCalls(path string) error {
	var theirs int
	ours, err := reportedCalls(path)
	if err := errors.Join(err, answer(s.duckDB(path), &theirs)); err != nil {
		return err
	}
	if ours != theirs {
		return fmt.Errorf("headroom counts %d ECS calls and DuckDB %d", ours, theirs)
	}
	return nil
}

const huge = "huge"

var hugeHeader = []string{"One delivery file", "Report", "Peak memory"}

// benchHuge reads a little over 4 GB, once.
func benchHuge(o options) ([]string, error) {
	const deliveries = 1550
	path := filepath.Join(workDir, "huge.json")
	defer o.discard(path)
	records, err := deliveryFormat.write(path, trailRecords(deliveries, false))
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if err := checkRecords(path, records); err != nil {
		return nil, err
	}
	c, err := run(report(path), nil)
	return []string{megabytes(info.Size()), seconds(c.wall), megabytes(c.peakBytes)}, err
}
