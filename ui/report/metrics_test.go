package report

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	serviceRead = `{account="111122223333",bucket="service-read",region="us-east-1"} `
	tagRead     = `{account="111122223333",bucket="tag-read",region="us-east-1"} `
)

// scraper returns a function that scrapes whatever s holds at the time.
func scraper(t *testing.T, s *model.Snapshot) func() string {
	registry := prometheus.NewRegistry()
	registry.MustRegister(NewCollector(func() *model.Snapshot { return s }))
	return func() string {
		response := httptest.NewRecorder()
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		if response.Code != http.StatusOK {
			t.Fatal(response.Body)
		}
		return response.Body.String()
	}
}

func TestMetrics(t *testing.T) {
	got := scraper(t, sweepIncident())()
	wantAll(t, got,
		"headroom_bucket_capacity"+serviceRead+"100", "headroom_bucket_tokens_lowest"+serviceRead+"0",
		"headroom_demand_total"+serviceRead+"2700", "headroom_throttled_total"+serviceRead+"412",
		"headroom_seconds_to_throttle"+serviceRead+"60", "headroom_seconds_to_throttle"+tagRead+"+Inf",
		"headroom_throttled_total"+tagRead+"0", "headroom_throttle_chance"+serviceRead+"0.94", `headroom_account_info{account="111122223333",name="prod"} 1`,
		`headroom_source_lag_seconds{source="cloudtrail"} 120`,
		`headroom_source_up{source="cloudtrail"} 1`, `headroom_source_up{source="cloudwatch"} 0`)
	wantNone(t, got, "proxy_task", `headroom_source_lag_seconds{source="cloudwatch"}`)
}

func TestLaunchesAndOtherServicesHaveBoundedLabels(t *testing.T) {
	s := scaleOut()
	board := &s.Boards[0]
	board.Launches[1].Reasons = []model.Reason{{Kind: "made-up", Count: 3, Lost: 2}, {Kind: model.SubnetFull, Count: 1}}
	board.OtherServices = append(board.OtherServices,
		model.ServiceUse{Service: "sns", Action: "Publish", Throttled: 4}, model.ServiceUse{Service: "ssm", Action: "SendCommand", Throttled: 5})
	got := scraper(t, s)()
	const account, region = `{account="111122223333",`, `region="us-east-1"`
	wantAll(t, got,
		"headroom_launches"+account+`outcome="launched",`+region+"} 1200", "headroom_launches"+account+`outcome="failed",`+region+"} 415",
		"headroom_launches_lost"+account+`kind="secrets-throttle",`+region+"} 412", "headroom_launches_lost"+account+`kind="other",`+region+"} 5",
		"headroom_other_service_throttled"+account+`action="GetParameters",`+region+`,service="ssm"} 1236`,
		"headroom_other_service_throttled"+account+`action="other",`+region+`,service="ssm"} 5`,
		"headroom_other_service_throttled"+account+`action="other",`+region+`,service="other"} 20`,
		"headroom_other_service_peak_per_second"+account+`action="GetParameters",`+region+`,service="ssm"} 61`,
		"headroom_other_service_limit_per_second"+account+`action="GetParameters",`+region+`,service="ssm"} 40`)
	wantNone(t, got, "checkout", "made-up", "subnet-full", "lambda", "SendCommand")

	board.Launches, board.SeesLaunches = board.Launches[1:], false
	wantNone(t, scraper(t, s)(), `outcome="failed"`)
}

func TestCountersNeitherFallNorVanish(t *testing.T) {
	s := sweepIncident()
	scrape := scraper(t, s)
	scrape()
	s.Boards[0].Buckets[0] = model.Bucket{Bucket: published("service-read"), TotalDemand: 2710, TotalObserved: 400}
	wantAll(t, scrape(), "headroom_demand_total"+serviceRead+"2710", "headroom_throttled_total"+serviceRead+"412")
}

func TestAnUnknownBucketClaimsNoHealth(t *testing.T) {
	s := sweepIncident()
	s.Boards[0].Buckets = []model.Bucket{{Bucket: published("tag-read"), Lowest: observed(50), Forecast: model.Forecast{Known: true}}}
	got := scraper(t, s)()
	wantAll(t, got, `state="unknown"} 1`)
	wantNone(t, got, "headroom_bucket_tokens", "headroom_throttled_total", "headroom_demand_total", "headroom_seconds_to_throttle",
		"headroom_throttle_chance", "headroom_launches")
}

func TestMinuteTotalsStartNoCounter(t *testing.T) {
	s := sweepIncident()
	bucket := &s.Boards[0].Buckets[0]
	*bucket = model.Bucket{Bucket: published("service-read"), State: model.StateOK, Demand: 40, DemandBasis: model.Estimated}
	wantNone(t, scraper(t, s)(), "headroom_demand_total"+serviceRead)
	bucket.State, bucket.Demand, bucket.DemandBasis = model.StateUnknown, 0, model.Observed
	wantNone(t, scraper(t, s)(), "headroom_demand_total"+serviceRead)
	bucket.State = model.StateIdle
	wantAll(t, scraper(t, s)(), "headroom_demand_total"+serviceRead+"0")
}

