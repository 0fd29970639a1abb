package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/internal/dev/awstest"
)

// steadyCalls returns a call every minute for the last 40.
func steadyCalls(region string) []awstest.Record {
	return awstest.Series(awstest.Record{Time: time.Now().Add(-40 * time.Minute), Action: "ListTasks", Region: region}, 40, time.Minute)
}

func TestAllRegionsWithATrailsLogGroup(t *testing.T) {
	for name, test := range map[string]struct {
		inUse, inGroup []string
		denied         bool
		want           string
	}{
		"it has the one in use":      {[]string{"eu-west-1"}, []string{"eu-west-1"}, false, "eu-west-1=ok"},
		"it lacks one":               {[]string{"eu-west-1", "us-east-1"}, []string{"us-east-1"}, false, "eu-west-1=unknown us-east-1=ok"},
		"it lacks the only one":      {[]string{"eu-west-1"}, nil, false, "eu-west-1=unknown"},
		"it has more than was found": {[]string{"eu-west-1"}, []string{"eu-west-1", "us-west-2"}, false, "eu-west-1=ok us-west-2=ok"},
		"no Region may be looked in": {nil, []string{"eu-west-1"}, true, "eu-west-1=ok"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, s simulation) {
				for _, region := range test.inUse {
					s.Log(steadyCalls(region)...)
				}
				for _, r := range steadyCalls(awstest.Region) { // the trail works
					r.Service, r.Action = "kms", "ListKeys"
					s.PutLog(r.JSON(), r.Time, r.Time)
				}
				for _, region := range test.inGroup {
					for _, r := range steadyCalls(region) {
						s.PutLog(r.JSON(), r.Time, r.Time)
					}
				}
				if test.denied {
					s.Fail("LookupEvents", awstest.Always, awstest.Denial)
				}
				recording := t.TempDir() + "/run.jsonl"
				group := "logs:arn:aws:logs:us-east-1:" + awstest.Account + ":log-group:" + awstest.LogGroup
				live, warnings := s.want(0, "report", "--region", "all", "--source", group, "--format", "json", "--record", recording)
				replayed, _ := s.want(0, "report", recording, "--format", "json")
				for _, out := range []string{live, replayed} {
					var states []string
					for _, target := range gjson.Get(out, "targets").Array() {
						if state := target.Get("state").String(); state != "idle" {
							states = append(states, target.Get("region").String()+"="+state)
						}
					}
					if slices.Sort(states); strings.Join(states, " ") != test.want {
						t.Errorf("got %v in %s, with %s", states, gjson.Get(out, "verdict"), warnings)
					}
				}
				if strings.Contains(warnings, "No Region could be checked") != test.denied {
					t.Errorf("it warned: %s", warnings)
				}
			})
		})
	}
}

func TestAllRegionsFindsALogGroupByItsName(t *testing.T) {
	const denied = "sa-east-1"
	for home, inUse := range map[string]string{awstest.Region: "eu-west-1", denied: awstest.Region} { // the group is in awstest.Region
		simulate(t, func(t *testing.T, s simulation) {
			t.Setenv("AWS_REGION", home)
			s.FailRegion(denied, awstest.Forbidden)
			for _, r := range steadyCalls(inUse) {
				s.Log(r)
				s.PutLog(r.JSON(), r.Time, r.Time)
			}
			if out, _ := s.want(0, "check", "--region", "all", "--source", "logs:"+awstest.LogGroup); !strings.HasSuffix(out, inUse+"]\n") {
				t.Errorf("from %s got %s", home, out)
			}
		})
	}
}
