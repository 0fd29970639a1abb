package logs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

// Probe gives the delivery delay of recent records, and what the group lacks.
func Probe(ctx context.Context, j source.Job) (source.Finding, error) {
	g, now := newLogGroup(j, conn.Quick(j.Session)), j.Session.Now()
	calls, lag, err := g.sampleCalls(ctx, callsPattern(), now)
	if err == nil && len(calls) == 0 {
		return g.probeSilent(ctx, j, now)
	}
	if err == nil {
		err = g.findReads(ctx, g.window.From, now)
	}
	if err != nil {
		return source.Finding{}, err
	}
	found := source.Finding{Lag: lag, Partial: true}
	switch seen := g.proof.Seen(); {
	case seen == model.ShowsLaunches, seen == model.ShowsEvents:
		found.Detail, found.AddsEvents = cmp.Or(g.holds.detail(), onlyEventsDetail), true
		found.Unfit = j.Guessed || seen == model.ShowsEvents
	case g.proof.LacksReads():
		found.Detail = delivery.WritesOnlyDetail
	case j.Guessed:
		found.Detail, found.Partial = "No trail names it, but it has this account's ECS calls.", false
	default:
		found.Partial = false
	}
	if own := j.Session.Target(); j.Guessed && !found.AddsEvents && !slices.ContainsFunc(calls, isECSCallOf(own)) {
		// It may be an organisation's, and the sample all of other accounts.
		if calls, _, err = g.sampleCalls(ctx, targetPattern(own), now); !slices.ContainsFunc(calls, isECSCallOf(own)) {
			found.Detail, found.Partial, found.Unfit = "The log group has CloudTrail's records, but no recent ECS call of this account and Region.", true, true
		}
	}
	return found, err
}

func isECSCallOf(own model.Target) func(model.Call) bool {
	return func(c model.Call) bool { return c.Kind == model.APICall && c.Service == "" && c.Target.Within(own) }
}

// sampleCalls returns some recent records that match a pattern, and the longest of their delays.
func (g *logGroup) sampleCalls(ctx context.Context, pattern string, now time.Time) (calls []model.Call, lag time.Duration, err error) {
	events, err := g.sample(ctx, pattern, now.Add(-delivery.LateReach), now)
	for _, event := range events {
		for _, call := range g.witness(sdk.ToString(event.Message)).Calls {
			calls, lag = append(calls, call), max(lag, time.UnixMilli(sdk.ToInt64(event.IngestionTime)).Sub(call.Time))
		}
	}
	return calls, lag, err
}

// probeSilent says what a group with no recent record for headroom holds instead.
func (g *logGroup) probeSilent(ctx context.Context, j source.Job, now time.Time) (source.Finding, error) {
	others, err := g.sample(ctx, "", now.Add(-delivery.LateReach), now)
	found := source.Finding{Detail: "The log group has no recent record.", Partial: true, Unfit: j.Guessed || g.holds != AnyRecords}
	switch {
	case g.proof.Seen() != 0:
		found.Detail = "The log group has CloudTrail's records, but no recent ECS call."
	case len(others) > 0 && g.holds != ActionLogs: // of which headroom counts only some
		found.Detail = "The log group's recent records are neither CloudTrail's management events nor ECS's events."
	case g.holds != AnyRecords: // a cluster is often quiet
		found.Detail, found.AddsEvents = g.holds.detail()+" It has none that is recent.", true
	}
	return found, err
}

// Accounts returns the account of each of some recent records in the group.
func Accounts(ctx context.Context, j source.Job) []string {
	g := newLogGroup(j, conn.Quick(j.Session))
	events, _ := g.sample(ctx, callsPattern(), j.Window.From, j.Session.Now()) // with an error there are none
	var accounts []string
	for _, event := range events {
		for _, call := range g.witness(sdk.ToString(event.Message)).Calls {
			accounts = append(accounts, call.Target.Account)
		}
	}
	return accounts
}

// Exists fails unless the group can be read.
func Exists(ctx context.Context, j source.Job) error {
	_, err := newLogGroup(j, conn.Quick(j.Session)).fetch(ctx, &filterScan{span: times.SpanOf(times.SecondOf(j.Session.Now())), limit: 1})
	return err
}

// Reach fails if the session has no group of that name. It may be one trail's for all sessions, or a group in each.
func Reach(ctx context.Context, j source.Job) error {
	err := Exists(ctx, j)
	if f, ok := errors.AsType[*fault.Fault](err); ok && f.Kind != fault.Refused {
		return nil // it may be there, and its reader will say what is wrong
	}
	return err
}

// AwaitTurn spaces the probes of many groups, most of which take two requests, so that AWS throttles none.
func AwaitTurn(ctx context.Context, turn int) error {
	return times.Sleep(ctx, time.Duration(turn+1)*2*filterGap)
}
