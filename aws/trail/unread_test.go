package trail

import (
	"fmt"
	"strings"
	"testing"

	"github.com/headroom/headroom/quotas"
)

// beside reads a folder that holds a sound file and the given one.
func beside(t *testing.T, name, text string) *received {
	t.Helper()
	var got received
	if err := ReadFiles(t.Context(), []string{folder(t, map[string]string{"whole": jsonLines(fixtures(1)), name: text})}, Options{}, got.add); err != nil {
		t.Fatal(err)
	}
	return &got
}

func TestDataInAFormatThatIsNotReadIsLostAndNotUnrelated(t *testing.T) {
	const zstd, binary = "\x28\xb5\x2f\xfd\x00", "\xd0\xcf\x11\xe0\x00"
	office := func(part string) string { return zipOf(map[string]string{"[Content_Types].xml": "<a/>", part: "<a/>"}) }
	openDocument := func(kind string) string {
		return zipOf(map[string]string{"META-INF/manifest.xml": "<a/>", "mimetype": "application/vnd.oasis.opendocument." + kind})
	}
	for _, test := range []struct{ name, text, advice string }{
		{"part-0", "PAR1\x15\x00", "Parquet"},
		{"trail.db", "SQLite format 3\x00\x10", "SQLite"},
		{"day.jsonl.zst", zstd, "zstd -d"},
		{"logs.tar.zst", zstd, "zstd -d"},
		{"day", "BZh11AY&SY\x00", "bzip2 -d"},
		{"logs", "7z\xbc\xaf\x00", "Unpack it"},
		{"book", office("xl/workbook.xml"), "Save it as CSV"},
		{"book", openDocument("spreadsheet"), "Save it as CSV"},
		{"ticket.zip", zipOf(map[string]string{"book": office("xl/workbook.bin")}), "Save it as CSV"},
		{"BOOK.XLS", binary, "not text"},
		{"day.orc", binary, "not text"},
		{"day.ndjson.bz2", binary, "not text"},
		{"day.jsonl.gz", binary, "not text"},
	} {
		got := beside(t, test.name, test.text)
		if got.wantWarning(t, "was not read", test.advice); got.Input.Malformed != 1 {
			t.Errorf("%s: got %+v", test.name, got.Input)
		}
	}
	for name, text := range map[string]string{
		"review.docx": office("word/document.xml"), "review.odt": openDocument("text"), "chart.png": "\x89PNG\r\n\x1a\n\x00",
		"Thumbs.db": binary, "day.json.sig": binary, "._day.parquet": binary, "~$book.xlsx": binary, "README": "PAR levels",
	} {
		got := beside(t, name, text)
		if got.wantWarning(t, "1 unrelated file"); got.Input.Malformed != 0 {
			t.Errorf("%s: got %+v", name, got.Input)
		}
	}
}

func TestCallsInAnyLayoutAreLostAndNotUnrelated(t *testing.T) {
	for name, row := range map[string]string{
		"a field a line": "event_time   | %s\nevent_source | %s\nevent_name   | %s\n",
		"Format-List":    "Time : %s\r\nFrom : %s\r\nCall : %s\r\n\r\n",
		"aligned":        "0  %s  %s  %s\n",
		"boxed":          "│ %s │ %s │ %s │\n",
		"HTML":           "<tr><td>%s</td><td>%s</td><td>%s</td></tr>\n",
		"XML":            "<v>{&quot;at&quot;:&quot;%s&quot;,&quot;from&quot;:&quot;%s&quot;,&quot;call&quot;:&quot;%s&quot;}</v>\n",
		"Unix time":      `{"at":1773478800000,%.0s"from":"%s","call":"%s"}`,
		"unknown keys":   `{"at":"%s","from":"%s","call":"%s"}` + "\n",
		"in a string":    `{"text":"{\"at\":\"%s\",\"from\":\"%s\",\"call\":\"%s\"}"}` + "\n",
		"key=value":      "time=%s eventSource=%s eventName=\"%s\"\n",
		"sqlite3 -line":  "  eventTime = %s\neventSource = %s\n  eventName = %s\n\n",
		"with a message": "at,from,call,message\n%s,%s,%s,done\n",
	} {
		for _, f := range fixtures(3)[1:] {
			got := beside(t, "saved", fmt.Sprintf(row, f.stamp(), f.source, f.action))
			if got.wantWarning(t, "seems to hold calls"); got.Input.Malformed != 1 {
				t.Errorf("%s: got %+v", name, got.Input)
			}
		}
	}
	if got := readText(t, "event_source | ecs.amazonaws.com\n"); strings.Contains(got.Warnings[0], ecsSource) {
		t.Errorf("a value is shown as a column: %q", got.Warnings)
	}
	unmarkedUTF16 := strings.Join(strings.Split(selection(fixtures(3), ',', selected), ""), "\x00")
	if got := beside(t, "saved", unmarkedUTF16); got.Input.Malformed != 1 {
		t.Errorf("UTF-16 gives %+v and %q", got.Input, got.Warnings)
	}
}

