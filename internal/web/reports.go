package web

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/share"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

const (
	// A report is reused for restFactor times as long as it took, within these bounds, so that readers leave the model to the feeds.
	restFactor              = 4
	shortestUse, longestUse = 2 * time.Second, 20 * time.Second
	// mostKept bounds the memory, since a request can name any place.
	mostKept = 32
)

// reports renders each report once for all who read it at about the same time.
type reports struct {
	data Data
	view func() model.View

	mu   sync.Mutex
	kept []*keptReport // the one asked for last comes last

	// turn has reports made one at a time, so that a feed or a scrape waits behind at most one.
	turn      sync.Mutex
	rendering atomic.Bool
}

// subject is all that a request can choose.
type subject struct {
	format string
	place  model.Target
}

type keptReport struct {
	subject
	latest *share.Value[rendering]
	took   atomic.Int64 // the latest's time.Duration
}

type rendering struct {
	body []byte
	err  error
}

func newReports(o Options) *reports { return &reports{data: o.Data, view: o.View} }

// handler writes a finished rendering, so a slow reader holds no lock.
func (r *reports) handler(format, contentType string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		k := r.keep(subject{format, report.QueriedPlace(request.URL.Query())})
		made := k.latest.Get(min(max(shortestUse, restFactor*time.Duration(k.took.Load())), longestUse))
		if made.err != nil {
			http.Error(w, "headroom could not write the report: "+made.err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Length", strconv.Itoa(len(made.body)))
		_, _ = w.Write(made.body) // it fails only if the reader has left
	})
}

// keep returns a subject's report. To make room, it drops the one that has gone longest without a reader.
func (r *reports) keep(s subject) *keptReport {
	r.mu.Lock()
	defer r.mu.Unlock()
	k := &keptReport{subject: s}
	if i := slices.IndexFunc(r.kept, func(k *keptReport) bool { return k.subject == s }); i >= 0 {
		k = r.kept[i]
		r.kept = slices.Delete(r.kept, i, i+1)
	} else {
		k.latest = share.New(func() rendering { return r.render(k) })
	}
	if r.kept = append(r.kept, k); len(r.kept) > mostKept {
		r.kept = slices.Delete(r.kept, 0, 1)
	}
	return k
}

func (r *reports) render(k *keptReport) rendering {
	r.turn.Lock()
	defer r.turn.Unlock()
	r.rendering.Store(true)
	defer r.rendering.Store(false)

	began, format := time.Now(), report.Named(k.format)
	view := format.View(r.view())
	view.Place, view.EverySource = k.place, true
	s := r.data.Snapshot(view)
	view.Now = s.Now // the charts end where the figures do
	var body bytes.Buffer
	err := format.Traffic(&body, report.Traffic{Snapshot: s, Seconds: r.data.Seconds(view)}, report.Options{Served: &report.Served{Place: k.place}})
	k.took.Store(int64(time.Since(began)))
	return rendering{body.Bytes(), err}
}
