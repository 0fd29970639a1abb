package trail

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/model"
)

const testRole = "arn:aws:sts::" + testAccount + ":assumed-role/poller/x"

var queryColumns = []string{"eventtime", "eventsource", "eventname", "awsregion", "errorcode", "useragent", "eventid", "arn"}

func (f fixture) cells() []string {
	return []string{f.time().Format("2006-01-02 15:04:05.000"), f.source, f.action, "us-east-1", f.code, "Boto3/1", f.id(), testRole}
}

func (f fixture) raw() json.RawMessage { return json.RawMessage(f.json()) }

func (f fixture) ocsf() object {
	api := object{"operation": f.action, "service": object{"name": f.source}, "request": object{"data": `{"cluster":"prod"}`}}
	if f.code != "" {
		api["response"] = object{"error": f.code}
	}
	return object{
		"class_uid": 6003, "time": f.time().UnixMilli(), "api": api, "metadata": object{"uid": f.id()}, "cloud": object{"region": "us-east-1"},
		"actor": object{"user": object{"uid": testRole}}, "http_request": object{"user_agent": "Boto3/1"}, "observables": []object{{"name": "a", "value": "b"}},
	}
}

func (f fixture) elastic() object {
	return object{
		"@timestamp": f.stamp(), "event": object{"provider": f.source, "action": f.action, "id": f.id(), "type": []string{"info"}},
		"cloud": object{"region": "us-east-1"}, "user_agent": object{"original": "Boto3/1"}, "source": object{"ip": "192.0.2.1"},
		"aws": object{"cloudtrail": object{"error_code": f.code, "user_identity": object{"arn": testRole}}},
	}
}

