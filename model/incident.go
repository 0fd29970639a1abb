package model

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/diagnosis"
	"github.com/headroom/headroom/model/internal/fit"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/remedy"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/wording"
	"github.com/headroom/headroom/quotas"
)

// madeIncident is an Incident, with the findings behind its sentences.
type madeIncident struct {
	Incident
	summary, fix wording.Finding // fix may be nil
	paused       bool            // it goes on only in that more throttles are expected
	stale        bool            // see diagnosisOf
}

// requestIDsShown is how many throttled calls an incident names for AWS Support.
const requestIDsShown = 5

// incidents returns a bucket's incidents, oldest first. One that is not diagnosed has only its span and count.
func (in *boardInput) incidents(g *gauge, callers []CallerStats) (incidents []madeIncident) {
	for _, run := range g.runs() {
		d, stale := in.diagnosisOf(g, run)
		var requestIDs []string
		if in.detail {
			for _, id := range in.samples.Within(in.ledger, g.series, run.Span, requestIDsShown) {
				requestIDs = append(requestIDs, in.frame.style.Privacy.Text(id))
			}
		}
		made := describe(run, d, g.bucket, callers, in.frame)
		if d != nil && d.Share > 0 {
			made.describeCulprit(d, in.frame.style, in.sessions)
		}
		made.Target, made.RequestIDs, made.stale = in.frame.shown(in.ledger.Target), requestIDs, stale
		if g.agreement == fit.OnlyErrors {
			made.fix = g.onlyErrors()
		} else if !g.bucket.HasLimit() {
			made.fix = wording.NoLimitShown{Bucket: g.bucket, Diagnosis: d}
			made.Fix = in.frame.say(made.fix)
		}
		if d != nil && d.Failure != nil && len(d.Remedies) == 0 {
			made.fix = wording.FixUnchecked{Diagnosis: d}
			made.Fix = in.frame.say(made.fix)
		}
		incidents = append(incidents, made)
	}
	return incidents
}

func (in *boardInput) question(g *gauge, run level.Incident) diagnosis.Question {
	a, at := in.analyses.of(g.series), in.frame
	return diagnosis.Question{
		Ledger: in.ledger, Series: g.series, Member: g.member, Incident: run, Fits: &a.fits, Held: at.detailed(), Tools: at.tools, Charts: at.charts,
		Unread: g.notWhole(), Watermark: g.calls.Watermark, Live: at.chartSpan > 0 && !at.now.IsZero(),
	}
}

// notWhole returns the time in which the bucket's calls are not known to be whole.
func (g *gauge) notWhole() span.Set {
	return g.calls.Gaps.Plus(span.New(g.calls.Watermark, span.Forever.To))
}

// onlyErrors tells a filtered export from a page of look-ups that ran out among the throttles.
func (g *gauge) onlyErrors() wording.OnlyErrors {
	return wording.OnlyErrors{Unread: g.notWhole().Holds(g.sum.Span.From)}
}

// diagnoseBeforeRollUp studies the incidents that are about to lose seconds.
func (m *Mirror) diagnoseBeforeRollUp(l *store.Ledger, going span.Interval, now time.Time) {
	in := m.inputOf(l, m.analysesOf(l), m.frameOf(View{Now: now, Charts: true}))
	loses := func(run level.Incident) bool {
		return run.Span.From-diagnosis.DrainLead < going.To && run.Span.To > going.From
	}
	for _, s := range l.Series {
		for member := range s.Buckets {
			if !s.HasSeconds(span.Forever) || !slices.ContainsFunc(level.Incidents(s.EverSummaries(member)), loses) {
				continue
			}
			g := &in.gauges(s)[member]
			for _, run := range g.runs() {
				if loses(run) {
					in.analyses.of(s).diagnoses.Diagnose(in.question(g, run))
				}
			}
		}
	}
}

// describe puts an incident into public form. Its diagnosis may be nil.
func describe(run level.Incident, d *diagnosis.Diagnosis, b quotas.Bucket, callers []CallerStats, at *frame) madeIncident {
	in := madeIncident{Incident: Incident{Bucket: b.ID, Span: spanOf(run.Span), Throttled: run.Refused}}
	var victims []call.Caller
	if d != nil {
		victims = call.SortedCallers(d.Victims)
		slices.SortStableFunc(victims, func(a, b call.Caller) int { return d.Victims[b] - d.Victims[a] })
		victims = victims[:min(len(victims), maxCallers)]
	}
	in.summary = wording.Incident{Bucket: b, Run: run, Diagnosis: d, Victims: victims}
	if in.Summary = at.say(in.summary); d == nil {
		return in
	}
	for _, c := range victims {
		in.Victims = append(in.Victims, Victim{Name: at.style.Privacy.Caller(c).Name(), Throttled: d.Victims[c]})
	}
	for _, c := range d.OtherCauses() {
		in.OtherCauses = append(in.OtherCauses, at.style.Privacy.Caller(c).Name())
	}
	in.Modelled, in.Pattern, in.NeedsQuota, in.Wanted = d.Modelled, patterns[d.Shape], d.NeedsQuota, d.Wanted
	in.PeakRate, in.Sustained, in.WantedForMore = d.Peak, d.Sustained, d.Allows.Doubled || d.Allows.Growth.Seconds > 0
	if d.Share > 0 {
		in.Culprit, in.CulpritShare = at.style.Privacy.Caller(d.Culprit).Name(), d.Share
	}
	in.Trigger = triggerOf(d, callers, at)
	if d.KnowsFailed {
		in.Failed = Figure{float64(d.Failed), Estimated}
	}
	if at.charts && len(d.Chart) > 0 {
		in.Points, in.PointsFrom = pointsOf(d.Chart), moment(d.ChartFrom)
	}
	for i, r := range d.Remedies {
		shown := remedyOf(r, d, at)
		r.Changes = sizedAsListed(r.Changes, shown.Changes, callers)
		finding := wording.Remedy{Bucket: b, Throttled: run.Refused, Diagnosis: d, Remedy: r, First: i == 0}
		shown.ThrottledAfter, shown.FailedAfter = r.After(run.Refused)
		if shown.Text = at.say(finding); i == 0 {
			in.fix, in.Fix = finding, shown.Text
		} else {
			in.Alternatives = append(in.Alternatives, shown.Text)
		}
		in.Remedies = append(in.Remedies, shown)
	}
	return in
}

