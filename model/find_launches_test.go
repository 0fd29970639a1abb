package model_test

import (
	"strings"
	"testing"

	"github.com/headroom/headroom/model"
)

func TestThrottlesAtOtherStepsStayApartAndCanBeFound(t *testing.T) {
	events := taskEvents(5, "web", 1, 9)
	m := mirrorOf(failedFor(s3Reason, events[:3]), failedFor("No volume: ThrottlingException", events[3:]))
	equal(t, "reasons", len(m.Snapshot(model.View{}).Boards[0].Launches[0].Reasons), 2)
	matches := m.Find(s3Reason, model.MaskPeople)
	equal(t, "matches", len(matches), 1)
	says(t, matches[0].Summary, "3 of web's tasks failed")
}

func TestABareThrottlePointsToReasonsThatTellOfOne(t *testing.T) {
	for name, c := range map[string]struct {
		calls []model.Call
		says  string
	}{
		"failed tasks":         {failedFor(ssmReason, taskEvents(2, "web", 1, 9)), "It could be this: 2 of web's tasks failed to start"},
		"a service event":      {serviceEvents(1, "SERVICE_DISCOVERY_OPERATION_THROTTLED", "", 5), "It could be this: Cloud Map throttled"},
		"one with other words": {serviceEvents(1, "ECS_OPERATION_THROTTLED", "Will try again later", 5), "It could be this: ECS throttled"},
		"with refused calls":   {scaleOut(), "It could be this: SSM throttled"},
		"another limit":        {refusedRunTasks(2, "RESOURCE:MEMORY", 5), "holds no throttle"},
		"only a name":          {failedFor("No image throttle-proxy", taskEvents(2, "web", 1, 9)), "holds no throttle"},
	} {
		matches := mirrorOf(c.calls).Find("Rate exceeded", model.MaskPeople)
		equal(t, name, len(matches), 1)
		says(t, matches[0].Summary, c.says)
	}
}

func TestFindTakesWhateverWasPasted(t *testing.T) {
	m := mirrorOf(
		scaleOut(), failedFor("CannotStartContainerError: exec format error in i-0abc%d", taskEvents(3, "web", 300, 310)),
		calls(20, "RegisterTaskDefinition", 400), throttled(calls(6, "RegisterTaskDefinition", 400)),
		calls(100, "ListServices", 900), throttled(calls(4, "ListServices", 900)), to("servicediscovery", throttled(calls(2, "ListServices", 800))),
		to("ec2", throttled(calls(1, "DescribeSubnets", 700))),
	)
	for text, want := range map[string]string{
		"request id: no-request-3":                                                                     "SSM GetParameters by app at 2026-05-04T09:00:20Z was throttled",
		"0a0a0a0a-1111-2222-3333-444444444443":                                                         "1 of checkout's tasks failed to start",
		"arn:aws:ecs:us-east-1:1:task/c/" + taskID("web", 2):                                           "exec format error",
		"Throttling when calling the GetParameters operation":                                          "SSM GetParameters by app at 2026-05-04T09:03:20Z",
		"RequestLimitExceeded when calling DescribeSubnets":                                            "EC2 DescribeSubnets",
		"ThrottlingException when calling RegisterTargets":                                             "RegisterTargets is an action of Elastic Load Balancing. Its published limit is 4",
		strings.ReplaceAll(ssmReason, "0a0a", "ffff"):                                                  "8 of checkout's tasks failed to start: SSM throttled",
		"CannotStartContainerError: exec format error in i-0fff":                                       "3 of web's tasks failed",
		"Your AWS account has reached the limit on the number of Fargate pods it can run concurrently": "vcpu-quota",
		"Failed to register task definition in ECS: Rate exceeded":                                     "RegisterTaskDefinition by app",
		"operation error ServiceDiscovery: ListServices, Rate exceeded":                                "Cloud Map ListServices",
		"operation error ECS: ListServices, Rate exceeded":                                             "Service read",
		"09:06:41 Rate exceeded":                                                                       "It could be this: Task definition modify throttled 6 calls",
		"09:06:41":                                                                                     "It could be this: Task definition modify throttled 6 calls",
		"Rate exceeded":                                                                                "It could be this: Service read throttled 4 calls",
		"2026-05-04T11:06:41+02:00 Rate exceeded":                                                      "It could be this: Task definition modify throttled 6 calls",
	} {
		if matches := m.Find(text, model.MaskPeople); len(matches) == 0 {
			t.Errorf("%q: no match", text)
		} else {
			says(t, matches[0].Summary, want)
		}
	}
	equal(t, "matches for other text", len(m.Find("connection reset by peer", model.MaskPeople)), 0)
}

