package scan

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/internal/lists"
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

// longestColumnInfo is more than any tool prints of a column, and less than a record.
const longestColumnInfo = 600

func rowOf(elements []gjson.Result) (row resultRow, ok bool) {
	for _, element := range elements {
		name, value, ok := cellOf(element)
		if !ok {
			return row, false
		}
		row.names, row.values = append(row.names, name), append(row.values, value)
	}
	// A key that every cell has, such as Athena's VarCharValue, names none of them.
	names := slices.Compact(lists.NonEmpty(row.names...))
	if len(names) < 2 {
		row.names = nil
	}
	return row, len(elements) > 0
}

// header returns the layout of the columns that the row names, or nil if it is no header.
func (r resultRow) header() *fields.Layout {
	if r.names != nil || namesIn(r.values) == nil {
		return nil
	}
	if layout := fields.LayoutOf(r.values); layout.Plausible() || layout.Readable() {
		return layout
	}
	return nil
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

// opensJSON reports whether text begins as an object with a member does.
func opensJSON(text string) bool {
	return len(text) > 1 && text[0] == '{' && (text[1] == '"' || text[1] <= ' ')
}

// isTime reports whether text is a date and time as a log or a query prints one.
func isTime(text string) bool {
	if len(text) < len(time.DateTime) || len(text) > len(time.RFC3339Nano) {
		return false
	}
	_, _, err := printed.Time(text)
	return err == nil
}

// actionName has the verbs of ECS's actions, and those that any page of another service's calls has too.
var actionName = regexp.MustCompile(`^(Assume|Batch|Create|Delete|Deregister|Describe|Discover|Execute|Generate|Get|List|` +
	`Put|Register|Run|Start|Stop|Submit|Tag|Untag|Update)([A-Z]\w+)$|^(Decrypt|Poll)$`)

// isAction reports whether a value is named as calls are, and not as a role is or a heading such as CreateDate.
func isAction(value string) bool {
	parts := actionName.FindStringSubmatch(printed.Action(value))
	return parts != nil && parts[2] != "Date" && parts[2] != "Time"
}