func TestEveryActionInTheCatalogueMarksARowAsACall(t *testing.T) {
	for _, bucket := range (quotas.Rules{}).Buckets("", "", nil) {
		for _, action := range bucket.Actions {
			readText(t, "2026-03-14T09:00:00Z,ecs.amazonaws.com,"+action).wantWarning(t, "seems to hold calls")
			readText(t, "2026-03-14T09:00:00Z,ecs.amazonaws.com,"+strings.ToLower(action)).wantWarning(t, "seems to hold calls")
		}
	}
}

func TestListsAndNotesThatOnlyMentionCallsAreUnrelated(t *testing.T) {
	for _, text := range []string{
		"RoleName,CreateDate,Service\nMyRole,2024-01-01T00:00:00Z,ecs-tasks.amazonaws.com\nListener,2024-01-01T00:00:00Z,ecs.amazonaws.com\n",
		`[["MyRole","2024-01-01T00:00:00+00:00","ecs-tasks.amazonaws.com"]]`,
		`{"Role":{"CreateDate":"2024-01-01T00:00:00Z","Service":"ecs.amazonaws.com","Action":["ecs:RunTask"],"UpdatePolicy":{}}}`,
		"Service: ecs.amazonaws.com\nUpdatePolicy: none\nAt: 09:00:00\n",
		"| 2026-03-14T09:05:00Z | ecs.amazonaws.com | Deploy |\n",
		"At 09:05:00 ecs.amazonaws.com refused RunTask, DescribeTasks, and more.\n",
		"SELECT * FROM trail\nWHERE eventsource = 'ecs.amazonaws.com'\n  AND eventname IN ('ListTasks', 'RunTask', 'StopTask')\n  AND eventtime > '2026-03-14T09:00:00Z'\n",
		"SELECT * FROM trail WHERE eventsource = 'ecs.amazonaws.com' AND eventname = 'RunTask' AND eventtime > '2026-03-14T09:00:00Z'\n",
		"ecs.amazonaws.com,RunTask\n",
		"2026-03-14T09:05:00Z,RunTask\n",
		`{"CreateDate":"2024-01-01T00:00:00Z","Statement":[{"Sid":"AssumeByTasks","Principal":{"Service":"ecs-tasks.amazonaws.com"}}]}`,
		`{"create_date":"2024-01-01T00:00:00Z","policy":"{\"Sid\": \"PutLogs\",\"Service\":\"cloudtrail.amazonaws.com\"}"}`,
		"StackEvents:\n- Timestamp: 2026-03-14T09:00:00Z\n  PhysicalResourceId: arn:aws:ecs:us-east-1:" + testAccount + ":service/prod/web\n",
		"StartTime,Principal\n2024-01-01T00:00:00Z,ecs.amazonaws.com\n",
	} {
		if got := beside(t, "other", text); got.Input.Malformed != 0 {
			t.Errorf("%.60q: got %+v and %q", text, got.Input, got.Warnings)
		}
	}
}