func TestAnErrorThatNamesOnlyItsServicePointsToThatService(t *testing.T) {
	lookUp := edited(calls(2, "CreateService", 700), func(_ int, c *model.Call) {
		const reason = "Received throttling error when describing target group"
		c.Outcome, c.Other, c.Attempt = model.Failed, model.ClassifyReason(reason), &model.Attempt{Reason: reason}
	})
	m := mirrorOf(
		scaleOut(), calls(20, "RegisterTaskDefinition", 400), throttled(calls(6, "RegisterTaskDefinition", 400)),
		lookUp, to("elasticloadbalancing", throttled(calls(3, "DescribeTargetGroups", 699))),
		failedFor("CannotPullECRContainerError: ThrottlingException", taskEvents(3, "web", 800, 810)),
	)
	ecs := []string{"2 CreateService calls failed", "Task definition modify throttled 6 calls"}
	for text, want := range map[string][]string{
		"Rate exceeded (Service: AmazonECS; Status Code: 400; Error Code: ThrottlingException)": ecs,
		`Resource handler returned message: "Rate exceeded (Service: Ecs, Status Code: 400)"`:   ecs,
		"Aws::ECS::Errors::ThrottlingException":                                                 ecs,
		"com.amazonaws.services.simplesystemsmanagement.model.X: Rate exceeded":                 {"SSM throttled"},
		"Rate exceeded (Service: ElasticLoadBalancingV2, Status Code: 400)":                     {"Elastic Load Balancing throttled"},
		"operation error ECR: DescribeImages, retry quota exceeded":                             {"3 of web's tasks failed"},
		"Rate exceeded (Service: AWSKMS; Status Code: 400)":                                     {"It could be this: 8 of checkout's tasks failed to start: SSM throttled GetParameters", "Raise the KMS request quota"},
		"Rate exceeded (Service: AWSSecurityTokenService; Status Code: 400)":                    {"a throttle by STS, but the data holds none"},
		"checkout (Service: basket, pod 3): Rate exceeded":                                      {"3 of web's tasks", "Elastic Load Balancing throttled", ecs[1], "SSM throttled"},
	} {
		matches := m.Find(text, model.MaskPeople)
		if equal(t, text, len(matches), len(want)); len(matches) == len(want) {
			for i, match := range matches {
				says(t, match.Summary, want[i])
			}
		}
	}
}

func TestAnErrorOfECSPointsOnlyToWhatECSWouldAnswer(t *testing.T) {
	const lookUp = "Request limit exceeded."
	for name, c := range map[string]struct {
		calls []model.Call
		says  string
	}{
		"its scheduler's throttle": {serviceEvents(1, "ECS_OPERATION_THROTTLED", "", 5), "It could be this: ECS throttled"},
		"a refused request":        {refusedRunTasks(2, lookUp, 5), "It could be this: 2 "},
		"a task that failed later": {failedFor(lookUp, taskEvents(2, "web", 1, 9)), "the data holds none"},
	} {
		matches := mirrorOf(c.calls).Find("Rate exceeded (Service: AmazonECS; Status Code: 400)", model.MaskPeople)
		equal(t, name, len(matches), 1)
		says(t, matches[0].Summary, c.says)
	}
}

func TestTheWordsOfAnyThrottleDoNotSingleOutAReason(t *testing.T) {
	const words = "ThrottlingException: Rate exceeded"
	m := mirrorOf(failedFor("No volume: "+words, taskEvents(2, "web", 1, 9)), throttled(calls(4, "ListServices", 900)))
	matches := m.Find(words, model.MaskPeople)
	equal(t, "matches", len(matches), 2)
	says(t, matches[0].Summary, "It could be this: Service read")
}

