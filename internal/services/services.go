// Package services is the table of the AWS services next to ECS: how each refuses a call, which
// of its actions lie on the path of a launch, and the rates that AWS publishes for them.
package services

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Service is one AWS service other than ECS.
type Service struct {
	ID   string // the first label of its event source
	Name string
	// SDKName is what the first SDK for Java calls it, if that is neither of those.
	SDKName string
	// Usage is its Service dimension in CloudWatch's AWS/Usage; empty if it is not listed there.
	Usage string
	// Codes are the throttle codes that it has besides CommonCodes.
	Codes []string
	// ExemptsECS says that the calls which ECS makes for a customer are metered apart, at rates that are not published.
	ExemptsECS bool
	Rates      []Rate // the actions on a launch's path
	// Indirect are the actions that the services on that path call for a launch.
	Indirect []string
}

// Rate is a limit that some actions share, for each account and Region. AWS publishes no burst for most.
type Rate struct {
	Actions   []string // the first is the one that a launch calls
	PerSecond float64  // 0 if AWS publishes none
}

// CommonCodes mean a throttle in any service.
var CommonCodes = []string{
	"ThrottlingException", "Throttling", "ThrottledException", "TooManyRequestsException",
	"RequestThrottled", "RequestThrottledException", "RequestLimitExceeded",
}

func rate(perSecond float64, actions ...string) Rate { return Rate{actions, perSecond} }

// All follows each service's own quota or throttling page.
var All = []Service{
	{ID: "ec2", Name: "EC2", Usage: "EC2", Codes: []string{"Client.RequestLimitExceeded"}, ExemptsECS: true,
		Rates: []Rate{rate(5, "CreateNetworkInterface")}},
	{ID: "ssm", Name: "SSM", SDKName: "SimpleSystemsManagement",
		Rates: []Rate{rate(40, "GetParameters", "GetParameter", "GetParametersByPath")}},
	{ID: "logs", Name: "CloudWatch Logs", Usage: "Logs",
		Rates: []Rate{rate(50, "CreateLogStream"), rate(10, "CreateLogGroup")}},
	{ID: "ecr", Name: "ECR", Usage: "ECR", Codes: []string{"ThrottleException"},
		Rates: []Rate{rate(500, "GetAuthorizationToken"), rate(2000, "BatchGetImage"), rate(3000, "GetDownloadUrlForLayer")}},
	{ID: "ecr-public", Name: "ECR Public", Usage: "ECR Public", Codes: []string{"ThrottleException"},
		Rates: []Rate{rate(200, "GetAuthorizationToken")}},
	{ID: "secretsmanager", Name: "Secrets Manager", Usage: "Secrets Manager",
		Rates: []Rate{rate(10000, "GetSecretValue"), rate(100, "BatchGetSecretValue")}},
	{ID: "elasticloadbalancing", Name: "Elastic Load Balancing", Usage: "Elastic Load Balancing", ExemptsECS: true,
		Rates: []Rate{rate(4, "RegisterTargets", "DeregisterTargets"), rate(0, "DescribeTargetHealth")}},
	{ID: "servicediscovery", Name: "Cloud Map", Usage: "Cloud Map",
		Rates: []Rate{rate(0, "RegisterInstance"), rate(0, "DeregisterInstance")}},
	{ID: "route53", Name: "Route 53", Codes: []string{"PriorRequestNotComplete"}},
	{ID: "kms", Name: "KMS", SDKName: "KeyManagementService", Usage: "KMS", Indirect: []string{"Decrypt"}},
	{ID: "sts", Name: "STS", SDKName: "SecurityTokenService", ExemptsECS: true},
	{ID: "s3", Name: "S3", Codes: []string{"SlowDown"}},
	// The code is also that of its quotas, which SDKs retry as throttles too.
	{ID: "kinesis", Name: "Kinesis", Codes: []string{"LimitExceededException"}},
	{ID: "dynamodb", Name: "DynamoDB", Codes: []string{"ProvisionedThroughputExceededException"}},
}

// Of returns a service's row, or a bare one for a service that is not in the table.
func Of(id string) Service {
	for i := range All {
		if All[i].ID == id {
			return All[i]
		}
	}
	return Service{ID: id, Name: cmp.Or(id, "ECS")}
}

// sdkTrimmings are the parts of a service's name in which SDKs differ.
var sdkTrimmings = regexp.MustCompile(`^amazon|^aws|v2$|service$|[ -]`)

// sdkNames are those of the services outside the table whose event source has another, and the first names of ECS and ECR.
var sdkNames = map[string][]string{
	"": {"EC2 Container Service"}, "ecr": {"EC2 Container Registry"},
	"elasticfilesystem": {"EFS"}, "monitoring": {"CloudWatch"}, "autoscaling": {"Application Auto Scaling"},
	"states": {"SFN", "Step Functions"}, "events": {"EventBridge", "CloudWatch Events"}, "iam": {"Identity Management"},
}

// BySDKName returns the service that an SDK calls by a name: ECS, one of the table, or one of some more IDs.
func BySDKName(name string, more ...string) (Service, bool) {
	bare := func(name string) string { return sdkTrimmings.ReplaceAllString(strings.ToLower(name), "") }
	known := append([]Service{Of("")}, All...)
	for _, id := range more {
		known = append(known, Of(id))
	}
	wanted := bare(name)
	for _, s := range known {
		names := append([]string{s.ID, s.Name, s.SDKName}, sdkNames[s.ID]...)
		if wanted != "" && slices.ContainsFunc(names, func(n string) bool { return bare(n) == wanted }) {
			return s, true
		}
	}
	return Service{}, false
}

// Listed reports whether a service is ECS or one of the table, so that all its names are known.
func Listed(id string) bool {
	return id == "" || slices.ContainsFunc(All, func(s Service) bool { return s.ID == id })
}

// Throttles reports whether an error code of the service means that it throttled the call.
func (s Service) Throttles(code string) bool {
	is := func(known string) bool { return strings.EqualFold(code, known) }
	return slices.ContainsFunc(CommonCodes, is) || slices.ContainsFunc(s.Codes, is)
}

// RateOf returns the limit on an action, and whether the action lies on a launch's path.
func (s Service) RateOf(action string) (Rate, bool) {
	for _, r := range s.Rates {
		if slices.Contains(r.Actions, action) {
			return r, true
		}
	}
	return Rate{}, false
}

// CalledByLaunch reports whether starting a task calls the action, and not only one that shares its limit.
func (s Service) CalledByLaunch(action string) bool {
	rate, onPath := s.RateOf(action)
	return onPath && rate.Actions[0] == action || slices.Contains(s.Indirect, action)
}

// ReadVerbs begin the names of the actions that only read, in any service.
var ReadVerbs = []string{"Describe", "List", "Get"}

// IsRead reports whether an action only reads.
func IsRead(action string) bool {
	return slices.ContainsFunc(ReadVerbs, func(verb string) bool { return strings.HasPrefix(action, verb) })
}

// ListedQuota is an ECS rate quota that Service Quotas lists without saying which actions draw on it.
type ListedQuota struct {
	Name, Limit string
	Likely      []string // by their names
}

var listedQuotas = []ListedQuota{
	{"Task set modify", "100/20", []string{"CreateTaskSet", "UpdateTaskSet", "DeleteTaskSet", "UpdateServicePrimaryTaskSet"}},
}

// LikelyQuota returns the listed quota that an ECS action with no known bucket most likely draws on, or the zero value.
func LikelyQuota(action string) ListedQuota {
	for _, q := range listedQuotas {
		if slices.Contains(q.Likely, action) {
			return q
		}
	}
	return ListedQuota{}
}
