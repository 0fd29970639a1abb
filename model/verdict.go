package model

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
)

// verdict sums a board up in about two sentences.
func (m *boardMaker) verdict() string {
	worst := &m.Buckets[0]
	if m.State != worst.State {
		return m.unmappedThrottles()
	}
	var verdict string
	switch worst.State {
	case StateThrottled:
		in := m.Incidents[max(0, slices.IndexFunc(m.Incidents, func(in Incident) bool { return !in.Modelled }))]
		if in.Fix == "" && m.Bucket(in.Bucket).Fit == LimitLooksLower {
			return in.Summary + " The calls shown do not explain that: the limit may be lower, or calls that the data lacks may share it."
		}
		return strings.TrimSpace(in.Summary + " " + in.Fix)
	case StateAtRisk:
		verdict = m.riskVerdict(worst)
	case StateUnknown:
		verdict = m.unknownVerdict(worst)
	case StateOK:
		verdict = "No ECS rate limit was hit"
		if worst.Lowest.Known() {
			verdict += fmt.Sprintf(": the lowest bucket, %s, kept %.0f of %s tokens", worst.Name, math.Floor(worst.Lowest.Value), number(worst.Limit.Capacity))
		}
		verdict += "."
		if len(m.OtherLimits) == 0 && worst.Forecast.Known {
			verdict += " None is expected to be in the next " + duration(m.Horizon) + "."
		}
	case StateIdle:
		verdict = "No call drew on any ECS or Fargate bucket in this window."
	}
	if len(m.OtherLimits) > 0 {
		other := m.OtherLimits[0]
		verdict += fmt.Sprintf(" But %s came from another limit (%s). %s", words.Count(other.Count, "error"), other.Kind, other.Advice)
	}
	return verdict
}

func (m *boardMaker) riskVerdict(b *Bucket) string {
	switch {
	case b.Fit == LimitLooksHigher:
		return fmt.Sprintf("%s carried more than its assumed limit allows. %s", b.Name, b.FitNote)
	case b.Forecast.Reason != "":
		return fmt.Sprintf("%s is at risk. %s", b.Name, b.Forecast.Reason)
	case len(m.Incidents) > 0:
		return strings.TrimSpace(m.Incidents[0].Summary + " " + m.Incidents[0].Fix)
	case b.Lowest.Known() && b.Lowest.Value < atRiskShare*b.Limit.Capacity && b.Demand > 0:
		verdict := fmt.Sprintf("%s fell to about %.0f of %s tokens, though no call was seen to be throttled.", b.Name, math.Floor(b.Lowest.Value), number(b.Limit.Capacity))
		if len(b.Callers) > 0 {
			verdict += fmt.Sprintf(" %s took %s of its tokens.", b.Callers[0].Name, words.Percent(b.Callers[0].Share))
		}
		return verdict
	}
	return fmt.Sprintf("%s is at risk: %s.%s", b.Name, b.Note, meanSentence(b))
}

func meanSentence(b *Bucket) string {
	if b.DemandBasis != Estimated || b.Demand == 0 || !b.Mean.Known() {
		return ""
	}
	trend := ""
	switch change := b.Trend.Value; {
	case change >= 0.01*b.Limit.Refill:
		trend = fmt.Sprintf(", rising by %s/s each minute", number(change))
	case change <= -0.01*b.Limit.Refill:
		trend = fmt.Sprintf(", falling by %s/s each minute", number(-change))
	}
	return fmt.Sprintf(" Minute totals give a mean of %s/s against a refill of %s/s%s, and show no throttles or callers.",
		number(b.Mean.Value), number(b.Limit.Refill), trend)
}

func (m *boardMaker) unknownVerdict(b *Bucket) string {
	if b.Demand > 0 && b.DemandBasis == Estimated || b.ID.Fargate() {
		return fmt.Sprintf("%s is unknown: %s.%s", b.Name, b.Note, meanSentence(b))
	}
	verdict := fmt.Sprintf("It is not known whether ECS is throttling: %s.", b.Note)
	feeds := m.feedsOf(m.ledger.target, func(s Shows) bool { return s != 0 })
	slices.SortStableFunc(feeds, func(a, b *feedState) int { return int(b.Shows&ShowsCalls) - int(a.Shows&ShowsCalls) })
	for _, f := range feeds {
		if trouble := feedTrouble(f.status(m.Now)); trouble != "" {
			return verdict + " " + m.Privacy.Text(trouble)
		}
	}
	return verdict
}

// feedTrouble says what is wrong with a feed, if anything is.
func feedTrouble(f Feed) string {
	var phrase string
	switch f.Health {
	case Loading:
		if f.Shows == 0 {
			return ""
		}
		phrase = "is still loading (" + words.Percent(f.Progress) + ")"
	case Behind:
		phrase = "cannot keep up"
	case Stale, Denied:
		phrase = "is " + string(f.Health)
	case Live, Done:
		return ""
	}
	if f.Profile != "" && f.Target.Account == "" {
		phrase = "of profile " + f.Profile + " " + phrase
	}
	return strings.TrimSpace(fmt.Sprintf("The %s feed %s. %s", f.Name, phrase, f.Detail))
}

// overall returns the state and the verdict of a whole snapshot.
func (v *viewer) overall(s *Snapshot) (State, string) {
	switch {
	case len(s.Boards) > 0:
	case !v.Now.IsZero():
		return StateUnknown, "No feed has answered yet."
	case !v.records.empty() && v.window.clip(v.held).empty():
		return StateUnknown, fmt.Sprintf("The window holds no data: the input runs from %s to %s.", stampText(v.records.from), stampText(v.records.to))
	case len(v.otherRegions) > 0:
		return StateUnknown, v.Privacy.Text(fmt.Sprintf("The input holds no ECS calls in %s. It has records from %s.",
			strings.Join(v.regions, " or "), strings.Join(v.otherRegions, ", ")))
	default:
		return StateUnknown, "The input holds no ECS calls, so it says nothing of throttling."
	}
	worst := &s.Boards[0]
	if worst.State.Severity() < StateUnknown.Severity() && v.input.Malformed > 0 && v.Now.IsZero() {
		return StateUnknown, "The input is incomplete, so throttling is not ruled out. In what could be read: " + worst.Verdict
	}
	return worst.State, worst.Verdict
}

func stampText(sec int64) string { return words.Stamp(moment(sec)) }
