package model

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/privacy"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/wording"
)

const defaultHorizon, longestHorizon = 10 * time.Minute, 24 * time.Hour

// frame is the times and the style that all the parts of a snapshot share.
type frame struct {
	now          time.Time // zero for saved data
	held, window span.Interval
	// judged is the part of the window that must have been read. Beyond is more of that, after the window's end.
	judged, beyond span.Interval
	lone           span.Set // saved records far from the rest
	secondsFrom    int64    // before this only minutes are left
	horizon        time.Duration
	chartSpan      time.Duration     // of the buckets' Points
	charts         bool              // of incidents
	tools          map[string]string // from a principal to the tool that it is
	place          Target            // see View
	everySource    bool
	style          wording.Style
}

func (m *Mirror) frameOf(view View) *frame {
	m.register.Settle()
	f := &frame{
		now: view.Now, held: m.held(view.Now), secondsFrom: m.secondsFrom, chartSpan: view.ChartSpan, charts: view.Charts,
		horizon: min(longestHorizon, cmp.Or(max(0, view.Horizon), defaultHorizon)), tools: m.tools, lone: m.saved.Lone(),
		place: view.Place, everySource: view.EverySource,
	}
	f.window = f.held
	if !view.Window.To.IsZero() {
		f.window.To = view.Window.To.Unix()
	}
	if !view.Window.From.IsZero() {
		f.window.From = view.Window.From.Unix()
	}
	if f.held.Empty() && m.records.Empty() && (view.Window.From.IsZero() || f.window.To == 0) {
		f.window.From = f.window.To
	}
	if !view.Now.IsZero() {
		f.window.To = min(f.window.To, f.held.To)
	}
	if f.window.From < f.secondsFrom && f.window.From > f.held.From { // only whole minutes are left there
		f.window.From = max(f.held.From, span.MinuteOf(f.window.From)*60)
	}
	f.window.From = min(f.window.From, f.window.To)
	f.judged, f.style = f.window, m.styleOf(view.Privacy, f.window.To)
	f.style.Privacy.Short = view.ShortNames || view.ChartSpan > 0
	return f
}

// styleOf returns how to word things for a reader, in a window with this end.
func (m *Mirror) styleOf(p Privacy, end int64) wording.Style {
	return wording.Style{
		Privacy:  privacy.Mask{Rule: m.privacyAt(p).rule, People: m.people},
		Calendar: words.Calendar{Zone: m.options.Zone, Today: moment(end - 1)},
	}
}

func (f *frame) say(findings ...wording.Finding) string { return f.style.Say(findings...).String() }
func (f *frame) shown(t call.Target) Target             { return shownTarget(t, f.style.Privacy) }
func (f *frame) horizonSeconds() int64                  { return max(1, int64(f.horizon/time.Second)) }

// phrased is say, also in parts.
func (f *frame) phrased(findings ...wording.Finding) (string, []Phrase) {
	text := f.style.Say(findings...)
	return text.String(), lists.Map(text, func(p wording.Phrase) Phrase { return Phrase(p) })
}

// detailed returns the time for which seconds are held, up to the window's end.
func (f *frame) detailed() span.Interval {
	return span.New(max(f.secondsFrom, f.held.From), f.window.To)
}

// tallied returns the window for tallies that may have lost their seconds, and so stand at the start of their minute.
func (f *frame) tallied() span.Interval {
	if f.window.From < f.secondsFrom {
		return span.New(span.MinuteOf(f.window.From)*60, f.window.To)
	}
	return f.window
}

// held returns all the time that there is data for.
func (m *Mirror) held(now time.Time) span.Interval {
	held := m.records.Join(m.saved.Extent())
	for _, l := range m.store.Ledgers {
		held = held.Join(reach(l, &l.Usage, m.saved.Extent().Join(m.records), m.saved.Noted(l.Target)))
	}
	for _, f := range m.feeds {
		held = held.Join(f.proof.Extent())
	}
	if !now.IsZero() {
		// The present second is included, or a feed without lag would wait for it to end.
		end := now.Unix()
		if m.records.To > end {
			end++
		}
		held = span.New(min(cmp.Or(held.From, end), end), end)
	}
	held.To = min(held.To, m.keep.To)
	held.From = min(held.To, max(held.From, m.minutesFrom, m.keep.From+leadIn))
	return held
}

// firstEventDelay is how many seconds a task's first event may follow its creation. One created longer before is only stopping.
const firstEventDelay = 60

// reach widens the span of a ledger's records by its minute totals, and by the tasks created just before.
func reach(l *store.Ledger, usage *store.Usage, records span.Interval, recorded bool) span.Interval {
	counted := usage.Extent
	if recorded && span.MinuteOf(counted.From) == span.MinuteOf(records.From) {
		counted.From = records.From // its totals begin on the minute, and the seconds before its window are no gap
	}
	for sec := range l.Series[store.LaunchGroup].Tallies(span.New(records.From-firstEventDelay, records.From)) {
		records.From = sec
		break
	}
	return records.Join(counted)
}

// shortOverhang is how many seconds a window may reach past all the saved data. An export has no record
// of the quiet moments at its ends, so that much is taken to be idle; more is a gap.
const shortOverhang = 300

// ownFrame returns the frame in which one account and Region is judged, and the feeds that show it.
// In saved data that ends with its own records, whatever other accounts' do.
func (m *Mirror) ownFrame(l *store.Ledger, all *frame) (*frame, []coverage.Feed) {
	if len(m.feeds) > 0 {
		return all, m.liveEvidence(l.Target, all)
	}
	own, data, usage := *all, m.saved.Of(l.Target, all.lone), m.usageOf(l)
	own.held = reach(l, usage, data.Extent, data.Recorded).Clip(all.held)
	if own.held.Clip(all.window).Empty() {
		return all, nil
	}
	switch overhang := all.window.To - own.held.To; {
	case overhang <= 0 || (all.window.To > all.held.To && overhang <= shortOverhang):
	case all.window.To > all.held.To+shortOverhang:
		own.window.To, own.beyond = own.held.To, span.New(own.held.To, all.window.To)
	default:
		own.window.To = own.held.To
	}
	own.judged = own.window
	if all.window.From >= all.held.From-shortOverhang {
		own.judged.From = max(own.window.From, own.held.From)
		// Calls just before a recorded window, and tasks created just before the first record, only set the levels.
		if begins := cmp.Or(data.Noted.From, data.Extent.From); begins-own.judged.From <= 2*leadIn && (data.Recorded || usage.Extent.Empty()) {
			own.judged.From = max(own.judged.From, begins)
		}
	}
	var feeds []coverage.Feed
	if m.heardECS || data.Recorded {
		feeds = data.Finished(own.window.To)
	}
	if totals, ok := data.Totals(usage.Minutes(), own.window.To); ok {
		feeds = append(feeds, totals)
		if !l.HasCalls() && !data.Recorded {
			feeds = feeds[len(feeds)-1:] // other services' records do not show that ECS's would be there
		}
	}
	return &own, feeds
}
