package web

import (
	"fmt"
	"iter"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/share"
	"github.com/headroom/headroom/model"
)

var now = time.Date(2026, time.May, 4, 9, 30, 0, 0, time.UTC)

// estate is a live run that counts what it is asked for.
type estate struct {
	*loop.Loop
	reports, charts, trailing atomic.Int32
	// duringReport, if set, runs before each report's snapshot.
	duringReport func()
}

func newEstate(batches ...model.Batch) *estate {
	e := &estate{Loop: loop.New(model.New(model.Options{Each: loop.OnEveryCore}), loop.Options{Clock: func() time.Time { return now }})}
	for _, b := range batches {
		_ = e.Add(b) // only a recording can fail
	}
	return e
}

func (e *estate) Snapshot(v model.View) *model.Snapshot {
	if e.reports.Add(1); e.duringReport != nil {
		e.duringReport()
	}
	return e.Loop.Snapshot(v)
}

func (e *estate) Seconds(v model.View) iter.Seq[model.Second] {
	return func(yield func(model.Second) bool) {
		e.charts.Add(1)
		e.Loop.Seconds(v)(yield)
	}
}

func halfAnHour() model.View { return model.View{Window: model.Span{From: now.Add(-30 * time.Minute)}} }

func (e *estate) options() Options {
	return Options{Data: e, View: halfAnHour, Version: "1.2.3", Trailing: share.New(func() *model.Snapshot {
		e.trailing.Add(1)
		view := halfAnHour()
		view.ChartSpan = time.Second
		return e.Loop.Snapshot(view)
	})}
}

func (e *estate) handler() http.Handler { return newHandler(listenerAt("127.0.0.1"), e.options()) }

// addressOnly is a listener that opens no port.
type addressOnly struct {
	net.Listener
	ip net.IP
}

func (a addressOnly) Addr() net.Addr { return &net.TCPAddr{IP: a.ip, Port: 9747} }

func listenerAt(ip string) Listener {
	return Listener{Listener: addressOnly{ip: net.ParseIP(ip)}, Host: ip}
}

func place(n int) model.Target {
	return model.Target{Account: fmt.Sprintf("1111222%05d", n), Region: "eu-west-1"}
}

// sweep is half an hour of the nth account, read whole, in which a role makes some calls in one second. Those past 110 are throttled.
func sweep(n int, role string, calls int) model.Batch {
	b := model.Batch{
		Feed:    model.Feed{Name: "cloudtrail", Target: place(n), Shows: model.ShowsCalls, Health: model.Live, Watermark: now},
		Covered: model.Span{From: now.Add(-time.Hour), To: now},
	}
	for i := range calls {
		c := model.Call{Time: now.Add(-10 * time.Minute), Target: place(n), Action: "DescribeServices", Outcome: model.Succeeded, Caller: model.Caller{Principal: role}}
		if i >= 110 {
			c.Outcome = model.Throttled
		}
		b.Calls = append(b.Calls, c)
	}
	return b
}

func ask(h http.Handler, method, host, path string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	request.Host = host
	h.ServeHTTP(response, request)
	return response
}

func get(h http.Handler, path string) string {
	return ask(h, http.MethodGet, "localhost:9747", path).Body.String()
}

func wantAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

func wantNone(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("%q is in:\n%s", text, got)
		}
	}
}
