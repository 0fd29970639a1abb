package model_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const ssmReason = "ResourceInitializationError: unable to pull secrets or registry auth: unable to retrieve secrets from ssm: " +
	"service call has been retried 5 time(s): ThrottlingException: Rate exceeded, request id: 0a0a0a0a-1111-2222-3333-44444444444%d"

const s3Reason = "ResourceInitializationError: failed to download env files: SlowDown: Please reduce your request rate."

func taskID(group string, i int) string { return fmt.Sprintf("%016x%016x", len(group), i) }

// taskEvents returns an event for each of n Fargate tasks of a service.
func taskEvents(n int, service string, created, sent float64) []model.Call {
	return edited(make([]model.Call, n), func(i int, c *model.Call) {
		id := taskID(service, i)
		*c = model.Call{
			Kind: model.TaskEvent, Time: at(sent), Created: at(created), Target: sim.Target, EventID: fmt.Sprint(id, "@", sent),
			Caller:  model.Caller{Principal: "service:" + service},
			Launch:  model.Launch{Known: true, OnDemand: 1, Tasks: []model.Task{{ARN: "task/" + id}}},
			Attempt: &model.Attempt{Group: "service:" + service, TaskIDs: []string{id}},
		}
	})
}

func failedFor(reason string, events []model.Call) []model.Call {
	return edited(events, func(i int, c *model.Call) {
		c.Attempt.Failed, c.Attempt.Reason = true, strings.ReplaceAll(reason, "%d", fmt.Sprint(i%10))
	})
}

func to(service string, batch []model.Call) []model.Call {
	return edited(batch, func(_ int, c *model.Call) { c.Service = service })
}

func byECS(batch []model.Call) []model.Call {
	return edited(batch, func(_ int, c *model.Call) { c.Caller = model.Caller{Principal: "AWSServiceRoleForECS", Service: "ECS"} })
}

// interfaces returns the calls that make the network interfaces of a service's first n tasks.
func interfaces(n int, service string, seconds float64) []model.Call {
	return edited(byECS(to("ec2", calls(n, "CreateNetworkInterface", seconds))), func(i int, c *model.Call) {
		c.EventID, c.Attempt = "interface-"+taskID(service, i), &model.Attempt{TaskIDs: []string{taskID(service, i)}}
	})
}

func serviceEvents(n int, name, reason string, seconds float64) []model.Call {
	return edited(calls(n, name, seconds), func(_ int, c *model.Call) {
		c.Kind, c.Other = model.ServiceEvent, model.ClassifyReason(name+" "+reason)
		c.Attempt = &model.Attempt{Group: "service:web", Reason: reason, Refused: name == "SERVICE_TASK_PLACEMENT_FAILURE"}
	})
}

func refusedRunTasks(n int, reason string, seconds float64) []model.Call {
	return edited(runTasks(n, 0, 0, seconds), func(_ int, c *model.Call) {
		c.Other, c.Attempt = model.ClassifyReason(reason), &model.Attempt{Group: "family:job", Refused: true, Reason: reason}
	})
}

// scaleOut is 12 tasks of checkout, of which SSM's throttles stop 8.
func scaleOut() []model.Call {
	started := edited(taskEvents(12, "checkout", 10, 40)[8:], func(i int, c *model.Call) {
		c.Attempt.Started, c.Attempt.Pull = at(30+float64(2*i)), span(15, 20)
	})
	return slices.Concat(
		taskEvents(12, "checkout", 10, 11), failedFor(ssmReason, taskEvents(8, "checkout", 10, 50)), failedFor(ssmReason, taskEvents(8, "checkout", 10, 70)), started,
		withIDs("ok", to("ssm", calls(40, "GetParameters", 20))), withIDs("no", to("ssm", throttled(calls(21, "GetParameters", 20)))),
		withIDs("later", to("ssm", throttled(calls(99, "GetParameters", 200)))), interfaces(12, "checkout", 13),
	)
}

