package model_test

import (
	"fmt"
	"hash/crc32"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// reported returns the calls as their clients report them: with no role, and each role with credentials of its own.
func reported(records []model.Call) []model.Call {
	return edited(slices.Clone(records), func(i int, c *model.Call) {
		*c = model.Call{
			Time: c.Time.Add(time.Duration(i%1000) * time.Millisecond), Precise: true, Target: c.Target, Action: c.Action, Outcome: c.Outcome,
			RequestID: c.RequestID, Caller: model.Caller{Tool: "Boto3"}, Client: c.Client, Signer: crc32.ChecksumIEEE([]byte(c.Caller.Principal)),
		}
	})
}

// listening is a batch from csm, which has listened from 0 to now.
func listening(now float64, reports []model.Call) model.Batch {
	b := delivery(model.ShowsCalls|model.OptIn|model.NoLookBack, now, reports)
	b.Feed.Name, b.Feed.Target.Region = "csm", ""
	return b
}

func TestClientsOwnReportsProveTroubleAndNeverItsAbsence(t *testing.T) {
	reads := func(n int) []model.Call { return reported(withIDs("a", calls(n, "DescribeClusters", 590))) }
	for want, reports := range map[model.State][]model.Call{
		model.StateUnknown: reads(3), model.StateAtRisk: reads(49), model.StateThrottled: throttled(reads(1)),
	} {
		s := liveSnapshot(600, listening(600, reports))
		equal(t, "state", s.State, want)
		unused := bucket(t, s, "service-read")
		equal(t, "a bucket that they do not use", unused.State, model.StateUnknown)
		equal(t, "anything known of it", unused.Now.Basis != model.Unknown || unused.Lowest.Known() || unused.Forecast.Known || unused.Observed.Known(), false)
		equal(t, "its chart", slices.ContainsFunc(unused.Points, func(p model.Point) bool { return p.Basis != model.Unknown }), false)
	}
	s := liveSnapshot(600, listening(600, reads(3)))
	says(t, s.Verdict, "only clients with client-side monitoring turned on")
	used := bucket(t, s, "cluster-read")
	equal(t, "the level that they leave", used.Now, model.Level{Tokens: 50, Min: 0, Max: 50, Basis: model.Observed})
	equal(t, "calm or room ahead", used.Forecast.Known || used.Headroom.Known(), false)
	equal(t, "with no calls", liveSnapshot(600, listening(600, nil)).State, model.StateUnknown)
}

func TestTotalsSpeakForTheClientsThatDidNotOptIn(t *testing.T) {
	for want, total := range map[model.State]int{model.StateOK: 5, model.StateUnknown: 500, model.StateAtRisk: 2000} {
		totals := delivery(model.ShowsTotals, 420, nil)
		totals.Usage = usage("ListClusters", 0, total)
		s := liveSnapshot(600, listening(600, reported(withIDs("a", calls(3, "ListClusters", 70)))), totals)
		equal(t, fmt.Sprint(total, " calls"), s.State, want)
		equal(t, "demand", bucket(t, s, "cluster-read").Demand, total)
	}
}

func TestAWholeSourceDecidesBesideClientsOwnReports(t *testing.T) {
	trail := delivery(model.ShowsCalls, 480, withIDs("a", calls(3, "ListClusters", 70)))
	emulator, otherRegion := model.Target{Account: model.OtherEndpoint + "localhost:4566", Region: sim.Target.Region}, model.Target{Account: sim.Target.Account, Region: "eu-west-3"}
	to := func(target model.Target, batch []model.Call) model.Batch {
		return listening(600, edited(reported(withIDs("b", batch)), func(_ int, c *model.Call) { c.Target = target }))
	}
	for name, tt := range map[string]struct {
		reports  model.Batch
		want     model.State
		excluded bool
	}{
		"calm":                      {to(sim.Target, calls(3, "ListClusters", 590)), model.StateOK, false},
		"a throttle":                {to(sim.Target, throttled(calls(3, "ListClusters", 590))), model.StateThrottled, false},
		"an emulator's throttle":    {to(emulator, throttled(calls(3, "ListClusters", 590))), model.StateOK, true},
		"calm in another Region":    {to(otherRegion, calls(3, "ListClusters", 590)), model.StateOK, true},
		"another Region's throttle": {to(otherRegion, throttled(calls(3, "ListClusters", 590))), model.StateThrottled, false},
	} {
		s := liveSnapshot(600, trail, tt.reports)
		equal(t, name, s.State, tt.want)
		equal(t, name+": excluded", s.Boards[len(s.Boards)-1].Excluded, tt.excluded)
	}
	equal(t, "an emulator alone", liveSnapshot(600, to(emulator, throttled(calls(3, "ListClusters", 590)))).State, model.StateThrottled)
}

func TestAClientIsOneCallerWhileItsRecordsArrive(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(
		sim.Caller{Who: sim.Role("cleanup", "Boto3"), Client: boto3, Action: "DescribeServices", When: sim.Burst(300, 500, 10)},
		sim.Caller{Who: sim.Role("poller", "Boto3"), Client: boto3, Action: "DescribeServices", When: sim.Even(0, 400, sim.Flat(1))},
	)
	records := account.Advance(400)
	fixes := map[string]bool{}
	for _, delivered := range []float64{302, 305, 309, 400} {
		arrived := slices.DeleteFunc(slices.Clone(records), func(c model.Call) bool { return !c.Time.Before(at(delivered)) })
		batches := []model.Batch{listening(400, reported(records)), delivery(model.ShowsCalls, delivered, arrived)}
		for range 2 {
			slices.Reverse(batches)
			s := liveSnapshot(400, batches...)
			b, in := bucket(t, s, "service-read"), onlyIncident(t, s)
			var callers []string
			for _, c := range b.Callers {
				callers = append(callers, fmt.Sprint(c.Name, c.Admitted+c.Throttled))
			}
			slices.Sort(callers)
			equal(t, fmt.Sprint("callers at ", delivered), fmt.Sprint(callers), fmt.Sprintf("[cleanup (Boto3)500 poller (Boto3)%d]", len(records)-500))
			equal(t, "culprit", in.Culprit, "cleanup (Boto3)")
			fixes[in.Fix] = true
		}
	}
	if len(fixes) != 1 || fixes[""] {
		t.Errorf("the fix changed: %v", fixes)
	}
}

func TestAReportDoesNotTakeTheNameOfAnotherClient(t *testing.T) {
	known, stranger := withIDs("a", by("poller", calls(5, "ListClusters", 70))), withIDs("b", by("new", calls(9, "ListClusters", 590)))
	b := bucket(t, liveSnapshot(600, listening(600, reported(append(stranger, known...))), delivery(model.ShowsCalls, 480, known)), "cluster-read")
	equal(t, "callers", fmt.Sprint(b.Callers[0].Name, b.Callers[0].Admitted, b.Callers[1].Name, b.Callers[1].Admitted), "Boto39poller5")
}

func TestReportsWithNoSignerGoByTheirAction(t *testing.T) {
	records := withIDs("a", slices.Concat(by("lister", calls(9, "ListClusters", 70)), by("reader", calls(2, "DescribeClusters", 70)), by("reader", calls(20, "DescribeClusters", 590))))
	reports := edited(reported(records), func(_ int, c *model.Call) { c.Signer, c.Caller.Principal = 0, "zz-client-id" })
	b := bucket(t, liveSnapshot(600, listening(600, reports), delivery(model.ShowsCalls, 480, records[:11])), "cluster-read")
	equal(t, "callers", fmt.Sprint(b.Callers[0].Name, b.Callers[0].Admitted, len(b.Callers)), "reader22 2")
}
