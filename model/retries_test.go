package model_test

import (
	"fmt"
	"testing"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

func fixFor(t *testing.T, callers ...sim.Caller) model.Incident {
	t.Helper()
	return onlyIncident(t, simulate(130, nil, callers...).Snapshot(model.View{}))
}

func TestSpreadHoldsWhenRetriesHideTheSizeOfABurst(t *testing.T) {
	for _, retry := range []sim.Retry{sim.Standard, sim.Legacy} {
		for _, size := range []float64{260, 400, 1000} {
			burst := poller("job", 10.4, 600, size, 200)
			burst.Retry = retry
			in := fixFor(t, burst)
			equal(t, "pattern", in.Pattern, model.Sweep)
			between(t, "size in: "+in.Fix, numberAfter(t, in.Fix, "job's "), size, 1.25*size)
			paced := poller("job", 10.4, 600, size, size/numberAfter(t, in.Fix, "burst over "))
			equal(t, "incidents after: "+in.Fix, throttles(simulate(130, nil, paced)), 0)
		}
	}
}

func TestTightLoopsAreToldOrSuspected(t *testing.T) {
	for attempts, want := range map[int]string{500: "Exponential backoff with jitter", 10: "if most are retries in a tight loop"} {
		burst := poller("job", 10.1, 600, 400, 800)
		burst.Retry = sim.Retry{Attempts: attempts, Base: 0.1}
		says(t, fixFor(t, burst).Fix, want)
	}
}

func TestRetriesOfSmallVictimsDoNotCallForAQuota(t *testing.T) {
	who, action := sim.Role("cleaner", ""), "DeregisterTaskDefinition"
	callers := []sim.Caller{
		{Who: who, Action: action, When: sim.Burst(0, 20, 0.1)},
		{Who: who, Action: action, When: sim.Even(0.1, 120, sim.Flat(1))},
	}
	for i := range 10 {
		callers = append(callers, sim.Caller{
			Who: sim.Role(fmt.Sprint("deploy-", i), ""), Action: "RegisterTaskDefinition",
			When: sim.Burst(30.2, 1, 0.1), Retry: sim.Retry{Attempts: 3, Base: 0.1},
		})
	}
	in := fixFor(t, callers...)
	equal(t, "needs a quota", in.NeedsQuota, false)
	says(t, in.Fix, "Slowing cleaner", "if the other callers retry")
}
