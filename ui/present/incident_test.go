package present

import (
	"testing"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func TestAnIncidentEndsAtItsLastThrottledSecond(t *testing.T) {
	in, brief := &recoveredBoard().Incidents[0], &model.Incident{Span: model.Span{From: start, To: start.Add(time.Second)}, Ongoing: true}
	today := words.Calendar{Today: start}
	wantEach(t, [][2]string{
		{IncidentTime(today, in), "14:21:00 to 14:25:59 UTC"}, {IncidentLength(in).String(), "5m"},
		{IncidentTime(today, brief), "14:00:00 UTC"}, {IncidentLength(brief).String(), "1s so far"},
	})
}

func TestOneCallerIsNotBlamedForACrowd(t *testing.T) {
	one, crowd := &model.Incident{Culprit: "cron", CulpritShare: 0.25}, &model.Incident{Culprit: "cron", CulpritShare: 0.08}
	wantEach(t, [][2]string{
		{Blamed(one), "cron"}, {Cause(one).Text.String(), "cron took 25% of the tokens as the bucket emptied."},
		{Blamed(crowd), "many callers together"},
		{Cause(crowd).Text.String(), "Many callers together. The busiest, cron, took 8% of the tokens as the bucket emptied."},
		{Blamed(&model.Incident{}), ""},
		{Victims(one, 1).Text.String(), "No other caller was throttled."}, {Victims(&model.Incident{}, 1).Text.String(), ""},
	})
}

func TestHarmCountsWholeCalls(t *testing.T) {
	wantEach(t, [][2]string{
		{Harm(model.Figure{}).Text.String(), ""},
		{Harm(estimated(0.4)).Text[0].Words, "Only delay."},
		{Harm(estimated(11.6)).Text.String(), "About 12 calls failed for good, with no retry left."},
	})
}

func TestOneRequestCoversABucketsIncidentsThatNeedIt(t *testing.T) {
	board := recoveredBoard()
	first, second, fixable := board.Incidents[0], board.Incidents[0], board.Incidents[0]
	first.NeedsQuota, second.NeedsQuota = true, true
	second.Span, second.Wanted, second.RequestIDs = minutes(2, 3), quotas.Limit{Capacity: 100, Refill: 45}, []string{"req-2"}
	fixable.Wanted.Capacity = 900
	board.Incidents = []model.Incident{first, second, fixable}
	stated := func(incident int, label string) string {
		for _, fact := range IncidentDraft(&model.Snapshot{}, board, &board.Incidents[incident]).Facts {
			if fact.Label == label {
				return fact.Text.String()
			}
		}
		return ""
	}
	wantEach(t, [][2]string{
		{stated(0, "Wanted limit"), "burst 240, refill 45/s"},
		{stated(1, "Wanted limit"), "burst 240, refill 45/s"},
		{stated(2, "Wanted limit"), "burst 900, refill 20/s"},
		{stated(1, "Request IDs"), "req-1, req-2"},
		{stated(0, "Demand"), "about 120/s at the peak and about 4.4/s sustained, had no call been throttled"},
		{stated(2, "Throttled"), "2026-03-01 14:21:00 to 14:25:59 UTC (412 calls)"},
	})
}

func TestOnlyTheSchedulersIncidentsStandForItsThrottles(t *testing.T) {
	scheduler := model.Incident{Throttled: 4, Fix: "Stagger.", Scheduler: true}
	for name, c := range map[string]struct {
		second model.Incident
		want   int
	}{
		"the scheduler's too": {scheduler, 1},
		"with a remedy":       {model.Incident{Throttled: 4, Fix: "Pace.", Remedies: []model.Remedy{{}}}, 2},
		"with advice only":    {model.Incident{Throttled: 4, Fix: "Read more."}, 2},
		"with no fix":         {model.Incident{Throttled: 4}, 2},
	} {
		board := model.Board{
			Incidents:   []model.Incident{scheduler, c.second},
			OtherLimits: []model.OtherLimitCount{{Kind: model.SchedulerThrottled, Count: 8}, {Kind: model.NoCapacity, Count: 2}},
		}
		if got := OtherLimits(&board); len(got) != c.want || board.OtherLimits[0].Count != 8 {
			t.Errorf("%s: got %v of %v", name, got, board.OtherLimits)
		}
	}
}
