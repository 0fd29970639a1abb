package trail

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/headroom/headroom/model"
)

type object = map[string]any

// formats writes the same records in every way that people save them.
func formats(all []fixture) map[string]string {
	logEvents := each(all, func(f fixture) object { return object{"id": "1", "timestamp": 1, "message": f.json()} })
	payload := `{"messageType":"DATA_MESSAGE","subscriptionFilters":["all"],"logEvents":` + marshal(logEvents) + `}`
	encoded := base64.StdEncoding.EncodeToString([]byte(zipped(payload)))
	lookup := each(all, func(f fixture) object {
		return object{"EventId": f.id(), "EventTime": 1.7e9, "EventSource": f.source, "CloudTrailEvent": f.json(), "Resources": []object{}}
	})
	identity := "{type=AssumedRole, arn=arn:aws:sts::" + testAccount + ":assumed-role/poller/a=b,c, invokedby=null, " +
		"sessioncontext={attributes={creationdate=2026-03-14 08:00:00.000}, sessionissuer={username=poller}, webidfederationdata={attributes={}}}}"
	flatRow := func(f fixture) object {
		return object{
			"@timestamp": "2030-01-01 00:00:00.000", "eventTime": f.stamp(), "eventSource": f.source, "eventName": f.action, "errorCode": f.code,
			"awsRegion": "us-east-1", "eventID": f.id(), "userAgent": "Boto3/1", "userIdentity.arn": "arn:aws:sts::" + testAccount + ":assumed-role/poller/x",
		}
	}
	written := map[string]string{
		"delivery file":         deliveryFile(all),
		"joined delivery files": deliveryFile(all[:2]) + deliveryFile(nil) + "\n\ufeff" + deliveryFile(all[2:]),
		"console JSON":          pretty(sortedKeys(deliveryFile(all))),
		"sorted keys":           sortedKeys(deliveryFile(all)),
		"array":                 "[" + joined(all, ", ", fixture.json) + "]",
		"lines":                 jsonLines(all),
		"pasted from a ticket":  "```json\n// from prod\n" + jsonLines(all) + "```\n",
		"jq":                    joined(all, "\n", func(f fixture) string { return pretty(f.json()) }),
		"records among events": "[" + joined(all, ",", func(f fixture) string {
			if f.number%2 == 1 {
				return f.event()
			}
			return f.json()
		}) + "]",
		"lookup-events":            pretty(marshal(object{"Events": lookup, "NextToken": "a}]"})),
		"lookup-events query":      pretty(marshal(each(all, fixture.json))),
		"lookup-events query text": joined(all, "\t", fixture.json),
		"lookup-events text": joined(all, "", func(f fixture) string {
			return "EVENTS\tASIA\t" + f.json() + "\t" + f.id() + "\t" + f.stamp() + "\tpoller\nRESOURCES\tprod\tAWS::ECS::Cluster\n"
		}),
		"filter-log-events":      pretty(marshal(object{"events": logEvents, "searchedLogStreams": []object{{"logStreamName": "s"}}})),
		"Logs export":            joined(all, "\n", func(f fixture) string { return "2026-03-14T09:05:00.123Z " + f.json() }),
		"subscription":           payload,
		"subscription to Lambda": marshal(object{"awslogs": object{"data": encoded}}),
		"subscription in base64": encoded + "\n",
		"printed, in base64":     joined(all, "\n", func(f fixture) string { return marshal(object{"data": []byte(pretty(f.json()))}) }),
		"after a host's name":    joined(all, "\n", func(f fixture) string { return marshal(object{"message": "ewr-1 " + f.json()}) }),
		"fields renamed by jq": joined(all, "\n", func(f fixture) string {
			return marshal(object{
				"eventTime": f.stamp(), "eventSource": f.source, "eventName": f.action, "eventID": f.id(), "userAgent": "Boto3/1",
				"region": "us-east-1", "arn": "arn:aws:sts::" + testAccount + ":assumed-role/poller/x", "api": object{"response": object{"error": f.code}},
			})
		}),
		"subscription zipped":      zipped(payload),
		"Insights CSV":             csvFile(',', "@timestamp,@message", each(all, func(f fixture) []string { return []string{"2026-03-14 09:05:00.123", f.json()} })),
		"CSV with an empty column": csvFile(',', "@message,", each(all, func(f fixture) []string { return []string{f.json(), ""} })),
		"Insights JSON":            pretty("[" + joined(all, ",", func(f fixture) string { return `{"@timestamp":"x","@message":` + f.json() + `}` }) + "]"),
		"Insights JSON fields":     pretty(marshal(each(all, flatRow))),
		"get-query-results": pretty(marshal(object{"status": "Complete", "results": each(all, func(f fixture) []object {
			return []object{{"field": "@message", "value": f.json()}, {"field": "@ptr", "value": "x"}}
		})})),
		"EventBridge": joined(all, "\n", fixture.event),
		"SNS":         joined(all, "\n", func(f fixture) string { return marshal(object{"Type": "Notification", "Message": f.event()}) }),
		"SNS to Lambda": marshal(object{"Records": each(all, func(f fixture) object {
			return object{"EventSource": "aws:sns", "Sns": object{"Message": f.event()}}
		})}),
		"console CSV":             consoleCSV(all, ',', time.RFC3339),
		"CSV with a title":        "sep=;\nEvent history;;\n\n" + consoleCSV(all, ';', "02.01.2006 15:04:05") + ";;;\n\n",
		"CSV with tabs":           consoleCSV(all, '\t', "1/2/06 3:04:05 PM"),
		"CSV joined":              consoleCSV(all[:2], ',', time.DateTime) + byteOrderMark + consoleCSV(all[2:], ',', "January 02, 2006, 15:04:05 (UTC-07:00)"),
		"CSV without its padding": strings.ReplaceAll(consoleCSV(all, ',', time.RFC3339), testAccount, testAccount[1:]),
		"Athena CSV": csvFile(',', "useridentity,eventtime,eventsource,eventname,awsregion,useragent,errorcode,eventid,region",
			each(all, func(f fixture) []string {
				return []string{identity, f.stamp(), f.source, f.action, "us-east-1", "Boto3/1", f.code, f.id(), "partition"}
			})),
	}
	maps.Copy(written, exports(all))
	return written
}

