package dedupe

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/model/internal/call"
)

// counted is what is counted of a call.
type counted struct {
	call.Profile
	at call.Stamp
}

// counts is a Counter.
type counts struct {
	classes map[call.Profile]*call.Class
	calls   map[counted]int
}

func newCounts() *counts { return &counts{map[call.Profile]*call.Class{}, map[counted]int{}} }

func (c *counts) ClassOf(p call.Profile) *call.Class {
	if c.classes[p] == nil {
		c.classes[p] = &call.Class{Profile: p}
	}
	return c.classes[p]
}

func (c *counts) Count(class *call.Class, at call.Stamp, _ uint32, _ uint16, n int) {
	key := counted{class.Profile, at}
	if c.calls[key] += n; c.calls[key] == 0 {
		delete(c.calls, key)
	}
}

func (c *counts) Counts(*call.Class, call.Stamp) bool { return true }

// record is one copy of a call, or an event of its one task.
type record struct {
	counted
	event, request string
	tasks          []Task
}

func (r record) file(in *Register) (repeat, changed bool) {
	e := Entry{Class: in.counter.ClassOf(r.Profile), At: r.at}
	if r.Kind == call.TaskEvent {
		in.FileTask(e, r.tasks[0].ARN)
		return false, false
	}
	return in.File(e, r.event, r.request, r.tasks...)
}

func second(n int64) call.Stamp { return call.StampOf(time.Unix(n, 0), false) }

func read(account, principal string, at call.Stamp) counted {
	return counted{call.Profile{Target: call.Target{Account: account}, Action: "ListTasks", Caller: call.Caller{Principal: principal}}, at}
}

func runTask(onDemand, spot uint16, at call.Stamp) counted {
	return counted{call.Profile{Action: "RunTask", Launch: call.LaunchShape{Known: true, Named: true, OnDemand: onDemand, Spot: spot}}, at}
}

func everyOrder(records []record) iter.Seq[[]record] {
	return func(yield func([]record) bool) {
		if len(records) == 0 {
			yield(nil)
		}
		for i, last := range records {
			for rest := range everyOrder(slices.Delete(slices.Clone(records), i, i+1)) {
				if !yield(append(rest, last)) {
					return
				}
			}
		}
	}
}

func TestTheSameCopiesCountInAnyOrder(t *testing.T) {
	bare, rich, abroad := read("1", "", second(5)), read("1", "deploy", second(5)), read("2", "deploy", second(5))
	precise := call.StampOf(time.UnixMilli(6250), true)
	created := counted{call.Profile{Kind: call.TaskEvent, Launch: call.LaunchShape{OnDemand: 1}}, second(6)}
	unnamed := func(tasks uint16) counted {
		c := runTask(tasks, 0, second(5))
		c.Launch.Named = false
		return c
	}
	a, b, spot := Task{ARN: "a"}, Task{ARN: "b"}, Task{ARN: "c", Spot: true}
	for name, c := range map[string]struct {
		records []record
		want    []counted
	}{
		"a repeat":                     {[]record{{rich, "e", "r", nil}, {rich, "e", "r", nil}}, []counted{rich}},
		"two like calls":               {[]record{{rich, "e", "r", nil}, {rich, "f", "s", nil}}, []counted{rich, rich}},
		"an ID of another kind":        {[]record{{rich, "x", "", nil}, {rich, "", "x", nil}}, []counted{rich, rich}},
		"the richer copy":              {[]record{{bare, "e", "", nil}, {rich, "e", "", nil}}, []counted{rich}},
		"the earlier second":           {[]record{{read("1", "deploy", second(6)), "e", "", nil}, {rich, "e", "", nil}}, []counted{rich}},
		"the finer time of the poorer": {[]record{{read("", "", precise), "", "r", nil}, {rich, "e", "r", nil}}, []counted{read("1", "deploy", precise)}},
		"a copy that joins two":        {[]record{{bare, "e", "", nil}, {rich, "", "r", nil}, {bare, "e", "r", nil}}, []counted{rich}},
		"a call across accounts":       {[]record{{rich, "e", "r", nil}, {abroad, "f", "r", nil}, {abroad, "f", "r", nil}}, []counted{rich, abroad}},
		"two events of a task":         {[]record{{created, "", "", []Task{a}}, {created, "", "", []Task{a}}}, []counted{created}},
		"a task and its RunTask": {
			[]record{{created, "", "", []Task{a}}, {created, "", "", []Task{b}}, {runTask(1, 0, second(5)), "e", "", []Task{a}}},
			[]counted{runTask(1, 0, second(5)), created},
		},
		"copies that differ only in their count of tasks": {[]record{{unnamed(1), "e", "", nil}, {unnamed(4), "e", "", nil}}, []counted{unnamed(4)}},
		"a RunTask sent again": {
			[]record{{runTask(1, 1, second(5)), "e", "", []Task{a, spot}}, {runTask(2, 1, second(9)), "f", "", []Task{a, b, spot}}},
			[]counted{runTask(1, 1, second(5)), runTask(1, 0, second(9))},
		},
	} {
		want := map[counted]int{}
		for _, one := range c.want {
			want[one]++
		}
		for order := range everyOrder(c.records) {
			got := newCounts()
			register := New(got)
			for _, r := range order {
				r.file(register)
			}
			if !maps.Equal(got.calls, want) {
				t.Errorf("%s: counted %v, want %v", name, got.calls, want)
			}
		}
	}
}

func TestFileSaysWhatWasNew(t *testing.T) {
	register := New(newCounts())
	for i, step := range []struct {
		principal       string
		repeat, changed bool
	}{{"", false, true}, {"", true, false}, {"deploy", true, true}, {"", true, false}} {
		if repeat, changed := (record{read("1", step.principal, second(5)), "e", "r", nil}).file(register); repeat != step.repeat || changed != step.changed {
			t.Errorf("copy %d: repeat %t, changed %t", i, repeat, changed)
		}
	}
	for id, want := range map[string]int{"e": 1, "r": 1, "other": 0} {
		if found := register.LookUp(id); len(found) != want || (want == 1 && found[0].Class.Caller.Principal != "deploy") {
			t.Errorf("%s finds %v", id, found)
		}
	}
}

func TestForgettingFreesRoomAndLeavesTheCounts(t *testing.T) {
	got := newCounts()
	register := New(got)
	file := func(from, to int64) (repeats int) {
		for n := from; n < to; n++ {
			if repeat, _ := (record{read("1", "", second(n)), fmt.Sprint(n), "", nil}).file(register); repeat {
				repeats++
			}
		}
		return repeats
	}
	file(0, 100)
	if median := register.MedianSecond(); median != 50 {
		t.Errorf("the median is %d", median)
	}
	if register.Forget(60); register.Len() != 40 || len(got.calls) != 100 {
		t.Errorf("%d are held and %d counted", register.Len(), len(got.calls))
	}
	if repeats := file(59, 159); repeats != 40 || register.used != 100 {
		t.Errorf("%d repeats were found, in %d slots", repeats, register.used)
	}
}
