package record_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/record"
	"github.com/headroom/headroom/model"
)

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
		"no response":           {members: fargateRequest, want: model.Launch{Known: true, Fargate: true, OnDemand: 4}},
		"omitted response":      {members: fargateRequest + `,"responseElements":{"omitted":true}`, want: model.Launch{Known: true, Fargate: true, OnDemand: 4}},
		"no count":              {members: `"requestParameters":{"launchType":"FARGATE"}`, want: model.Launch{Known: true, Fargate: true, OnDemand: 1}},
		"count as text":         {members: `"requestParameters":{"count":"3","launchType":"FARGATE"}`, want: model.Launch{Known: true, Fargate: true, OnDemand: 3}},
		"padded, in lower case": {members: `"requestParameters":{"launchType":" fargate "}`, want: model.Launch{Known: true, Fargate: true, OnDemand: 1}},
		"Spot, in lower case":   {members: strategy(2, `{"capacityProvider":"fargate_spot"}`), want: model.Launch{Known: true, Fargate: true, Spot: 2}},
		"managed instances":     {members: `"requestParameters":{"launchType":"MANAGED_INSTANCES"}`, want: model.Launch{Known: true}},
		"a strange launch type": {members: `"requestParameters":{"launchType":"FARGATE."}`},
		"a strange one in the response": {
			members: fargateRequest + `,"responseElements":{"tasks":[{"taskArn":"a","launchType":"?"},{"taskArn":"b","launchType":"EC2"}]}`,
			want:    model.Launch{Known: true, Fargate: true, OnDemand: 4},
		},
		"a task on a provider of the user's": {
			members: `"responseElements":{"tasks":[{"taskArn":"a","capacityProviderName":"asg"}]}`, want: model.Launch{Known: true},
		},
		"a response in lower case": {
			members: `"responseElements":{"tasks":[{"launchType":"ec2"},{"launchType":"fargate"},{"capacityProviderName":"fargate_spot"}]}`,
			want:    model.Launch{Known: true, Fargate: true, OnDemand: 1, Spot: 1},
		},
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
		if c := onlyCall(t, ecsRecord(record.RunTask, test.members)); !reflect.DeepEqual(c.Launch, test.want) || c.Other != test.other {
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
		EventID: "old", RequestID: "r", Cluster: "prod", Items: 2, Resource: c.Resource,
	}
	if !reflect.DeepEqual(c, want) {
		t.Errorf("got %+v, want %+v", c, want)
	}
}

func TestEvents(t *testing.T) {
	got := onlyCall(t, ecsEvent("ECS Task State Change", "task/a", `"createdAt":"2026-03-14T08:00:00.5Z","launchType":"FARGATE",`+
		`"capacityProviderName":"FARGATE_SPOT","group":"service:web","clusterArn":"cluster/prod"`))
	want := model.Call{
		Kind: model.TaskEvent, Time: testStart, Created: testStart.Add(-time.Hour + time.Second/2), Precise: true, EventID: "e",
		Target: model.Target{Account: "1", Region: "eu-west-1"}, Caller: model.Caller{Principal: "service:web", Service: "ECS scheduler"},
		Cluster: "prod", Launch: model.Launch{Known: true, Spot: 1, Tasks: []model.Task{{ARN: "task/a", Spot: true}}},
		Attempt: &model.Attempt{Group: "service:web", TaskIDs: []string{"a"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	got = onlyCall(t, ecsEvent("ECS Task State Change", "task/a", `"createdAt":"2026-03-14T08:00:00.5Z","launchType":"EC2"`))
	if !reflect.DeepEqual(got.Launch, model.Launch{Known: true}) {
		t.Errorf("an EC2 task launched %+v", got.Launch)
	}
	got = onlyCall(t, ecsEvent("ECS Service Action", "arn:aws:ecs:eu-west-1:1:service/prod/web", `"eventName":"ECS_OPERATION_THROTTLED"`))
	if got.Kind != model.ServiceEvent || got.Other != model.SchedulerThrottled || got.Caller.Principal != "service:web" {
		t.Errorf("got %+v", got)
	}
}

func TestAServiceWithTooManyLaunchesIsRefusedWhole(t *testing.T) {
	d, task := decode.ForMessage(), "(task "+strings.Repeat("a", 32)+")"
	err := d.Described(`{"createdAt":1773478800,"message":"(service web) has started ` + strings.Repeat(task, record.MaxServiceCalls+1) + `"}`)
	if err == nil || errors.Is(err, decode.ErrUnrelated) || d.Found() > 0 {
		t.Errorf("got %v, with %d found", err, d.Found())
	}
}