func TestEveryFormatGivesTheSameCalls(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		}
	}
	encodings := map[string]func(string) string{
		"plain":     func(s string) string { return s },
		"gzip":      zipped,
		"BOM, CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"UTF-16LE":  utf16(unicode.LittleEndian),
		"UTF-16BE":  func(s string) string { return zipped(utf16(unicode.BigEndian)(s)) },
	}
	for _, size := range []int{6, 1800} { // the second spans several windows and batches
		all := fixtures(size)
		for format, text := range formats(all) {
			for encoding, encode := range encodings {
				large := encoding == "gzip" || encoding == "CR" && format == "console CSV"
				if !large && (size > 6 || format == "subscription zipped") {
					continue
				}
				t.Run(fmt.Sprint(format, "/", encoding, "/", size), func(t *testing.T) {
					wantFixtures(t, readFrom(t, "input", iotest.HalfReader(strings.NewReader(encode(text)))), all)
				})
			}
		}
	}
}

func TestLargeRecordsInEveryFormat(t *testing.T) {
	all := fixtures(4)
	all[1].padding, all[2].padding = 512<<10, 64<<10 // more than the window, and more than is in view
	for format, text := range formats(all) {
		t.Run(format, func(t *testing.T) { wantFixtures(t, readText(t, text), all) })
	}
}

