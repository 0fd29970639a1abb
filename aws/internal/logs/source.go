package logs

import (
	"regexp"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"

	"github.com/headroom/headroom/aws/internal/source"
)

const filterAction = "logs:FilterLogEvents"

var (
	logGroupName = regexp.MustCompile(`^[\w./#-]+$`)
	logGroupARN  = regexp.MustCompile(`^arn:([\w-]+):logs:([\w-]+):(\d+):log-group:([\w./#-]+)(?::\*)?$`)
)

// Valid reports whether name is a log group's name or ARN.
func Valid(name string) bool {
	const longest = 512 // as a count in the patterns, it would slow every start by milliseconds
	name = Locate(name).Name
	return len(name) <= longest && logGroupName.MatchString(name)
}

// Locate returns what a name or ARN says of where the group is.
func Locate(name string) source.Resource {
	if m := logGroupARN.FindStringSubmatch(name); m != nil {
		return source.Resource{Partition: m[1], Region: m[2], Account: m[3], Name: m[4]}
	}
	return source.Resource{Name: name}
}

// Permit returns the IAM statements that reading the group takes.
func Permit(name, partition string) []source.Statement {
	return []source.Statement{source.Allow("LogGroup", []string{Locate(name).ARN(partition, "logs", "log-group:%s:*")}, filterAction)}
}

// PermitAny is Permit for the groups that are named for a trail or for ECS's events. It leaves out applications' logs,
// which may hold secrets, and so also a trail's group with no "trail" in its name.
func PermitAny(partition string) []source.Statement {
	var groups []string
	for _, name := range []string{"*trail*", "*Trail*", eventCapturePrefix + "*", actionLogsPrefix + "*"} {
		groups = append(groups, "arn:"+partition+":logs:*:*:log-group:"+name)
	}
	return []source.Statement{source.Allow("ReadTrailAndECSLogGroups", groups, filterAction)}
}

// Endpoint returns the endpoint that is set for CloudWatch Logs, if any.
func Endpoint(cfg sdk.Config) *string {
	return cloudwatchlogs.NewFromConfig(cfg).Options().BaseEndpoint
}