func TestTheAWSCLIsOutputForPeopleIsOneLossThatNamesTheWayOut(t *testing.T) {
	all := fixtures(2)
	rows := func(format string, values ...func(fixture) string) string {
		return joined(all, "", func(f fixture) string {
			var cells []any
			for _, value := range values {
				cells = append(cells, value(f))
			}
			return fmt.Sprintf(format, cells...)
		})
	}
	const service = "arn:aws:ecs:us-east-1:" + testAccount + ":service/prod/web"
	yaml := "Events:\n" + rows("- CloudTrailEvent: '%s'\n  EventId: %s\n", fixture.json, fixture.id)
	for _, test := range []struct {
		text, cause string
		calls       int
	}{
		{yaml, "YAML", 2},
		{"- " + strings.ReplaceAll(yaml, "\n", "\r\n  "), "YAML", 2},
		{strings.ReplaceAll(yaml, " {odd}", "\n    {odd}"), "YAML", 0},
		{"failures: []\nservices:\n- events:\n  - createdAt: '2026-03-14T09:00:00+00:00'\n  serviceArn: " + service + "\n", "YAML", 0},
		{"CWLI\tComplete\n" + rows("RESULTS\t@message\t%s\nRESULTS\t@ptr\tCmAK\n", fixture.json) + "STATISTICS\t9.0\t2.0\t9.0\n", "text output", 2},
		{"FINISHED\n" + rows("QUERYRESULTROWS\t\t\t%s\nQUERYRESULTROWS\t\tecs.amazonaws.com\t\nQUERYRESULTROWS\tListTasks\t\t\n", fixture.stamp), "text output", 0},
		{"0\nCOLUMNINFO\teventtime\tvarchar\n" + rows("DATA\t%s\nDATA\tecs.amazonaws.com\nDATA\tListTasks\n", fixture.stamp), "text output", 0},
		{"SERVICES\t" + service + "\nEVENTS\t2026-03-14T09:00:00+00:00\t1\t(service web) operations are being throttled.\n", "text output", 0},
		{"------------\n| LookupEvents |\n+----------+\n" + rows("||  Events  ||\n||  CloudTrailEvent |  %s  ||\n||  EventId |  %s ||\n", fixture.json, fixture.id), "table output", 2},
	} {
		got := beside(t, "saved", test.text)
		if got.wantWarning(t, test.cause, "--output json"); got.Input.Malformed != 1 || len(got.Calls) != 1+test.calls || len(got.Warnings) != 1 {
			t.Errorf("%.60q: got %d calls, %+v and %q", test.text, len(got.Calls), got.Input, got.Warnings)
		}
	}
	readText(t, "query:\n- all\neventTime,eventName\n").wantWarning(t, "no event source column")
	for _, text := range []string{"services:\n  web:\n    image: nginx\n", "serviceArns:\n- " + service + "\n", "at:\n- 09:00:00\n", "09:00:00 " + service} {
		if got := beside(t, "other", text); got.Input.Malformed != 0 {
			t.Errorf("%q: got %q", text, got.Warnings)
		}
	}
}

func TestHiddenFilesAndProgramsAreNotSuspectedOfHoldingCalls(t *testing.T) {
	const script = "start = \"2026-03-14T09:00:00Z\"\nfetch([\"ecs.amazonaws.com\"], [\"RunTask\"], start)\n"
	for name, text := range map[string]string{".coverage": "SQLite format 3\x00\x10", ".cache": "\x28\xb5\x2f\xfd\x00", "fetch.py": script, "Fetch.JS": script} {
		if got := beside(t, name, text); got.Input.Malformed != 0 {
			t.Errorf("%s: got %q", name, got.Warnings)
		}
	}
	if got := beside(t, ".cut", `{"Records":[{"eventTime":"2026`); got.Input.Malformed != 1 {
		t.Errorf("a hidden file of a known format gives %+v", got.Input)
	}
}
