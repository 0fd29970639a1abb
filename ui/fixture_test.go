package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

// The snapshots here are built by hand, so that the frames do not move when the engine is tuned.

var (
	noon = time.Date(2026, 3, 9, 14, 32, 5, 0, time.UTC)
	prod = model.Target{Account: "444455556666", Region: "us-east-1"}
)

const (
	lag       = 130 * time.Second
	requestID = "3f2a9c1e-77b0-4d52-9a63-0c8e5d41b7aa"
)

func ago(d time.Duration) time.Time { return noon.Add(-d) }

func seen(v float64) model.Figure { return model.Figure{Value: v, Basis: model.Observed} }

// world makes the snapshot for a view.
type world func(model.View) *model.Snapshot

func (w world) Snapshot(v model.View) *model.Snapshot { return w(v) }

func (w world) Find(text string, _ model.Privacy) []model.Match {
	if !strings.Contains(text, requestID) {
		return nil
	}
	return []model.Match{{
		Time: ago(185 * time.Second), Target: prod, Bucket: "service-read",
		Summary: "deploy-ci (Terraform) called DescribeServices and was throttled: the bucket was empty.",
	}}
}

// changed returns the world with each snapshot edited.
func (w world) changed(edit func(*model.Snapshot)) world {
	return func(v model.View) *model.Snapshot {
		s := w(v)
		edit(s)
		return s
	}
}

func idleBoard(target model.Target) model.Board {
	board := model.Board{Target: target, State: model.StateIdle, Watermark: ago(lag), Verdict: "No ECS calls in this window."}
	for _, b := range (quotas.Rules{}).Buckets(target.Account, target.Region, nil) {
		full := b.Limit.Capacity
		board.Buckets = append(board.Buckets, model.Bucket{
			Bucket: b, State: model.StateIdle, Spare: b.Limit, Fit: model.Untested,
			Now:      model.Level{Tokens: full, Min: full, Max: full, Basis: model.Projected},
			Observed: seen(0), Modelled: seen(0), Lowest: seen(full), Peak: seen(0), Mean: seen(0),
		})
	}
	return board
}

// drive runs calls, given by seconds from noon, through a bucket, and moves it to the head of the board.
func drive(board *model.Board, id quotas.ID, v model.View, calls func(second int) float64) *model.Bucket {
	i := slices.IndexFunc(board.Buckets, func(b model.Bucket) bool { return b.ID == id })
	b := board.Buckets[i]
	b.State, b.Step, b.DemandBasis, b.Forecast.Known = model.StateOK, time.Second, model.Observed, true
	end := int(cmp.Or(v.Window.To, noon).Sub(noon) / time.Second)
	watermark := min(end, -int(lag/time.Second))
	tokens, history := b.Limit.Capacity, int(min(v.ChartSpan, time.Hour)/time.Second)
	for second := end - 1800; second < end+600; second++ {
		demand := calls(second)
		refused := max(demand-tokens-b.Limit.Refill, 0)
		tokens = draw.Clamp(tokens+b.Limit.Refill-demand, 0, b.Limit.Capacity)
		p := model.Point{Demand: demand, Throttled: int(refused), Level: model.Level{
			Tokens: tokens, Min: max(tokens-min(demand, b.Limit.Refill)/2, 0), Max: tokens, Basis: model.Projected,
		}}
		if second < watermark {
			p.Basis = model.Observed
			b.Demand += int(demand)
			b.Observed.Value += refused
			b.Lowest.Value, b.Peak.Value = min(b.Lowest.Value, tokens), max(b.Peak.Value, demand)
			if refused > 0 {
				b.State, b.LastThrottle = model.StateThrottled, noon.Add(time.Duration(second)*time.Second)
			}
		}
		if second >= end {
			b.Ahead = append(b.Ahead, p)
		} else if second >= end-history {
			b.Points, b.Now = append(b.Points, p), p.Level
		}
	}
	b.Modelled, b.Mean, b.Headroom = b.Observed, seen(float64(b.Demand)/1800), seen(3.4)
	board.Buckets = slices.Insert(slices.Delete(board.Buckets, i, i+1), 0, b)
	return &board.Buckets[0]
}

func wobble(second, size int) float64 { return float64((second*second/7 + second/40*3 + 1<<20) % size) }

