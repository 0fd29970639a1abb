package ui

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report"
)

func wantIn(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if unwanted, not := strings.CutPrefix(text, "!"); strings.Contains(got, unwanted) == not {
			t.Errorf("want %q in:\n%s", text, got)
		}
	}
}

// drafted returns the text to send and the advice beside it.
func drafted(t *testing.T, m *model.Mirror, view model.View) (sent, advice string) {
	traffic := report.Traffic{Snapshot: m.Snapshot(view)}
	return written(t, "support", traffic).String(), strings.Join(report.Named("support").Aside(traffic), "\n")
}

// steadyCalls plays one caller against an account whose Service read has some limit.
func steadyCalls(o model.Options, limit quotas.Limit, rate float64) *model.Mirror {
	account, m := sim.New(noon, 1, map[quotas.ID]quotas.Limit{"service-read": limit}), model.New(o)
	account.Add(sim.Caller{Who: sim.Role("poller", ""), Action: "ListServices", When: sim.Even(0, 240, sim.Flat(rate))},
		sim.Caller{Who: sim.Role("monitor", ""), Action: "ListClusters", When: sim.Even(0, 240, sim.Flat(0.1))})
	m.Add(model.Batch{Calls: account.Advance(240)})
	return m
}

var publishedLimit = quotas.Limit{Capacity: 100, Refill: 20}

func TestEachThrottledBucketIsDraftedApartFromTheAdvice(t *testing.T) {
	sent, advice := drafted(t, scanned(), model.View{})
	wantIn(t, sent, "Draft 6 of 6", "Account: 100000000001", "Account: 100000000005", "L-924E3D47", "L-321A0372", "Already tried", "!Probably", "!scanner")
	wantIn(t, advice, "All drafts: Needed? Probably not")

	sent, advice = drafted(t, scanned(), model.View{Privacy: model.Redact})
	wantIn(t, sent, "!10000000000")
	wantIn(t, advice, "AWS needs the real one")
}

func TestThrottlesBelowTheLimitAskAWSToRestoreIt(t *testing.T) {
	lowered := steadyCalls(model.Options{}, quotas.Limit{Capacity: 40, Refill: 8}, 14)
	sent, advice := drafted(t, lowered, model.View{})
	wantIn(t, sent, "Subject: Throttled below", "below the published limit of burst 100, refill 20/s", "restore it", "refill 20/s throttles none",
		"the throttles fit burst", "refill 8/s", "Wanted limit: burst 100, refill 20/s, in force", "!raise", "!Raise")
	wantIn(t, advice, "Yes.")
	wantIn(t, written(t, "markdown", trafficOf(lowered)).String(), sent)

	for minute := range time.Duration(4) { // CloudWatch counted calls that the data lacks, and they explain the throttles
		lowered.Add(model.Batch{Usage: []model.Usage{{Target: sim.Target, Minute: noon.Add(minute * time.Minute), Action: "ListServices", Calls: 1600}}})
	}
	sent, advice = drafted(t, lowered, model.View{})
	wantIn(t, sent, "Subject: Raise", "!restore", "!throttles fit")
	wantIn(t, advice, "lacks some of the account's calls")

	sent, _ = drafted(t, steadyCalls(model.Options{}, quotas.Limit{Capacity: 40, Refill: 8}, 30), model.View{})
	wantIn(t, sent, "restore it", "then raise it to burst")

	claimed := model.Options{Rules: quotas.Rules{Flags: map[quotas.ID]quotas.Limit{"service-read": {Capacity: 400, Refill: 80}}}}
	sent, advice = drafted(t, steadyCalls(claimed, publishedLimit, 30), model.View{})
	wantIn(t, sent, "below our account's limit of burst 400", "!published")
	wantIn(t, advice, "one that you set")
}

func TestADraftWithNoIncidentInventsNothing(t *testing.T) {
	sent, advice := drafted(t, steadyCalls(model.Options{}, publishedLimit, 5), model.View{})
	wantIn(t, sent, "Category: Service read", "Wanted limit: (fill in", "Sustained rate: 5/s", "Throttled: none from", "!is throttling", "!Draft 1")
	wantIn(t, advice, "Needed? No.")

	sent, _ = drafted(t, steadyCalls(model.Options{Only: []quotas.ID{"cluster-read", quotas.FargateRunTask}}, publishedLimit, 30), model.View{})
	wantIn(t, sent, "Category: Cluster read", "Category: Fargate RunTask", "no quota name or code", "Peak rate: (fill in)", "!Service read")
}

