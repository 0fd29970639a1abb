package web

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

// busyEstate has five calls a second, on five buckets, in each account. One account in ten has a sweep that is throttled.
func busyEstate(accounts int) *estate {
	e := newEstate()
	for n := range accounts {
		b := sweep(n, "sweeper", 130-80*min(1, n%10))
		for at := now.Add(-30 * time.Minute); at.Before(now); at = at.Add(time.Second) {
			for _, action := range []string{"DescribeTasks", "DescribeServices", "DescribeClusters", "DescribeTaskDefinition", "ListTagsForResource"} {
				b.Calls = append(b.Calls, model.Call{Time: at, Target: place(n), Action: action, Outcome: model.Succeeded, Caller: model.Caller{Principal: action}})
			}
		}
		_ = e.Add(b)
	}
	return e
}

// BenchmarkAnswers times an answer that no earlier reader has paid for, and reports the first, which also fills the model's caches.
func BenchmarkAnswers(b *testing.B) {
	for _, accounts := range []int{1, 100} {
		e := busyEstate(accounts)
		for _, c := range [][2]string{{"metrics", "/metrics"}, {"page", "/"}, {"json", "/report.json"}, {"place", "/" + report.PlaceQuery(place(0))}} {
			b.Run(fmt.Sprint(accounts, "/", c[0]), func(b *testing.B) {
				began := time.Now()
				size := ask(e.handler(), http.MethodGet, "localhost", c[1]).Body.Len()
				first := time.Since(began)
				for b.Loop() {
					get(e.handler(), c[1])
				}
				b.ReportMetric(first.Seconds()*1000, "first-ms")
				b.ReportMetric(float64(size)/1000, "kB")
			})
		}
	}
}