// exports writes the same records as log tools and queries do.
func exports(all []fixture) map[string]string {
	lines := func(write func(fixture) object) string {
		return joined(all, "\n", func(f fixture) string { return marshal(write(f)) })
	}
	hits := func(source func(fixture) object) string {
		return `{"took":3,"hits":{"total":{"value":1},"hits":` + marshal(each(all, func(f fixture) object { return object{"_id": "1", "_source": source(f)} })) +
			`},"aggregations":{"top":{"buckets":[{"key":"a","doc_count":1},{"key":"b","doc_count":2}]}}}`
	}
	athenaRow := func(cells []string) object {
		data := make([]object, len(cells))
		for i, cell := range cells {
			if data[i] = (object{}); cell != "" {
				data[i]["VarCharValue"] = cell
			}
		}
		return object{"Data": data}
	}
	var columnInfo []object
	for _, name := range queryColumns {
		columnInfo = append(columnInfo, object{"name": name, "type": "text"})
	}
	return map[string]string{
		"Splunk CSV": csvFile(',', "_raw,_time,source", each(all, func(f fixture) []string { return []string{f.json(), f.stamp(), "s3"} })),
		"Splunk JSON with fields": lines(func(f fixture) object {
			return object{"preview": false, "result": object{"_raw": f.json(), "eventSource": f.source, "eventName": f.action, "eventTime": f.stamp()}}
		}),
		"Splunk rows":    `{"fields":` + marshal(queryColumns) + `,"rows":` + marshal(each(all, fixture.cells)) + `}`,
		"Sumo Logic":     marshal(object{"messages": each(all, func(f fixture) object { return object{"map": object{"_raw": f.json(), "_size": "9"}} })}),
		"Datadog":        marshal(object{"data": each(all, func(f fixture) object { return object{"attributes": object{"attributes": f.raw()}} }), "meta": object{}}),
		"Elastic fields": hits(fixture.elastic),
		"Elastic originals": pretty(hits(func(f fixture) object {
			return object{"@timestamp": f.stamp(), "event": object{"provider": f.source, "action": f.action, "original": f.json()}}
		})),
		"Elastic SQL": marshal(object{"columns": columnInfo, "rows": each(all, fixture.cells)}),
		"Kibana CSV": csvFile(',', "@timestamp,event.provider,event.action,cloud.region,aws.cloudtrail.error_code,user_agent.original,event.id,aws.cloudtrail.user_identity.arn",
			each(all, func(f fixture) []string {
				return append([]string{f.time().Format("Jan 2, 2006 @ 15:04:05.000")}, f.cells()[1:]...)
			})),
		"Steampipe": marshal(object{"columns": columnInfo[:1], "rows": each(all, func(f fixture) object {
			return object{
				"event_time": f.stamp(), "event_source": f.source, "event_name": f.action, "aws_region": "us-east-1", "error_code": f.code,
				"user_agent": "Boto3/1", "event_id": f.id(), "user_identity": object{"Arn": testRole},
			}
		})}),
		"Steampipe table": "+---+---+\n| " + strings.Join(queryColumns, " | ") + " |\n+-----+---+\n" +
			joined(all, "", func(f fixture) string { return "| " + strings.Join(f.cells(), " | ") + " |\n" }) + "+---+---+\n",
		"SQS": pretty(marshal(object{"Messages": each(all, func(f fixture) object {
			return object{"MessageId": "m", "Body": marshal(object{"Type": "Notification", "Message": f.event()})}
		})})),
		"Athena results": pretty(marshal(object{"ResultSet": object{
			"Rows": append([]object{athenaRow(queryColumns)}, each(all, func(f fixture) object { return athenaRow(f.cells()) })...),
		}})),
		"Lake results": marshal(object{"NextToken": "t", "QueryResultRows": each(all, func(f fixture) (row []object) {
			for i, cell := range f.cells() {
				row = append(row, object{queryColumns[i]: cell})
			}
			return row
		})}),
		"Athena's second page": `{"ResultSet":{"Rows":` + marshal(each(all[:min(len(all), 1000)], func(f fixture) object { return athenaRow(f.cells()) })) +
			`,"ResultSetMetadata":{"ColumnInfo":` + marshal(columnInfo) + `}}}` + jsonLines(all[min(len(all), 1000):]),
		"OCSF through Athena": csvFile(',', "time_dt,metadata,cloud,api,actor,http_request,class_uid", each(all, func(f fixture) []string {
			response := "null"
			if f.code != "" {
				response = "{error=" + f.code + ", message=Rate exceeded, try later}"
			}
			return []string{
				f.cells()[0], "{uid=" + f.id() + ", profiles=[cloud, datetime]}", "{region=us-east-1}",
				"{response=" + response + ", operation=" + f.action + ", service={name=" + f.source + `}, request={data={"cluster":"prod"}}}`,
				"{user={uid=" + testRole + "}}", "{user_agent=Boto3/1 m/D,B}", "6003",
			}
		})),
		"Splunk fields": csvFile(',', "source,"+strings.Join(queryColumns, ","), each(all, func(f fixture) []string {
			f.code = cmp.Or(f.code, "success")
			return append([]string{"s3://trail/a.json.gz"}, f.cells()...)
		})),
		"Datadog CSV": csvFile(',', "Date,Service,@evt.name,@awsRegion,@error.kind,@http.useragent,@eventID,@userIdentity.arn", each(all, func(f fixture) []string {
			cells := f.cells()
			for i := range cells {
				cells[i] = marshal(cells[i])
			}
			return cells
		})),
		"Kinesis":              marshal(object{"Records": each(all, func(f fixture) object { return object{"Data": []byte(f.json())} })}),
		"quoted twice":         marshal(each(all, func(f fixture) string { return marshal(f.json()) })),
		"OCSF":                 lines(fixture.ocsf),
		"an unknown wrapper":   lines(func(f fixture) object { return object{"a": []object{{"n": 1, "b": object{"c": f.json()}}}} }),
		"an unknown column":    csvFile(';', "when,payload", each(all, func(f fixture) []string { return []string{"today", pretty(f.json())} })),
		"cells with no header": csvFile(',', "", each(all, func(f fixture) []string { return []string{f.json(), "x"} })),
		"grouped account IDs":  strings.ReplaceAll(consoleCSV(all, ';', time.RFC3339), testAccount, "11.122.223.333"),
	}
}

func TestExportsTooLargeToHoldAreStreamed(t *testing.T) {
	all := fixtures(40)
	for i := range all {
		all[i].padding = 256 << 10
	}
	for _, format := range []string{"Datadog", "Elastic originals"} {
		t.Run(format, func(t *testing.T) { wantFixtures(t, readText(t, exports(all)[format]), all) })
	}
}

func TestADamagedExportKeepsItsOtherRecords(t *testing.T) {
	all := fixtures(9)
	for _, format := range []string{"Datadog", "Elastic originals", "Elastic fields", "Sumo Logic", "SQS", "Athena results", "Lake results", "OCSF"} {
		text, _, _ := strings.Cut(exports(all)[format], all[7].id())
		got := readText(t, text)
		if got.Input.Malformed != 1 || !slices.Equal(got.ids(), keptIDs(all[:7])) {
			t.Errorf("%s, cut off: got %q, %+v, %q", format, got.ids(), got.Input, got.Warnings)
		}
	}
	for _, format := range []string{"Datadog", "Sumo Logic", "OCSF"} {
		got := readText(t, strings.Replace(exports(all)[format], all[4].id(), `"`, 1))
		if got.Input.Malformed != 1 || !slices.Equal(got.ids(), keptIDs(slices.Delete(slices.Clone(all), 4, 5))) {
			t.Errorf("%s, damaged: got %q, %+v, %q", format, got.ids(), got.Input, got.Warnings)
		}
	}
}