func TestAZeroNeedsEverySourceThatCouldRaiseIt(t *testing.T) {
	const queue = model.ShowsCalls | model.ShowsLaunches
	for name, c := range map[string]struct {
		feed  model.Feed
		state model.State
		zeros bool
	}{
		"all is read":             {model.Feed{Shows: queue, Health: model.Live}, model.StateOK, true},
		"a source is behind":      {model.Feed{Shows: queue, Health: model.Behind}, model.StateOK, true},
		"totals are denied":       {model.Feed{Shows: model.ShowsTotals, Health: model.Denied}, model.StateOK, true},
		"another Region is stale": {model.Feed{Shows: queue, Health: model.Stale, Target: model.Target{Region: "eu-west-1"}}, model.StateOK, true},
		"task events are stale":   {model.Feed{Shows: model.ShowsLaunches, Health: model.Stale}, model.StateOK, false},
		"calls are loading":       {model.Feed{Shows: model.ShowsCalls, Target: prod}, model.StateThrottled, false},
		"the window has a gap":    {model.Feed{Shows: queue, Health: model.Live}, model.StateUnknown, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := scaleOut()
			board := &s.Boards[0]
			s.Feeds, board.State, board.Launches, board.OtherServices[0].Throttled = []model.Feed{c.feed}, c.state, board.Launches[1:], 0
			got, want := scraper(t, s)(), wantNone
			if c.zeros {
				want = wantAll
			}
			want(t, got, `outcome="failed"`, `outcome="refused"`, `headroom_other_service_throttled{account="111122223333",action="GetParameters"`)
			wantAll(t, got, `outcome="launched",region="us-east-1"} 200`, `service="other"} 16`)
		})
	}
}

func TestASourceIsAsBadAsItsWorstFeed(t *testing.T) {
	s := sweepIncident()
	s.Feeds = append(s.Feeds, model.Feed{Name: "cloudtrail", Target: model.Target{Region: "eu-west-1"}, Shows: model.ShowsCalls, Watermark: start})
	wantAll(t, scraper(t, s)(), `headroom_source_up{source="cloudtrail"} 0`, `headroom_source_lag_seconds{source="cloudtrail"} 1800`,
		`headroom_feed_up{account="111122223333",region="us-east-1",source="cloudtrail"} 1`)
}

func TestAnOptionalPermissionHidesNoOutage(t *testing.T) {
	const optional = `headroom_source_optional_denied{source="cloudwatch"} 1`
	s := sweepIncident()
	s.Feeds = []model.Feed{{Name: "cloudwatch", Shows: model.ShowsTotals, Health: model.Denied, NotAllowed: true}}
	wantAll(t, scraper(t, s)(), optional, `headroom_source_up{source="cloudwatch"} 0`)
	s.Feeds = append(s.Feeds, model.Feed{Name: "cloudwatch", Target: prod, Shows: model.ShowsTotals, Health: model.Stale})
	wantNone(t, scraper(t, s)(), optional)
}

func TestThrottlesOfUnmappedActionsHaveACounter(t *testing.T) {
	const counter = `headroom_throttled_total{account="111122223333",bucket="(unmapped)",region="us-east-1"} `
	wantNone(t, scraper(t, &model.Snapshot{Boards: []model.Board{{Target: prod}}})(), counter)
	s := sweepIncident()
	scrape := scraper(t, s)
	for _, step := range [][2]int{{0, 0}, {30, 30}, {28, 30}, {31, 31}} {
		s.Boards[0].TotalUnmappedThrottled = step[0]
		wantAll(t, scrape(), counter+strconv.Itoa(step[1])+"\n")
	}
}

func TestAnUnlistedBucketHasGaugesAndNoCounterOfItsOwn(t *testing.T) {
	throttled := func(action string, limit quotas.Limit) model.Bucket {
		return model.Bucket{Bucket: quotas.Unlisted([]string{action}, limit), State: model.StateThrottled, TotalDemand: 9, Observed: model.Figure{Value: 3, Basis: model.Observed}}
	}
	got := scraper(t, &model.Snapshot{Boards: []model.Board{{Target: prod, TotalUnmappedThrottled: 6, Buckets: []model.Bucket{
		throttled("DescribeDaemon", quotas.Limit{Capacity: 50, Refill: 20}), throttled("ListDaemons", quotas.Limit{}),
	}}}})()
	of := func(metric, bucket string) string {
		return "headroom_" + metric + `{account="111122223333",bucket="` + bucket + `",region="us-east-1"`
	}
	wantAll(t, got, of("bucket_capacity", "DescribeDaemon")+"} 50", of("bucket_limit_estimated", "DescribeDaemon")+"} 1",
		of("bucket_state", "ListDaemons")+`,state="throttled"} 1`, of("throttled_total", "(unmapped)")+"} 6")
	wantNone(t, got, of("throttled_total", "DescribeDaemon"), of("bucket_capacity", "ListDaemons"), of("bucket_limit_estimated", "ListDaemons"))
}