func TestASavedViewHasTheDraftOnScreen(t *testing.T) {
	for _, size := range sizes {
		var saved string
		save := func(view model.View, shown present.OnScreen) (string, error) {
			view.Window.To = noon.Add(62 * time.Second) // as if the data had changed since the screen was drawn
			saved = written(t, "markdown", report.Traffic{Snapshot: scanned().Snapshot(view), OnScreen: shown}).String()
			return "view.md", nil
		}
		d := open(t, scanned(), Options{Replay: true, Save: save}, size.Width, size.Height).press("r tab tab tab tab i G A")
		d.shows("Request to AWS Support", "Probably not").press("y e")
		wantIn(t, d.clipboard, "Subject: Raise", "Account: 100000000005", "Category: Service read", "Wanted limit: burst", "!Probably")
		wantIn(t, saved, d.clipboard, "Probably not", "## 100000000005 us-east-1", ": Service read, ")
		sent, _ := drafted(t, scanned(), model.View{})
		wantIn(t, sent, d.clipboard)
		d.press("esc").shows("Fix 1")
	}
}

func TestMarkdownAndHTMLHaveATimeline(t *testing.T) {
	tokyo := steadyCalls(model.Options{Zone: zone(t, "Asia/Tokyo")}, publishedLimit, 20.5)
	clock := `23:3\d:\d\d JST`
	inOrder := regexp.MustCompile(fmt.Sprintf(`Timeline.*First warning\W*%[1]s\W*Service read\W*A throttle was forecast.*First refusal\W*%[1]s.*`+
		`Worst moment\W*%[1]s\W*Service read\W*1 of 2\d calls.*Recovery\W*Service read\W*Not seen`, clock))
	for format, want := range map[string]bool{"markdown": true, "html": true, "text": false} {
		view := report.Named(format).View(model.View{})
		got := asRead(format, written(t, format, report.Traffic{Snapshot: tokyo.Snapshot(view), Seconds: tokyo.Seconds(view)}).String())
		if inOrder.MatchString(got) != want {
			t.Errorf("%s has a timeline: want %v in:\n%s", format, want, got)
		}
	}
}

func TestADraftFromTotalsClaimsNoThrottleAndNoPeak(t *testing.T) {
	m := model.New(model.Options{})
	m.Add(model.Batch{Usage: []model.Usage{
		{Minute: noon, Action: "ListServices", Calls: 600}, {Minute: noon.Add(time.Minute), Action: "ListServices", Calls: 1500},
	}})
	sent, advice := drafted(t, m, model.View{})
	wantIn(t, sent, "at risk of being throttled", "Account: (fill in)", "Peak rate: not known", "Sustained rate: 25/s", "1500 calls", "CloudWatch",
		"Throttled: not known", "Wanted limit: (fill in")
	wantIn(t, advice, "Perhaps.")
}

func TestOtherLimitsAreDraftedOnlyIfAWSCanRaiseThem(t *testing.T) {
	s := live.Snapshot(model.View{})
	board := s.Boards[0]
	board.OtherLimits = []model.OtherLimitCount{
		{Kind: model.VCPUQuota, Count: 4, FargateQuota: true}, {Kind: model.SubnetFull, Count: 2, What: "a subnet was full", Advice: "Add one."},
	}
	board.OtherServices = []model.ServiceUse{{Name: "SSM", Action: "GetParameters", Throttled: 9}, {Name: "ECR", Action: "BatchGetImage"}}
	traffic := report.Traffic{Snapshot: &model.Snapshot{Boards: []model.Board{board}}}
	wantIn(t, written(t, "support", traffic).String(), "Fargate On-Demand vCPU resource count, service fargate, code L-3032A538",
		"SSM is throttling GetParameters", "Throttled: 9 calls", "!ECR", "!subnet")
	wantIn(t, strings.Join(report.Named("support").Aside(traffic), "\n"), "would not help where a subnet was full. Add one.")
}

func TestASavedDraftIsMaskedLikeTheRest(t *testing.T) {
	shown := present.OnScreen{Draft: &present.Draft{Subject: "request ann@example.com"}}
	wantIn(t, written(t, "markdown", report.Traffic{Snapshot: scanned().Snapshot(model.View{}), OnScreen: shown}).String(), "request person-", "!ann@")
}