func TestLostLaunchesLeadAndAreTiedToTheThrottlesOfTheSameSeconds(t *testing.T) {
	s := snapshotOf(scaleOut())
	equal(t, "state", s.State, model.StateAtRisk)
	says(t, s.Verdict, "8 of checkout's tasks failed to start: SSM throttled GetParameters 21 times, at 61 calls a second against a limit of 40", "higher throughput")
	g := s.Boards[0].Launches[0]
	equal(t, "launched, started, failed", [3]int{g.Launched, g.Started, g.Failed}, [3]int{12, 4, 8})
	between(t, "median start", g.Start.P50.Value, 22, 24)
	between(t, "95th start", g.Start.P95.Value, 24, 26)
	equal(t, "pull", g.Pull.P50.Value, 5)
	equal(t, "reasons", len(g.Reasons), 1)
	equal(t, "limit, without SSM's own refusals", s.Boards[0].OtherLimits[0], model.OtherLimitCount{
		Kind: model.SecretsThrottle, Count: 8, Advice: g.Reasons[0].Advice,
		What: "SSM throttled the reading of parameters", Example: g.Reasons[0].Example,
	})
	equal(t, "launches, each once", bucket(t, s, quotas.FargateOnDemand).Demand, 12)
	equal(t, "a replay opens at", s.Worst, at(51))

	before := mirrorOf(scaleOut()).Snapshot(model.View{Window: span(0, 45)})
	equal(t, "failed before they did", before.Boards[0].Launches[0].Failed, 0)
	equal(t, "started before most did", mirrorOf(scaleOut()).Snapshot(model.View{Window: span(0, 32)}).Boards[0].Launches[0].Started, 1)
	equal(t, "state before", before.State, model.StateOK)
	after := mirrorOf(scaleOut()).Snapshot(model.View{Window: span(45, 201)})
	equal(t, "failed in a window that misses their creation", after.Boards[0].Launches[0].Failed, 8)
}

func TestLaunchesDoNotDependOnOrderOrRepeats(t *testing.T) {
	all := slices.Concat(scaleOut(), interfaces(30, "unclaimed", 90), withIDs("run", refusedRunTasks(3, "RESOURCE:MEMORY", 5)))
	want := snapshotOf(all).Boards
	for seed := range uint64(10) {
		shuffled := slices.Concat(all, all)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(shuffled), reflect.Swapper(shuffled))
		m := model.New(model.Options{})
		for batch := range slices.Chunk(shuffled, 150) {
			m.Add(model.Batch{Calls: batch})
			m.Snapshot(model.View{ChartSpan: time.Minute})
		}
		got := m.Snapshot(model.View{}).Boards
		if !reflect.DeepEqual(got[0].Launches, want[0].Launches) || !reflect.DeepEqual(got[0].OtherServices, want[0].OtherServices) ||
			got[0].Verdict != want[0].Verdict || got[0].Bucket(quotas.FargateOnDemand).Demand != 42 {
			t.Fatalf("seed %d:\n got %+v\nwant %+v", seed, got[0], want[0])
		}
	}
}

