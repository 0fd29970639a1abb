package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func overflow(admitted, refused int, action string, seconds float64) []model.Call {
	return append(calls(admitted, action, seconds), throttled(calls(refused, action, seconds))...)
}

func TestWhatIsGoingOnLeadsWhatWasLargerButIsOver(t *testing.T) {
	s := snapshotOf(overflow(55, 400, "ListClusters", 10), overflow(55, 5, "ListClusters", 200), overflow(105, 6, "ListServices", 900))
	b := s.Boards[0]
	equal(t, "first row", b.Buckets[0].ID, "service-read")
	equal(t, "first incident", b.Incidents[0].Bucket, "service-read")
	equal(t, "only it goes on", b.Incidents[0].Ongoing && !b.Incidents[1].Ongoing, true)
	equal(t, "a replay opens at the worst moment", s.Worst, at(11))
}

func TestABucketThrottlingAtTheWatermarkIsNotProjectedFull(t *testing.T) {
	b := bucket(t, liveSnapshot(720, delivery(model.ShowsCalls, 600, overflow(55, 40, "ListClusters", 599))), "cluster-read")
	equal(t, "level", b.Now.Tokens, 0)
	equal(t, "next throttle", b.Forecast.At, at(720))
}

func TestOnlyTheChosenBucketsAreJudged(t *testing.T) {
	m := model.New(model.Options{Only: []quotas.ID{quotas.FargateOnDemand}})
	m.Add(model.Batch{Calls: slices.Concat(overflow(55, 40, "ListClusters", 0), throttled(calls(1, "CreateTaskSet", 1)), runTasks(1, 2, 0, 60))})
	s := m.Snapshot(model.View{})
	equal(t, "state", s.State, model.StateOK)
	equal(t, "chosen", s.Chosen, true)
	equal(t, "rows and incidents", len(s.Boards[0].Buckets)+len(s.Boards[0].Incidents), 1)
}

func TestLossesThatTheChosenBucketsLeaveOutAreWarnedOf(t *testing.T) {
	for name, c := range map[string]struct {
		only  []quotas.ID
		calls []model.Call
		warns bool
	}{
		"chosen":       {[]quotas.ID{quotas.FargateOnDemand}, refusedRunTasks(2, "RESOURCE:FARGATE", 5), true},
		"nothing lost": {[]quotas.ID{quotas.FargateOnDemand}, failedFor("exec format error", taskEvents(2, "web", 1, 9)), false},
		"all judged":   {nil, refusedRunTasks(2, "RESOURCE:FARGATE", 5), false},
	} {
		m := model.New(model.Options{Only: c.only})
		m.Add(model.Batch{Calls: c.calls})
		warnings := strings.Join(m.Snapshot(model.View{}).Warnings, " ")
		if equal(t, name, strings.Contains(warnings, "chosen buckets do not show"), c.warns); c.warns {
			says(t, warnings, "2 launches (no-capacity)")
		}
	}
}

func TestSentencesKeepTheReadersZoneAndDateOtherDays(t *testing.T) {
	m := model.New(model.Options{Zone: time.FixedZone("CEST", 2*3600)})
	m.Add(model.Batch{Calls: append(overflow(55, 9, "ListClusters", 0), calls(1, "ListClusters", 86400)...)})
	says(t, m.Snapshot(model.View{}).Verdict, "at 2026-05-04 11:00:00 CEST")
}

func TestFindKeepsATimesOffset(t *testing.T) {
	m := mirrorOf(throttled(calls(1, "ListClusters", 0)), throttled(calls(1, "ListClusters", 7200)))
	for text, want := range map[string]time.Time{
		"2026-05-04T11:00:00+02:00": at(0), "2026-05-04 11:00:00.250 +0200": at(0), "2026-05-04T11:00:00Z": at(7200),
		"2026-05-04 11:00:00": at(7200), "2026-05-04T04:00:00-07:00": at(7200),
	} {
		equal(t, text, m.Find(text+" ListClusters: Rate exceeded", model.MaskPeople)[0].Time, want)
	}
}

func TestRedactingMasksUsersAndBareSessions(t *testing.T) {
	for _, mark := range []func(*model.Call){func(c *model.Call) { c.User = true }, func(c *model.Call) { c.SessionOnly = true }} {
		m := mirrorOf(edited(overflow(55, 9, "ListClusters", 0), func(_ int, c *model.Call) {
			c.Caller = model.Caller{Principal: "dana"}
			mark(c)
		}))
		equal(t, "by default", m.Snapshot(model.View{}).Boards[0].Incidents[0].Culprit, "dana")
		equal(t, "redacted", strings.Contains(fmt.Sprint(*m.Snapshot(model.View{Privacy: model.Redact})), "dana"), false)
	}
}

func TestTheVerdictSaysWhetherAnIncidentIsOver(t *testing.T) {
	m := mirrorOf(calls(100, "ListTasks", 0), throttled(calls(50, "ListTasks", 0)), calls(1, "ListTasks", 200))
	for until, goingOn := range map[float64]bool{10: true, 200: false} {
		verdict := m.Snapshot(model.View{Window: span(0, until)}).Verdict
		equal(t, verdict, strings.Contains(verdict, "still going on at 09:00:09"), goingOn)
	}
}

func TestBetweenTwoRunsOfAJobAnIncidentIsNotSaidToBeThrottling(t *testing.T) {
	var runs []model.Call
	for run := range 5 {
		runs = append(runs, overflow(50, 40, "ListClusters", float64(360*run))...)
	}
	m := mirrorOf(runs, calls(1, "ListTasks", 1620))
	says(t, m.Snapshot(model.View{}).Verdict, "The incident was not over at "+at(1620).Format(time.TimeOnly))
	says(t, m.Snapshot(model.View{Window: span(0, 1450)}).Verdict, "Throttling was still going on")
	says(t, liveSnapshot(1630, delivery(model.ShowsCalls, 1620, runs)).Verdict, "The incident is not over")
}
