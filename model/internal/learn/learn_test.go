package learn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/model/internal/learn"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// action draws on a bucket of 100 tokens and 20 a second, and minor is a tenth of that.
const action, minor = "DescribeServices", 10

var (
	boto3 = model.Client{SDK: "boto3", RetryMode: "legacy"}
	goSDK = model.Client{SDK: "go-v2"}
)

// observe runs programs and callers, which count as one caller, and returns what was learned and how many calls truly failed.
func observe(seconds int, programs []sim.Program, callers ...sim.Caller) (h learn.Habits, failed int) {
	return observeAround(nil, seconds, programs, callers...)
}

// observeAround is observe with some of the seconds left unread.
func observeAround(unread span.Set, seconds int, programs []sim.Program, callers ...sim.Caller) (h learn.Habits, failed int) {
	c, failed := countsOf(unread, seconds, programs, callers...)
	return learn.Learn(c, minor), failed
}

func countsOf(unread span.Set, seconds int, programs []sim.Program, callers ...sim.Caller) (c learn.Counts, failed int) {
	return countsWith(1, unread, seconds, programs, callers...)
}

func countsWith(seed uint64, unread span.Set, seconds int, programs []sim.Program, callers ...sim.Caller) (c learn.Counts, failed int) {
	origin := time.Unix(0, 0)
	account := sim.New(origin, seed, nil)
	for _, p := range programs {
		p.Action = action
		account.Start(p)
	}
	for _, c := range callers {
		c.Action = action
		account.Add(c)
	}
	c = learn.Counts{Admitted: make([]float64, seconds), Throttled: make([]float64, seconds), Action: action, Unread: unread}
	var cells []learn.Cell
	var readings []learn.Reading
	sessions, resources := map[string]uint32{}, map[uint16]bool{}
	for _, call := range account.Advance(float64(seconds)) {
		second := int(call.Time.Unix())
		if unread.Holds(int64(second)) {
			continue
		}
		if sessions[call.Session] == 0 {
			sessions[call.Session] = uint32(len(sessions) + 1)
		}
		c.SDK, c.RetryMode, c.Waiter = call.Client.SDK, call.Client.RetryMode, call.Client.Waiter
		cells = append(cells, learn.Cell{Second: second, Session: sessions[call.Session], Calls: 1, Throttled: call.Outcome == model.Throttled})
		if call.Outcome == model.Throttled {
			c.Throttled[second]++
			continue
		}
		if c.Admitted[second]++; call.Resource != 0 {
			resources[call.Resource] = true
			readings = append(readings, learn.Reading{Second: second / 60 * 60, Resource: call.Resource, Calls: 1})
		}
	}
	c.Rereads = len(readings) > 0 && len(readings) >= 2*len(resources)
	if c.Readings = readings; len(sessions) > 1 {
		c.Cells = cells
	}
	return c, account.Failed(model.Caller{})
}

func near(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if math.Abs(got-want) > share*want {
		t.Errorf("%s: got %v, want %v within %v%%", what, got, want, 100*share)
	}
}