func sweepBoard(v model.View) model.Board {
	board := idleBoard(prod)
	board.Profile, board.State = "prod", model.StateThrottled
	board.Verdict = "Service read has throttled 412 calls since 14:21. traefik-task took 87% of the tokens and " +
		"deploy-ci (Terraform) had 31 throttled. Spreading traefik-task's 260-call sweep over 9 s stops it."
	board.OnDemandVCPU = model.VCPU{InUse: model.Figure{Value: 812, Basis: model.Estimated}, Quota: seen(4000)}
	board.SpotVCPU = model.VCPU{InUse: model.Figure{Value: 64, Basis: model.Estimated}, Quota: seen(4000)}
	board.Coverage = seen(0.99)

	drive(&board, "cluster-resource-read", v, func(s int) float64 { return 4 + wobble(s, 9) })
	launches := drive(&board, quotas.FargateOnDemand, v, func(s int) float64 { return max(float64(s+900)/48, 0) })
	launches.State, launches.Spare = model.StateAtRisk, quotas.Limit{Capacity: 100, Refill: 4}
	launches.Forecast = model.Forecast{
		Known: true, Chance: 0.71, At: ago(-4 * time.Minute), Earliest: ago(-3 * time.Minute), Latest: ago(-5 * time.Minute),
		Reason: "airflow's RunTask grows by 1.2/s each minute; expect throttling in 3 to 5 minutes.",
	}
	reads := drive(&board, "service-read", v, func(s int) float64 {
		if (s+36006)%60 < 2 {
			return float64(40 + max(s+1800, 0)/40)
		}
		return 1 + wobble(s, 4)
	})
	reads.Fit, reads.Headroom = model.Agrees, seen(0.54)
	reads.Busiest, reads.BusiestAt = seen(410), ago(4*time.Minute).Truncate(time.Minute)
	reads.Forecast = model.Forecast{
		Known: true, At: ago(-54 * time.Second), Chance: 0.998, Reason: "traefik-task sweeps every 60 s; expect throttling in 54 s.",
		Record: model.ForecastRecord{Foreseen: 5, Missed: 1, FalseAlarms: 1, Calm: 11},
	}
	reads.Callers = []model.CallerStats{
		{
			Name: "traefik-task", Admitted: 6120, Throttled: 381, Share: 0.87, Pattern: "260 calls every 60 s, growing", SessionCount: 24,
			Actions:  []model.Part{{Name: "DescribeServices", Admitted: 5900, Throttled: 381}, {Name: "ListServices", Admitted: 220}},
			Sessions: []model.Part{{Name: "9f1c2b7e4a5d4c0f8e3b6a7d2c1f0e9b", Admitted: 3100, Throttled: 200}},
			Clusters: []model.Part{{Name: "web", Admitted: 4000}, {Name: "batch", Admitted: 2120}},
		},
		{Name: "deploy-ci (Terraform)", Admitted: 700, Throttled: 31, Share: 0.1, Pattern: "steady 0.4/s", SessionCount: 2},
		{Name: "監視ロール/山田 (AWS console)", Admitted: 210, Share: 0.03, SessionCount: 1},
	}
	board.Incidents = []model.Incident{{
		Target: prod, Bucket: reads.ID, Span: model.Span{From: ago(11 * time.Minute), To: ago(184 * time.Second)}, Throttled: 412,
		Pattern: model.Sweep, Culprit: "traefik-task", CulpritShare: 0.87, Victims: []model.Victim{{Name: "deploy-ci (Terraform)", Throttled: 31}},
		CulpritRoutine: reads.Callers[0].Pattern, CulpritActions: reads.Callers[0].Actions, CulpritClusters: reads.Callers[0].Clusters,
		CulpritSessions: []string{reads.Callers[0].Sessions[0].Name}, CulpritSessionCount: 24,
		CulpritARN: "arn:aws:iam::" + prod.Account + ":role/traefik-task", CulpritTool: "Traefik", CulpritVersion: "3.1.4",
		Summary:      "Service read throttled 412 calls while traefik-task swept it every 60 s.",
		Fix:          "Spreading traefik-task's 260-call sweep over 9 s stops it.",
		Alternatives: []string{"Naming 10 services in each DescribeServices stops it."},
		Wanted:       quotas.Limit{Capacity: 230, Refill: 20}, PeakRate: 131, Sustained: 6.4, RequestIDs: []string{requestID},
	}}
	addRemedies(&board.Incidents[0], v)
	return board
}

