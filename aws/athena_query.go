package aws

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
)

// schema is a table's columns by name, in lower case. Users may leave out any that they do not need.
type schema map[string]column

type column struct {
	kind      string // its type, with the fields of a struct
	partition bool   // it is, or may be, a partition key
	format    string // of a projected date
}

// usualSchema has the columns that every version of AWS's table definition has.
func usualSchema() schema {
	s := schema{"useridentity": {kind: "struct<type:string,principalid:string,arn:string,accountid:string,invokedby:string,username:string>"}}
	for name := range strings.FieldsSeq(`eventtime eventsource eventname awsregion useragent errorcode errormessage
		requestparameters responseelements requestid eventid eventtype recipientaccountid`) {
		s[name] = column{kind: "string"}
	}
	return s
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func quoteList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quoteText(text)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

const noText = "CAST(NULL AS varchar)"

// text returns SQL for a column, or for a field nested in one, as text. It is NULL if the table lacks it.
// Fields are spelled as in CloudTrail, for a column that holds JSON.
func (s schema) text(name string, fields ...string) string {
	c, ok := s[name]
	switch {
	case !ok:
		return noText
	case len(fields) == 0 && c.textual():
		return name
	case len(fields) == 0:
		return "CAST(" + name + " AS varchar)"
	case c.textual():
		return fmt.Sprintf("json_extract_scalar(%s, '$.%s')", name, strings.Join(fields, "."))
	}
	for _, field := range fields {
		if !strings.Contains(c.kind, strings.ToLower(field)) {
			return noText
		}
	}
	return name + "." + strings.ToLower(strings.Join(fields, "."))
}

func (c column) textual() bool {
	return c.kind == "" || c.kind == "string" || strings.HasPrefix(c.kind, "varchar")
}

// json returns SQL for a column that holds JSON text.
func (s schema) json(name string) string {
	if !s[name].textual() {
		return noText
	}
	return s.text(name)
}

func columnsQuery(database, table string) string {
	return fmt.Sprintf("SELECT column_name, data_type FROM information_schema.columns WHERE table_schema = %s AND table_name = %s",
		quoteText(strings.ToLower(database)), quoteText(strings.ToLower(table)))
}

// countingSQL drops duplicates and counts the calls that are alike in all that the mirror uses. It keeps
// the shape of a launch but not its tasks' names, and folds the sessions of a role unless they are people.
const countingSQL = `WITH records AS (
  SELECT substr(replace({eventtime}, ' ', 'T'), 1, 19) AS called,
    coalesce({recipient}, {account}) AS account_id, {region} AS region_name, {name} AS action, {type} AS event_type,
    {code} AS error_code, substr({message}, 1, 500) AS error_message,
    {identity} AS identity_type, {user} AS user_name, {issuer} AS issuer, {invoker} AS invoked_by,
    CASE WHEN {identity} = 'AWSAccount' THEN {account} END AS caller_account,
    CASE WHEN {arn} LIKE '%:assumed-role/%' AND {arn} NOT LIKE '%/AWSReservedSSO%'
      THEN regexp_replace({arn}, '/[^/]*$', '/') ELSE {arn} END AS arn,
    {agent} AS user_agent, {console} AS from_console, {request} AS request,
    CASE WHEN {name} = 'RunTask' THEN {response} END AS response,
    coalesce({original}, nullif({id}, ''), nullif({requestid}, '')) AS id
  FROM {table}
  WHERE {conditions}
), ranked AS (
  SELECT *, json_extract_scalar(response, '$.tasks[0].taskArn') AS first_task,
    CASE WHEN id IS NULL THEN 1
      ELSE row_number() OVER (PARTITION BY id ORDER BY length(response) DESC, length(request) DESC) END AS copy,
    CASE WHEN id IS NULL THEN 1 ELSE count(*) OVER (PARTITION BY id) END AS copies
  FROM records
), calls AS (
  SELECT *, first_task IS NOT NULL
    AND row_number() OVER (PARTITION BY coalesce(first_task, id) ORDER BY called) > 1 AS relaunch
  FROM ranked
  WHERE copy = 1
)
SELECT called, account_id, region_name, action, event_type, error_code, error_message,
  identity_type, user_name, issuer, invoked_by, caller_account, arn, user_agent, from_console,
  json_extract_scalar(request, '$.cluster') AS cluster_name,
  coalesce(json_array_length(json_extract(request, '$.tasks')), json_array_length(json_extract(request, '$.services')),
    json_array_length(json_extract(request, '$.clusters')), json_array_length(json_extract(request, '$.containerInstances')),
    json_array_length(json_extract(request, '$.taskDefinitions'))) AS items,
  json_extract_scalar(request, '$.count') AS task_count,
  json_extract_scalar(request, '$.launchType') AS launch_type,
  json_format(json_extract(request, '$.capacityProviderStrategy')) AS strategy,
  array_join(transform(try_cast(json_extract(response, '$.tasks') AS array(json)), t ->
    coalesce(json_extract_scalar(t, '$.launchType'), '') || '/' || coalesce(json_extract_scalar(t, '$.capacityProviderName'), '')
  ), ' ') AS tasks,
  json_format(json_extract(response, '$.failures')) AS failures,
  relaunch, count(*) AS calls, sum(copies - 1) AS repeats
FROM calls
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23
ORDER BY 1`

// countingQuery returns the query for a span, and whether it reads only that span's partitions.
func countingQuery(database, table string, s schema, span model.Span, regions []string) (sql string, pruned bool, err error) {
	for _, needed := range []string{"eventtime", "eventsource", "eventname"} {
		if _, ok := s[needed]; !ok {
			return "", false, fmt.Errorf("the table has no %s column, so it is not a CloudTrail table", needed)
		}
	}
	bound := func(t time.Time) string {
		if t = roundUp(t, time.Second).UTC(); !s["eventtime"].textual() {
			return "TIMESTAMP " + quoteText(t.Format(time.DateTime))
		}
		return quoteText(t.Format("2006-01-02T15:04:05"))
	}
	conditions := []string{
		"eventsource = " + quoteText(ecsEventSource),
		"eventtime >= " + bound(span.From), "eventtime < " + bound(span.To),
		// A VPC endpoint's record repeats a call that has its own, and an Insight is no call.
		"coalesce(" + s.text("eventtype") + ", '') NOT IN ('AwsVpceEvent', 'AwsCloudTrailInsight')",
		"coalesce(" + s.text("eventcategory") + ", '') NOT IN ('NetworkActivity', 'Insight')",
	}
	if _, ok := s["awsregion"]; ok && len(regions) > 0 {
		conditions = append(conditions, "awsregion IN "+quoteList(regions))
	}
	partitions, pruned := s.partitionFilters(span, regions)
	return strings.NewReplacer(
		"{table}", quoteName(database)+"."+quoteName(table),
		"{conditions}", strings.Join(append(conditions, partitions...), "\n    AND "),
		"{eventtime}", s.text("eventtime"), "{name}", s.text("eventname"), "{type}", s.text("eventtype"),
		"{recipient}", s.text("recipientaccountid"), "{region}", s.text("awsregion"),
		"{code}", s.text("errorcode"), "{message}", s.text("errormessage"),
		"{identity}", s.text("useridentity", "type"), "{account}", s.text("useridentity", "accountId"),
		"{arn}", s.text("useridentity", "arn"), "{user}", s.text("useridentity", "userName"),
		"{issuer}", s.text("useridentity", "sessionContext", "sessionIssuer", "userName"),
		"{invoker}", s.text("useridentity", "invokedBy"),
		"{agent}", s.text("useragent"), "{console}", s.text("sessioncredentialfromconsole"),
		"{request}", s.json("requestparameters"), "{response}", s.json("responseelements"),
		"{id}", s.text("eventid"), "{requestid}", s.text("requestid"),
		"{original}", fmt.Sprintf("CASE WHEN %s = 'UPDATED_DATA' THEN %s END",
			s.text("addendum", "reason"), s.text("addendum", "originalEventID")),
	).Replace(countingSQL), pruned, nil
}

// row is one result by column name. NULL is empty.
type row map[string]string

func newRow(header, cells []string) row {
	r := make(row, len(header))
	for i, name := range header[:min(len(header), len(cells))] {
		r[name] = cells[i]
	}
	return r
}

// call returns the calls that a row of countingSQL stands for, and how many duplicates Athena dropped.
// It rebuilds a CloudTrail record, so that one decoder names callers and counts launches for every source.
func (r row) call() (call model.Call, repeats int, ok bool) {
	type object = map[string]any
	number := func(name string) int {
		n, _ := strconv.Atoi(r[name]) // NULL is 0
		return n
	}
	raw := func(name string) any {
		if r[name] == "" {
			return nil
		}
		return json.RawMessage(r[name])
	}
	var tasks []object
	for task := range strings.FieldsSeq(r["tasks"]) {
		launchType, provider, _ := strings.Cut(task, "/")
		tasks = append(tasks, object{"launchType": launchType, "capacityProviderName": provider})
	}
	record, err := json.Marshal(object{
		"eventSource": ecsEventSource, "eventTime": r["called"] + "Z", "eventName": r["action"], "eventType": r["event_type"],
		"recipientAccountId": r["account_id"], "awsRegion": r["region_name"],
		"errorCode": r["error_code"], "errorMessage": r["error_message"],
		"userAgent": r["user_agent"], "sessionCredentialFromConsole": r["from_console"],
		"userIdentity": object{
			"type": r["identity_type"], "arn": r["arn"], "userName": r["user_name"],
			"invokedBy": r["invoked_by"], "accountId": r["caller_account"],
			"sessionContext": object{"sessionIssuer": object{"userName": r["issuer"]}},
		},
		"requestParameters": object{
			"cluster": r["cluster_name"], "count": number("task_count"),
			"launchType": r["launch_type"], "capacityProviderStrategy": raw("strategy"),
		},
		"responseElements": object{"tasks": tasks, "failures": raw("failures")},
	})
	calls := trail.Decode(record).Calls
	if err != nil || len(calls) != 1 || number("calls") < 1 {
		return call, 0, false
	}
	call = calls[0]
	call.Count, call.Items = number("calls"), max(call.Items, number("items"))
	if r["relaunch"] == "true" { // a repeated client token returns the tasks of the first call
		call.Launch.OnDemand, call.Launch.Spot = 0, 0
	}
	return call, number("repeats"), true
}
