package aws_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/sourcetest"
)

func TestParseSource(t *testing.T) {
	for _, text := range []string{
		"cloudtrail", "cloudwatch", "logs:/aws/events/ecs", "logs:arn:aws:logs:eu-west-1:111122223333:log-group:trail:*",
		sourcetest.QueueSource, "sqs:http://127.0.0.1:5000/111122223333/q", "s3://b", "s3://b/a prefix/", "athena:db.table", "csm", "csm:31001",
	} {
		if source, err := aws.ParseSource(text); err != nil || source.String() != text {
			t.Errorf("%q: got %q, %v", text, source, err)
		}
	}
	for _, text := range []string{
		"", "kinesis", "cloudtrail:x", "logs", "logs:", "logs:a b", "sqs:name", "sqs:https://host", "s3:b", "s3://", "s3:///key",
		"athena:table", "athena:.t", "athena:a.b.c", "csm:", "csm:0", "csm:70000", "csm:0.0.0.0:31000",
	} {
		if _, err := aws.ParseSource(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestPolicyAllowsOnlyTheChosenSources(t *testing.T) {
	w := &sourcetest.World{T: t}
	text, err := aws.PolicyIn("", w.Config(sourcetest.QueueSource, "logs:one", "logs:two", "s3://b/odd*", "csm").Sources)
	var policy struct{ Statement []source.Statement }
	if err != nil || json.Unmarshal(text, &policy) != nil {
		t.Fatalf("got %s, %v", text, err)
	}
	var got []string
	for _, s := range policy.Statement {
		got = append(got, s.Sid+" "+strings.Join(s.Action, ",")+" "+strings.Join(s.Resource, ","))
	}
	want := []string{
		"Quotas servicequotas:ListAWSDefaultServiceQuotas,servicequotas:ListServiceQuotas *",
		"Queue sqs:ReceiveMessage,sqs:DeleteMessage,sqs:ChangeMessageVisibility,sqs:GetQueueAttributes arn:aws:sqs:us-east-1:111122223333:headroom",
		"LogGroup logs:FilterLogEvents arn:aws:logs:*:*:log-group:one:*",
		"LogGroup2 logs:FilterLogEvents arn:aws:logs:*:*:log-group:two:*",
		"ListTrail s3:ListBucket arn:aws:s3:::b",
		"ReadTrail s3:GetObject arn:aws:s3:::b/odd${*}*",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestPolicyIsForThePartitionOfTheRegionOrARN(t *testing.T) {
	w := &sourcetest.World{T: t}
	partitionsIn := func(region string, sources ...string) (found []string) {
		text, err := aws.PolicyIn(region, w.Config(sources...).Sources)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range regexp.MustCompile(`"arn:([^:]*):`).FindAllSubmatch(text, -1) {
			found = append(found, string(m[1]))
		}
		return slices.Compact(found)
	}
	for region, want := range map[string]string{
		"mx-central-1": "aws", "cn-north-1": "aws-cn", "us-gov-west-1": "aws-us-gov", "eusc-de-east-1": "aws-eusc",
		"us-iso-east-1": "aws-iso", "us-isob-east-1": "aws-iso-b", "eu-isoe-west-1": "aws-iso-e", "us-isof-south-1": "aws-iso-f",
	} {
		for _, got := range [][]string{
			partitionsIn(region, "logs:g", "s3://b", sourcetest.AthenaSource),
			partitionsIn("", "sqs:https://sqs."+region+".example/111122223333/q", "s3://b"),
			partitionsIn("us-east-1", "logs:arn:"+want+":logs:"+region+":111122223333:log-group:g"),
			partitionsIn("", "s3://b/AWSLogs/111122223333/CloudTrail/"+region+"/"),
		} {
			if !slices.Equal(got, []string{want}) {
				t.Errorf("%s is in %q, want %s", region, got, want)
			}
		}
	}
	if _, err := aws.PolicyIn("", w.Config(sourcetest.QueueSource, "logs:arn:aws-cn:logs:cn-north-1:111122223333:log-group:g").Sources); err == nil {
		t.Error("one policy serves two partitions")
	}
}
