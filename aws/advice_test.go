package aws_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
)

// useConfig makes a shared config file the only source of credentials.
func useConfig(t *testing.T, text string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", t.TempDir()) // where the SDK looks for the tokens of a sign-in
	t.Setenv("AWS_CONFIG_FILE", path)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
}

func TestRenewalAdviceFitsTheProfile(t *testing.T) {
	for want, settings := range map[string]string{
		"Sign in again with `aws login --profile p`": "login_session = arn:aws:iam::111122223333:user/ana",
		"Sign in again with `aws sso login --profile p`": "sso_start_url = https://example.test\nsso_region = us-east-1\n" +
			"sso_account_id = 111122223333\nsso_role_name = Admin",
		"Renew them in the credentials file, for instance with `aws configure --profile p`": "aws_access_key_id = A\naws_secret_access_key = B",
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			useConfig(t, "[profile p]\n"+settings+"\n")
			c := w.Config()
			c.Profiles = []string{"p"}
			c.Sources = []aws.Source{{Kind: aws.CloudTrail}}
			feeds, err := aws.Feeds(t.Context(), c)
			if err == nil {
				err = feeds[0](t.Context(), w.Emit)
			}
			sourcetest.WantError(t, err, want)
		})
	}
}

func TestAdviceFitsTheCause(t *testing.T) {
	fail := func(f awstest.Fault) func(*sourcetest.World, *aws.Config) {
		return func(w *sourcetest.World, _ *aws.Config) { w.Fail("GetObject", awstest.Always, f) }
	}
	denial := func(message string) awstest.Fault {
		return awstest.Fault{Status: 403, Code: "AccessDenied", Message: message}
	}
	for want, cause := range map[string]func(*sourcetest.World, *aws.Config){
		"IAM denied s3:GetObject. Allow it for your role or user (`headroom setup` prints a policy)": fail(denial("because no identity-based policy allows it")),
		"an explicit deny in the service control policy blocks s3:GetObject, even if another policy allows it. " +
			"Ask that policy's owner for an exception, or use another role or source": fail(awstest.Forbidden),
		"access is denied because no permissions boundary allows kms:Decrypt. Ask that policy's owner to add it": fail(
			denial("not authorized to perform: kms:Decrypt because no permissions boundary allows the kms:Decrypt action")),
		"AWS did not accept the request (RequestTimeTooSkewed). Set the clock": fail(
			awstest.Fault{Status: 403, Code: "RequestTimeTooSkewed"}),
		"the object is archived in S3. Restore it first, with `aws s3api restore-object`": func(w *sourcetest.World, _ *aws.Config) { w.Archive("file") },
		"AWS does not know the credentials in af-south-1 (UnrecognizedClientException), so that Region is probably not enabled for the account. " +
			"Leave it out of --region, or enable it with `aws account enable-region --region-name af-south-1`": func(w *sourcetest.World, c *aws.Config) {
			w.DisableRegion("af-south-1")
			c.Regions = []string{"af-south-1"}
		},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.PutObject("file", []byte("{}"), time.Now())
			c := w.Config(sourcetest.S3Source)
			cause(w, &c)
			sourcetest.WantError(t, w.Once(c), want)
		})
	}
}