// sizedAsListed gives each burst the size that the list of callers gives it. The two are learned from different stretches,
// and a small difference between them is only that. Pollers that were counted by their sessions keep their number.
func sizedAsListed(changes []remedy.Change, named []Change, callers []CallerStats) []remedy.Change {
	const same = 0.15
	changes = slices.Clone(changes)
	for i := range changes {
		if at := slices.IndexFunc(callers, func(c CallerStats) bool { return c.Name == named[i].Caller }); at >= 0 && changes[i].Sessions < 2 {
			listed := callers[at].CallsPerSweep.Value
			for _, size := range []*int{&changes[i].Calls, &changes[i].Pollers} {
				if math.Abs(float64(*size)-listed) < same*listed {
					*size = int(listed)
				}
			}
		}
	}
	return changes
}

var patterns = map[remedy.Shape]Pattern{remedy.Sweep: Sweep, remedy.Overload: SteadyOverload, remedy.FanOut: FanOut, remedy.RetryStorm: RetryStorm}

func pointsOf(seconds []diagnosis.ChartSecond) []Point {
	points := make([]Point, len(seconds))
	for i, s := range seconds {
		if s.Read {
			points[i] = Point{levelOf(s.Band, Observed), float64(s.Demand), s.Throttled}
		}
	}
	return points
}

func remedyOf(r remedy.Remedy, d *diagnosis.Diagnosis, at *frame) Remedy {
	shown := Remedy{Partial: r.Partial}
	for _, c := range r.Changes {
		change := Change{Kind: string(c.Kind)}
		if c.Caller != remedy.NoOwner {
			change.Caller = at.style.Privacy.Caller(d.Callers[c.Caller].Caller).Name()
		}
		if c.Value > 0 {
			change.Value = Figure{c.Value, Projected}
		}
		if c.Kind == remedy.Spread {
			change.Calls = c.Calls
		}
		shown.Changes = append(shown.Changes, change)
		if s := (Setting{at.style.Privacy.Text(c.Setting.Tool), c.Setting.Name, c.Setting.Value, c.Setting.Lists}); s.Name != "" && !slices.Contains(shown.Settings, s) {
			shown.Settings = append(shown.Settings, s)
		}
	}
	for i := 0; at.charts && i < len(r.Trace); i++ {
		s := r.Trace[i]
		shown.Points = append(shown.Points, Point{Level{s.Lowest, s.Lowest, s.Lowest, Projected}, s.Demand, s.Throttled})
	}
	return shown
}

var fits = map[fit.Result]Fit{
	fit.Untested: Untested, fit.OnlyErrors: Untested, fit.Agrees: Agrees, fit.LimitLooksHigher: LimitLooksHigher, fit.LimitLooksLower: LimitLooksLower,
}

// fit says whether a bucket's throttles bear out its limit and, if not, which limit they would.
func (in *boardInput) fit(g *gauge, b *Bucket) (result Fit, fitted quotas.Limit, misfit wording.Finding) {
	agreement := g.agreement
	if agreement == fit.LimitLooksLower {
		agreement = fit.OfRead(g.series.Minutes(in.frame.window), g.member, g.limit, in.frame.held.From, g.notWhole())
	}
	switch {
	case agreement == fit.OnlyErrors:
		return Untested, fitted, g.onlyErrors()
	case !agreement.Disagrees() && g.bucket.IsUnlisted(): // the throttles cannot bear out what was made from them
		return Untested, fitted, nil
	case !agreement.Disagrees():
		return fits[agreement], fitted, nil
	}
	// The search cannot tell a gap from a lull, in which the bucket would have filled.
	if held := fit.Around(g.minutes, in.frame.window.Clip(in.frame.detailed())); in.detail && !held.Empty() {
		if read := g.calls.Gaps.Missing(held); len(read) > 0 {
			longest := slices.MaxFunc(read, func(a, b span.Interval) int { return cmp.Compare(a.Seconds(), b.Seconds()) })
			fitted = in.analyses.of(g.series).fits.Limit(g.series, g.member, longest)
		}
	}
	return fits[agreement], fitted, wording.Misfit{Bucket: g.bucket, Result: agreement, Observed: int(b.Observed.Value), Modelled: int(b.Modelled.Value), Fitted: fitted}
}