func TestWhatIsNextToECSSetsTheState(t *testing.T) {
	for name, c := range map[string]struct {
		calls []model.Call
		state model.State
		says  string
	}{
		"a refused RunTask":           {refusedRunTasks(2, "RESOURCE:MEMORY", 5), model.StateAtRisk, "2 RunTask requests for job were refused: no container instance had room"},
		"a refused placement":         {serviceEvents(3, "SERVICE_TASK_PLACEMENT_FAILURE", "RESOURCE:FARGATE", 5), model.StateAtRisk, "3 placements for web failed: Fargate had no capacity"},
		"a failure that is no limit":  {failedFor("Exec format error in step %d", taskEvents(4, "web", 1, 9)), model.StateOK, "4 of web's tasks failed to start, last at 09:00:09 UTC, for a reason that is not a known limit: “Exec format error in step 0”"},
		"a throttle at another step":  {failedFor(s3Reason, taskEvents(4, "web", 1, 9)), model.StateAtRisk, "4 of web's tasks failed to start: a call that ECS needed was throttled (other-throttle"},
		"a refusal for such a one":    {refusedRunTasks(2, "Volume: ThrottlingException", 5), model.StateAtRisk, "2 RunTask requests for job were refused: a call that"},
		"such words in a mere event":  {serviceEvents(1, "SERVICE_DEPLOYMENT_FAILED", "Hook: ThrottlingException", 5), model.StateOK, "ECS reported trouble once: a call that ECS needed was throttled"},
		"another service's throttles": {to("lambda", throttled(calls(5, "ListFunctions", 5))), model.StateOK, "lambda throttled ListFunctions 5 times for app"},
		"Cloud Map and the scheduler": {serviceEvents(1, "SERVICE_DISCOVERY_OPERATION_THROTTLED", "", 5), model.StateOK, "Cloud Map throttled the service scheduler once"},
		"somebody and the scheduler":  {serviceEvents(1, "", "operations are being throttled", 5), model.StateOK, "does not say whether ECS, EC2 or Cloud Map"},
		"ECS and the scheduler":       {serviceEvents(2, "ECS_OPERATION_THROTTLED", "", 5), model.StateThrottled, "No bucket was seen to be empty"},
	} {
		s := snapshotOf(calls(1, "ListTasks", 0), c.calls)
		equal(t, name, s.State, c.state)
		says(t, s.Verdict, c.says)
		only := model.New(model.Options{Only: []quotas.ID{"cluster-resource-read"}})
		only.Add(model.Batch{Calls: slices.Concat(calls(1, "ListTasks", 0), c.calls)})
		equal(t, name+", for one bucket", only.Snapshot(model.View{}).State, model.StateOK)
	}
}

func TestAnotherLimitRunsFromItsFirstErrorToItsLast(t *testing.T) {
	const hub, public = "CannotPullContainerError: you have reached your pull rate limit", "CannotPullContainerError: public.ecr.aws: Too Many Requests"
	for _, first := range []string{hub, public} {
		board := snapshotOf(
			serviceEvents(9, "a", hub, 40), serviceEvents(1, "a", first, 20), serviceEvents(2, "b", public, 70), serviceEvents(1, "a", ssmReason, 5),
		).Boards[0]
		equal(t, "registries", board.OtherLimitSpans[model.RegistryThrottle], span(20, 71))
		equal(t, "secrets", board.OtherLimitSpans[model.SecretsThrottle], span(5, 6))
	}
}

func TestCausesOfOneKindKeepTheirOwnAdvice(t *testing.T) {
	for _, c := range []struct{ larger, smaller, largerAdvice, smallerAdvice, what string }{
		{"operations are being throttled", "operations are being throttled on service discovery", "does not say", "retries Cloud Map", "the service scheduler was throttled"},
		{
			"CannotPullContainerError: you have reached your pull rate limit", "CannotPullContainerError: public.ecr.aws: Too Many Requests",
			"Log in to Docker Hub", "private ECR", "Docker Hub's pull rate limit was reached",
		},
	} {
		board := snapshotOf(serviceEvents(3, "", c.larger, 5), serviceEvents(2, "", c.smaller, 6)).Boards[0]
		reasons := board.Launches[0].Reasons
		if len(reasons) != 2 || reasons[0].Count != 3 || reasons[1].Count != 2 || reasons[1].Example != c.smaller {
			t.Errorf("the reasons are %+v", reasons)
			continue
		}
		says(t, reasons[0].Advice, c.largerAdvice)
		says(t, reasons[1].Advice, c.smallerAdvice)
		want := model.OtherLimitCount{
			Kind: reasons[0].Kind, Count: 5, Advice: reasons[0].Advice, What: c.what, Example: c.larger, MayBeOwnRate: reasons[0].Kind == model.SchedulerThrottled,
		}
		if len(board.OtherLimits) != 1 || board.OtherLimits[0] != want {
			t.Errorf("the limits are %+v, want only %+v", board.OtherLimits, want)
		}
	}
}

