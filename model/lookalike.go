package model

import "strings"

// Classify reads a call's error code and message; both are empty for a call that succeeded.
// The code decides, because EC2's throttles reach ECS callers with the same words under another code.
func Classify(code, message string) (Outcome, OtherLimit) {
	is := func(codes ...string) bool {
		for _, c := range codes {
			if strings.EqualFold(code, c) {
				return true
			}
		}
		return false
	}
	switch {
	case code == "":
		return Succeeded, ""
	case is("ThrottlingException", "Throttling", "TooManyRequestsException"):
		return Throttled, ""
	case is("ClientException") && strings.EqualFold(strings.TrimSuffix(message, "."), "Rate exceeded"):
		// AWS does not say that ECS never throttles under this code, and the bare text means nothing else.
		return Throttled, ""
	}
	return Failed, ClassifyReason(message)
}

// ClassifyReason names the look-alike error, if any, in the message of a call that was not throttled,
// in a RunTask failure's reason, or in a service event's name or reason.
func ClassifyReason(text string) OtherLimit {
	text = strings.ToLower(text)
	for _, known := range lookalikes {
		for _, phrase := range known.phrases {
			if strings.Contains(text, phrase) {
				return known.kind
			}
		}
	}
	return ""
}

// Advice says what to do about the error.
func (o OtherLimit) Advice() string {
	for _, known := range lookalikes {
		if known.kind == o {
			return known.advice
		}
	}
	return ""
}

var lookalikes = []struct {
	kind    OtherLimit
	phrases []string
	advice  string
}{
	{
		DownstreamThrottle,
		[]string{"request limit exceeded", "requestlimitexceeded", "rate exceeded (errorcode: throttling)"},
		"EC2 throttled a look-up that ECS made for the call. SDKs do not retry this error, " +
			"so retry it with backoff yourself, or launch more slowly.",
	},
	{
		ConcurrentRevision,
		[]string{"too many concurrent attempts to create a new revision"},
		"Two registrations of one task definition family at once are enough to clash. " +
			"Serialise them or reuse the revision; a higher quota does not help.",
	},
	{
		VCPUQuota,
		[]string{"limit on the number of vcpus you can run concurrently", "limit on the number of tasks you can run concurrently"},
		"This quota limits how much runs at once, not how fast it starts. " +
			"Run fewer or smaller tasks, or raise the Fargate vCPU quota in Service Quotas.",
	},
	{
		NoCapacity,
		[]string{"capacity is unavailable at this time"},
		"Fargate had no capacity, which is not a throttle. Retry, or add subnets in other Availability Zones.",
	},
	{
		SchedulerThrottled,
		[]string{"ecs_operation_throttled", "service_discovery_operation_throttled", "operations are being throttled"},
		"The service scheduler was throttled, perhaps by EC2 or Cloud Map rather than ECS. " +
			"Look for their throttles in CloudTrail, and deploy fewer services at once.",
	},
}
