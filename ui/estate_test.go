package ui

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// The tests here run the real engine on the demo's estate: 30 accounts, and in the worst 40 callers and six incidents.

var estate = sync.OnceValue(func() Engine {
	account, err := demo.New("estate", demo.Options{Seed: 1, Clock: func() time.Time { return noon }})
	if err != nil {
		panic(err)
	}
	counted := loop.New(model.New(model.Options{Aliases: account.Aliases(), Each: loop.OnEveryCore}), loop.Options{Clock: account.Now})
	if err := counted.Add(account.Delivered()); err != nil {
		panic(err)
	}
	return counted
})

var (
	ownScreen = Options{View: model.View{Privacy: model.ShowPeople}}
	sizes     = []draw.Area{{Width: 80, Height: 24}, {Width: 120, Height: 36}, {Width: 200, Height: 60}}
)

func TestNoBucketInTroubleIsHidden(t *testing.T) {
	for _, size := range sizes {
		d := open(t, estate(), ownScreen, size.Width, size.Height).shows("HEADROOM")
		inTrouble := 0
		for _, b := range d.scene().Board.Buckets {
			if mark, troubled := map[model.State]string{model.StateThrottled: "✖ ", model.StateAtRisk: "▲ "}[b.State]; troubled {
				d.shows(mark + b.Name)
				inTrouble++
			}
		}
		if alwaysShown := 5; inTrouble <= alwaysShown {
			t.Fatalf("only %d buckets are in trouble, which would fit anyway", inTrouble)
		}
	}
	open(t, estate(), ownScreen, 60, 14).shows("in trouble").lacks("Fargate Spot")
}

func TestOneApplyIsOneStory(t *testing.T) {
	d := open(t, estate(), ownScreen, 120, 36).press("c").shows("Callers 40")
	d.press("/atlantis enter").shows("1 of 40", "culprit ×4", "in 4 buckets", "Tag read", "Service modify", "Task definition read", "Task definition modify")
	d.press("enter").shows("DescribeTaskDefinition").press("esc").shows("1 of 40")
}

func TestCopyMasksPeople(t *testing.T) {
	d := open(t, estate(), ownScreen, 200, 60).press("c /on-call enter").shows("on-call@example.com").press("y").shows("Copied the selected row")
	if got := d.clipboard; strings.Contains(got, "example.com") || !strings.Contains(got, "(AWS console)") || !strings.Contains(got, "Service read: took") {
		t.Errorf("copied %q", got)
	}
}

func TestEveryScreenOfTheEstateFitsItsWindow(t *testing.T) {
	for _, size := range sizes {
		d := open(t, estate(), ownScreen, size.Width, size.Height)
		for _, key := range strings.Fields("enter enter c i a u t p o d ?") {
			rows := d.press(key).draw()
			if len(rows) != size.Height || rows[0].Width() != size.Width {
				t.Fatalf("after %s at %v there are %d rows", key, size, len(rows))
			}
			d.shows("buckets", "callers", "incidents", "launches", "trend", "plan", "accounts", "data", "q quit")
		}
	}
}

// daysOfTraffic is an account with a poller, and a sweep that throttles every hour.
func daysOfTraffic(days int) Engine {
	const pollEvery, sweep, admitted = 20, 180, 120
	mirror, start := model.New(model.Options{Each: loop.OnEveryCore}), noon.AddDate(0, 0, -days)
	for hour := range days * 24 {
		from := start.Add(time.Duration(hour) * time.Hour)
		batch := model.Batch{Covered: model.Span{From: from, To: from.Add(time.Hour)}}
		add := func(second int, who, action string, outcome model.Outcome) {
			batch.Calls = append(batch.Calls, model.Call{
				Time: from.Add(time.Duration(second) * time.Second), Target: prod, Action: action, Outcome: outcome, Caller: model.Caller{Principal: who},
			})
		}
		for second := 0; second < 3600; second += pollEvery {
			add(second, fmt.Sprint("poller-", second/pollEvery%10), "DescribeServices", model.Succeeded)
			add(second, "monitoring", "ListTasks", model.Succeeded)
		}
		size := sweep + hour%7
		if hour == days*24-2 {
			size *= 2 // so that the replay opens with all the days behind it
		}
		for i := range size {
			add(1810, "inventory", "DescribeServices", map[bool]model.Outcome{true: model.Succeeded, false: model.Throttled}[i < admitted])
		}
		mirror.Add(batch)
	}
	return mirror
}

func TestAReplayOfRealDataOpensAtItsWorstIncident(t *testing.T) {
	open(t, daysOfTraffic(2), replay, 100, 30).shows("PAUSED", "13:02:16 UTC", "throttling now")
}

// BenchmarkKeyPress times a key on 90 days of saved data, from the press to the frame that shows its answer.
func BenchmarkKeyPress(b *testing.B) {
	engine := daysOfTraffic(90)
	for _, c := range []struct{ name, screen, back, on string }{
		{"second", "", "h", "l"}, {"hour", "", "{", "{"}, {"incident", "", "N", "N"}, {"zoom", "", "-", "+"}, {"select", "", "j", "k"},
		{"incidents-screen", "i", "H", "L"}, {"incidents-sort", "i", "s", "j"}, {"callers-screen", "c", "H", "L"}, {"switch-screen", "", "i", "b"},
	} {
		b.Run(c.name, func(b *testing.B) {
			d := open(b, engine, replay, 200, 60).press(c.screen)
			for i := 0; b.Loop(); i++ {
				d.press([]string{c.back, c.on}[i%2]).View()
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/key")
		})
	}
}

// BenchmarkKeyPressOnAnEstate is the same for a live run of 30 accounts.
func BenchmarkKeyPressOnAnEstate(b *testing.B) {
	for name, script := range map[string]string{"second": "h", "account": "tab", "incidents-screen": "i"} {
		b.Run(name, func(b *testing.B) {
			d := open(b, estate(), ownScreen, 200, 60)
			for b.Loop() {
				d.press(script).View()
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/key")
		})
	}
}
