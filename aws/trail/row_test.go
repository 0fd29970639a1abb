package trail

import (
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/model"
)

func TestTheConsolesCSVNamesOnlySessions(t *testing.T) {
	all := fixtures(1)
	if !readText(t, consoleCSV(all, ',', "2006-01-02T15:04:05Z")).Calls[0].SessionOnly || onlyCall(t, all[0].json()).SessionOnly {
		t.Error("only the CSV should be marked as naming no role")
	}
}

func TestQueryResultsInEitherKeyOrder(t *testing.T) {
	record := marshal(fixtures(1)[0].json())
	for _, cell := range []string{`{"field":"@message","value":` + record + `}`, `{"value":` + record + `,"field":"@message"}`} {
		if got := readText(t, `{"results":[[`+cell+`]]}`); len(got.Calls) != 1 {
			t.Errorf("%.12s: got %+v", cell, got.Input)
		}
	}
}

func TestARowIsASuccessOnlyIfTheExportWouldShowAnError(t *testing.T) {
	const unknown, succeeded, throttled = model.OutcomeUnknown, model.Succeeded, model.Throttled
	for name, test := range map[string]struct {
		first, second string
		want          [2]model.Outcome
	}{
		"no error field":          {``, ``, [...]model.Outcome{unknown, unknown}},
		"a code where it failed":  {``, `,"errorCode":"ThrottlingException"`, [...]model.Outcome{succeeded, throttled}},
		"a throttle's message":    {``, `,"errorMessage":"Rate exceeded"`, [...]model.Outcome{unknown, throttled}},
		"another message":         {`,"errorCode":null`, `,"errorMessage":"Slow down"`, [...]model.Outcome{succeeded, unknown}},
		"an outcome":              {`,"event":{"outcome":"success"}`, `,"event":{"outcome":"failure"}`, [...]model.Outcome{unknown, unknown}},
		"only successes":          {`,"event":{"outcome":"success"}`, `,"event":{"outcome":"success"}`, [...]model.Outcome{succeeded, succeeded}},
		"a status":                {`,"errorCode":null,"status":"Success","errorMessage":"Done"`, `,"class_uid":6003,"status":"Failure"`, [...]model.Outcome{succeeded, unknown}},
		"a log's level":           {`,"status":"info"`, `,"status":"info"`, [...]model.Outcome{unknown, unknown}},
		"records, trimmed by AWS": {`,"eventVersion":"1.11"`, `,"userIdentity":{}`, [...]model.Outcome{succeeded, succeeded}},
	} {
		const region = `"awsRegion":"us-east-1"`
		got := readText(t, ecsRecord(region+test.first)+"\n"+ecsRecord(region+test.second))
		if len(got.Calls) != 2 || [...]model.Outcome{got.Calls[0].Outcome, got.Calls[1].Outcome} != test.want {
			t.Errorf("%s: got %+v", name, got.Calls)
		} else if slices.Contains(test.want[:], unknown) {
			got.wantWarning(t, "whether AWS throttled")
		}
	}
}

func TestACountIsReadUnderItsToolsNameOrElseNamed(t *testing.T) {
	const columns, cells = "eventTime,eventSource,eventName,", "2026-03-14T09:00:00Z," + ecsSource + ",ListTasks,"
	table := func(header, row string) string { return columns + header + "\n" + cells + row + "\n" }
	insights := `[[{"field":"eventTime","value":"2026-03-14T09:00:00Z"},{"field":"eventSource","value":"` + ecsSource +
		`"},{"field":"eventName","value":"ListTasks"},{"field":"n","value":"19"}]]`
	for text, want := range map[string]struct {
		count int
		named bool
	}{
		table("Count of records", "19"): {count: 19},
		table("count_star()", "19"):     {count: 19},
		table("_col3,_col4", "prod,19"): {count: 19},
		table("_col3", testAccount):     {},
		table("n", "19"):                {named: true},
		ecsRecord(`"n":19`):             {named: true},
		insights:                        {named: true},
		table("n", "1"):                 {},
		table("n", "prod"):              {},
		table("n,eventID", "19,a"):      {},
		ecsRecord(`"n":19,"count":3`):   {count: 3},
	} {
		got := readText(t, text)
		named := slices.ContainsFunc(got.Warnings, func(warning string) bool { return strings.Contains(warning, "could be a count") })
		if len(got.Calls) != 1 || got.Calls[0].Count != want.count || named != want.named {
			t.Errorf("%s: got %+v and %q", text, got.Calls, got.Warnings)
		} else if named {
			got.wantWarning(t, `column "n"`)
		}
	}
}

func TestACallerIsKnownByItsARNHoweverItsIdentityIsPrinted(t *testing.T) {
	const arn = "arn:aws:sts::" + testAccount + ":assumed-role/deploy/run-1"
	for _, identity := range []string{
		"@{type=AssumedRole; arn=" + arn + "; sessionContext=}",
		"{'type': 'AssumedRole', 'arn': '" + arn + "', 'sessionContext': {'sessionIssuer': {'arn': 'arn:aws:iam::1:role/deploy'}}}",
		"{'type': AssumedRole, 'arn': " + arn + ", 'userName': NULL}",
		arn,
	} {
		c := onlyCall(t, ecsRecord(`"userIdentity":`+marshal(identity)))
		if c.Caller.Principal != "deploy" || c.Session != "run-1" || c.Target.Account != testAccount {
			t.Errorf("%s: got %+v in session %q of %v", identity, c.Caller, c.Session, c.Target)
		}
	}
}

func TestATableWithNoErrorCodesMayStateEachRowsOutcome(t *testing.T) {
	for _, test := range []struct {
		headings, cells string
		want            model.Outcome
	}{
		{"event.outcome", "success", model.Succeeded},
		{"event.outcome", "failure", model.OutcomeUnknown},
		{"event.outcome", "", model.OutcomeUnknown},
		{"class_uid,status", "6003,Success", model.Succeeded},
		{"class_uid", "6003", model.OutcomeUnknown},
		{"status", "success", model.OutcomeUnknown}, // it may be about something else
	} {
		got := readText(t, "eventTime,eventSource,eventName,"+test.headings+"\n2026-03-14T09:00:00Z,ecs.amazonaws.com,ListTasks,"+test.cells+"\n")
		if len(got.Calls) != 1 || got.Calls[0].Outcome != test.want {
			t.Errorf("%s of %q: got %v", test.headings, test.cells, got.outcomes())
		}
	}
}

func TestARowNamesItsCallerByWhatItHas(t *testing.T) {
	for columns, want := range map[[2]string]string{
		{"userName,userAgent", "ops,cloudformation.amazonaws.com"}: "ops via CloudFormation",
		{"actor.user.uid", "AROAEXAMPLE:nightly"}:                  "nightly",
	} {
		got := readText(t, "eventTime,eventSource,eventName,"+columns[0]+"\n2026-03-14T09:00:00Z,ecs.amazonaws.com,ListTasks,"+columns[1]+"\n")
		if name := got.Calls[0].Caller.Name(); name != want {
			t.Errorf("%s: got %q", columns, name)
		}
	}
}
