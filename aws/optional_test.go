package aws_test

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

var optionalOperations = []string{"ListMetrics", "GetMetricData", "GetMetricStatistics", "ListServiceQuotas", "DescribeTrails"}

func failAll(w *sourcetest.World, f awstest.Fault, operations ...string) {
	for _, operation := range operations {
		w.Fail(operation, awstest.Always, f)
	}
}

func TestOnlyTheDenialOfAnUnnamedExtraSourceIsQuiet(t *testing.T) {
	for name, test := range map[string]struct {
		sources       []string
		fault         awstest.Fault
		alsoCalls     bool
		quiet, warned string
		state         model.State
	}{
		"denied":         {nil, awstest.Denial, false, "cloudwatch quotas", "", model.StateOK},
		"blocked":        {nil, awstest.Forbidden, false, "cloudwatch quotas", "", model.StateOK},
		"down":           {nil, awstest.Unavailable, false, "", "cloudwatch quotas", model.StateOK},
		"named":          {[]string{"cloudtrail", "cloudwatch"}, awstest.Denial, false, "quotas", "cloudwatch", model.StateOK},
		"the calls, too": {nil, awstest.Denial, true, "cloudwatch quotas", "cloudtrail", model.StateUnknown},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.Log(sourcetest.Calls(3, 4*time.Minute, 0)...)
			failAll(w, test.fault, optionalOperations...)
			if test.alsoCalls {
				failAll(w, test.fault, "LookupEvents")
			}
			w.Follow(w.Config(test.sources...))
			time.Sleep(2 * time.Minute)
			mirror := model.New(model.Options{})
			for _, batch := range w.Sent() {
				mirror.Add(batch)
			}
			s := mirror.Snapshot(model.View{Now: time.Now()})
			var quiet, warned []string
			for _, f := range s.Feeds {
				if f.NotAllowed {
					quiet = append(quiet, f.Name)
					sourcetest.WantText(t, []string{f.Detail}, map[string]string{"cloudwatch": "cloudwatch:GetMetricStatistics", "quotas": "servicequotas:ListServiceQuotas"}[f.Name])
				}
			}
			for _, n := range s.Notices {
				if n.Topic.Feed != "" {
					warned = append(warned, n.Topic.Feed)
				}
			}
			if strings.Join(quiet, " ") != test.quiet || strings.Join(warned, " ") != test.warned || s.State != test.state {
				t.Errorf("%s: %q are quiet, %q have warnings, and the state is %q", name, quiet, warned, s.State)
			}
		})
	}
}

func TestAnOptionalSourceIsReadOnceItIsAllowed(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		failAll(w, awstest.Denial, optionalOperations...)
		w.Follow(w.Config())
		time.Sleep(time.Minute)
		w.Heal()
		time.Sleep(5 * time.Minute)
		for _, name := range []string{"cloudwatch", "quotas"} {
			if status := w.Feed(name).Feed; status.NotAllowed || status.Detail != "" {
				t.Errorf("got %+v", status)
			}
		}
	})
}

func TestDoctorFailsOnlyWhatIsNeededOrNamed(t *testing.T) {
	for name, test := range map[string]struct {
		sources, denied []string
		check           string
		notAllowed      bool
	}{
		"totals":                      {nil, optionalOperations, "cloudwatch", true},
		"quotas":                      {nil, optionalOperations, "quotas", true},
		"the search for trails":       {nil, optionalOperations, "trails", true},
		"named totals":                {[]string{"cloudwatch"}, optionalOperations, "cloudwatch", false},
		"a group that doctor found":   {nil, []string{"FilterLogEvents"}, sourcetest.GroupSource, true},
		"a named group":               {[]string{sourcetest.GroupSource}, []string{"FilterLogEvents"}, sourcetest.GroupSource, false},
		"the only source of calls":    {nil, []string{"LookupEvents", "DescribeTrails"}, "cloudtrail", false},
		"one of two sources of calls": {nil, []string{"LookupEvents"}, "cloudtrail", true},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			sourcetest.Stores[sourcetest.GroupSource](w, sourcetest.Minutely("", "ListTasks", 9, 1))
			failAll(w, awstest.Denial, test.denied...)
			checks, _ := diagnose(w, w.Config(test.sources...))
			if check := checks[test.check]; check.OK || check.NotAllowed != test.notAllowed || check.Missing == "" || !strings.Contains(check.Detail, check.Missing) {
				t.Errorf("%s: got %+v", name, check)
			}
		})
	}
}
