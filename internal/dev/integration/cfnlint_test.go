//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/dev/awstest"
)

func lint(t *testing.T, template []byte) {
	t.Helper()
	awstest.Setenv(t, "http://127.0.0.1:1")
	path := filepath.Join(t.TempDir(), "template.yaml")
	check(t, os.WriteFile(path, template, 0o600))
	// The launcher in conda-forge's package does not work.
	linter := exec.CommandContext(t.Context(), program(t, "python", "python"),
		"-c", "from cfnlint.runner import main; main()", "--include-checks", "I", "--template", path)
	if output, err := linter.CombinedOutput(); err != nil {
		t.Errorf("cfn-lint: %v\n%s", err, output)
	}
}

func TestTemplatePassesCfnLint(t *testing.T) { lint(t, aws.Template()) }

// moto's matcher stands in for EventBridge's.
const matchRule = `import json, sys, yaml
from moto.events.models import EventPattern
template, *events = json.load(sys.stdin)
pattern = json.dumps(yaml.safe_load(template)["Resources"]["Rule"]["Properties"]["EventPattern"])
rule = EventPattern.load(pattern)
json.dump({"Size": len(pattern), "Matches": [rule.matches_event(json.loads(e)) for e in events]}, sys.stdout)`

func TestTemplatesRulePassesWhatTheMirrorCounts(t *testing.T) {
	const longestPattern = 2048 // EventBridge's default quota
	input, want := []string{string(aws.Template()), awstest.TaskEvent("a", time.Now())}, []bool{true}
	for _, r := range []awstest.Record{
		{Action: "ListTasks"}, {Service: "ssm", Action: "GetParameters"}, {Service: "iam", Action: "GetRole", ErrorCode: "Throttling"},
		{Service: "ssm", Action: "PutParameter"}, {Service: "iam", Action: "GetRole", ErrorCode: "AccessDenied"}, {Service: "glue", Action: "GetParameters"},
	} {
		r.Time = time.Now()
		input, want = append(input, r.Event()), append(want, len(trail.Decode([]byte(r.Event())).Calls) > 0)
	}
	text, err := json.Marshal(input)
	check(t, err)
	matcher := exec.CommandContext(t.Context(), program(t, "python", "python"), "-c", matchRule)
	matcher.Stdin, matcher.Stderr = bytes.NewReader(text), os.Stderr
	output, err := matcher.Output()
	check(t, err)
	var got struct {
		Size    int
		Matches []bool
	}
	check(t, json.Unmarshal(output, &got))
	if got.Size > longestPattern || !slices.Equal(got.Matches, want) {
		t.Errorf("got %+v, want %v", got, want)
	}
}

// cfn-lint knows IAM's actions and grammar, so it checks the policy too once that is in a template.
func TestPolicyPassesCfnLint(t *testing.T) {
	var sources []aws.Source
	for _, text := range []string{"cloudtrail", "cloudwatch", "logs:trail", "sqs:" + awstest.QueueURL, "s3://trail/audit", "athena:audit.trail"} {
		source, err := aws.ParseSource(text)
		check(t, err)
		sources = append(sources, source)
	}
	lintPolicy(t, sources)
	lintPolicy(t, nil)
}

func lintPolicy(t *testing.T, sources []aws.Source) {
	t.Helper()
	policy, err := aws.PolicyIn("", sources)
	check(t, err)
	template, err := json.Marshal(object{
		// The policy stands alone, so it cannot take its partition from CloudFormation.
		"Metadata": object{"cfn-lint": object{"config": object{"ignore_checks": []string{"I3042"}}}},
		"Resources": object{"Policy": object{
			"Type": "AWS::IAM::ManagedPolicy", "Properties": object{"PolicyDocument": json.RawMessage(policy)},
		}},
	})
	check(t, err)
	lint(t, template)
}
