package trail

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/model"
)

// row is a record or a message in the cells of a table.
type row struct {
	*layout
	cells []string
}

func (r row) cell(col column) string {
	if !r.has(col) || r.position[col] > len(r.cells) {
		return ""
	}
	switch text := strings.TrimSpace(r.cells[r.position[col]-1]); text {
	case "null", "NULL", "None", "-", `\N`, "NaN", "N/A", "NA":
		return ""
	default:
		return text
	}
}

func (r row) time() string { return cmp.Or(r.cell(colTime), r.cell(colLogTime)) }

func (c *collector) row(r row, order dayOrder) error {
	if text := r.cell(colMessage); r.has(colMessage) && (strings.HasPrefix(text, "{") || r.cell(colSource) == "") {
		return c.enclosed(text)
	}
	rec := record{EventSource: r.cell(colSource), EventType: r.cell(colEventType), EventCategory: r.cell(colCategory)}
	var err error
	if rec.EventTime, err = order.yearFirst(r.time()); err != nil {
		return err
	}
	switch {
	case rec.summary():
		return c.other(otherInsights)
	case rec.EventSource == "":
		return errors.New("a row has no event source")
	case !isECS(rec.EventSource) || rec.repeatsCall():
		when, _, err := parseTime(rec.EventTime)
		if err == nil {
			c.count(rec.EventSource, when)
		}
		return err
	}
	r.fill(&rec)
	call, err := rec.call()
	if err == nil {
		err = c.readCount(r, &call)
	}
	if err != nil {
		return c.keep(call, err)
	}
	c.noteLimits(r, &call)
	c.keepOnceOutcomeIsClear(r, call)
	return nil
}

// readCount makes a row of a grouped query stand for all its calls. A row with an ID is one call.
func (c *collector) readCount(r row, call *model.Call) error {
	if !r.has(colCalls) || r.has(colEventID) || r.has(colRequestID) {
		return nil
	}
	calls, err := strconv.ParseFloat(r.cell(colCalls), 64)
	if inRange := calls >= 1 && calls <= maxCount; err != nil || !inRange || calls != math.Trunc(calls) {
		return fmt.Errorf("the count %s is not a number of calls", quote(r.cell(colCalls)))
	}
	call.Count = int(calls)
	c.caveat("The export has a count column, so each row is taken as that many calls in its second. Group by nothing coarser.")
	return nil
}

// keepOnceOutcomeIsClear holds back sparse rows with no error code. They are successes if another row
// has one, and say nothing if the query left that field out.
func (c *collector) keepOnceOutcomeIsClear(r row, call model.Call) {
	c.own(&call)
	c.undecided = append(c.undecided, call)
	c.seenErrorCodes = c.seenErrorCodes || r.has(colErrorCode)
	if c.seenErrorCodes || !r.sparse || len(c.undecided) >= maxHeldRows {
		c.decideOutcomes()
	}
}

func (c *collector) decideOutcomes() {
	for _, call := range c.undecided {
		if !c.seenErrorCodes {
			call.Outcome = model.OutcomeUnknown
			c.caveat("Where the export has no error code column, whether AWS throttled a call cannot be known, and can only be modelled.")
		}
		c.add(call)
	}
	c.undecided = c.undecided[:0]
}

// noteLimits says what the table's columns cannot tell about a call, and marks that as unknown in it.
func (c *collector) noteLimits(r row, call *model.Call) {
	if call.Action == runTask && !r.has(colRequest) && !r.has(colResponse) && !r.has(colLaunchType) {
		call.Launch = model.Launch{}
		c.caveat("The export has no task counts or launch types, so Fargate launches cannot be known. A JSON export has them.")
	}
	if call.Outcome == model.Failed && !r.has(colErrorMessage) {
		c.caveat("The export has no error messages, so errors that only look like throttling cannot be told apart.")
	}
	if r.has(colUserName) && !r.has(colIdentity) && !r.has(colARN) && !r.has(colIssuer) {
		c.caveat("The export names sessions, not roles, so one caller may appear as several and several as one.")
	}
	if !r.has(colRegion) {
		c.caveat("The export has no Region column, so its calls are taken to share one Region's buckets.")
	}
	if !r.has(colTime) {
		c.caveat("The export has no event time column. Its timestamps are used, which may be times of delivery and bunch the calls.")
	}
	if roundedNumber.MatchString(r.cell(colAccount)) {
		c.caveat("A spreadsheet has rounded the account IDs, so accounts may not be told apart. The original export has them.")
	}
}