func wantFixtures(t *testing.T, got *received, all []fixture) {
	t.Helper()
	if want := (model.Input{Records: len(all)}); got.Input != want {
		t.Fatalf("read %+v, want %+v; warnings %q", got.Input, want, got.Warnings)
	}
	if want := (model.Span{From: testStart, To: testStart.Add(time.Duration(len(all)) * time.Second)}); got.Covered != want {
		t.Errorf("covered %v, want %v", got.Covered, want)
	}
	if want := []model.Extent{{Target: recordedTargetOfTests, Span: got.Covered, Records: len(all)}}; !slices.Equal(got.Extents, want) {
		t.Errorf("extents %v, want %v", got.Extents, want)
	}
	if !slices.Equal(got.ids(), keptIDs(all)) {
		t.Fatalf("got %d calls, want %d", len(got.Calls), len(keptIDs(all)))
	}
	for i, f := range slices.DeleteFunc(slices.Clone(all), func(f fixture) bool { return !f.kept() }) {
		c := got.Calls[i]
		if !c.Time.Equal(f.time()) || c.Precise || c.Action != f.action || (c.Service == "") != (f.source == ecsSource) || (c.Outcome == model.Throttled) != (f.code != "") ||
			c.Target != (model.Target{Account: testAccount, Region: "us-east-1"}) || c.Caller.Name() != "poller (Boto3)" {
			t.Fatalf("record %d became %+v", f.number, c)
		}
	}
}

func TestDayAndMonthAreNeverGuessed(t *testing.T) {
	const header, ambiguous = "Event time,Event source,Event name\n", "03/04/2026 09:00:01,ecs.amazonaws.com,ListTasks\n"
	got := readText(t, header+ambiguous)
	if len(got.Calls) != 0 {
		t.Errorf("guessed %v", got.Calls[0].Time)
	}
	got.wantWarning(t, "line 2", "03/04/2026", "day/month or month/day")

	for later, month := range map[string]time.Month{"13/04/2026": time.April, "03/13/2026": time.March} {
		got = readText(t, header+ambiguous+later+" 09:00:01,ecs.amazonaws.com,ListTasks\n"+ambiguous)
		if len(got.Calls) != 3 || slices.ContainsFunc(got.Calls, func(c model.Call) bool { return c.Time.Month() != month }) {
			t.Errorf("with %s, got %v", later, got.Calls)
		}
	}
}

func TestCloudWatchCounts(t *testing.T) {
	want := []model.Usage{{Minute: testStart.Add(time.Minute), Action: "DescribeTasks", Calls: 900}, {Minute: testStart, Action: "DescribeTasks", Calls: 7}}
	data := func(label string) string {
		return `{"Messages":[],"MetricDataResults":[{"Id":"m1","Label":"` + label +
			`","Timestamps":["2026-03-14T10:01:00+01:00","2026-03-14T09:00:00+00:00"],"Values":[900.0,7.0],"StatusCode":"Complete"}]}`
	}
	statistics := func(label string) string {
		return `{"Label":"` + label + `","Datapoints":[{"Timestamp":"2026-03-14T09:01:00Z","Sum":900.0},{"Timestamp":1773478800,"Sum":7}]}`
	}
	for name, text := range map[string]string{
		"a": data("DescribeTasks"), "b": data("ECS API DescribeTasks None CallCount"), "c": statistics("DescribeTasks"),
		"dir/describe-tasks.json": statistics("CallCount"),
	} {
		got := readFrom(t, name, strings.NewReader(text))
		if !slices.Equal(got.Usage, want) || got.Covered != (model.Span{}) || len(got.Warnings) > 0 {
			t.Errorf("%s: got %+v", name, got.Batch)
		}
	}
	for text, warning := range map[string]string{
		statistics("CallCount"): "was skipped", data("EC2 DescribeInstances"): "was skipped", data("DescribeTasks ThrottleCount"): "was skipped",
		strings.ReplaceAll(statistics("ListTasks"), "Sum", "Average"): "has no Sum",
	} {
		got := readText(t, text)
		if got.wantWarning(t, warning); len(got.Usage) > 0 {
			t.Errorf("got %v from %s", got.Usage, text)
		}
	}
	readText(t, `{"Label":"ListTasks","Timestamps":[1773478800,1773479100,1773479700],"Values":[1,1,1]}`).wantWarning(t, "5 minutes apart")
}

func BenchmarkRead(b *testing.B) {
	all := formats(fixtures(3000))
	for _, format := range []string{"delivery file", "console JSON", "lookup-events", "EventBridge", "console CSV", "Athena CSV"} {
		b.Run(format, func(b *testing.B) {
			b.SetBytes(int64(len(all[format])))
			for b.Loop() {
				if err := Read(b.Context(), format, strings.NewReader(all[format]), func(model.Batch) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