func addRemedies(in *model.Incident, v model.View) {
	// play runs a sweep of 260 calls, paced over some seconds, through the bucket.
	play := func(seconds int) (points []model.Point) {
		tokens := 100.0
		for second := 0; v.Charts && second < 60; second++ {
			demand := 2.0
			if second >= 15 && second < 15+seconds {
				demand += float64(260 / seconds)
			}
			refused := max(demand-tokens-20, 0)
			tokens = draw.Clamp(tokens+20-demand, 0, 100)
			points = append(points, model.Point{Demand: demand, Throttled: int(refused), Level: model.Level{Tokens: tokens, Min: tokens, Max: tokens, Basis: model.Observed}})
		}
		return points
	}
	in.Failed, in.Points, in.PointsFrom = model.Figure{Value: 12, Basis: model.Estimated}, play(2), ago(201*time.Second)
	in.Remedies = []model.Remedy{
		{Text: in.Fix, Points: play(9)},
		{Text: in.Alternatives[0], Points: play(26), ThrottledAfter: 3, Settings: []model.Setting{{Tool: "Traefik", Name: "refreshSeconds", Value: "120"}}},
	}
}

// live is an account that a poller's sweep throttles, with a launch ramp on its way.
var live world = func(v model.View) *model.Snapshot {
	board := sweepBoard(v)
	s := &model.Snapshot{
		Now: noon, Held: model.Span{From: ago(time.Hour), To: noon}, Horizon: 10 * time.Minute, Worst: ago(184 * time.Second),
		Window: model.Span{From: cmp.Or(v.Window.From, ago(time.Hour)), To: cmp.Or(v.Window.To, noon)},
		State:  board.State, Verdict: board.Verdict, Boards: []model.Board{board},
		Input: model.Input{Records: 21540, Duplicates: 310},
		Timeline: []model.Incident{
			{Target: prod, Bucket: "cluster-resource-read", Span: model.Span{From: ago(50 * time.Minute), To: ago(48 * time.Minute)}, Throttled: 9},
			board.Incidents[0],
		},
		Feeds: []model.Feed{
			{Name: "cloudtrail", Target: prod, Shows: model.ShowsCalls, Health: model.Live, Watermark: ago(lag)},
			{Name: "cloudwatch", Target: prod, Shows: model.ShowsTotals, Health: model.Live, Watermark: ago(time.Minute)},
		},
	}
	s.Boards[0].Watermark = ago(max(lag, noon.Sub(s.Window.To)))
	return s
}

var saved = live.changed(func(s *model.Snapshot) { s.Now, s.Feeds = time.Time{}, nil })

// troubled has everything that qualifies a verdict.
var troubled = live.changed(func(s *model.Snapshot) {
	board := &s.Boards[0]
	board.OtherLimits = []model.OtherLimitCount{{Kind: model.VCPUQuota, Count: 48, Advice: model.VCPUQuota.Advice()}}
	board.OtherLimitSpans = map[model.OtherLimit]model.Span{model.VCPUQuota: {From: ago(9 * time.Minute), To: ago(7 * time.Minute)}}
	board.Unlisted = []model.Bucket{{
		Bucket: quotas.Unlisted([]string{"DiscoverPollEndpoint"}, quotas.Limit{}), State: model.StateOK, FewCalls: true,
		Demand: 96, DemandBasis: model.Observed, Observed: model.Figure{Basis: model.Observed}, Peak: model.Figure{Value: 1, Basis: model.Observed},
	}}
	board.Gaps = []model.Span{{From: ago(14 * time.Minute), To: ago(12 * time.Minute)}}
	reads := &board.Buckets[0]
	reads.Gaps = board.Gaps
	clear(reads.Points[max(len(reads.Points)-14*60, 0):max(len(reads.Points)-12*60, 0)])
	reads.Fit, reads.Fitted = model.LimitLooksLower, quotas.Limit{Capacity: 60, Refill: 20}
	reads.Modelled = seen(12)
	reads.FitNote = "The source may not show every call."
	board.Bucket(quotas.FargateSpot).Confirm = true
	s.Feeds[0].Health, s.Feeds[0].Detail = model.Behind, "LookupEvents is too slow here; --source sqs:QUEUE_URL would keep up."
	s.Feeds[0].Reading, s.Feeds[0].Remaining = "Service read, 14:19", 40*time.Second
	s.Notices = []model.Notice{
		{Target: prod, Text: "There is no data for 14:18:05 to 14:20:05."},
		{Target: prod, Topic: model.Topic{Feed: "cloudtrail"}, Text: "The cloudtrail source is falling behind."},
	}
})

