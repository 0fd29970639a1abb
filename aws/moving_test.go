package aws_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/lists"
)

func TestProfilesAreThoseThatTheSDKLoads(t *testing.T) {
	awstest.Setenv(t, "http://127.0.0.1:1")
	for variable, text := range map[string]string{
		"AWS_CONFIG_FILE": "[default]\r\nregion = us-east-1\r\n[ profile  my prod ] ; note\nREGION='eu-west-1' # why\ns3 =\n  region = nested\n" +
			"role_arn = arn:aws:iam::444455556666:role/a\nsso_account_id = 1\n[sso-session corp]\nregion = no\n[bare]\n#[profile gone]\n[profile sso]\nsso_account_id=111122223333\n",
		"AWS_SHARED_CREDENTIALS_FILE": "[keys]\naws_secret_access_key = secret\n[profile wrong]\n[default]\nregion = us-west-2\n",
	} {
		t.Setenv(variable, filepath.Join(t.TempDir(), "file"))
		if err := os.WriteFile(os.Getenv(variable), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := []aws.Profile{{Name: "default", Region: "us-west-2"}, {Name: "keys"}, {Name: "my prod", Region: "eu-west-1", Account: "444455556666"}, {Name: "sso", Account: "111122223333"}}
	if all, standard := aws.Profiles(); !slices.Equal(all, want) || standard != "" {
		t.Errorf("with keys in the environment, got %+v and %q", all, standard)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	for variable, want := range map[string]string{"": "default", "sso": "sso", "bare": ""} {
		t.Setenv("AWS_PROFILE", variable)
		if _, standard := aws.Profiles(); standard != want {
			t.Errorf("AWS_PROFILE=%s gives %q", variable, standard)
		}
	}
}

func TestASignInMovesToOtherRegions(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		useConfig(t, withKey("user", awstest.AccessKey)+withRole("prod"))
		w.DisableRegion("af-south-1")
		c := w.Config()
		c.Profiles = []string{"prod"}
		first, _ := aws.SignIn(t.Context(), c)
		c.Regions = []string{"eu-west-1"}
		moved, _ := aws.SignIn(t.Context(), c.SignedInAs(t.Context(), first))
		if err, n := moved.Verify(t.Context()), len(w.Requests("AssumeRole")); err != nil || n != 1 || moved.Targets()[0].Region != "eu-west-1" {
			t.Errorf("got %v in %v after %d sign-ins", err, moved.Targets(), n)
		}
		c.Regions = []string{"af-south-1"}
		sourcetest.WantError(t, c.SignedInAs(t.Context(), first).Verify(t.Context()), "probably not enabled")
		w.Fail("GetCallerIdentity", awstest.Always, awstest.Hang)
		if err := moved.Verify(t.Context()); err != nil {
			t.Errorf("a silent STS gave %v", err)
		}
	})
}

func TestASurveyDoesNotAskWhatItIsGiven(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.FailRegion("sa-east-1", awstest.Forbidden)
		c := w.Config()
		c.Surveyed = aws.Survey{survey(w, c)["sa-east-1"]}
		if got := survey(w, c)["sa-east-1"]; got.Status != aws.RegionDenied || lookupsIn(w, "sa-east-1") != 1 || lookupsIn(w, "eu-west-1") != 2 {
			t.Errorf("got %+v after %d look-ups", got, lookupsIn(w, "sa-east-1"))
		}
	})
}

func TestNamedResourcesStayBehind(t *testing.T) {
	for _, test := range []struct {
		sources     []string
		sameAccount bool
		want        string
	}{
		{nil, false, "[] []"},
		{[]string{"cloudtrail"}, false, "[cloudtrail] []"},
		{[]string{"csm"}, true, "[csm] []"},
		{[]string{"csm"}, false, "[] [csm]"},
		{[]string{"logs:g", "cloudwatch", "athena:d.t"}, true, "[] [logs:g athena:d.t]"},
		{[]string{"s3://bucket", "csm"}, true, "[cloudtrail cloudwatch csm] [s3://bucket]"},
	} {
		sources := lists.Map(test.sources, func(text string) aws.Source { source, _ := aws.ParseSource(text); return source })
		if got := fmt.Sprint(aws.Portable(sources, test.sameAccount)); got != test.want {
			t.Errorf("%v: got %s", test.sources, got)
		}
	}
}
