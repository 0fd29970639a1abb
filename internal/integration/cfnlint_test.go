//go:build integration

package integration

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/awstest"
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

// cfn-lint knows IAM's actions and grammar, so it checks the policy too once that is in a template.
func TestPolicyPassesCfnLint(t *testing.T) {
	var sources []aws.Source
	for _, text := range []string{"cloudtrail", "cloudwatch", "logs:trail", "sqs:" + awstest.QueueURL, "s3://trail/audit", "athena:audit.trail"} {
		source, err := aws.ParseSource(text)
		check(t, err)
		sources = append(sources, source)
	}
	policy, err := aws.Policy(sources)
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
