package awstest

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// AthenaTable describes the one table that the fake's Athena has.
type AthenaTable struct {
	Columns, Partitions map[string]string // types by name
	Parameters          map[string]string
	// Query runs SQL, which the fake cannot. Its first row names the columns; a nil cell is NULL.
	Query func(sql string) ([][]*string, error)
	// Takes is how long a query runs.
	Takes time.Duration
}

// bytesScanned is what every query reports.
const bytesScanned = 3 << 30

type athena struct {
	described AthenaTable
	queries   map[string]query // by request token, which also serves as the ID
}

type query struct {
	ends time.Time
	rows [][]*string
	err  error
}

// SetAthenaTable gives Athena a table, whatever name it is asked for by.
func (s *Server) SetAthenaTable(t AthenaTable) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.athena = athena{t, map[string]query{}}
}

// athenaRoutes are Athena's operations by method and path, as its REST-JSON protocol names them in no header.
var athenaRoutes = map[string]string{
	"GET /data-catalogs/*/databases/*/tables/*": "GetTableMetadata",
	"POST /query-executions":                    "StartQueryExecution",
	"GET /query-executions/*":                   "GetQueryExecution",
	"GET /query-executions/*/results":           "GetQueryResults",
	"POST /query-executions/*/stop":             "StopQueryExecution",
}

func athenaOperation(r *http.Request) string {
	for route, operation := range athenaRoutes {
		if matched, _ := path.Match(route, r.Method+" "+r.URL.EscapedPath()); matched {
			return operation
		}
	}
	return ""
}

// queryOf returns the query that a request's path names.
func (s *Server) queryOf(r Request) query {
	id, _, _ := strings.Cut(strings.TrimPrefix(r.http.URL.Path, "/query-executions/"), "/")
	return s.athena.queries[id]
}

var noTable = invalid("MetadataException", "Table not found")

func (s *Server) getTableMetadata(Request) any {
	t := s.athena.described
	if t.Query == nil {
		return noTable
	}
	describe := func(types map[string]string) (columns []fields) {
		for _, name := range slices.Sorted(maps.Keys(types)) {
			columns = append(columns, fields{"Name": name, "Type": types[name]})
		}
		return columns
	}
	return fields{"TableMetadata": fields{
		"Name": "trail", "Columns": describe(t.Columns), "PartitionKeys": describe(t.Partitions), "Parameters": t.Parameters,
	}}
}

func (s *Server) startQuery(r Request) any {
	in, t := input[struct{ QueryString, ClientRequestToken string }](r), s.athena.described
	if t.Query == nil {
		return noTable
	}
	if _, repeat := s.athena.queries[in.ClientRequestToken]; !repeat {
		var rows [][]*string
		err := t.checkInjected(in.QueryString)
		if err == nil {
			rows, err = t.Query(in.QueryString)
		}
		s.athena.queries[in.ClientRequestToken] = query{r.Time.Add(t.Takes), rows, err}
	}
	return fields{"QueryExecutionId": in.ClientRequestToken}
}

// checkInjected refuses a query of the table that does not give the values of each injected partition.
func (t AthenaTable) checkInjected(sql string) error {
	for _, name := range slices.Sorted(maps.Keys(t.Partitions)) {
		given := strings.Contains(sql, `"`+name+`" = '`) || strings.Contains(sql, `"`+name+`" IN ('`)
		if t.Parameters["projection."+name+".type"] == "injected" && !given && !strings.Contains(sql, "information_schema") {
			return fmt.Errorf("CONSTRAINT_VIOLATION: For the injected projected partition column %s, "+
				"the WHERE clause must contain only static equality conditions", name)
		}
	}
	return nil
}

func (s *Server) getQuery(r Request) any {
	q := s.queryOf(r)
	status := fields{"State": "SUCCEEDED"}
	if r.Time.Before(q.ends) {
		status = fields{"State": "RUNNING"}
	} else if q.err != nil {
		status = fields{"State": "FAILED", "StateChangeReason": q.err.Error()}
	}
	return fields{"QueryExecution": fields{"Status": status, "Statistics": fields{"DataScannedInBytes": int64(bytesScanned)}}}
}

func (s *Server) getQueryResults(r Request) any {
	in := r.http.URL.Query()
	size, _ := strconv.Atoi(in.Get("MaxResults")) // 0 if it is missing
	found, next := page(s.queryOf(r).rows, in.Get("NextToken"), size, 1000)
	rows := []fields{}
	for _, row := range found {
		var cells []fields
		for _, cell := range row {
			cells = append(cells, fields{"VarCharValue": cell})
		}
		rows = append(rows, fields{"Data": cells})
	}
	return fields{"ResultSet": fields{"Rows": rows}, "NextToken": next}
}
