package awstest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// policy is an IAM policy of Allow statements, with what it has denied.
type policy struct {
	Statement []statement
	denied    []string
}

type statement struct {
	Effect           string
	Action, Resource []string
	Condition        map[string]map[string]string
}

// SetPolicy makes the fake deny all that an IAM policy does not allow. The only condition that a request can meet is one on s3:prefix.
func (s *Server) SetPolicy(document []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.policy = new(policy)
	return json.Unmarshal(document, s.policy)
}

// Denied returns "ACTION on RESOURCE" for each request that the policy has denied.
func (s *Server) Denied() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.policy.denied)
}

// check returns the denial of a request, if any. With no policy all is allowed.
func (p *policy) check(r Request) (f Fault, denied bool) {
	if p == nil || r.Operation == "GetCallerIdentity" {
		return f, false
	}
	action, resource := actionOf(r), resourceOf(r)
	if slices.ContainsFunc(p.Statement, func(s statement) bool { return s.allows(r, action, resource) }) {
		return f, false
	}
	p.denied = append(p.denied, action+" on "+resource)
	return Fault{http.StatusForbidden, Denial.Code, fmt.Sprintf("User is not authorized to perform: %s on resource: %s", action, resource)}, true
}

func (s statement) allows(r Request, action, resource string) bool {
	for operator, tests := range s.Condition {
		for key, pattern := range tests {
			if operator != "StringLike" || key != "s3:prefix" || !like(r.http.URL.Query().Get("prefix"))(pattern) {
				return false
			}
		}
	}
	return s.Effect == "Allow" && slices.ContainsFunc(s.Action, like(action)) && slices.ContainsFunc(s.Resource, like(resource))
}

// like returns a test of whether a pattern with IAM's wildcard * matches the text.
func like(text string) func(pattern string) bool {
	return func(pattern string) bool {
		return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(text)
	}
}

// IAM's names, where they are not those of the request.
var (
	iamServices = map[string]string{"monitoring": "cloudwatch"}
	iamActions  = map[string]string{"ListObjectsV2": "ListBucket", "DeleteMessageBatch": "DeleteMessage", "ChangeMessageVisibilityBatch": "ChangeMessageVisibility"}
)

func actionOf(r Request) string {
	service := credentialScope.FindStringSubmatch(r.http.Header.Get("Authorization"))[3]
	return cmp.Or(iamServices[service], service) + ":" + cmp.Or(iamActions[r.Operation], r.Operation)
}

// resourceOf returns "*" for an action that IAM cannot narrow.
func resourceOf(r Request) string {
	in := input[struct{ LogGroupName, LogGroupIdentifier, TrailName, QueueURL string }](r)
	arn := func(service, name string) string {
		return strings.Join([]string{"arn:aws", service, r.Region, r.Account, name}, ":")
	}
	switch {
	case r.Operation == "ListObjectsV2", r.Operation == "GetObject":
		return "arn:aws:s3:::" + strings.Trim(r.http.URL.Path, "/")
	case in.LogGroupIdentifier != "":
		return in.LogGroupIdentifier + ":log-stream:"
	case in.LogGroupName != "":
		return arn("logs", "log-group:"+in.LogGroupName+":log-stream:")
	case in.TrailName != "":
		return arn("cloudtrail", "trail/"+in.TrailName[strings.LastIndexByte(in.TrailName, '/')+1:])
	case in.QueueURL != "":
		return arn("sqs", in.QueueURL[strings.LastIndexByte(in.QueueURL, '/')+1:])
	case r.Operation == "GetTableMetadata":
		return arn("athena", "datacatalog/AwsDataCatalog")
	case strings.Contains(r.Operation, "Query"):
		return arn("athena", "workgroup/primary")
	}
	return "*"
}