func TestWordOfTasksThatDidNotStartPointsToTheLosses(t *testing.T) {
	lost := mirrorOf(scaleOut(), serviceEvents(1, "SERVICE_DISCOVERY_OPERATION_THROTTLED", "", 5))
	for _, text := range []string{
		"Task failed to start", "tasks will not start", "(service checkout) is unable to consistently start tasks successfully.",
		"ResourceInitializationError", ssmReason[:120] + "...",
	} {
		matches := lost.Find(text, model.MaskPeople)
		if equal(t, text, len(matches), 1); len(matches) == 1 {
			says(t, matches[0].Summary, "8 of checkout's tasks failed to start")
		}
	}
	says(t, lost.Find("ThrottlingException: Rate exceeded", model.MaskPeople)[0].Summary, "It could be this: SSM throttled")
	says(t, lost.Find("failed to start: RunTask: Rate exceeded", model.MaskPeople)[0].Summary, "RunTask uses")
	says(t, mirrorOf(calls(1, "ListTasks", 0)).Find("Task failed to start", model.MaskPeople)[0].Summary, "holds no failed launch")
}

func TestOneRegistrysThrottleIsNotTakenForAnothers(t *testing.T) {
	const dockerHub = "toomanyrequests: You have reached your pull rate limit"
	ecr := failedFor("CannotPullECRContainerError: ThrottlingException", taskEvents(3, "web", 1, 9))
	matches := mirrorOf(ecr).Find(dockerHub, model.MaskPeople)
	if equal(t, "matches", len(matches), 2); len(matches) == 2 {
		says(t, matches[0].Summary, "It could be this: 3 of web's tasks")
		says(t, matches[1].Summary, "Log in to Docker Hub")
	}
	matches = mirrorOf(ecr, failedFor(dockerHub, taskEvents(2, "proxy", 20, 29))).Find(dockerHub, model.MaskPeople)
	equal(t, "matches where the data has both", len(matches), 1)
	says(t, matches[0].Summary, "2 of proxy's tasks")
}

// findsOnly checks that a text has one match for each of some phrases, in their order.
func findsOnly(t *testing.T, m *model.Mirror, text string, want ...string) {
	t.Helper()
	matches := m.Find(text, model.MaskPeople)
	if equal(t, text, len(matches), len(want)); len(matches) == len(want) {
		for i, match := range matches {
			says(t, match.Summary, want[i])
		}
	}
}

func TestALimitsTextFindsTheRefusedCallsWhereNoLaunchShowsIt(t *testing.T) {
	m := mirrorOf(
		to("ssm", throttled(calls(2, "GetParameter", 10))), to("ssm", throttled(calls(5, "GetParameters", 20))),
		to("logs", throttled(calls(3, "GetLogEvents", 30))), to("elasticloadbalancing", throttled(calls(4, "DescribeTags", 40))),
		throttled(calls(1, "CreateService", 45)), failedFor("No secret from asm: Rate exceeded", taskEvents(2, "web", 50, 59)),
	)
	findsOnly(t, m, "when calling the GetParameter operation: Rate exceeded", "SSM GetParameter by app", "higher throughput")
	findsOnly(t, m, ssmReason, "It could be this: SSM throttled GetParameters 5 times", "higher throughput")
	findsOnly(t, m, "failed to create Cloudwatch log stream: Rate exceeded", "The data holds no such error")
	findsOnly(t, m, "CreateLogStream: Rate exceeded", "logs-throttle")
	findsOnly(t, m, "CreateService: Received throttling error when describing target group", "throttled DescribeTags", "SDKs do not retry")
	// A caller's own look-up is none that ECS made.
	findsOnly(t, m, "Rate exceeded (Service: AmazonElasticLoadBalancing; Status Code: 400)", "throttled DescribeTags 4 times")
	findsOnly(t, m, "DescribeTags: Rate exceeded (Service: AmazonElasticLoadBalancing; Status Code: 400)", "Elastic Load Balancing DescribeTags by app")
}

