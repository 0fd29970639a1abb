package trail

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/headroom/headroom/model"
)

const (
	signOnRolePrefix = "AWSReservedSSO_"
	awsDomain        = ".amazonaws.com"
	awsInternal      = "AWS Internal"
	consoleTool      = "AWS console"
	browserAgent     = "Mozilla/"
)

// identity is what a CloudTrail record says about who made a call. Any field may be empty.
type identity struct {
	Type      string // userIdentity.type
	ARN       string // userIdentity.arn
	UserName  string // userIdentity.userName
	Issuer    string // the session issuer's userName or ARN
	InvokedBy string // userIdentity.invokedBy
	UserAgent string
	// FromConsole is the record's sessionCredentialFromConsole.
	FromConsole bool
}

// caller names the role or user, the service that acted for it and its tool,
// and returns apart the session that is folded into them.
func (id identity) caller() (caller model.Caller, session string) {
	caller.Principal, session = id.principal()
	if strings.HasPrefix(caller.Principal, signOnRolePrefix) {
		caller.Person = session
	}
	caller.Tool = id.tool()
	if id.InvokedBy != awsInternal || caller.Tool != consoleTool {
		caller.Service = cmp.Or(serviceNames[id.InvokedBy], id.InvokedBy)
	}
	return caller, session
}

func (id identity) principal() (name, session string) {
	issuer := lastSegment(id.Issuer)
	if _, path, ok := strings.Cut(id.ARN, ":assumed-role/"); ok {
		role, session, _ := strings.Cut(path, "/")
		return cmp.Or(issuer, role), lastSegment(session)
	}
	switch {
	case id.Type == "Root", strings.HasSuffix(id.ARN, ":root"):
		return "root", ""
	case issuer != "":
		return issuer, cmp.Or(id.UserName, lastSegment(id.ARN))
	case id.sessionOnly():
		return foldSession(id.UserName)
	}
	return cmp.Or(id.UserName, lastSegment(id.ARN)), ""
}

// sessionOnly reports whether all there is to go by is a name that may be a session's.
func (id identity) sessionOnly() bool {
	return id.ARN == "" && id.Issuer == "" && (id.Type == "" || id.Type == "AssumedRole")
}

var (
	instanceID = regexp.MustCompile(`^m?i-[0-9a-f]{8,17}$`)
	// madeUpPart is what SDKs and services put in a session name to make it unique.
	madeUpPart = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}|\d{9,}$|^\d[\d.]*e\+\d+$`)
	sdkSession = regexp.MustCompile(`^(botocore-session-|aws-go-sdk-|aws-sdk-[a-z]+-(?:session-)?)\d+$`)
)

// foldSession names a caller by a bare user name, which for a role is the name of its session.
func foldSession(name string) (principal, session string) {
	if instanceID.MatchString(name) {
		return "instance sessions", name
	}
	switch folded := madeUpPart.ReplaceAllString(sdkSession.ReplaceAllString(name, "$1*"), "*"); folded {
	case name:
		return name, ""
	case "*":
		return "unnamed sessions", name
	default:
		return folded, name
	}
}

// tools lists marks in a user agent. A tool comes before the tools and SDKs that it is built on.
var tools = []struct{ mark, name string }{
	{"crossplane-provider-", "Crossplane"},
	{"Pulumi/", "Pulumi"},
	{"OpenTofu/", "OpenTofu"},
	{"Terraform/", "Terraform"},
	{"Airflow/", "Airflow"},
	{"spinnaker-user/", "Spinnaker"},
	{"Amazon ECS Agent", "ECS agent"},
	{"aws-cli/", "AWS CLI"},
	{"Boto3/", "Boto3"},
	{"Botocore/", "Botocore"},
	{"aws-sdk-go", "aws-sdk-go"},
}

func (id identity) tool() string {
	agent := strings.TrimPrefix(id.UserAgent, "[")
	for _, t := range tools {
		if strings.Contains(agent, t.mark) {
			return t.name
		}
	}
	browser := strings.HasPrefix(agent, browserAgent)
	if id.FromConsole && (browser || agent == awsInternal) || strings.HasPrefix(agent, "console.") {
		return consoleTool
	}
	if browser {
		return "browser"
	}
	if sdk := strings.Index(agent, "aws-sdk-"); sdk >= 0 {
		agent = agent[sdk:]
	}
	if product, _, ok := strings.Cut(agent, "/"); ok && !strings.Contains(product, " ") {
		return product
	}
	return ""
}

// serviceNames gives the usual names of the services that call ECS. Others are shown as they come.
var serviceNames = map[string]string{
	"application-autoscaling" + awsDomain:     "Application Auto Scaling",
	"autoscaling" + awsDomain:                 "Auto Scaling",
	"batch" + awsDomain:                       "Batch",
	"cloudformation" + awsDomain:              "CloudFormation",
	"codedeploy" + awsDomain:                  "CodeDeploy",
	"codepipeline" + awsDomain:                "CodePipeline",
	"compute-optimizer" + awsDomain:           "Compute Optimizer",
	"config" + awsDomain:                      "AWS Config",
	"ecs" + awsDomain:                         "ECS",
	"ecs.application-autoscaling" + awsDomain: "ECS Service Auto Scaling",
	"events" + awsDomain:                      "EventBridge",
	"guardduty" + awsDomain:                   "GuardDuty",
	"lambda" + awsDomain:                      "Lambda",
	"pipes" + awsDomain:                       "EventBridge Pipes",
	"resource-explorer-2" + awsDomain:         "Resource Explorer",
	"scheduler" + awsDomain:                   "EventBridge Scheduler",
	"securityhub" + awsDomain:                 "Security Hub",
	"states" + awsDomain:                      "Step Functions",
}
