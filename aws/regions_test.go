package aws_test

import (
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// callsIn returns n calls in a Region, one a second up to some time ago. The last few are throttled.
func callsIn(region string, n, throttled int, ago time.Duration) []awstest.Record {
	first := awstest.Record{Time: sourcetest.Ago(ago + time.Duration(n-1)*time.Second), Action: "DescribeTasks", Region: region}
	records := awstest.Series(first, n, time.Second)
	for i := n - throttled; i < n; i++ {
		records[i].ErrorCode = "ThrottlingException"
	}
	return records
}

func survey(w *sourcetest.World, c aws.Config) map[string]aws.RegionUse {
	w.T.Helper()
	found, err := aws.SurveyRegions(w.T.Context(), c, nil)
	if err != nil {
		w.T.Fatal(err)
	}
	uses := map[string]aws.RegionUse{}
	for _, u := range found {
		uses[u.Target.Region] = u
	}
	return uses
}

func lookupsIn(w *sourcetest.World, region string) int {
	return len(slices.DeleteFunc(w.Requests("LookupEvents"), func(r awstest.Request) bool { return r.Region != region }))
}

func TestASurveyAsksEachRegionOnceAndReportsItAsItAnswers(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Log(slices.Concat(callsIn("eu-west-1", 80, 20, 250*time.Second), callsIn("us-west-2", 200, 0, 0), callsIn("eu-south-2", 1, 0, 20*time.Hour))...)
		w.DisableRegion("af-south-1")
		w.FailRegion("sa-east-1", awstest.Forbidden)
		w.FailRegion("ap-south-1", awstest.Denial)
		w.FailRegion("eu-west-3", awstest.Hang)
		start, took := time.Now(), map[string]time.Duration{}
		found, err := aws.SurveyRegions(t.Context(), w.Config(), func(u aws.RegionUse) { took[u.Target.Region] = time.Since(start) })
		if err != nil || len(found) != len(took) || found[0].Target.Region != "eu-west-1" || found[1].Target.Region != "us-west-2" {
			t.Fatalf("got %+v, %v", found, err)
		}
		want := map[string]string{
			"eu-west-1": "20+ throttled, 10+ calls a minute, latest 4m10s ago", "us-west-2": "60+ calls a minute, latest 0s ago",
			"eu-south-2": "1 call, latest 20h ago", "af-south-1": "not enabled", "sa-east-1": "unchecked: denied by service control policy",
			"ap-south-1": "unchecked: IAM denied cloudtrail:LookupEvents", "eu-west-3": "unchecked: no answer",
		}
		for _, u := range found {
			region := u.Target.Region
			if _, ok := want[region]; !ok {
				want[region] = "no ECS calls"
			}
			if got := u.Summary(start); got != want[region] || lookupsIn(w, region) != 1 || (took[region] > 0) != (region == "eu-west-3") {
				t.Errorf("%s: got %q after %v and %d look-ups", region, got, took[region], lookupsIn(w, region))
			}
		}
		if n := len(w.Requests("*")); n != len(found)+1 || len(want) != len(found) || time.Since(start) > 10*time.Second {
			t.Errorf("%d Regions took %d requests and %v", len(found), n, time.Since(start))
		}
	})
}

func TestASurveyKnowsEachAnswerOfARegionThatIsNotEnabled(t *testing.T) {
	for _, code := range []string{"UnrecognizedClientException", "InvalidClientTokenId", "AuthFailure", "OptInRequired"} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			useConfig(t, withKey("user", awstest.AccessKey)+withRole("prod"))
			w.FailRegion("ap-east-1", awstest.Fault{Status: http.StatusForbidden, Code: code})
			c := w.Config()
			c.Profiles = []string{"prod"}
			c, _ = aws.SignIn(t.Context(), c)
			for range 2 {
				if got := survey(w, c)["ap-east-1"]; got.Status != aws.RegionNotEnabled {
					t.Errorf("%s: got %+v", code, got)
				}
			}
			if n := len(w.Requests("AssumeRole")); n != 1 || lookupsIn(w, "ap-east-1") != 2 {
				t.Errorf("%s: signed in %d times, with %d look-ups", code, n, lookupsIn(w, "ap-east-1"))
			}
		})
	}
}

func TestBadCredentialsDoNotPassForRegionsThatAreNotEnabled(t *testing.T) {
	for _, fault := range []awstest.Fault{awstest.UnknownKey, awstest.Expired} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.Fail("*", awstest.Always, fault)
			_, err := aws.SurveyRegions(t.Context(), w.Config(), func(u aws.RegionUse) {
				if u.Status != aws.RegionFailed {
					t.Errorf("%s: got %+v", fault.Code, u)
				}
			})
			sourcetest.WantError(t, err, "the credentials have expired or are not valid ("+fault.Code)
		})
	}
}

func TestASurveyOutlastsEmptyPagesAndAThrottle(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Log(callsIn("eu-west-1", 3, 0, time.Hour)...)
		w.EmptyPages()
		w.Fail("LookupEvents", 30, awstest.Throttle)
		for region, u := range survey(w, w.Config()) {
			if inUse := u.Status == aws.RegionInUse; inUse != (region == "eu-west-1") || u.Status == aws.RegionFailed {
				t.Errorf("got %+v", u)
			}
		}
	})
}