// scalingOut has tasks that fail to start on other services' limits.
var scalingOut = live.changed(func(s *model.Snapshot) {
	board := &s.Boards[0]
	board.Bucket(quotas.FargateOnDemand).EstimatedLaunches = 230
	board.Launches = []model.LaunchGroup{
		{
			Group: "service:checkout", Launched: 1000, Started: 580, Failed: 415,
			Start: model.Durations{P50: seen(31), P95: seen(74)}, Pull: model.Durations{P50: seen(9), P95: seen(22)},
			Reasons: []model.Reason{
				{Kind: model.SecretsThrottle, Count: 412, Lost: 412, Example: "unable to retrieve secrets from ssm: Rate exceeded", Advice: "Read fewer parameters.", Last: ago(3 * time.Minute)},
				{Count: 3, Lost: 3, Last: ago(9 * time.Minute), Example: "CannotPullContainerError: not found"},
			},
		},
		{Group: "service:web", Launched: 1400, Started: 1400, Start: model.Durations{P50: seen(18), P95: seen(25)}},
		{Group: "family:batch", Launched: 48},
	}
	board.OtherServices = []model.ServiceUse{
		{
			Service: "ssm", Name: "SSM", Action: "GetParameters", Throttled: 2457, Calls: seen(7400), Peak: seen(61), Limit: seen(40), Near: true,
			Callers: []model.Part{{Name: "checkout-execution", Admitted: 4943, Throttled: 2457}},
		},
		{Service: "logs", Name: "CloudWatch Logs", Action: "CreateLogStream", Calls: seen(3100), Peak: seen(46), Limit: seen(50), Near: true},
		{Service: "ec2", Name: "EC2", Action: "CreateNetworkInterface", Calls: seen(2400), Peak: seen(19)},
	}
	checkout, ssm := &board.Launches[0], &board.OtherServices[0]
	for second := range 120 {
		ssm.LastThrottle = ago(time.Duration(5*60-1-second) * time.Second)
		calls := 2 + second/2
		checkout.Activity = append(checkout.Activity, model.Activity{Time: ssm.LastThrottle, Count: calls / 7, Lost: second / 90})
		ssm.Activity = append(ssm.Activity, model.Activity{Time: ssm.LastThrottle, Count: calls, Lost: max(calls-50, 0)})
	}
})

// weeks is a trend in which one bucket grows, and another has too few days.
func weeks(context.Context, func(float64)) (*trend.Report, error) {
	buckets := idleBoard(prod)
	growing := trend.Row{
		Target: prod, Name: "prod", Bucket: buckets.Bucket("service-read").Bucket, Outlook: trend.Soon, GrowingCaller: "traefik-task",
		Summary: "Service read runs out in about 6 days.",
		Now:     trend.Period{Headroom: seen(1.2), PerDay: seen(9000)}, Before: trend.Period{Headroom: seen(1.6), PerDay: seen(6800)},
		FullAt:  trend.Estimate{At: noon.AddDate(0, 0, 6), Earliest: noon.AddDate(0, 0, 4), Latest: noon.AddDate(0, 0, 9)},
		Callers: []trend.Caller{{Name: "traefik-task", Now: trend.Use{PerDay: 9000, Load: 0.8}, Before: trend.Use{PerDay: 6800, Load: 0.6}}},
	}
	for day := range 21 {
		growing.Days = append(growing.Days, trend.Day{Date: noon.AddDate(0, 0, day-20), Headroom: seen(100 / float64(23+3*day))})
	}
	growing.Days[4].Headroom, growing.Days[9].Throttled = model.Figure{}, seen(14)
	young := trend.Row{
		Target: model.Target{Account: "999900001111", Region: "eu-west-1"}, Bucket: buckets.Bucket("tag-read").Bucket, Outlook: trend.TooFewDays,
		Summary: "Two days say nothing.", Days: growing.Days[19:],
	}
	days := model.Span{From: growing.Days[0].Date, To: noon}
	return &trend.Report{Span: days, Verdict: "One bucket runs out within two weeks.", Rows: []trend.Row{growing, young}}, nil
}

