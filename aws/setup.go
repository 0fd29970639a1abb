package aws

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

//go:embed queue.yaml
var template []byte

// Template returns a CloudFormation template for the EventBridge rule and queue that the sqs source reads.
func Template() []byte { return slices.Clone(template) }

type statement struct {
	Sid       string
	Effect    string
	Action    []string
	Resource  []string
	Condition map[string]map[string]string `json:",omitempty"`
}

func allow(name string, resources []string, actions ...string) statement {
	return statement{Sid: name, Effect: "Allow", Action: actions, Resource: resources}
}

func (s statement) when(operator, key, value string) statement {
	s.Condition = map[string]map[string]string{operator: {key: value}}
	return s
}

// Policy returns an IAM policy that lets headroom read the given sources, by default cloudtrail and
// cloudwatch, and Service Quotas. It leaves out KMS keys, which no source names.
func Policy(sources []Source) ([]byte, error) {
	statements := []statement{allow("Quotas", everything, defaultsAction, appliedAction)}
	used := map[string]int{}
	for _, source := range (Config{Sources: sources}).withDefaults().Sources {
		for _, s := range source.statements() {
			if used[s.Sid]++; used[s.Sid] > 1 { // IAM wants each to be unique
				s.Sid += fmt.Sprint(used[s.Sid])
			}
			statements = append(statements, s)
		}
	}
	policy, err := json.MarshalIndent(struct {
		Version   string
		Statement []statement
	}{"2012-10-17", statements}, "", "  ")
	return append(policy, '\n'), err
}

// everything is the resource of actions that IAM cannot narrow.
var everything = []string{"*"}

func (s Source) statements() []statement {
	switch s.Kind {
	case CloudTrail:
		return []statement{allow("EventHistory", everything, lookupAction)}
	case CloudWatch:
		return []statement{allow("UsageMetrics", everything, dataAction, statisticsAction, listMetricsAction)}
	case Logs:
		return []statement{allow("LogGroup", []string{s.resource().arn("logs", "log-group:%s:*")}, filterAction)}
	case SQS:
		return []statement{allow("Queue", []string{s.resource().arn("sqs", "%s")}, receiveAction, deleteAction, attributesAction)}
	case S3:
		bucket, prefix := s.bucket()
		arn := "arn:" + partition(placeOf(prefix).Region) + ":s3:::" + bucket
		list := allow("ListTrail", []string{arn}, listAction)
		if prefix != "" {
			list = list.when("StringLike", "s3:prefix", literal(prefix)+"*")
		}
		return []statement{list, allow("ReadTrail", []string{arn + "/" + literal(prefix) + "*"}, getAction)}
	case Athena:
		return s.athenaStatements()
	}
	return nil
}

// athenaStatements cannot name the trail's bucket or that for results, so it allows S3 only through Athena.
func (s Source) athenaStatements() []statement {
	database, table := s.table()
	database, table = literal(strings.ToLower(database)), literal(strings.ToLower(table))
	const glue = "arn:aws:glue:*:*:"
	viaAthena := func(s statement) statement {
		return s.when("ForAnyValue:StringEquals", "aws:CalledVia", "athena.amazonaws.com")
	}
	return []statement{
		allow("AthenaQuery", []string{"arn:aws:athena:*:*:workgroup/*"},
			"athena:StartQueryExecution", "athena:GetQueryExecution", "athena:GetQueryResults", "athena:StopQueryExecution"),
		allow("AthenaMetadata", []string{"arn:aws:athena:*:*:datacatalog/AwsDataCatalog"}, metadataAction),
		allow("AthenaTable", []string{glue + "catalog", glue + "database/" + database, glue + "table/" + database + "/" + table},
			"glue:GetDatabase", "glue:GetTable", "glue:GetPartition", "glue:GetPartitions"),
		viaAthena(allow("AthenaBuckets", []string{"arn:aws:s3:::*"}, "s3:GetBucketLocation", listAction)),
		viaAthena(allow("AthenaTrail", []string{"arn:aws:s3:::*/*AWSLogs/*"}, getAction)),
		viaAthena(allow("AthenaResults", []string{"arn:aws:s3:::aws-athena-query-results-*/*"},
			getAction, "s3:PutObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts")),
	}
}

func (r resource) arn(service, nameFormat string) string {
	return strings.Join([]string{
		"arn", partition(r.region), service, cmp.Or(r.region, "*"), cmp.Or(r.account, "*"), fmt.Sprintf(nameFormat, literal(r.name)),
	}, ":")
}

func partition(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	}
	return "aws"
}

// literal keeps a name from acting as a wildcard or a variable in a policy.
var literal = strings.NewReplacer("*", "${*}", "?", "${?}", "$", "${$}").Replace