func TestTheVerdictTellsOfEveryLimitThatCostNoLaunch(t *testing.T) {
	const unnamed, cloudMap = "operations are being throttled", "operations are being throttled on service discovery"
	failed := func(action string, kind model.OtherLimit) []model.Call {
		call := calls(1, action, 8)
		call[0].Outcome, call[0].Other = model.Failed, kind
		return call
	}
	for _, c := range []struct {
		besides [][]model.Call
		want    string
	}{
		{nil, "at once. No ECS rate limit"},
		{[][]model.Call{serviceEvents(2, "", cloudMap, 6)}, "at once. Also, Cloud Map throttled the service scheduler. No ECS"},
		{
			[][]model.Call{serviceEvents(2, "", cloudMap, 6), failed("CreateService", model.DownstreamThrottle), failed("UpdateService", model.DownstreamThrottle)},
			"(and 1 more limit).",
		},
	} {
		says(t, snapshotOf(append(c.besides, calls(1, "ListTasks", 1), serviceEvents(3, "", unnamed, 5))...).Verdict, "throttled 3 times", c.want)
	}
}

func TestOtherLimitsComeInOrderOfTheirWholeCount(t *testing.T) {
	limits := snapshotOf(serviceEvents(4, "", "RESOURCE:MEMORY", 5), serviceEvents(3, "", "operations are being throttled", 6),
		serviceEvents(2, "", "operations are being throttled on service discovery", 7)).Boards[0].OtherLimits
	if len(limits) != 2 || limits[0].Kind != model.SchedulerThrottled || limits[1].Count != 4 {
		t.Errorf("the limits are %+v", limits)
	}
}

func TestARefusalIsTiedOnlyToThrottlesJustBeforeIt(t *testing.T) {
	for throttledAt, tied := range map[float64]bool{10: false, 20: true, 40: false} {
		s := snapshotOf(refusedRunTasks(2, "Request limit exceeded", 30), byECS(to("ec2", throttled(calls(5, "DescribeSubnets", throttledAt)))))
		equal(t, fmt.Sprint("tied to throttles at ", throttledAt), strings.Contains(s.Verdict, "EC2 throttled ECS's DescribeSubnets 5 times"), tied)
	}
}

func TestTasksWithNoNamesAreLaunchedOnce(t *testing.T) {
	launched := func(s *model.Snapshot) (n int) {
		for _, g := range s.Boards[0].Launches {
			n += g.Launched
		}
		return n
	}
	equal(t, "by the request", launched(snapshotOf(runTasks(2, 3, 0, 0))), 6)
	equal(t, "beside their events", launched(snapshotOf(runTasks(2, 3, 0, 0), taskEvents(6, "web", 0, 1))), 6)
}

func TestLossesThatAreLongOverFollowWhatIsGoingOn(t *testing.T) {
	old, recent := refusedRunTasks(9, "RESOURCE:CPU", 0), failedFor("You have reached your pull rate limit", taskEvents(2, "web", 900, 910))
	says(t, snapshotOf(old, recent).Verdict, "2 of web's tasks failed", "Limits also stopped 9 more launches (host-capacity)")
	later := snapshotOf(old, recent, calls(100, "ListServices", 1800), throttled(calls(50, "ListServices", 1800)))
	says(t, later.Verdict, "Service read throttled", "2 of web's tasks failed", "Limits also stopped 9 more launches")
	for lead, sweepAt := range map[string]float64{"9 RunTask requests": 60, "Service read throttled": 900} {
		s := snapshotOf(old, calls(100, "ListServices", sweepAt), throttled(calls(50, "ListServices", sweepAt)))
		if s.State != model.StateThrottled || !strings.HasPrefix(s.Verdict, lead) {
			t.Errorf("%s, want it to lead with %q: %s", s.State, lead, s.Verdict)
		}
	}
}