func TestProgramsAreLearnedAsTheWorkTheyWant(t *testing.T) {
	sweep := func(calls, workers int, client model.Client, retry sim.Retry) sim.Program {
		return sim.Program{From: 5.3, To: sim.Never, Period: 40.3, Calls: calls, Workers: workers, Client: client, Retry: retry}
	}
	with := func(p sim.Program, change func(*sim.Program)) sim.Program { change(&p); return p }
	sweeping := func(calls float64, workers, replicas int) learn.Shape {
		return learn.Shape{Kind: learn.Sweeping, Calls: calls, Period: 40.3, Workers: workers, Replicas: replicas}
	}
	const anyWorkers = -1
	loop := sim.Program{From: 100, To: sim.Never, Calls: 3000, Workers: 1, Latency: 0.02, Client: goSDK, Retry: sim.Budgeted}
	waiters := sim.Program{From: 20, To: sim.Never, Workers: 180, Ramp: 10, Pause: 6, Client: boto3, Retry: sim.Legacy}
	for _, tt := range []struct {
		name    string
		program sim.Program
		seconds int
		want    learn.Shape
	}{
		{"pool", sweep(300, 10, boto3, sim.Legacy), 400, sweeping(300, 10, 1)},
		{"pool whose budget runs out", sweep(400, 20, goSDK, sim.Budgeted), 400, sweeping(400, anyWorkers, 1)},
		{"pool of an unknown SDK", sweep(300, 10, model.Client{}, sim.Standard), 400, sweeping(300, 10, 1)},
		{"pool that overrides its SDK and never retries", sweep(300, 10, boto3, sim.Retry{}), 400, sweeping(300, 0, 1)},
		{"adaptive pool", sweep(250, 10, model.Client{SDK: "go-v2", RetryMode: "adaptive"}, sim.Adaptive), 400, sweeping(250, anyWorkers, 1)},
		{"fan-out", with(sweep(400, 0, boto3, sim.Legacy), func(p *sim.Program) { p.Rate = 100 }), 400, sweeping(400, 0, 1)},
		{"replicas", with(sweep(100, 1, goSDK, sim.Budgeted), func(p *sim.Program) { p.Replicas, p.Stagger = 3, 1.5 }), 400, sweeping(300, 1, 3)},
		{"replicas that overrun their period", with(sweep(100, 1, goSDK, sim.Budgeted), func(p *sim.Program) { p.Replicas, p.Period = 3, 15.2 }), 300,
			learn.Shape{Kind: learn.Sweeping, Calls: 300, Period: 15.2, Workers: 1, Replicas: 3}},
		{"pool whose retries trail into the next run", with(sweep(250, 10, boto3, sim.Legacy), func(p *sim.Program) { p.Period, p.Latency = 15, 0.064 }), 200,
			learn.Shape{Kind: learn.Sweeping, Calls: 250, Period: 15, Workers: anyWorkers, Replicas: 1}},
		{"cron job with 45 s of jitter", with(sweep(150, 10, boto3, sim.Legacy), func(p *sim.Program) { p.From, p.Period, p.Jitter = 60, 180, 45 }), 1800,
			learn.Shape{Kind: learn.Sweeping, Calls: 150, Period: 180, Workers: anyWorkers, Replicas: 1}},
		{"sweep that has ended", with(sweep(300, 10, boto3, sim.Legacy), func(p *sim.Program) { p.To = 250 }), 400,
			learn.Shape{Kind: learn.Sweeping, Calls: 300, Period: 40.3, Workers: 10, Replicas: 1, Ended: true}},
		{"cache that expires", with(sweep(300, 1, goSDK, sim.Budgeted), func(p *sim.Program) { p.Period = 1800 }), 1900,
			learn.Shape{Kind: learn.Sweeping, Calls: 300, Period: 1800, Workers: anyWorkers, Replicas: 1, Twice: true}},
		{"serial loop that has finished", loop, 400, learn.Shape{Kind: learn.OneOff, Calls: 3000, Rate: 50, Workers: 1, Replicas: 1}},
		{"serial loop that is still running", loop, 200, learn.Shape{Kind: learn.Running, Calls: 2080, Rate: 50, Workers: 1, Replicas: 1}},
		{"waiters", waiters, 400, learn.Shape{Kind: learn.Polling, Period: 6, Workers: 180}},
		{"waiters whose budget has run out", with(waiters, func(p *sim.Program) {
			p.Workers, p.Pause, p.Ramp, p.Client, p.Retry = 600, 15, 40, model.Client{SDK: "go-v2", Waiter: true}, sim.Budgeted
		}), 400, learn.Shape{Kind: learn.Polling, Period: 15, Workers: 600}},
		{"waiters that have ended", with(waiters, func(p *sim.Program) { p.To = 300 }), 400, learn.Shape{Kind: learn.Polling, Period: 6, Workers: 180, Ended: true}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			h, failed := observe(tt.seconds, []sim.Program{tt.program})
			got := h.Shape()
			if got.Kind != tt.want.Kind || got.Replicas != tt.want.Replicas || got.Ended != tt.want.Ended || got.Twice != tt.want.Twice {
				t.Fatalf("got %+v, want %+v", got, tt.want)
			}
			near(t, "calls", got.Calls, tt.want.Calls, 0.05)
			near(t, "rate", got.Rate, tt.want.Rate, 0.1)
			near(t, "period", got.Period, tt.want.Period, 0.03)
			if tt.want.Workers != anyWorkers {
				near(t, "workers", float64(got.Workers), float64(tt.want.Workers), 0.25)
			}
			// A few failures among many calls cannot be told from none.
			slack := 0.01*stats.Sum(h.Work.Arrivals) + 0.02*got.Calls*float64(len(h.Runs))
			near(t, "failed calls", stats.Sum(h.Failed)+4*slack, float64(failed)+4*slack, 0.25)
		})
	}
}

