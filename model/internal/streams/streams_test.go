package streams

import (
	"fmt"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/quotas"
)

func TestACrowdIsPooledAndHidesNoBusyCaller(t *testing.T) {
	const start, crowd, burst = 1_780_000_020, crowdedClasses + 100, 40
	s := store.New(quotas.Rules{})
	count := func(principal string, second int64, n int) *store.Series {
		class := s.ClassOf(call.Profile{Caller: call.Caller{Principal: principal}, Action: "ListTasks", Outcome: call.Succeeded})
		s.Count(class, call.StampOf(time.Unix(start+second, 0), false), 0, 0, n)
		return s.SeriesOf(class)
	}
	for i := range int64(crowd) {
		count(fmt.Sprint("role-", i), i%600, 1)
	}
	streams := streamsOf(count("late", 599, burst), span.New(start, start+600), nil)
	if len(streams) != 2 {
		t.Fatalf("there are %d streams", len(streams))
	}
	if pool, late := streams[0], streams[1]; !pool.Pooled || stats.Sum(pool.Admitted) != crowd || late.Caller.Principal != "late" || late.Admitted[599] != burst {
		t.Errorf("%+v has %g calls, and %+v has %g", pool.Who(), stats.Sum(pool.Admitted), late.Who(), stats.Sum(late.Admitted))
	}
}

func TestAStreamsResourcesAreItsOwnEachTime(t *testing.T) {
	const start, resources = 1_780_000_020, 7
	s := store.New(quotas.Rules{})
	class := s.ClassOf(call.Profile{Action: "DescribeTasks", Outcome: call.Succeeded})
	for i := range 3 * resources {
		s.Count(class, call.StampOf(time.Unix(start+int64(i), 0), false), 0, uint16(1+i%resources), 1)
	}
	for range 3 {
		if got := streamsOf(s.SeriesOf(class), span.New(start, start+120), nil)[0]; got.Resources != resources || got.Reads != 3*resources {
			t.Fatalf("%d reads of %d resources", got.Reads, got.Resources)
		}
	}
}

func TestOfClientsThatCallAsOftenTheWaiterStands(t *testing.T) {
	plain, waiter := call.Client{SDK: "Boto3"}, call.Client{SDK: "Boto3", Waiter: true}
	if got := CommonestClient(map[call.Client]int{plain: 5, waiter: 5}); got != waiter {
		t.Errorf("got %+v", got)
	}
}

func TestSessionsAreManyClientsOnlyIfTheyCallInOneMinute(t *testing.T) {
	const start, sessions = 1_780_000_020, 20
	for apart, want := range map[int64]bool{1: true, 30: false} {
		s := store.New(quotas.Rules{})
		class := s.ClassOf(call.Profile{Action: "DescribeTasks", Outcome: call.Throttled})
		for i := range int64(sessions) {
			s.Count(class, call.StampOf(time.Unix(start+i*apart, 0), false), uint32(1+i), 0, 10)
		}
		if got := streamsOf(s.SeriesOf(class), span.New(start, start+900), nil)[0].counts(nil).ManyClients; got != want {
			t.Errorf("%d s apart: got %t", apart, got)
		}
	}
}