func TestTheSchedulersThrottlesBelongToTheBucketThatWasEmpty(t *testing.T) {
	launches := slices.Concat(taskEvents(40, "a", 10, 11), taskEvents(40, "bb", 10, 11), taskEvents(40, "ccc", 10, 11))
	s := snapshotOf(launches, calls(99, "ListServices", 10), serviceEvents(7, "ECS_OPERATION_THROTTLED", "", 12))
	in, b := onlyIncident(t, s), bucket(t, s, quotas.FargateOnDemand)
	equal(t, "incident", fmt.Sprint(in.Bucket, " ", in.Throttled, " ", len(s.Timeline)), "fargate-on-demand 7 1")
	equal(t, "bucket", fmt.Sprint(b.State, " ", b.Observed.Value, " ", b.FitNote), "throttled 7 ")
	says(t, s.Verdict, "3 services emptied Fargate on-demand with 120 tasks", "still going on at "+at(12).Format("15:04:05"))

	nearlyEmpty := snapshotOf(taskEvents(100, "a", 10, 11), calls(130, "ListServices", 10), serviceEvents(1, "ECS_OPERATION_THROTTLED", "", 12))
	equal(t, "beside an emptier bucket of calls", onlyIncident(t, nearlyEmpty).Bucket, quotas.FargateOnDemand)
	estimated := snapshotOf(interfaces(150, "web", 10), serviceEvents(1, "ECS_OPERATION_THROTTLED", "", 12))
	equal(t, "state, when launches are estimated", fmt.Sprint(estimated.State, " ", bucket(t, estimated, quotas.FargateOnDemand).State), "throttled at-risk")

	later := snapshotOf(launches, serviceEvents(1, "ECS_OPERATION_THROTTLED", "", 50))
	equal(t, "state, when the bucket had refilled", fmt.Sprint(later.State, " ", bucket(t, later, quotas.FargateOnDemand).State), "throttled at-risk")
}

func TestUnclaimedNetworkInterfacesAreEstimatedLaunches(t *testing.T) {
	notOnDemand := func(launch model.Launch) []model.Call {
		return edited(taskEvents(150, "web", 8, 9), func(_ int, c *model.Call) { c.Launch = launch })
	}
	byRunTask := edited(runTasks(150, 0, 0, 8), func(i int, c *model.Call) {
		c.Time, c.Attempt = at(float64(i/15)), &model.Attempt{TaskIDs: []string{taskID("web", i)}}
	})
	onHosts := edited(to("ecr", calls(150, "BatchGetImage", 15)), func(i int, c *model.Call) { c.Caller.Tool, c.Session = "ECS agent", taskID("web", i) })
	for name, c := range map[string]struct {
		claims    []model.Call
		estimated int
	}{
		"nothing": {nil, 150}, "some events": {taskEvents(20, "web", 8, 9), 130}, "RunTask": {byRunTask, 0},
		"events on EC2": {notOnDemand(model.Launch{Known: true}), 0}, "events on Spot": {notOnDemand(model.Launch{Known: true, Spot: 1}), 0},
		"the hosts' agents": {onHosts, 0},
	} {
		s := snapshotOf(calls(1, "ListTasks", 0), interfaces(150, "web", 10), c.claims)
		b := bucket(t, s, quotas.FargateOnDemand)
		equal(t, "estimated, claimed by "+name, b.EstimatedLaunches, c.estimated)
		if c.estimated == 0 {
			equal(t, "demand, claimed by "+name, b.Demand, 0)
			continue
		}
		equal(t, "bucket", fmt.Sprint(b.Demand, " ", b.State, " ", b.Fit, " ", len(s.Timeline)), "150 at-risk untested 0")
		says(t, s.Verdict, "upper bound", "undocumented")
	}
}