func TestLoadsAreToldFromJobs(t *testing.T) {
	random := func(to float64, rate sim.Curve) sim.Schedule { return sim.Random(0, to, rate) }
	for name, tt := range map[string]struct {
		when sim.Schedule
		want learn.Shape
	}{
		"steady":   {random(sim.Never, sim.Flat(12)), learn.Shape{Kind: learn.Steady, Rate: 12}},
		"overload": {sim.Even(0, sim.Never, sim.Flat(26)), learn.Shape{Kind: learn.Steady, Rate: 26}},
		"ramp":     {random(sim.Never, sim.Ramp(1800, 15, 0.4)), learn.Shape{Kind: learn.Steady, Rate: 15, Growth: 0.4}},
		"wave":     {random(sim.Never, sim.Wave(3, 18, 100, 400)), learn.Shape{Kind: learn.Waves, Rate: 18, Period: 400}},
		"trough":   {sim.Even(0, sim.Never, sim.Wave(5, 22, 550, 820)), learn.Shape{Kind: learn.Waves, Rate: 22, Period: 820}},
		"stopped":  {random(1700, sim.Flat(12)), learn.Shape{Kind: learn.Stopped}},
		"trickle":  {random(sim.Never, sim.Flat(0.02)), learn.Shape{Kind: learn.Occasional}},
		"deploys":  {sim.Bursts(random(sim.Never, sim.Flat(0.008)), sim.Flat(80), 100), learn.Shape{Kind: learn.Unscheduled, Calls: 80}},
	} {
		h, _ := observe(1800, nil, sim.Caller{When: tt.when, Retry: sim.Standard})
		got := h.Shape()
		if got.Kind != tt.want.Kind {
			t.Errorf("%s: got %+v", name, got)
		}
		near(t, name+" rate", got.Rate, tt.want.Rate, 0.1)
		near(t, name+" growth", got.Growth, tt.want.Growth, 0.1)
		near(t, name+" period", got.Period, tt.want.Period, 0.05)
		near(t, name+" calls", got.Calls, tt.want.Calls, 0.15)
	}
}

func TestACallerThatIsStillRunningHasNeverEnded(t *testing.T) {
	before := sim.Program{From: 3, To: 200, Period: 15, Calls: 100, Workers: 1, Replicas: 3, Client: goSDK, Retry: sim.Budgeted}
	for seconds := 60; seconds < 200; seconds += 7 {
		if h, _ := observe(seconds, []sim.Program{before}); h.Shape().Ended || h.Shape().Kind == learn.Stopped {
			t.Errorf("at %d s: %+v", seconds, h.Shape())
		}
	}
	h, _ := observe(600, nil, sim.Caller{When: sim.Sweeps{From: 3, To: 300, Period: 30, Size: sim.Flat(80), Rate: 200}.Schedule()},
		sim.Caller{When: sim.Even(300, sim.Never, sim.Flat(3))})
	if got := h.Shape(); got.Kind != learn.Steady {
		t.Errorf("a sweep that was spread out evenly: %+v", got)
	}
}

func TestASweepThatGrowsIntoThrottlingIsNotSeveralRuns(t *testing.T) {
	size := func(at float64) float64 { return max(42, 210+28*(at-908)/30) }
	h, _ := observe(922, nil, sim.Caller{When: sim.Sweeps{From: 8, To: sim.Never, Period: 30, Size: size, Rate: 40}.Schedule(), Retry: sim.Standard})
	near(t, "calls", h.Shape().Calls, 210, 0.05)
	near(t, "growth", h.Shape().Growth, 56, 0.15)
}