func TestAnSDKMayNameAnyServiceOfTheData(t *testing.T) {
	m := mirrorOf(
		to("cloudformation", throttled(calls(2, "DescribeStacks", 10))), to("elasticfilesystem", throttled(calls(3, "CreateMountTarget", 20))),
		to("application-autoscaling", throttled(calls(4, "PutScalingPolicy", 30))),
		failedFor("No env file: operation error S3: GetObject, api error SlowDown", taskEvents(2, "web", 50, 59)),
	)
	findsOnly(t, m, "Aws::CloudFormation::Errors::Throttling: Rate exceeded", "DescribeStacks")
	findsOnly(t, m, "Rate exceeded (Service: Efs, Status Code: 400)", "CreateMountTarget")
	findsOnly(t, m, "Rate exceeded (Service: ApplicationAutoScaling, Status Code: 400)", "PutScalingPolicy")
	findsOnly(t, m, "Please reduce your request rate. (Service: Amazon S3; Status Code: 503)", "2 of web's tasks failed")
	findsOnly(t, m, "Rate exceeded (Service: Sts, Status Code: 400)", "a throttle by STS, but the data holds none")
}

func TestAThrottledLookUpIsNotPutDownToAnotherCallersWrites(t *testing.T) {
	const lookUp = "Error retrieving subnet information: Request limit exceeded."
	writes := to("ec2", throttled(calls(9, "RunInstances", 4)))
	findsOnly(t, mirrorOf(writes, refusedRunTasks(2, lookUp, 5)), lookUp, "refused: EC2 throttled a look-up")
	findsOnly(t, mirrorOf(writes, refusedRunTasks(2, lookUp, 5), to("ec2", throttled(calls(1, "DescribeSubnets", 4)))), lookUp, "EC2 throttled DescribeSubnets")
	findsOnly(t, mirrorOf(throttled(calls(4, "ListServices", 9))), lookUp+" (Service: AmazonECS; Status Code: 400)", "downstream-throttle")
	findsOnly(t, mirrorOf(writes), lookUp, "The data holds no such error")
	findsOnly(t, mirrorOf(writes), "Request limit exceeded. (Service: Ec2, Status Code: 503)", "EC2 throttled RunInstances")
	findsOnly(t, mirrorOf(calls(1, "ListTasks", 0)), "Request limit exceeded. (Service: Ec2, Status Code: 503)", "downstream-throttle")
}

