package aws_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const intake = "aws/cloudtrail/managementevents"

func captureOf(cluster string) string {
	return "/aws/events/ecs/containerinsights/" + cluster + "/performance"
}

func putIn(w *sourcetest.World, group string, records ...awstest.Record) {
	for _, r := range records {
		w.PutLogIn(group, r.JSON(), r.Time, r.Time)
	}
}

// sourcesIn returns the sources that a command names.
func sourcesIn(command string) []string { return strings.Split(command, " --source ")[1:] }

func TestDoctorRecommendsAGroupThatNoTrailNames(t *testing.T) {
	for group, denied := range map[string]string{
		intake: "DescribeLogGroups", "/" + intake: "DescribeLogGroups", "aws-cloudtrail-logs-111122223333-0a1b2c3d": "DescribeTrails",
		"aws-controltower/CloudTrailLogs": "", "CloudTrail/DefaultLogGroup": "", "/org/cloudtrail": "",
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.Fail(denied, awstest.Always, awstest.Denial)
			putIn(w, group, sourcetest.Minutely("", "ListTasks", 9, 1)...)
			checks, command := diagnose(w, w.Config())
			if want := "headroom --source logs:" + group + " --source cloudwatch"; command != want {
				t.Fatalf("got %q after %+v", command, checks)
			}
			if search := checks["log groups"]; search.NotAllowed != (denied == "DescribeLogGroups") || search.NotAllowed && len(w.Requests(denied)) > 1 {
				t.Errorf("got %+v after %d requests", search, len(w.Requests(denied)))
			}
			w.MustRead(w.Config(sourcesIn(command)...))
			w.Feed("logs").WantCalls(t, 9)
		})
	}
}

func TestDoctorJudgesAFoundGroupByWhatItHolds(t *testing.T) {
	calls := func(r awstest.Record) []awstest.Record {
		r.Time, r.Action = sourcetest.Ago(9*time.Minute), "ListTasks"
		return awstest.Series(r, 60, time.Second)
	}
	for detail, put := range map[string]func(*sourcetest.World){
		"no recent record":        func(w *sourcetest.World) { putIn(w, intake, sourcetest.Minutely("", "ListTasks", 90, 80)...) },
		"neither":                 func(w *sourcetest.World) { w.PutLogIn(intake, `{"class_uid":6003}`, time.Now(), time.Now()) },
		"but no recent ECS call.": func(w *sourcetest.World) { putIn(w, intake, calls(awstest.Record{Service: "kms"})...) },
		"of this account":         func(w *sourcetest.World) { putIn(w, intake, calls(awstest.Record{Account: "444455556666"})...) },
		"and Region":              func(w *sourcetest.World) { putIn(w, intake, calls(awstest.Record{Region: "eu-west-1"})...) },
		"": func(w *sourcetest.World) { // an organisation's
			putIn(w, intake, append(calls(awstest.Record{Account: "444455556666"}), sourcetest.Minutely("", "ListTasks", 1, 1)...)...)
		},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			failAll(w, awstest.Denial, "LookupEvents", "DescribeTrails") // so that any group would be better than none
			put(w)
			checks, command := diagnose(w, w.Config())
			if check := checks["logs:"+intake]; !check.OK || !strings.Contains(check.Detail, detail) || strings.Contains(command, intake) != (detail == "") {
				t.Errorf("want %q; got %q after %+v", detail, command, check)
			}
		})
	}
}

func TestDoctorAsksLittleOfThousandsOfGroups(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		for i := range 1000 {
			for _, name := range []string{"/aws/lambda/cloudtrail-", "/app/CloudTrail-", "/ecs/web-"} {
				w.PutLogIn(fmt.Sprint(name, i), "started", time.Now(), time.Now())
			}
			w.PutLogIn(captureOf(fmt.Sprint(i)), "{}", sourcetest.Ago(time.Hour), sourcetest.Ago(time.Hour))
		}
		w.PutLogIn(captureOf("120"), awstest.TaskEvent("a", time.Now()), time.Now(), time.Now())
		putIn(w, "aws/cloudtrail/dataevents", sourcetest.Minutely("s3", "GetObject", 9, 1)...)
		putIn(w, intake, sourcetest.Minutely("", "ListTasks", 9, 1)...)
		checks, command := diagnose(w, w.Config())
		if got := sourcesIn(command); len(got) != 8 || got[0] != "logs:"+intake || got[2] != "logs:"+captureOf("120") {
			t.Errorf("got %q", command)
		}
		sourcetest.WantText(t, []string{checks["log groups"].Detail}, "left out")
		reads := w.Requests("FilterLogEvents")
		for i, r := range reads {
			if strings.Contains(r.Body, "lambda") || strings.Contains(r.Body, "dataevents") || i >= 5 && r.Time.Sub(reads[i-5].Time) < time.Second {
				t.Errorf("request %d, at %v, is %s", i, r.Time, r.Body)
			}
		}
		if lists := len(w.Requests("DescribeLogGroups")); lists > 20 || len(reads) > 30 {
			t.Errorf("it made %d listings and %d reads", lists, len(reads))
		}
	})
}

func TestEventCaptureAddsLaunchesAndItsSilenceIsNoGap(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Log(sourcetest.Minutely("", "ListTasks", 29, 5)...)
		for cluster, ago := range map[string]time.Duration{"busy": time.Minute, "quiet": 25 * time.Minute, "idle": time.Hour} {
			w.PutLogIn(captureOf(cluster), awstest.TaskEvent(cluster, sourcetest.Ago(ago)), sourcetest.Ago(ago), sourcetest.Ago(ago))
		}
		_, command := diagnose(w, w.Config())
		if got := sourcesIn(command); len(got) != 5 || got[0] != "cloudtrail" {
			t.Fatalf("got %q", command)
		}
		w.MustRead(w.Config(sourcesIn(command)...))
		mirror := model.New(model.Options{})
		for _, batch := range w.Sent() {
			mirror.Add(batch)
		}
		s := mirror.Snapshot(model.View{Now: time.Now()})
		if b := s.Boards[0].Bucket(quotas.FargateOnDemand); s.State != model.StateOK || b.Demand != 2 || len(b.Gaps) > 0 {
			t.Errorf("it is %s with %d launches and the gaps %v", s.State, b.Demand, b.Gaps)
		}
		if got := w.Feed("logs"); got.Feed.Detail != "" || len(got.Covered) > 0 {
			t.Errorf("one cluster's events give %+v, and cover %v", got.Feed, got.Covered)
		}
		sourcetest.WantText(t, w.Feed("logs").Warnings, "other clusters")
	})
}