func TestAPunctualTimerShowsThePaceOfRunsShorterThanASecond(t *testing.T) {
	for _, s := range []sim.Sweeps{{Period: 60.37, Rate: 110}, {Period: 45.2, Rate: 70, FixedDelay: true}, {Period: 30.11, Rate: 170}} {
		s.From, s.To, s.Size = 5, sim.Never, sim.Ramp(0, 45, 0.4)
		h, _ := observe(1800, nil, sim.Caller{When: s.Schedule()})
		near(t, "pace", h.Sweeps[0].Latest.Pace, s.Rate, 0.03)
	}
}

func TestAnyCountsGiveFiniteWork(t *testing.T) {
	chance := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		n := 1 + chance.IntN(1<<chance.IntN(9))
		c := learn.Counts{Admitted: make([]float64, n), Throttled: make([]float64, n), Waiter: chance.IntN(8) == 0, Rereads: true, Action: action}
		c.SDK, c.RetryMode = []string{"", "boto3", "go-v2", "cpp"}[chance.IntN(4)], []string{"", "", "adaptive"}[chance.IntN(3)]
		period, length, height := 2+chance.IntN(40), 1+chance.IntN(12), 1+chance.IntN(1<<chance.IntN(11))
		admitted, throttled := chance.IntN(6), chance.IntN(3)
		for i := range n {
			if i%period < length || chance.IntN(20) == 0 {
				c.Admitted[i], c.Throttled[i] = float64(min(1, admitted)*chance.IntN(1+height)), float64(throttled*chance.IntN(1+height))
			}
		}
		h := learn.Learn(c, minor)
		s := h.Shape()
		values := slices.Concat(h.Work.Arrivals, h.Failed, h.Load.Wave, []float64{h.Load.Rate, h.Load.Dispersion, h.Load.RateError, s.Calls, s.Rate})
		for i, j := range h.Work.Jobs {
			values = append(values, j.Start, j.Seconds(), float64(j.Workers), float64(n-h.Runs[i].To), h.Runs[i].Doubt)
		}
		for i, timer := range h.Work.Timers {
			values = append(values, timer.Period-0.5, timer.Jitter, timer.Calls, h.Sweeps[i].PeriodError, h.Sweeps[i].DueError, h.Sweeps[i].CallsError)
		}
		if i := slices.IndexFunc(values, func(v float64) bool { return !(v >= -1e-6) || math.IsInf(v, 0) }); i >= 0 {
			t.Fatalf("value %d of %d is %v, from %+v", i, len(values), values[i], c)
		}
	}
}

// A pool's pace is its demand, so a load that is taken for one wants a limit many times too high.
func TestRandomCallsWithTheirRetriesAreNoPool(t *testing.T) {
	terraform := sim.Retry{Attempts: 26, Base: 1, Backoff: true}
	for name, tt := range map[string]struct {
		rate, to float64
		client   model.Client
		retry    sim.Retry
		seeds    []uint64 // that begin with a busy second, seem to climb, or have a clump of retries
	}{
		"for a minute":            {30, 130, boto3, sim.Legacy, []uint64{9, 17}},
		"for good":                {45, sim.Never, goSDK, sim.Budgeted, []uint64{11, 12}},
		"far over the limit":      {90, 130, goSDK, sim.Standard, []uint64{0, 10, 19}},
		"with retries that trail": {45, 130, goSDK, terraform, []uint64{1, 2, 3}},
	} {
		for _, seed := range tt.seeds {
			c, _ := countsWith(seed, nil, 400, nil, sim.Caller{Client: tt.client, Retry: tt.retry, When: sim.Random(60, tt.to, sim.Flat(tt.rate))})
			c.Terraform = tt.retry == terraform
			w := learn.Learn(c, minor).Work
			if w.Pollers > 0 || slices.ContainsFunc(w.Jobs, func(j work.Job) bool { return j.Workers > 0 || j.Pace > 1.3*tt.rate }) {
				t.Errorf("%s, seed %d: %d pollers, and jobs %+v", name, seed, w.Pollers, w.Jobs)
			}
		}
	}
}