func TestAnSDKsErrorIsNotPutDownToAnotherServiceOrAction(t *testing.T) {
	m := mirrorOf(
		throttled(calls(4, "DescribeClusters", 9)), throttled(calls(2, "TagResource", 9)), refusedRunTasks(2, "Request limit exceeded.", 5),
		to("cognito-idp", throttled(calls(1, "AdminGetUser", 9))), to("lambda", throttled(calls(1, "GetFunction20150331v2", 9))),
	)
	const dynamoDB, sts = "a throttle by DynamoDB, but", "a throttle of AssumeRole by STS, but"
	for text, want := range map[string]string{
		"(Throttling) when calling the AssumeRole operation: Rate exceeded":                                                   "a throttle of AssumeRole, but",
		"(Throttling) when calling the DescribeCluster operation: Rate exceeded":                                              "a throttle of DescribeCluster, but",
		"(RequestLimitExceeded) when calling the PutItem operation":                                                           "a throttle of PutItem, but",
		"(ProvisionedThroughputExceededException) when calling the Query operation":                                           "a throttle of Query, but",
		"(TooManyRequestsException) when calling the GetFunction operation":                                                   "lambda GetFunction20150331v2 by app",
		"(ServerException) when calling the RunTask operation: Request limit exceeded":                                        "2 RunTask requests for job were refused",
		"operation error ECS: RunTask, ServerException: Request limit exceeded":                                               "2 RunTask requests for job were refused",
		"Request limit exceeded (Service: DynamoDb, Status Code: 400)":                                                        dynamoDB,
		"when calling the RunTask operation: com.amazonaws.services.ec2.model.X: Request limit exceeded":                      "2 RunTask requests for job were refused",
		"Rate exceeded (Service: DynamoDb, ...":                                                                               dynamoDB,
		"Amazon.DynamoDBv2.AmazonDynamoDBException: Rate exceeded":                                                            dynamoDB,
		"Rate exceeded at de (node_modules/@aws-sdk/client-dynamodb/index.js)":                                                dynamoDB,
		"Amazon.SecurityToken.AmazonSecurityTokenServiceException: Rate exceeded":                                             "a throttle by STS, but",
		"Amazon.Runtime.AmazonServiceException: Rate exceeded, in DescribeClusters":                                           "Cluster read",
		"Rate exceeded (Service: Glue, Status Code: 400)":                                                                     "by Glue, but the data holds none by a service of that name",
		"Request limit exceeded. It has been throttled on ec2:DescribeImages":                                                 "It could be this: 2 RunTask requests",
		"operation error Glue: TagResource, Rate exceeded":                                                                    "a throttle of TagResource by Glue, but",
		"operation error Cognito Identity Provider: AdminGetUser, Rate exceeded":                                              "cognito-idp AdminGetUser by app",
		`Error executing "AssumeRole" on "https://sts.eu-west-1.amazonaws.com"; Rate exceeded`:                                sts,
		"operation error ECS: TagResource, failed to refresh cached credentials, operation error STS: AssumeRole, Throttling": sts,
		"DescribeClusters: Rate exceeded at com.amazonaws.services.lambda.runtime.Client":                                     "Cluster read",
	} {
		findsOnly(t, m, text, want)
	}
}

func TestOtherErrorsInAPastedLogDoNotHideItsThrottle(t *testing.T) {
	m := mirrorOf(throttled(calls(4, "DescribeTasks", 9)), to("ecr", throttled(calls(1, "BatchGetImage", 9))))
	const (
		noStream = "An error occurred (ResourceNotFoundException) when calling the GetLogEvents operation: No such stream."
		waiter   = "Waiter TasksStopped failed: Rate exceeded"
		byGo     = "operation error ECS: DescribeTasks, api error ThrottlingException: Rate exceeded"
		noSignIn = "failed to refresh cached credentials, operation error STS: AssumeRole, context canceled"
	)
	for _, text := range []string{
		noStream + "\n" + waiter,
		waiter + " " + noStream,
		"14:00:08 " + noStream + " 14:00:09 " + waiter, // as a field leaves it
		"operation error S3: GetObject, api error AccessDenied\n" + waiter,
		"software.amazon.awssdk.services.s3.model.NoSuchKeyException: No such key\n" + waiter,
		byGo + " level=error " + "operation error S3: GetObject, " + noSignIn,
	} {
		findsOnly(t, m, text, "DescribeTasks by app")
	}
	findsOnly(t, m, noStream+"\nAn error occurred (Throttling) when calling\nthe AssumeRole operation", "a throttle of AssumeRole, but")
	findsOnly(t, m, "operation error STS: AssumeRole, https response error StatusCode: 400,\napi error Throttling", "a throttle of AssumeRole by STS, but")
}

func TestAServiceIsKnownByItsOlderAndItsEndpointsNames(t *testing.T) {
	m := mirrorOf(throttled(calls(4, "DescribeTasks", 9)), to("ecr", throttled(calls(1, "BatchGetImage", 9))))
	for text, want := range map[string]string{
		"DescribeTasks: Rate exceeded (Service: null; Status Code: 400":                                "DescribeTasks by app",
		`Error executing "DescribeTasks" on "https://ecs-fips.us-east-1.amazonaws.com"; Rate exceeded`: "DescribeTasks by app",
		"Rate exceeded (Service: AmazonEC2ContainerService; Status Code: 400":                          "Cluster resource read",
		"Rate exceeded (Service: AmazonEC2ContainerRegistry; Status Code: 400":                         "ECR throttled BatchGetImage",
	} {
		findsOnly(t, m, text, want)
	}
}
