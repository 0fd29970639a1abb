package trail

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func ecsRecord(action, members string) string {
	return `{"eventTime":"2026-03-14T09:00:00Z","eventSource":"ecs.amazonaws.com","eventName":"` + action + `",` + members + `}`
}

func TestRunTaskLaunches(t *testing.T) {
	const (
		fargateRequest = `"requestParameters":{"count":4,"launchType":"FARGATE"}`
		throttled      = `"errorCode":"ThrottlingException",`
		rejected       = `"errorCode":"ClientException",`
	)
	strategy := func(count int, items string) string {
		return fmt.Sprintf(`"requestParameters":{"count":%d,"capacityProviderStrategy":[%s]}`, count, items)
	}
	for name, test := range map[string]struct {
		members string
		want    model.Launch
		other   model.OtherLimit
	}{
		"the response wins": {
			members: fargateRequest + `,"responseElements":{"tasks":[{"taskArn":"a","launchType":"FARGATE","createdAt":1.5},` +
				`{"taskArn":"b","launchType":"FARGATE","capacityProviderName":"FARGATE_SPOT"}]}`,
			want: model.Launch{Known: true, Fargate: true, OnDemand: 1, Spot: 1, Tasks: []model.Task{{ARN: "a"}, {ARN: "b", Spot: true}}},
		},
		"EC2": {members: `"responseElements":{"tasks":[{"taskArn":"a","launchType":"EC2"}]}`, want: model.Launch{Known: true}},
		"at the vCPU quota": {
			members: `"responseElements":{"tasks":[],"failures":[{"reason":"You've reached the limit on the number of vCPUs you can run concurrently"}]}`,
			want:    model.Launch{Known: true, Fargate: true}, other: model.VCPUQuota,
		},
		"no response":      {members: fargateRequest, want: model.Launch{Known: true, Fargate: true, OnDemand: 4}},
		"omitted response": {members: fargateRequest + `,"responseElements":{"omitted":true}`, want: model.Launch{Known: true, Fargate: true, OnDemand: 4}},
		"no count":         {members: `"requestParameters":{"launchType":"FARGATE"}`, want: model.Launch{Known: true, Fargate: true, OnDemand: 1}},
		"count as text":    {members: `"requestParameters":{"count":"3","launchType":"FARGATE"}`, want: model.Launch{Known: true, Fargate: true, OnDemand: 3}},
		"default strategy": {members: `"requestParameters":{"count":2}`},
		"base and weight": {
			members: strategy(10, `{"capacityProvider":"FARGATE_SPOT","weight":3},{"capacityProvider":"FARGATE","base":2,"weight":1}`),
			want:    model.Launch{Known: true, Fargate: true, OnDemand: 4, Spot: 6},
		},
		"no weight":                {members: strategy(3, `{"capacityProvider":"FARGATE_SPOT"}`), want: model.Launch{Known: true, Fargate: true, Spot: 3}},
		"own provider":             {members: strategy(3, `{"capacityProvider":"asg","weight":1}`), want: model.Launch{Known: true}},
		"throttled":                {members: throttled + fargateRequest, want: model.Launch{Known: true, Fargate: true, OnDemand: 4}},
		"throttled, no parameters": {members: throttled + `"requestParameters":null`},
		"rejected":                 {members: rejected + fargateRequest, want: model.Launch{Known: true, Fargate: true}},
		"rejected, no parameters":  {members: rejected + `"requestParameters":null`, want: model.Launch{Known: true}},
		"EC2's throttle": {
			members: `"errorCode":"InvalidParameterException","errorMessage":"Rate exceeded (ErrorCode: Throttling)",` + fargateRequest,
			want:    model.Launch{Known: true, Fargate: true}, other: model.DownstreamThrottle,
		},
	} {
		if c := onlyCall(t, ecsRecord(runTask, test.members)); !reflect.DeepEqual(c.Launch, test.want) || c.Other != test.other {
			t.Errorf("%s: got %+v and %q, want %+v and %q", name, c.Launch, c.Other, test.want, test.other)
		}
	}
}

