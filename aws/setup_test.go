package aws_test

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
)

// furnish gives the account one of everything that doctor can find, and allows only the policy for some sources.
func furnish(t *testing.T, w *sourcetest.World, sources ...string) {
	t.Helper()
	records := sourcetest.Minutely("", "ListTasks", 9, 1)
	w.Log(records...)
	w.Log(awstest.Record{Time: sourcetest.Ago(time.Minute), Action: "ListTasks", Region: "eu-west-1"})
	w.Count(records...)
	w.SelectEvents("All")
	w.SetAthenaTable(sourcetest.CannedAthenaTable())
	w.Deliver("AWSLogs/", time.Now(), records...)
	for _, group := range []string{awstest.LogGroup, intake, "Audit/CloudTrail"} {
		putIn(w, group, records...)
	}
	w.PutLogIn(captureOf("prod"), awstest.TaskEvent("a", time.Now()), time.Now(), time.Now())
	w.PutLogIn(actionLogs, awstest.FailedStart("b", "", time.Now()), time.Now(), time.Now())
	policy, err := aws.PolicyIn(awstest.Region, w.Config(sources...).Sources)
	if err != nil {
		t.Fatal(err)
	}
	if err := w.SetPolicy(policy); err != nil {
		t.Fatal(err)
	}
}

func TestTheDefaultPolicyAllowsAllThatDoctorTriesAndFinds(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		furnish(t, w)
		checks, command := diagnose(w, w.Config())
		for name, check := range checks {
			if check.Missing != "" || check.Target == sourcetest.Home && !check.OK {
				t.Errorf("%s: %+v", name, check)
			}
		}
		if asked := w.RegionsAsked(); len(asked) < 10 {
			t.Errorf("doctor looked only in %q", asked)
		}
		for _, operation := range []string{"GetEventSelectors", "DescribeLogGroups", "FilterLogEvents", "GetObject"} {
			if len(w.Requests(operation)) == 0 {
				t.Errorf("doctor had no cause for %s", operation)
			}
		}
		w.MustRead(w.Config(append(sourcesIn(command), sourcetest.S3Source+"/AWSLogs/")...))
		if denied := w.Denied(); len(denied) > 0 {
			t.Errorf("the policy denied %q", denied)
		}
		w.PutLogIn("/ecs/payments", "secret", time.Now(), time.Now())
		sourcetest.WantError(t, w.Once(w.Config("logs:/ecs/payments")), "logs:FilterLogEvents")
		w.PutObject("private/salaries.json", []byte("{}"), time.Now())
		sourcetest.WantError(t, w.Once(w.Config(sourcetest.S3Source+"/private/")), "s3:ListBucket")
	})
}

func TestThePolicyForASourceAllowsItAndNoOther(t *testing.T) {
	all := []string{"cloudtrail", "cloudwatch", sourcetest.GroupSource, "logs:" + intake, sourcetest.QueueSource, sourcetest.S3Source + "/AWSLogs/", sourcetest.AthenaSource}
	for _, source := range all {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			furnish(t, w, source)
			if w.MustRead(w.Config(source)); len(w.Denied()) > 0 {
				t.Errorf("the policy for %s denied %q", source, w.Denied())
			}
			checks, _ := diagnose(w, w.Config(all...))
			for name, check := range checks {
				if slices.Contains(all, name) && check.OK != (name == source) || (name == "trails" || name == "log groups") && !check.NotAllowed {
					t.Errorf("with the policy for %s, %s is %+v", source, name, check)
				}
			}
		})
	}
}