func TestNothingInARequestOrResponseIsARecord(t *testing.T) {
	answer := marshal(`{"tasks":[{"taskArn":"task/a","createdAt":"2026-03-14T09:00:00Z","launchType":"FARGATE"}],"eventSource":1}`)
	c := onlyCall(t, `{"event_time":"2026-03-14T09:00:00Z","event_source":"ecs.amazonaws.com","event_name":"RunTask","response_elements":`+answer+`}`)
	if c.Kind != model.APICall || c.Launch.OnDemand != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestATaskInACellIsNoDescribedTask(t *testing.T) {
	if got := readText(t, marshal(object{"rows": [][]string{{"a", describedTasks}}})); len(got.Calls) > 0 {
		t.Errorf("got %+v", got.Calls)
	}
}

func TestAFailedRunTaskInEachWayOfPrintingItsAnswer(t *testing.T) {
	const reason, taskARN = "Capacity is unavailable at this time", "arn:aws:ecs:us-east-1:1:task/prod/a"
	want := &model.Attempt{Group: "family:job", TaskIDs: []string{"a"}, Refused: true, Reason: reason}
	for name, columns := range map[string]map[string]string{
		"CloudTrail Lake": {
			"requestParameters": `{count=2, launchType=FARGATE, overrides={"a":[]}, taskDefinition=job:3}`,
			"responseElements":  `{failures=[{"reason":"` + reason + `"}], tasks=[{"taskArn":"` + taskARN + `"}]}`,
		},
		"Elastic": {
			"aws.cloudtrail.request_parameters": `{count=2, launchType=FARGATE, overrides={a=[b, c]}, taskDefinition=job:3}`,
			"aws.cloudtrail.response_elements":  `{failures=[{reason=` + reason + `}], tasks=[{createdAt=Mar 14, 2026, taskArn=` + taskARN + `}]}`,
		},
		"Splunk": {
			"requestParameters.count": "2.0", "requestParameters.launchType": "FARGATE", "requestParameters.taskDefinition": "job:3",
			"responseElements.failures{}.reason": reason, "responseElements.tasks{}.taskArn": taskARN,
		},
	} {
		maps.Copy(columns, map[string]string{"event_time": "2026-03-14T09:00:00Z", "event_source": ecsSource, "event_name": runTask, "error_code": ""})
		if c := onlyCall(t, marshal(columns)); !reflect.DeepEqual(c.Attempt, want) || c.Other != model.NoCapacity || c.Items != 2 || c.Launch.OnDemand != 1 {
			t.Errorf("%s: got %+v with %+v", name, c, c.Attempt)
		}
	}
}

func TestAServicesMessagesWithoutTheService(t *testing.T) {
	got := readText(t, gjson.Get(describedServices, "services.0.events").Raw).Calls
	if len(got) != 3 || got[0].Other != model.SchedulerThrottled || got[1].Attempt.Group != "service:web" {
		t.Fatalf("got %+v", got)
	}
	if launch := got[2]; launch.Launch.Known || !slices.Equal(launch.Attempt.TaskIDs, []string{describedTaskID}) {
		t.Errorf("got %+v", launch)
	}
}

func TestAnErrorCodeThatAToolMovedIsRead(t *testing.T) {
	if c := onlyCall(t, ecsRecord(`"awsRegion":"us-east-1","userIdentity":{"type":"Root"},"error":{"kind":"ThrottlingException"}`)); c.Outcome != model.Throttled {
		t.Errorf("got %+v", c)
	}
}

func TestARegionThatAToolRenamedIsRead(t *testing.T) {
	const renamed = `{"eventTime":"2026-03-14T09:00:00Z","eventSource":"ecs.amazonaws.com","eventName":"ListTasks","region":"eu-west-1","userIdentity":{"type":"Root"}}`
	if c := onlyCall(t, renamed); c.Target.Region != "eu-west-1" {
		t.Errorf("got %+v", c)
	}
}

const (
	describedCluster = `"clusterArn":"arn:aws:ecs:us-east-1:` + testAccount + `:cluster/prod"`
	describedTaskID  = "0123456789abcdef0123456789abcdef"
	describedTaskARN = "arn:aws:ecs:us-east-1:" + testAccount + ":task/prod/" + describedTaskID

	describedServices = `{"services":[{"serviceArn":"arn:aws:ecs:us-east-1:` + testAccount + `:service/prod/web",` + describedCluster + `,
		"capacityProviderStrategy":[{"capacityProvider":"FARGATE_SPOT","weight":1}],"events":[
		{"id":"3","createdAt":"2026-03-14T10:00:03.5+01:00","message":"(service web) operations are being throttled. Will try again later."},
		{"id":"2","createdAt":1773478802.5,"message":"(service web) was unable to place a task. Reason: ` + vcpuReason + `."},
		{"id":"1","createdAt":1773478801.5,"message":"(service web) has started 1 tasks: (task ` + describedTaskID + `)."}]}],"failures":[]}`
	describedTasks = `{"tasks":[{"attachments":[{"id":"a","details":[{"name":"subnetId","value":"s"}]}],"taskArn":"` + describedTaskARN + `",` + describedCluster + `,
		"createdAt":"2026-03-14T09:00:01.25Z","stoppedAt":"2026-03-14T09:00:30Z","group":"family:job","launchType":"FARGATE","stopCode":"TaskFailedToStart",
		"containers":[{"taskArn":"` + describedTaskARN + `","reason":"Request limit exceeded."}]}],"failures":[{"arn":"b","reason":"MISSING"}]}`
)

func TestDescribedServicesAndTasks(t *testing.T) {
	got := readText(t, describedServices+sortedKeys(describedTasks))
	if len(got.Calls) != 4 || len(got.Extents) > 0 || got.Input != (model.Input{Records: 4}) {
		t.Fatalf("got %+v", got.Batch)
	}
	throttle, refusal, launch, task := got.Calls[0], got.Calls[1], got.Calls[2], got.Calls[3]
	if throttle.Action != "" || throttle.Attempt == nil || throttle.Other != model.SchedulerThrottled || throttle.Caller.Principal != "service:web" {
		t.Errorf("got %+v", throttle)
	}
	if !refusal.Attempt.Refused || refusal.Other != model.VCPUQuota {
		t.Errorf("got %+v", refusal)
	}
	if want := (model.Launch{Known: true, Spot: 1, Tasks: []model.Task{{ARN: describedTaskARN, Spot: true}}}); !reflect.DeepEqual(launch.Launch, want) {
		t.Errorf("got %+v", launch)
	}
	if task.Kind != model.TaskEvent || !task.Attempt.Failed || task.Other != model.DownstreamThrottle || task.Time != seconds(30, 30).From {
		t.Errorf("got %+v", task)
	}
	for _, c := range got.Calls {
		if recordedAndRead(t, c); c.Target != recordedTargetOfTests || c.Cluster != "prod" {
			t.Errorf("got %+v", c)
		}
	}
}

func TestAServicesMishapsAreKeptWhateverTheirWords(t *testing.T) {
	for message, kept := range map[string]bool{
		"failed to register targets in (target-group a) with (error Rate exceeded)": true,
		"was unable to stop or start tasks during a deployment":                     true,
		"Timed out waiting for Amazon ECS Agent to start":                           true,
		"registered 2 targets in (target-group a)":                                  false,
		"has reached a steady state":                                                false,
	} {
		message = "(service web) " + message
		call := readText(t, `[{"id":"1","createdAt":1773478801,"message":"`+message+`"}]`).Calls[0]
		if recordedAndRead(t, call); (call.Attempt != nil && call.Attempt.Reason == message) != kept {
			t.Errorf("%q gives %+v", message, call.Attempt)
		}
	}
}

func TestARefusalNamesWhatWasSeenAndNeverAValue(t *testing.T) {
	const secret = "wJalrXUtnFEMIK7MDENGbPxRfiCYEXAMPLEKEY00"
	for text, want := range map[string]string{
		`{"hits":[{"when":1,"what":"` + secret + `"},{"when":2,"what":"b"}]}`:              "keys such as when, what. Export whole",
		"host;status code\nweb;" + secret + "\n":                                           "columns are host, status code. Export whole",
		"_time,source,eventName\n2026-03-14T09:00:00Z,s3://a,ListTasks\n":                  "columns are _time, source, eventName. Export whole",
		"Event time,Event name\n":                                                          "Its columns are Event time, Event name",
		`{"Rows":[{"Data":[{"VarCharValue":"eventtime"},{"VarCharValue":"eventname"}]}]}`:  "columns are eventtime, eventname",
		`{"results":[[{"field":"host","value":"a"},{"field":"bytes","value":"1"}]],"n":1}`: "columns are host, bytes",
		"user," + secret + "\n":                                                            "none of the formats",
		"PAR1\x00":                                                                         "Parquet",
	} {
		path := filepath.Join(folder(t, map[string]string{"saved": text}), "saved")
		err := ReadFiles(t.Context(), []string{path}, Options{}, new(received).add)
		if said := fmt.Sprint(err); !strings.Contains(said, want) || strings.Contains(said, secret) {
			t.Errorf("%s gives %q, want %q", text, said, want)
		}
	}
}