func TestRecordMembers(t *testing.T) {
	c := onlyCall(t, ecsRecord("DescribeServices", `"userIdentity":{"accountId":"2"},"eventID":"new","requestID":"r",`+
		`"requestParameters":{"cluster":"arn:aws:ecs:us-east-1:2:cluster/prod","services":["a","b"],"count":"odd"},`+
		`"addendum":{"reason":"UPDATED_DATA","originalEventID":"old"}`))
	want := model.Call{
		Time: testStart, Target: model.Target{Account: "2"}, Action: "DescribeServices", Outcome: model.Succeeded,
		EventID: "old", RequestID: "r", Cluster: "prod", Items: 2,
	}
	if !reflect.DeepEqual(c, want) {
		t.Errorf("got %+v, want %+v", c, want)
	}
}

func TestWhatIsNoCall(t *testing.T) {
	for message, records := range map[string]int{
		ecsRecord("ListTasks", `"eventCategory":"NetworkActivity"`):                                                                         1,
		ecsRecord("ListTasks", `"eventCategory":"Insight"`):                                                                                 0,
		`{"eventTime":"2026-03-14T09:00:00Z","eventCategory":"Insight","insightDetails":{"eventSource":"ssm.amazonaws.com"}}`:               0,
		`{"eventTime":"2026-03-14T09:00:00Z","requestParameters":{"eventSource":"ecs.amazonaws.com"},"eventSource":"events.amazonaws.com"}`: 1,
		`{"detail-type":"EC2 Instance State-change Notification","source":"aws.ec2","time":"2026-03-14T09:00:00Z","detail":{}}`:             1,
		`{"Type":"ApiCall","Service":"ECS","Api":"ListTasks","Timestamp":1773478800000}`:                                                    0,
		`{"Type":"ApiCallAttempt","Service":"S3","Api":"GetObject","Timestamp":1773478800000}`:                                              1,
		`{"Type":"ApiCallAttempt","Service":"ECS","Api":"ListTasks","Timestamp":1773478800000,"SdkException":"ConnectionError"}`:            1,
		`{"order":17}`: 0, "hello": 0, "": 0,
	} {
		if b := Decode([]byte(message)); len(b.Calls) != 0 || b.Input != (model.Input{Records: records}) {
			t.Errorf("got %+v from %s", b, message)
		}
	}
	onlyCall(t, `{"requestParameters":{"eventSource":"sqs.amazonaws.com"},`+ecsRecord("ListTasks", `"eventID":"1"`)[1:])
}

