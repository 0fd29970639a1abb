package model_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// exported returns the calls as a file with no ID columns has them.
func exported(file uint32, batch []model.Call) []model.Call {
	return edited(slices.Clone(batch), func(_ int, c *model.Call) { c.EventID, c.RequestID, c.File = "", "", file })
}

func by(role string, batch []model.Call) []model.Call {
	return edited(batch, func(_ int, c *model.Call) { c.Caller = sim.Role(role, "") })
}

func inAccount(account string, batch []model.Call) []model.Call {
	return edited(batch, func(_ int, c *model.Call) { c.Target.Account = account })
}

func TestCallsWithNoIDsCountAsInTheFullestFile(t *testing.T) {
	reads := func(n int) []model.Call { return calls(n, "ListClusters", 5) }
	noCodes := func(n int) []model.Call {
		return edited(reads(n), func(_ int, c *model.Call) { c.Outcome = model.OutcomeUnknown })
	}
	counted := func(n int) []model.Call { return edited(reads(1), func(_ int, c *model.Call) { c.Count = n }) }
	mixed := func() []model.Call { return append(reads(20), throttled(reads(10))...) }
	for name, tt := range map[string]struct {
		files             [][]model.Call
		demand, throttled int
	}{
		"one file":                   {[][]model.Call{exported(1, reads(10)), exported(1, reads(5))}, 15, 0},
		"two copies":                 {[][]model.Call{exported(1, mixed()), exported(2, mixed())}, 30, 10},
		"three, of different sizes":  {[][]model.Call{exported(1, reads(4)), exported(2, reads(9)), exported(3, reads(6))}, 9, 0},
		"beside more records":        {[][]model.Call{exported(1, reads(4)), withIDs("a", reads(7))}, 7, 0},
		"beside fewer records":       {[][]model.Call{exported(1, mixed()), withIDs("a", reads(7))}, 30, 10},
		"counts beside records":      {[][]model.Call{exported(1, counted(12)), withIDs("a", reads(7))}, 12, 0},
		"errors beside the rest":     {[][]model.Call{exported(1, throttled(reads(10))), withIDs("a", reads(20))}, 30, 10},
		"no codes beside records":    {[][]model.Call{exported(1, noCodes(30)), withIDs("a", mixed())}, 30, 10},
		"records that have no codes": {[][]model.Call{exported(1, mixed()), withIDs("a", noCodes(30))}, 30, 10},
		"no account column":          {[][]model.Call{exported(1, inAccount("", mixed())), withIDs("a", mixed())}, 30, 10},
		"another account":            {[][]model.Call{exported(1, inAccount("999988887777", reads(4))), exported(2, reads(7))}, 11, 0},
		"another second":             {[][]model.Call{exported(1, calls(4, "ListClusters", 6)), exported(2, reads(7))}, 11, 0},
		"another action":             {[][]model.Call{exported(1, calls(4, "DescribeClusters", 5)), exported(2, reads(7))}, 11, 0},
		"a live feed's":              {[][]model.Call{exported(0, reads(4)), exported(0, reads(7))}, 11, 0},
	} {
		for range 2 {
			slices.Reverse(tt.files)
			s, given, demand, refused := snapshotOf(tt.files...), 0, 0, 0
			for _, c := range slices.Concat(tt.files...) {
				given += max(1, c.Count)
			}
			for _, board := range s.Boards {
				b := board.Bucket("cluster-read")
				demand, refused = demand+b.Demand, refused+int(b.Observed.Value)
			}
			equal(t, name, [3]int{demand, refused, s.Input.Duplicates}, [3]int{tt.demand, tt.throttled, given - tt.demand})
		}
	}
}

func TestWhatAFileWithNoIDsAddsIsOfTheRightCaller(t *testing.T) {
	reads := func(role string, n int) []model.Call { return by(role, calls(n, "ListClusters", 5)) }
	for _, roles := range [][2]string{{"a", "b"}, {"b", "a"}} {
		s := snapshotOf(withIDs("x", reads(roles[0], 6)), exported(1, append(reads(roles[0], 6), reads(roles[1], 4)...)))
		got := map[string]int{}
		for _, c := range bucket(t, s, "cluster-read").Callers {
			got[c.Name] = c.Admitted
		}
		equal(t, "callers", fmt.Sprint(got), fmt.Sprint(map[string]int{roles[0]: 6, roles[1]: 4}))
	}
}

func TestALaunchWithNoIDIsKnownByItsTask(t *testing.T) {
	launches := edited(runTasks(5, 1, 0, 5), func(i int, c *model.Call) { c.Launch.Tasks = []model.Task{{ARN: fmt.Sprint("task/", i)}} })
	for name, files := range map[string][][]model.Call{
		"twice":          {exported(1, launches), exported(2, launches)},
		"before records": {exported(1, launches), withIDs("a", slices.Clone(launches))},
		"after records":  {withIDs("a", slices.Clone(launches)), exported(1, launches)},
	} {
		s := snapshotOf(files...)
		equal(t, name, [2]int{bucket(t, s, "fargate-run-task").Demand, bucket(t, s, "fargate-on-demand").Demand}, [2]int{5, 5})
	}
}

func TestCountsThatSpeakAloneAreNotTakenForRepeats(t *testing.T) {
	m := mirrorOf(withIDs("a", calls(7, "ListClusters", 5)), exported(1, edited(calls(1, "ListClusters", 5), func(_ int, c *model.Call) { c.Count = 12 })))
	equal(t, "beside the records", bucket(t, m.Snapshot(model.View{}), "cluster-read").Demand, 12)
	m.Add(model.Batch{Owns: []model.Target{sim.Target}, Covered: span(0, 10)})
	equal(t, "in their place", bucket(t, m.Snapshot(model.View{}), "cluster-read").Demand, 12)
}

func TestCopiesWithNoIDsChangeNoFigure(t *testing.T) {
	for seed, c := range sim.Cases()[:4] {
		account := sim.New(origin, uint64(seed), nil)
		account.Add(c.Callers(0)...)
		records := slices.DeleteFunc(account.Advance(120), func(c model.Call) bool { return c.Kind != model.APICall })
		want := snapshotOf(records)

		all := slices.Concat(records, exported(1, records), exported(2, records[len(records)/3:]))
		rand.New(rand.NewPCG(uint64(seed), 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		m := mirrorOf(all[:len(all)/2])
		m.Snapshot(model.View{}) // what was decided on half of them must not stick
		m.Add(model.Batch{Calls: all[len(all)/2:]})
		if got := m.Snapshot(model.View{}); !reflect.DeepEqual(got.Boards, want.Boards) {
			t.Errorf("%s: got %s\nwant %s", c.Name, got.Verdict, want.Verdict)
		}
	}
}