// withBoard is a live world of one board and its feeds.
func withBoard(verdict string, edit func(*model.Bucket), feeds ...model.Feed) world {
	return live.changed(func(s *model.Snapshot) {
		board := idleBoard(prod)
		for i := range board.Buckets {
			edit(&board.Buckets[i])
		}
		board.State, board.Verdict = board.Buckets[0].State, verdict
		s.Boards, s.State, s.Verdict, s.Timeline = []model.Board{board}, board.State, verdict, nil
		for i, f := range feeds {
			s.Feeds[i].Health, s.Feeds[i].Detail, s.Feeds[i].Progress, s.Feeds[i].Watermark = f.Health, f.Detail, f.Progress, f.Watermark
		}
	})
}

func forget(b *model.Bucket) { *b = model.Bucket{Bucket: b.Bucket, Note: "no data"} }

var (
	quiet = withBoard("No ECS calls in this window.", func(*model.Bucket) {})

	denied = withBoard("Nothing is known: no source can be read.", forget,
		model.Feed{Health: model.Denied, Detail: "Access denied: allow cloudtrail:LookupEvents for this profile."},
		model.Feed{Health: model.Denied, Detail: "Access denied: allow cloudwatch:GetMetricData for this profile."})

	stale = withBoard("Nothing is known since 14:20:05.", forget,
		model.Feed{Health: model.Stale, Detail: "The credentials have expired; sign in again.", Watermark: ago(12 * time.Minute)},
		model.Feed{Health: model.Stale, Detail: "The credentials have expired; sign in again.", Watermark: ago(12 * time.Minute)})

	loading = withBoard("Nothing is known yet.", forget, model.Feed{Progress: 0.4}, model.Feed{}).
		changed(func(s *model.Snapshot) { s.Boards = nil })

	empty world = func(model.View) *model.Snapshot {
		return &model.Snapshot{Verdict: "The input holds no ECS calls.", Warnings: []string{"trail.json holds 120 records, all of s3.amazonaws.com."}}
	}

	totalsOnly = withBoard("Task definition read averages 17 calls a second of 20; a burst is not ruled out.", forget,
		model.Feed{Health: model.Denied, Detail: "Access denied: allow cloudtrail:LookupEvents for this profile."}).
		changed(func(s *model.Snapshot) {
			buckets := s.Boards[0].Buckets
			buckets[0], buckets[3] = buckets[3], buckets[0]
			b := &buckets[0]
			b.Note, b.Demand, b.DemandBasis, b.Step = "burst not ruled out", 9000, model.Estimated, time.Second
			b.Mean = model.Figure{Value: 17, Basis: model.Estimated}
			for second := range 900 {
				b.Points = append(b.Points, model.Point{Level: model.Level{Basis: model.Estimated}, Demand: float64(3 + second/60)})
			}
		})

	organisation world = func(v model.View) *model.Snapshot {
		s := live(v)
		staging := idleBoard(model.Target{Account: "111122223333", Region: "eu-south-2"})
		dev := idleBoard(model.Target{Account: "777788889999", Region: "us-west-2"})
		drive(&staging, "cluster-read", v, func(s int) float64 { return wobble(s, 5) })
		staging.Profile, staging.State, staging.Verdict = "staging", model.StateOK, "No bucket is near its limit."
		s.Boards = append(s.Boards, staging, dev)
		s.Feeds = append(s.Feeds,
			model.Feed{Name: "cloudtrail", Target: staging.Target, Shows: model.ShowsCalls, Health: model.Live, Watermark: ago(lag)},
			model.Feed{Name: "cloudtrail", Target: dev.Target, Shows: model.ShowsCalls, Health: model.Live, Watermark: ago(lag)})
		s.Focus = max(slices.IndexFunc(s.Boards, func(b model.Board) bool { return b.Target == v.Focus }), 0)
		return s
	}
)
