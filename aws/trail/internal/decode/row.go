package decode

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/caller"
	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/aws/trail/internal/record"
	"github.com/headroom/headroom/model"
)

// Row reads a call from named fields.
func (d *Decoder) Row(f *fields.Row, order printed.DayOrder) error {
	time, err := order.YearFirst(f.Time())
	if err != nil {
		return err
	}
	how := record.Details{EventType: f.Values[fields.EventType], EventCategory: f.Values[fields.Category]}
	if how.IsSummary() {
		d.out.contents.other(otherInsights)
		return nil
	}
	if f.Values[fields.Source] == "" {
		return errors.New("a row has no event source")
	}
	var call model.Call
	if call.Time, call.Precise, err = printed.Time(time); err != nil {
		return err
	}
	said := record.InvocationIn(f)
	who, what := d.rowActor(f), d.cache.operationOf(&said)
	count, err := rowCount(f)
	d.out.contents.Grouped += max(count-1, 0)
	if how.RecipientAccountID = d.cache.intern(printed.AccountID(f.Values[fields.Account])); d.passOver(call.Time, who, what, &how) {
		return nil
	} else if err != nil {
		return err
	} else if count > 0 {
		d.out.contents.caveat("The export has a count column, so each row is taken as that many calls in its second. Group by nothing coarser.")
	}
	how.ReadRow(f, what, d.cache.emptyRequest())
	if err := d.fill(&call, who, what, &how); err != nil {
		return err
	}
	if call.Count = count; call.Service == "" {
		d.noteLimits(f, &call)
	}
	d.outcomes.add(f, &call, &d.out)
	return nil
}

func (d *Decoder) rowActor(f *fields.Row) *caller.Actor {
	return remember(&d.cache.rowActors, record.IdentityCellsOf(f), func() *caller.Actor {
		u := record.IdentityIn(f)
		return d.cache.actorOf(&u)
	})
}

// rowCount returns how many calls a row of a grouped query stands for. It is 0 for a row that is one call, as one with an ID is.
func rowCount(f *fields.Row) (int, error) {
	if !f.Has(fields.Calls) || f.Has(fields.EventID, fields.RequestID) {
		return 0, nil
	}
	calls, err := strconv.ParseFloat(f.Values[fields.Calls], 64)
	if inRange := calls >= 1 && calls <= record.MaxCount; err != nil || !inRange || calls != math.Trunc(calls) {
		return 0, fmt.Errorf("the count %s is not a number of calls", printed.Quote(f.Values[fields.Calls]))
	}
	return int(calls), nil
}

// noteLimits says what the row's columns cannot tell about a call, and marks that as unknown in it.
func (d *Decoder) noteLimits(f *fields.Row, call *model.Call) {
	if call.Action == record.RunTask && !f.Has(fields.Request, fields.Response, fields.LaunchType) {
		call.Launch = model.Launch{}
		if f.Dense || call.Outcome != model.Throttled { // CloudTrail itself may leave out a throttled request
			d.out.contents.caveat("The export has no task counts or launch types, so Fargate launches cannot be known. A JSON export has them.")
		}
	}
	if call.Outcome == model.Failed && !f.Has(fields.ErrorMessage) {
		d.out.contents.caveat("The export has no error messages, so errors that only look like throttling cannot be told apart.")
	}
	if f.Has(fields.UserName) && !f.Has(fields.Identity, fields.ARN, fields.Issuer) {
		d.out.contents.caveat("The export names sessions, not roles, so one caller may appear as several and several as one.")
	}
	if !f.Has(fields.Identity, fields.ARN, fields.PrincipalID, fields.UserName, fields.Issuer, fields.InvokedBy) {
		d.out.contents.caveat("The export has no column that says who called. Export it again with userIdentity, or its arn.")
	}
	if f.MayCount != "" && !f.Has(fields.EventID, fields.RequestID, fields.Calls) {
		d.out.contents.caveat("The export has no ID column, and its column " + printed.Quote(model.ShowPeople.Text(f.MayCount)) +
			" could be a count. Each row is taken as one call; if it stands for more, name that column count.")
	}
	if !f.Has(fields.Region) {
		d.out.contents.caveat("The export has no Region column, so its calls are taken to share one Region's buckets.")
	}
	if !f.Has(fields.Time, fields.Operation) {
		d.out.contents.caveat("The export has no event time column. Its timestamps are used, which may be times of delivery and bunch the calls.")
	}
	if cell := f.Values[fields.Account]; cell != "" && cell != call.Target.Account && printed.AccountID(cell) == "" {
		d.out.contents.caveat("A spreadsheet has rounded the account IDs, so accounts may not be told apart. The original export has them.")
	}
	if account := call.Target.Account; account != "" && strings.Trim(account, "0123456789") != "" {
		d.out.contents.caveat("Some account IDs are not numbers. Each is taken for an account of its own, with its own buckets.")
	}
}
