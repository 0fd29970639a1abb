package loop

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/garbage"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/model"
)

// traffic makes up calls on ten buckets, by 20 roles with 10 sessions each.
type traffic struct {
	chance          *rand.Rand
	targets         []model.Target
	roles, sessions []string
	serial          int64
	calls           []model.Call
}

func newTraffic(targets int) *traffic {
	tr := &traffic{chance: rand.New(rand.NewPCG(1, 1))}
	for i := range targets {
		tr.targets = append(tr.targets, model.Target{Account: fmt.Sprintf("%012d", i/2), Region: []string{"us-east-1", "eu-west-1"}[i%2]})
	}
	for i := range 200 {
		tr.roles, tr.sessions = append(tr.roles, fmt.Sprint("role-", i/10)), append(tr.sessions, fmt.Sprintf("%032x", i))
	}
	return tr
}

var actions = []string{
	"DescribeTasks", "DescribeServices", "DescribeClusters", "DescribeTaskDefinition", "ListTagsForResource",
	"StopTask", "SubmitTaskStateChange", "UpdateService", "GetTaskProtection", "ListServiceDeployments",
}

// batch returns calls in the second before now. It is valid until the next one.
func (tr *traffic) batch(now time.Time, calls int) model.Batch {
	tr.calls = tr.calls[:0]
	for range calls {
		tr.serial++
		who, id := tr.chance.IntN(len(tr.roles)), strconv.FormatInt(tr.serial, 36)
		tr.calls = append(tr.calls, model.Call{
			Time: now.Add(-time.Second), Target: tr.targets[tr.chance.IntN(len(tr.targets))], Action: actions[tr.chance.IntN(len(actions))],
			Outcome: model.Succeeded, EventID: id, RequestID: id, Caller: model.Caller{Principal: tr.roles[who]}, Session: tr.sessions[who],
		})
	}
	return model.Batch{
		Feed:  model.Feed{Name: "bench", Shows: model.ShowsCalls | model.NoLookBack, Health: model.Live, Watermark: now},
		Calls: tr.calls, Covered: model.Span{From: now.Add(-time.Second), To: now},
	}
}

func consoleView(now time.Time) model.View {
	return model.View{Window: model.Span{From: now.Add(-30 * time.Minute)}, ChartSpan: 15 * time.Minute}
}

// BenchmarkStorm offers 50,000 calls a second for 90 s of real time, while a console asks for two snapshots a second.
// Each call goes into a history of the default size first.
func BenchmarkStorm(b *testing.B) {
	const perSecond, perBatch, seconds = 50_000, 500, 90
	garbage.Bound()
	for b.Loop() {
		l, tr := New(model.New(model.Options{Each: OnEveryCore}), Options{Clock: time.Now, Follow: true}), newTraffic(1)
		ctx, stop := context.WithCancel(b.Context())
		waits := make(chan []time.Duration)
		go func() {
			var all []time.Duration
			for ; ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
				asked := time.Now()
				l.Snapshot(consoleView(asked))
				all = append(all, time.Since(asked))
			}
			waits <- all
		}()
		storm := func(_ context.Context, emit func(model.Batch) error) (err error) {
			for sent, began := 0, time.Now(); sent < perSecond*seconds && err == nil; sent += perBatch {
				time.Sleep(time.Until(began.Add(time.Duration(sent) * time.Second / perSecond)))
				err = emit(tr.batch(time.Now().Truncate(time.Second), perBatch))
			}
			return err
		}
		dir, began := b.TempDir(), time.Now()
		store, err := history.Open(history.Options{Dir: dir, Now: time.Now})
		if err != nil {
			b.Fatal(err)
		}
		if err := l.Run(ctx, store.Begin(ctx, history.RunOptions{Add: l.Add}).Keep([]Source{storm})...); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(perSecond*seconds/time.Since(began).Seconds(), "calls/s")
		size, _, _ := history.Size(dir)
		b.ReportMetric(float64(size)/(perSecond*seconds), "history-B/call")
		stop()
		all := slices.Sorted(slices.Values(<-waits))
		b.ReportMetric(all[len(all)/2].Seconds()*1000, "median-snapshot-ms")
		b.ReportMetric(all[len(all)-1].Seconds()*1000, "worst-snapshot-ms")
	}
}

// BenchmarkDay simulates 26 hours of 100 account-Regions at 1,000 calls a second, and reports the
// most memory that the process held from the system in three of those hours.
func BenchmarkDay(b *testing.B) {
	garbage.Bound()
	for b.Loop() {
		now := start
		l, tr := New(model.New(model.Options{Each: OnEveryCore}), Options{Clock: func() time.Time { return now }, Follow: true}), newTraffic(100)
		var peak [27]uint64
		for second := 1; second < len(peak)*3600-3600; second++ {
			now = now.Add(time.Second)
			if err := l.Add(tr.batch(now, 1000)); err != nil {
				b.Fatal(err)
			}
			if second%600 == 0 {
				l.Snapshot(consoleView(now))
			}
			if second%30 == 0 {
				var stats runtime.MemStats
				runtime.ReadMemStats(&stats)
				hour := second/3600 + 1
				peak[hour] = max(peak[hour], stats.Sys-stats.HeapReleased)
			}
		}
		for _, hour := range []int{2, 24, 26} {
			b.ReportMetric(float64(peak[hour])/1e6, fmt.Sprint("MB-hour-", hour))
		}
	}
}