func TestEvents(t *testing.T) {
	event := func(kind, resource, detail string) string {
		return `{"id":"e","detail-type":"` + kind + `","source":"aws.ecs","account":"1","region":"eu-west-1",` +
			`"time":"2026-03-14T09:00:00Z","resources":["` + resource + `"],"detail":{` + detail + `}}`
	}
	got := onlyCall(t, event(taskStateChange, "task/a", `"createdAt":"2026-03-14T08:00:00.5Z","launchType":"FARGATE",`+
		`"capacityProviderName":"FARGATE_SPOT","group":"service:web","clusterArn":"cluster/prod"`))
	want := model.Call{
		Kind: model.TaskEvent, Time: testStart, Created: testStart.Add(-time.Hour + time.Second/2), Precise: true, EventID: "e",
		Target: model.Target{Account: "1", Region: "eu-west-1"}, Caller: model.Caller{Principal: "service:web", Service: "ECS scheduler"},
		Cluster: "prod", Launch: model.Launch{Known: true, Spot: 1, Tasks: []model.Task{{ARN: "task/a", Spot: true}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	got = onlyCall(t, event(taskStateChange, "task/a", `"createdAt":"2026-03-14T08:00:00.5Z","launchType":"EC2"`))
	if !reflect.DeepEqual(got.Launch, model.Launch{Known: true}) {
		t.Errorf("an EC2 task launched %+v", got.Launch)
	}
	got = onlyCall(t, event(serviceAction, "arn:aws:ecs:eu-west-1:1:service/prod/web", `"eventName":"ECS_OPERATION_THROTTLED"`))
	if got.Kind != model.ServiceEvent || got.Other != model.SchedulerThrottled || got.Caller.Principal != "service:web" {
		t.Errorf("got %+v", got)
	}
}

func TestDatagramKeepsNoCredentials(t *testing.T) {
	message := []byte(`{"Version":1,"ClientId":"worker","Type":"ApiCallAttempt","Service":"ECS","Api":"RunTask","Timestamp":1773478800250,` +
		`"UserAgent":"Boto3/1.35.0","AccessKey":"AKIAEXAMPLE","SessionToken":"secret","Region":"us-east-1","HttpStatusCode":400,` +
		`"XAmznRequestId":"r","AwsException":"ThrottlingException","AwsExceptionMessage":"Rate exceeded"}`)
	got := Decode(message).Calls
	clear(message) // as a listener reuses its buffer
	want := []model.Call{{
		Time: testStart.Add(250 * time.Millisecond), Precise: true, Target: model.Target{Region: "us-east-1"}, Action: runTask,
		Outcome: model.Throttled, RequestID: "r", Caller: model.Caller{Principal: "worker", Tool: "Boto3"},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCallerNames(t *testing.T) {
	const role = "arn:aws:sts::1:assumed-role/"
	taskID := strings.Repeat("0f", 16)
	for _, test := range []struct {
		id            identity
		name, session string
	}{
		{identity{ARN: role + "traefik/" + taskID, UserAgent: "aws-sdk-go-v2/1.30.0 os/linux"}, "traefik (aws-sdk-go)", taskID},
		{identity{ARN: role + "ci/s", Issuer: "arn:aws:iam::1:role/team/ci", UserAgent: "APN/1.0 HashiCorp/1.0 Terraform/1.9 aws-sdk-go/1"}, "ci (Terraform)", "s"},
		{identity{ARN: role + "xp/s", UserAgent: "Terraform/1.5 crossplane-provider-aws/v1"}, "xp (Crossplane)", "s"},
		{identity{ARN: role + "mwaa/s", UserAgent: "Boto3/1.35 Botocore/1.35 Airflow/2.10"}, "mwaa (Airflow)", "s"},
		{identity{ARN: role + "cd/s", UserAgent: "spinnaker-user/a, aws-sdk-java/1.12"}, "cd (Spinnaker)", "s"},
		{identity{ARN: role + "host/i-0123456789abcdef0", UserAgent: "Amazon ECS Agent - v1.80"}, "host (ECS agent)", "i-0123456789abcdef0"},
		{identity{ARN: role + "fn/fn", UserAgent: "aws-sdk-nodejs/2.1 linux/v18"}, "fn (aws-sdk-nodejs)", "fn"},
		{identity{ARN: role + "AWSReservedSSO_Admin_0a/kim", UserAgent: awsInternal, InvokedBy: awsInternal, FromConsole: true}, "AWSReservedSSO_Admin_0a/kim (AWS console)", "kim"},
		{identity{Type: "IAMUser", UserName: "ops", InvokedBy: "cloudformation.amazonaws.com", UserAgent: "cloudformation.amazonaws.com"}, "ops via CloudFormation", ""},
		{identity{Type: "AWSService", InvokedBy: "new.amazonaws.com"}, "new.amazonaws.com", ""},
		{identity{Type: "Root", ARN: "arn:aws:iam::1:root", UserAgent: "aws-cli/2.1 Botocore/2"}, "root (AWS CLI)", ""},
		{identity{UserName: taskID}, "unnamed sessions", taskID},
		{identity{UserName: "i-0123456789abcdef0"}, "instance sessions", "i-0123456789abcdef0"},
		{identity{UserName: "botocore-session-17"}, "botocore-session-*", "botocore-session-17"},
		{identity{UserName: "aws-go-sdk-1773478800000000000"}, "aws-go-sdk-*", "aws-go-sdk-1773478800000000000"},
		{identity{UserName: "deploy-2"}, "deploy-2", ""},
		{identity{}, "unknown caller", ""},
	} {
		if caller, session := test.id.caller(); caller.Name() != test.name || session != test.session {
			t.Errorf("%+v is %q with session %q, want %q with %q", test.id, caller.Name(), session, test.name, test.session)
		}
	}
}