func (r row) fill(rec *record) {
	rec.EventName, rec.Region = r.cell(colName), strings.ToLower(r.cell(colRegion))
	rec.EventName = cmp.Or(actionsByLowerName()[strings.ToLower(rec.EventName)], rec.EventName)
	rec.ErrorCode, rec.ErrorMessage = r.cell(colErrorCode), r.cell(colErrorMessage)
	rec.RequestID, rec.EventID = r.cell(colRequestID), r.cell(colEventID)
	rec.RecipientAccountID, rec.UserAgent = accountID(r.cell(colAccount)), r.cell(colUserAgent)
	rec.FromConsole = strings.EqualFold(r.cell(colFromConsole), "true") ||
		!r.has(colFromConsole) && strings.HasPrefix(rec.UserAgent, browserAgent)

	u := &rec.UserIdentity
	decodeCell(r.cell(colIdentity), u)
	u.Type, u.ARN = cmp.Or(u.Type, r.cell(colIdentityType)), cmp.Or(u.ARN, r.cell(colARN))
	u.AccountID, u.PrincipalID = cmp.Or(u.AccountID, accountID(r.cell(colIdentityAccount))), cmp.Or(u.PrincipalID, r.cell(colPrincipalID))
	u.UserName, u.InvokedBy = cmp.Or(u.UserName, r.cell(colUserName)), cmp.Or(u.InvokedBy, r.cell(colInvokedBy))
	u.SessionContext.Issuer.ARN = cmp.Or(u.SessionContext.Issuer.ARN, r.cell(colIssuer))
	if !r.has(colIdentity) && !r.has(colInvokedBy) && serviceNames[rec.UserAgent] != "" {
		u.InvokedBy = rec.UserAgent
	}

	decodeCell(r.cell(colRequest), &rec.Request)
	decodeCell(r.cell(colResponse), &rec.Response)
	decodeCell(r.cell(colAddendum), &rec.Addendum)
	if rec.Request == nil && r.cell(colCluster)+r.cell(colLaunchType) != "" {
		count, _ := strconv.Atoi(r.cell(colCount))
		rec.Request = &request{Cluster: r.cell(colCluster), LaunchType: r.cell(colLaunchType), Count: whole(count)}
	}
}

var (
	roundedNumber = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+?\d+$`)
	wholeNumber   = regexp.MustCompile(`^(\d{1,12})(?:[.,]0{1,2})?$`)
)

// accountID undoes what a spreadsheet does to twelve digits, as far as that can be done.
func accountID(cell string) string {
	if len(cell) == 12 && !strings.ContainsAny(cell, ".,+") {
		return cell
	}
	if roundedNumber.MatchString(cell) {
		return ""
	}
	if digits := wholeNumber.FindStringSubmatch(strings.Trim(cell, `'="`)); digits != nil {
		return strings.Repeat("0", 12-len(digits[1])) + digits[1]
	}
	return cell
}

// flat reports whether a JSON object is a row of a table and not a record as CloudTrail writes it.
func flat(object string) bool {
	for key, value := range gjson.Parse(object).All() {
		switch name := key.Str; {
		case strings.ContainsAny(name, "@."), // Logs Insights
			name != "eventName" && strings.EqualFold(name, "eventName"), // Athena, or lookup-events without its records
			name == "eventTime" && value.Type == gjson.Number,
			(name == "userIdentity" || name == "requestParameters") && value.Type == gjson.String:
			return true
		}
	}
	return false
}

// flatObject reads a row that was exported as a JSON object.
func (c *collector) flatObject(object string) error {
	var header, cells []string
	for key, value := range gjson.Parse(object).All() {
		header, cells = append(header, key.Str), append(cells, value.String())
	}
	return c.namedCells(header, cells)
}

// resultRow reads a row of `aws logs get-query-results`: a list of fields and values.
func (c *collector) resultRow(list string) error {
	var fields []struct{ Field, Value string }
	if _, err := decode(list, &fields); err != nil {
		return err
	}
	var header, cells []string
	for _, f := range fields {
		header, cells = append(header, f.Field), append(cells, f.Value)
	}
	return c.namedCells(header, cells)
}

func (c *collector) namedCells(header, cells []string) error {
	l := layoutOf(header)
	if !l.plausible() {
		return errUnrelated
	}
	if c.familiar = true; l.missing() != "" {
		return errors.New(l.missing())
	}
	l.sparse = true
	return c.row(row{&l, cells}, 0)
}