func TestASurveyWithNoRegionSetStaysInTheProfilesPartition(t *testing.T) {
	role := func(partition string) string {
		return withKey("user", awstest.AccessKey) + "[profile prod]\nsource_profile = user\nrole_arn = arn:" + partition + ":iam::111122223333:role/prod\n"
	}
	for _, test := range []struct{ settings, want string }{
		{withKey("prod", awstest.AccessKey), "us-east-1"},
		{role("aws"), "us-east-1"},
		{role("aws-us-gov"), "us-gov-east-1 us-gov-west-1"},
		{role("aws-cn"), "cn-north-1 cn-northwest-1"},
		{withKey("prod", awstest.AccessKey) + "region = us-gov-east-1\n", "us-gov-east-1 us-gov-west-1"},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			useConfig(t, test.settings)
			t.Setenv("AWS_REGION", "")
			c := w.Config()
			c.Profiles = []string{"prod"}
			uses, asked := survey(w, c), strings.Join(w.RegionsAsked(), " ")
			if test.want == "us-east-1" && (strings.Contains(asked, "gov") || strings.Contains(asked, "cn-")) || test.want != "us-east-1" && asked != test.want {
				t.Errorf("with %q it asked %s", test.settings, asked)
			}
			if got := uses[strings.Fields(test.want)[0]]; got.Status != aws.RegionIdle || got.Target.Account != awstest.Account {
				t.Errorf("with %q got %+v", test.settings, got)
			}
		})
	}
}

func TestDoctorMakesOneLookUpInEachRegionAndNothingElseInTheOthers(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Log(callsIn("eu-west-1", 80, 20, time.Minute)...)
		w.FailRegion("sa-east-1", awstest.Forbidden)
		if _, command := diagnose(w, w.Config()); command != "headroom --region eu-west-1" {
			t.Errorf("got %q", command)
		}
		for _, r := range w.Requests("*") {
			if n := lookupsIn(w, r.Region); n != 1 || r.Region != awstest.Region && r.Operation != "LookupEvents" {
				t.Errorf("%s had %s, and %d look-ups", r.Region, r.Operation, n)
			}
		}
	})
}

// unresolved is a network on which some Regions' endpoints have no address.
type unresolved struct {
	*awstest.Server
	missing func(region string) bool
}

func (u unresolved) Do(r *http.Request) (*http.Response, error) {
	if scope := strings.Split(r.Header.Get("Authorization"), "/"); u.missing(scope[2]) {
		return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Err: "no such host", IsNotFound: true}}
	}
	return u.Server.Do(r)
}

func TestOnlyAnOptInRegionBesideOneThatAnswersCanBeNotEnabled(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.DisableRegion("eu-west-2")
		c := w.Config()
		c.HTTPClient = unresolved{w.Server, func(region string) bool { return region == "me-west-1" || region == "eu-west-3" }}
		uses := survey(w, c)
		for region, want := range map[string]aws.RegionStatus{"me-west-1": aws.RegionNotEnabled, "eu-west-3": aws.RegionFailed, "eu-west-2": aws.RegionDenied} {
			if uses[region].Status != want {
				t.Errorf("got %+v", uses[region])
			}
		}

		c.HTTPClient, c.Regions = unresolved{w.Server, func(string) bool { return true }}, []string{aws.AllRegions}
		if got := survey(w, c)["me-west-1"]; got.Status != aws.RegionFailed {
			t.Errorf("with no network got %+v", got)
		}
		c, _ = aws.SignIn(t.Context(), c)
		_, err := aws.FindRegions(t.Context(), c)
		sourcetest.WantError(t, err, "could check no Region")
	})
}

func TestAllRegionsAreFoundForEachProfile(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		const staging = "444455556666"
		useConfig(t, withKey("prod", awstest.AccessKey)+withKey("again", awstest.AccessKey)+withKey("staging", "STAGING")+signedOut)
		w.SetKey("STAGING", staging)
		w.Log(callsIn("eu-west-1", 1, 0, time.Hour)...)
		w.Log(awstest.Record{Time: sourcetest.Ago(time.Hour), Action: "ListTasks", Account: staging, Region: "us-west-2"})
		c := w.Config()
		c.Profiles, c.Regions = []string{"prod", "again", "staging", "other"}, []string{aws.AllRegions}
		c, _ = aws.SignIn(t.Context(), c)
		c, err := aws.FindRegions(t.Context(), c)
		want := []model.Target{{Account: awstest.Account, Region: "eu-west-1"}, {Account: staging, Region: "us-west-2"}, {Region: awstest.Region}}
		if err != nil || !slices.Equal(c.Targets(), want) || lookupsIn(w, "eu-west-1") != 2 {
			t.Errorf("got %v, %v after %d look-ups", c.Targets(), err, lookupsIn(w, "eu-west-1"))
		}
		sourcetest.WantText(t, c.RegionWarnings(), "No Region could be checked for profile other")
	})
}