func TestLabelsAreBounded(t *testing.T) {
	s := &model.Snapshot{}
	for i := range maxTargets + 5 {
		target := model.Target{Account: strconv.Itoa(i), Region: `"quoted\`}
		s.Boards = append(s.Boards, model.Board{Target: target, Buckets: []model.Bucket{{Bucket: published("tag-read")}}})
	}
	got := scraper(t, s)()
	if n := strings.Count(got, "headroom_bucket_capacity{"); n != maxTargets || !strings.Contains(got, "headroom_targets_dropped 5") {
		t.Errorf("%d targets are exported, want %d and 5 dropped", n, maxTargets)
	}
}

func TestAtTheCapTargetsInTroubleHaveTheirSeries(t *testing.T) {
	s := &model.Snapshot{}
	for i := range maxTargets + 3 {
		bucket := model.Bucket{Bucket: published("tag-read"), TotalObserved: 7}
		s.Boards = append(s.Boards, model.Board{Target: model.Target{Account: strconv.Itoa(i)}, State: model.StateOK, Buckets: []model.Bucket{bucket}})
	}
	counter := func(account int) string {
		return `headroom_throttled_total{account="` + strconv.Itoa(account) + `",bucket="tag-read",region=""} `
	}
	scrape := scraper(t, s)
	want := func(present, absent []int) {
		t.Helper()
		got := scrape()
		for _, account := range present {
			if !strings.Contains(got, counter(account)+"7\n") {
				t.Errorf("account %d lacks its counter of 7", account)
			}
		}
		for _, account := range absent {
			if strings.Contains(got, counter(account)) {
				t.Errorf("account %d is exported", account)
			}
		}
		if n := strings.Count(got, "headroom_account_info{"); n != maxTargets || !strings.Contains(got, "headroom_targets_dropped 3") {
			t.Errorf("%d accounts are exported, want %d and 3 dropped", n, maxTargets)
		}
	}
	const last = maxTargets - 1
	want([]int{0, last}, []int{last + 1, last + 2, last + 3})

	late := s.Boards[maxTargets:]
	late[0].State, late[1].State, late[2].OtherServices = model.StateThrottled, model.StateAtRisk, []model.ServiceUse{{Throttled: 1}}
	want([]int{0, last + 1, last + 2, last + 3}, []int{last - 2, last - 1, last})

	// Once calm again they stay, so that their alerts clear by their values.
	late[0].State, late[1].State, late[2].OtherServices = model.StateIdle, model.StateIdle, nil
	want([]int{last + 1, last + 2, last + 3}, []int{last})

	// One that returns has not fallen, though late data has moved its calls to another bucket.
	s.Boards[last].State, s.Boards[last].Buckets[0].TotalObserved = model.StateThrottled, 5
	want([]int{last}, []int{last + 3})

	// When more are in trouble than fit, the throttled come before those at risk.
	for i := range s.Boards {
		s.Boards[i].State = model.StateAtRisk
	}
	late[2].State = model.StateThrottled
	want([]int{last + 3}, nil)
}

func TestAlertsDashboardAndManualNameRealMetrics(t *testing.T) {
	narrowPolicy := sweepIncident()
	narrowPolicy.Feeds = []model.Feed{{Name: "cloudwatch", Shows: model.ShowsTotals, Health: model.Denied, NotAllowed: true}}
	narrowPolicy.Boards[0].Buckets[0].Origin = quotas.Estimated
	exported := scraper(t, sweepIncident())() + scraper(t, scaleOut())() + scraper(t, narrowPolicy)()
	ofTheServer := regexp.MustCompile(`^headroom_(build|page|webhook)_`) // which internal/cli checks
	for _, path := range []string{"../../monitoring/alerts.yml", "../../monitoring/dashboard.json", "../../docs/monitoring.md"} {
		content, err := os.ReadFile(path)
		names := regexp.MustCompile(`headroom_[a-z_]+`).FindAllString(string(content), -1)
		if err != nil || len(names) == 0 {
			t.Fatalf("%s names no metric: %v", path, err)
		}
		for _, name := range names {
			if !strings.Contains(exported, "# TYPE "+name+" ") && !ofTheServer.MatchString(name) {
				t.Errorf("%s names %s, which is not exported", path, name)
			}
		}
	}
}

func TestTasksThatDiedAreLostLaunches(t *testing.T) {
	s := scaleOut()
	s.Boards[0].Launches = []model.LaunchGroup{{Launched: 9, Started: 9, Died: 7, Reasons: []model.Reason{{Kind: model.OtherThrottle, Count: 7, Lost: 7}}}}
	wantAll(t, scraper(t, s)(), `outcome="died",region="us-east-1"} 7`, `kind="other-throttle",region="us-east-1"} 7`)
}