func TestOtherServicesAreCountedApart(t *testing.T) {
	s := snapshotOf(
		calls(1, "ListServices", 0), to("servicediscovery", throttled(calls(3, "ListServices", 1))),
		to("ssm", calls(20, "GetParameter", 2)), to("ssm", calls(15, "GetParameters", 2)), to("logs", calls(39, "CreateLogStream", 2)),
		byECS(to("ec2", calls(30, "CreateNetworkInterface", 3))), byECS(to("elasticloadbalancing", calls(30, "RegisterTargets", 3))),
		to("elasticloadbalancing", calls(2, "RegisterTargets", 3)),
	)
	var got []string
	for _, u := range s.Boards[0].OtherServices {
		got = append(got, fmt.Sprint(u.Action, " ", u.Throttled, u.Calls.Value, u.Peak.Value, u.Limit.Value, u.Near))
	}
	want := []string{
		"ListServices 3 0 0 0 false", "CreateLogStream 0 39 39 50 false", "RegisterTargets 0 32 2 4 false",
		"CreateNetworkInterface 0 30 30 0 false", "GetParameter 0 20 20 40 true", "GetParameters 0 15 15 40 true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	equal(t, "ECS's ListServices", fmt.Sprint(bucket(t, s, "service-read").Demand, " ", s.State), "1 ok")
	equal(t, "warnings", len(s.Warnings), 1)
	says(t, s.Warnings[0], "35 calls a second, and the published limit is 40")
}

func TestAnExportOfOtherServicesSaysNothingOfECS(t *testing.T) {
	s := snapshotOf(to("ssm", throttled(calls(3, "GetParameters", 0))), to("ssm", calls(1, "GetParameters", 600)))
	equal(t, "state", s.State, model.StateUnknown)
	says(t, s.Verdict, "SSM throttled GetParameters 3 times")
}

func TestReasonsStayTextAndObeyRedaction(t *testing.T) {
	reason := "\x1b[2J arn:aws:sts::123456789012:assumed-role/exec/kim may not get https://bob:hunter2@host/layer?X-Amz-Signature=abc123 " + strings.Repeat("é", 600)
	example := mirrorOf(failedFor(reason, taskEvents(1, "web", 0, 1))).Snapshot(model.View{Privacy: model.Redact}).Boards[0].Launches[0].Reasons[0].Example
	for _, secret := range []string{"\x1b", "123456789012", "kim", "hunter2", "abc123"} {
		equal(t, "shows "+secret, strings.Contains(example, secret), false)
	}
	between(t, "bytes", float64(len(example)), 400, model.MaxReason+20)
}

func TestALongRunForgetsOldLaunches(t *testing.T) {
	m := mirrorOf(scaleOut())
	m.Expire(at(3600))
	s := m.Snapshot(model.View{})
	says(t, s.Verdict, "8 of checkout's tasks failed to start: SSM throttled GetParameters 21 times (")
	equal(t, "a peak from minutes alone", s.Boards[0].OtherServices[0].Peak.Known(), false)
	m.Add(model.Batch{Calls: calls(1, "ListTasks", 90_000)})
	m.Expire(at(90_001))
	equal(t, "groups", len(m.Snapshot(model.View{}).Boards[0].Launches), 0)
	equal(t, "matches", len(m.Find(taskID("checkout", 1), model.MaskPeople)), 0)
}

func TestALossIsNotTiedToThrottlesOfUnrelatedActions(t *testing.T) {
	lost := failedFor("Timeout waiting for network interface provisioning to complete", taskEvents(3, "web", 10, 20))
	refused := func(action string) []model.Call { return to("ec2", throttled(calls(9, action, 15))) }
	for name, c := range map[string]struct {
		calls []model.Call
		tied  bool
	}{
		"a backup's":         {refused("DescribeSnapshots"), false},
		"on the path":        {refused("CreateNetworkInterface"), true},
		"ECS's own look-ups": {byECS(refused("DescribeSubnets")), true},
	} {
		equal(t, name, strings.Contains(snapshotOf(lost, c.calls).Verdict, "failed to start: EC2 throttled"), c.tied)
	}
}

func TestALossOfSecretsIsTiedToKMS(t *testing.T) {
	s := snapshotOf(failedFor(ssmReason, taskEvents(3, "web", 10, 20)), to("kms", throttled(calls(9, "Decrypt", 15))))
	says(t, s.Verdict, "failed to start: KMS throttled Decrypt")
}

func TestOneLossToALimitDoesNotHideTheOtherFailures(t *testing.T) {
	limited, broken := failedFor(ssmReason, taskEvents(1, "web", 10, 20)), failedFor("No such image", taskEvents(30, "checkout", 10, 20))
	says(t, snapshotOf(limited, broken).Verdict, "1 of web's tasks", "30 more launches failed, but not because of a known limit")
	says(t, snapshotOf(limited, broken, overflow(55, 9, "ListClusters", 15)).Verdict, "30 more launches failed, but not because of a known limit")
}

func TestInterfacesThatEC2HadNoAddressForAreNamed(t *testing.T) {
	failed := edited(interfaces(5, "web", 10), func(_ int, c *model.Call) {
		c.Outcome, c.Other, c.Attempt = model.Failed, model.SubnetFull, &model.Attempt{Reason: "Client.InsufficientFreeAddressesInSubnet"}
	})
	s := snapshotOf(failed, calls(1, "ListTasks", 0))
	says(t, s.Verdict, "5 CreateNetworkInterface calls failed", "subnet-full")
	equal(t, "state, as ECS may try again", s.State, model.StateOK)
	equal(t, "calls to EC2", s.Boards[0].OtherServices[0].Calls.Value, 5)
}

func TestTheVerdictNamesTheLargestKindsAndCountsTheRest(t *testing.T) {
	const subnet = "InsufficientFreeAddressesInSubnet"
	s := snapshotOf(
		refusedRunTasks(9, "RESOURCE:CPU", 5), refusedRunTasks(5, "Capacity is unavailable", 5), refusedRunTasks(4, ssmReason, 5),
		refusedRunTasks(3, subnet, 5), failedFor(subnet, taskEvents(3, "web", 1, 9)),
		refusedRunTasks(2, s3Reason, 5), refusedRunTasks(1, "pull rate limit", 5),
	)
	says(t, s.Verdict, "9 RunTask requests", "Limits also stopped 18 more launches (subnet-full, no-capacity, secrets-throttle and 2 more kinds).")
}

func TestInstancesThatEC2WasSlowToLaunch(t *testing.T) {
	const told = "Unable to launch instance(s) for capacity provider pool. RequestLimitExceeded: Request limit exceeded."
	refused := func(action string, who model.Caller) []model.Call {
		return edited(to("ec2", throttled(calls(9, action, 4))), func(_ int, c *model.Call) { c.Caller = who })
	}
	role, service, own := model.Caller{Principal: "AWSServiceRoleForAutoScaling_pool"}, model.Caller{Service: "Auto Scaling"}, sim.Role("runners", "")
	placements := func(reason string) []model.Call { return serviceEvents(2, "SERVICE_TASK_PLACEMENT_FAILURE", reason, 5) }
	const larger = "fewer, larger steps"
	for _, c := range []struct {
		lost, refused []model.Call
		why, advice   string
	}{
		{placements(told), nil, "failed: EC2 throttled the launch of instances (other-throttle", larger},
		{placements(told), refused("RunInstances", role), "failed: EC2 throttled RunInstances 9 times (", larger},
		{placements(told), byECS(refused("CreateFleet", own)), "failed: EC2 throttled ECS's CreateFleet", larger},
		{placements(told), byECS(refused("DescribeSubnets", own)), "failed: EC2 throttled the launch", larger},
		{placements("RESOURCE:CPU"), refused("RunInstances", service), "had room, while EC2 throttled RunInstances 9 times for Auto Scaling (host-capacity", larger},
		{refusedRunTasks(2, "Tasks provisioning capacity limit exceeded.", 5), refused("CreateFleet", role), "in PROVISIONING, while EC2 throttled CreateFleet", larger},
		{placements("RESOURCE:CPU"), refused("RunInstances", own), "had room (host-capacity", "Add instances"},
	} {
		says(t, snapshotOf(c.lost, c.refused).Verdict, c.why, c.advice)
	}
}

func TestAQuotaAtAnyStepPutsTheAccountAtRisk(t *testing.T) {
	events := taskEvents(5, "web", 1, 9)
	s := snapshotOf(failedFor("No instance in Cloud Map: ResourceLimitExceeded", events[:3]), failedFor("No grant: LimitExceededException", events[3:]))
	equal(t, "state", s.State, model.StateAtRisk)
	says(t, s.Verdict, "3 of web's tasks failed to start: a quota", "other-quota")
	equal(t, "reasons", len(s.Boards[0].Launches[0].Reasons), 2)
}

// Readers choose between a task's reason and its containers' by this.
func TestALimitAtAnyStepIsClassified(t *testing.T) {
	equal(t, "a throttle", model.ClassifyReason(s3Reason), model.OtherThrottle)
	equal(t, "a quota", model.ClassifyReason("ResourceLimitExceeded"), "other-quota")
}

func TestALossIsTiedToTheCallsThatItsTasksMade(t *testing.T) {
	lost := func(reason string) []model.Call { return failedFor(reason, taskEvents(3, "web", 10, 20)) }
	refused := func(service, action string, n int) []model.Call { return to(service, throttled(calls(n, action, 15))) }
	grants := refused("kms", "CreateGrant", 50)
	says(t, snapshotOf(lost(ssmReason), grants).Verdict, "failed to start: SSM throttled")
	says(t, snapshotOf(lost("You have exceeded the rate at which you may call KMS"), grants).Verdict, "failed to start: KMS throttled CreateGrant")
	says(t, snapshotOf(lost(ssmReason), refused("ssm", "GetParameter", 50), refused("ssm", "GetParameters", 9)).Verdict, "SSM throttled GetParameters 9 times")
	says(t, snapshotOf(lost(ssmReason), refused("kms", "Decrypt", 50), refused("ssm", "GetParameter", 9)).Verdict, "SSM throttled GetParameter 9 times")
}

func TestTheCauseThatCostMostLeadsThoughItIsSpreadOverServices(t *testing.T) {
	s := snapshotOf(
		failedFor(ssmReason, taskEvents(4, "a", 1, 9)), failedFor(ssmReason, taskEvents(5, "bb", 1, 9)),
		failedFor("pull rate limit", taskEvents(6, "proxy", 1, 9)),
	)
	says(t, s.Verdict, "5 of bb's tasks", "higher throughput", "10 more launches (registry-throttle, secrets-throttle)")
}

func TestAnEventThatRepeatsALossIsNoSecondLoss(t *testing.T) {
	const reason = "toomanyrequests: You have reached your pull rate limit."
	s := snapshotOf(slices.Concat(
		failedFor(reason, taskEvents(3, "web", 1, 20)),
		serviceEvents(1, "SERVICE_DEPLOYMENT_FAILED", reason, 30),
		serviceEvents(2, "ECS_OPERATION_THROTTLED", "Operations are being throttled. Will try again later.", 40),
	))
	counted, lost := 0, map[model.OtherLimit]int{}
	for _, g := range s.Boards[0].Launches {
		for _, r := range g.Reasons {
			counted, lost[r.Kind] = counted+r.Count, lost[r.Kind]+r.Lost
		}
	}
	equal(t, "counted", counted, 6)
	equal(t, "lost to the registry", lost[model.RegistryThrottle], 3)
	equal(t, "lost to the scheduler", lost[model.SchedulerThrottled], 0)
}
