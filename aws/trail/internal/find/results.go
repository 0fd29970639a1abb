package find

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/aws/trail/internal/records"
	"github.com/headroom/headroom/internal/words"
)

// resultRow is a list of cells. Logs Insights and CloudTrail Lake name each one; Athena,
// Splunk and Elasticsearch name them once, in an earlier list.
type resultRow struct {
	names  []string // nil if the cells go by position
	values []string
}

// cellOf reads an element as a cell: a scalar, {"field": NAME, "value": VALUE}, {NAME: VALUE}, or a column's {"name": VALUE, ...}.
func cellOf(element gjson.Result) (name, value string, ok bool) {
	if !element.IsObject() {
		return "", element.String(), !element.IsArray()
	}
	var label, content gjson.Result
	members := 0
	for key, member := range element.All() {
		members++
		name, value, ok = key.Str, member.String(), member.Type != gjson.JSON
		if strings.EqualFold(key.Str, "field") || strings.EqualFold(key.Str, "name") {
			label = member
		} else if strings.EqualFold(key.Str, "value") {
			content = member
		}
	}
	switch {
	case label.Type == gjson.String && content.Exists():
		return label.Str, content.String(), true
	case label.Type == gjson.String && len(element.Raw) < longestColumnInfo:
		return "", label.Str, true
	}
	return name, value, members == 0 || members == 1 && ok
}

const (
	// longestColumnInfo is more than any tool prints of a column, and less than a record.
	longestColumnInfo = 600
	// maxHeadlessRows is a page of Athena's results.
	maxHeadlessRows = 1000
)

func rowOf(elements []gjson.Result) (row resultRow, ok bool) {
	for _, element := range elements {
		name, value, ok := cellOf(element)
		if !ok {
			return row, false
		}
		row.names, row.values = append(row.names, name), append(row.values, value)
	}
	// A key that every cell has, such as Athena's VarCharValue, names none of them.
	names := slices.Compact(slices.DeleteFunc(slices.Clone(row.names), func(name string) bool { return name == "" }))
	if len(names) == 0 || len(names) == 1 && fields.RoleOf(names[0]) != fields.HoldsMessage {
		row.names = nil
	}
	return row, len(elements) > 0
}

// startsRow reports whether the list that text begins with may be a row, going by its first element.
func startsRow(text string) bool {
	first := gjson.Parse(printed.FirstJSON(text[1:min(len(text), longestColumnInfo)]))
	if key, _ := firstKey(first.Raw); key == "field" || key == "value" {
		return true
	}
	_, value, ok := cellOf(first)
	return ok && printed.ValidJSON(first.Raw) && !strings.HasPrefix(value, "{")
}

func (f *finder) resultRow(row resultRow) error {
	var named fields.Row
	if row.names != nil {
		roles := make([]fields.Role, len(row.names))
		for i, name := range row.names {
			named.Set(name, row.values[i])
			f.to.Familiar, roles[i] = f.to.Familiar || logKeys[name], fields.RoleOf(name)
		}
		return f.namedRow(&named, row, roles)
	}
	if names := namesIn(row.values); names != nil {
		if layout := fields.LayoutOf(row.values); layout.Plausible() || layout.Readable() {
			return f.headerRow(layout, names)
		}
	}
	if f.header != nil && len(f.header.Roles) == len(row.values) {
		f.header.Fill(&named, row.values)
		return f.namedRow(&named, row, f.header.Roles)
	}
	return records.ErrUnrelated
}

// headerRow takes a list to name the columns of other lists.
func (f *finder) headerRow(layout *fields.Layout, names []string) error {
	if f.header, f.Columns = layout, names; !layout.Readable() {
		return records.ErrUnrelated
	}
	f.accounted++
	headless := f.headless
	f.headless = nil
	for _, values := range headless {
		row := resultRow{values: values}
		err := f.resultRow(row)
		if errors.Is(err, records.ErrUnrelated) {
			err = f.unplaced(row)
		}
		if errors.Is(err, records.ErrUnrelated) {
			f.Unrelated++
		} else {
			f.report(err)
		}
	}
	return nil
}

var errNoHeader = errors.New("a row looks like a call, but no header names its columns, such as eventTime, eventSource and eventName")

func errWidth(cells, headings int) error {
	return fmt.Errorf("a row has %s where the header has %d", words.Count(cells, "cell"), headings)
}

// looksLikeCall reports whether the cells have a time and one of AWS's services.
func looksLikeCall(cells []string) bool {
	return slices.ContainsFunc(cells, isSource) && slices.ContainsFunc(cells, isTime)
}

// namesAction reports whether a cell could be the name of a call. It takes that to make an export of a file with
// no record, since a list of roles or the notes on an incident have times and services too.
func namesAction(cells []string) bool { return slices.ContainsFunc(cells, isAction) }

// isSource reports whether a cell is an event source and no more, and not the name of a host.
func isSource(cell string) bool {
	return fields.IsAWS(cell) && len(strings.Fields(cell)) == 1 && strings.Count(cell, ".") == 2
}

// unplaced deals with a row that no header has explained. One that looks like a call is a loss,
// unless it can wait for its header: Athena's later pages name their columns last.
func (f *finder) unplaced(row resultRow) error {
	switch {
	case row.names != nil, f.envelopes > 0, !looksLikeCall(row.values):
		return records.ErrUnrelated
	case f.header != nil && f.header.Readable() && len(f.header.Roles) != len(row.values):
		return errWidth(len(row.values), len(f.header.Roles))
	case f.header != nil:
		return records.ErrUnrelated
	case len(f.headless) >= maxHeadlessRows:
		return errNoHeader
	}
	for i, value := range row.values {
		row.values[i] = strings.Clone(value)
	}
	f.headless = append(f.headless, row.values)
	f.accounted++
	return nil
}

func (f *finder) namedRow(named *fields.Row, row resultRow, roles []fields.Role) error {
	if f.searchCells(named, row.values, roles) {
		return nil
	}
	if named.Complete() {
		return f.call(named, 0)
	}
	if lacks := named.Lacks(); lacks != "" && row.names != nil {
		f.to.Familiar = true
		return errors.New("the row has no " + lacks)
	}
	if f.Columns == nil {
		f.Columns = namesIn(row.names)
	}
	return records.ErrUnrelated
}

// opensJSON reports whether text begins as an object with a member does.
func opensJSON(text string) bool {
	return len(text) > 1 && text[0] == '{' && (text[1] == '"' || text[1] <= ' ')
}

// searchCells reads the records in a row's cells, and reports whether that accounts for the row.
// A whole record says more than the fields that a tool took from it.
func (f *finder) searchCells(named *fields.Row, cells []string, roles []fields.Role) bool {
	before, whole := f.progress(), named.Complete()
	for i, cell := range cells {
		role := fields.MayHoldRecord
		if i < len(roles) {
			role = roles[i]
		}
		if whole && (role == fields.HoldsPayload || !opensJSON(cell) || !strings.Contains(cell, "eventSource")) {
			continue
		}
		if f.searchText(cell, role); whole && f.progress() > before {
			break
		}
	}
	return f.progress() > before
}
