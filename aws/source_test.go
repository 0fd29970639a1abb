package aws

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestParseSource(t *testing.T) {
	for _, text := range []string{
		"cloudtrail", "cloudwatch", "logs:/aws/events/ecs", "logs:arn:aws:logs:eu-west-1:111122223333:log-group:trail:*",
		queueSource, "sqs:http://127.0.0.1:5000/111122223333/q", "s3://b", "s3://b/a prefix/", "athena:db.table", "csm", "csm:31001",
	} {
		if source, err := ParseSource(text); err != nil || source.String() != text {
			t.Errorf("%q: got %q, %v", text, source, err)
		}
	}
	for _, text := range []string{
		"", "kinesis", "cloudtrail:x", "logs", "logs:", "logs:a b", "sqs:name", "sqs:https://host", "s3:b", "s3://", "s3:///key",
		"athena:table", "athena:.t", "athena:a.b.c", "csm:", "csm:0", "csm:70000", "csm:0.0.0.0:31000",
	} {
		if _, err := ParseSource(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestPolicyAllowsOnlyTheChosenSources(t *testing.T) {
	w := &world{t: t}
	text, err := Policy(w.config(queueSource, "logs:one", "logs:two", "s3://b/odd*", "csm").Sources)
	var policy struct{ Statement []statement }
	if err != nil || json.Unmarshal(text, &policy) != nil {
		t.Fatalf("got %s, %v", text, err)
	}
	var got []string
	for _, s := range policy.Statement {
		got = append(got, s.Sid+" "+strings.Join(s.Action, ",")+" "+strings.Join(s.Resource, ","))
	}
	want := []string{
		"Quotas servicequotas:ListAWSDefaultServiceQuotas,servicequotas:ListServiceQuotas *",
		"Queue sqs:ReceiveMessage,sqs:DeleteMessage,sqs:GetQueueAttributes arn:aws:sqs:us-east-1:111122223333:headroom",
		"LogGroup logs:FilterLogEvents arn:aws:logs:*:*:log-group:one:*",
		"LogGroup2 logs:FilterLogEvents arn:aws:logs:*:*:log-group:two:*",
		"ListTrail s3:ListBucket arn:aws:s3:::b",
		"ReadTrail s3:GetObject arn:aws:s3:::b/odd${*}*",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
