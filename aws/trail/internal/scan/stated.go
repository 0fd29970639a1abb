package scan

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Stated is what the wrapper around an export's rows says of how whole they are.
type Stated struct {
	Total      int  // rows that the query matched; 0 if it does not say
	OverTotal  bool // it stopped counting at Total
	Unfinished bool // the query was still running, or failed
	NextPage   bool
	TokenAfter int // how many records came before the last mention of a next page
}

// add takes in what was stated after so many records.
func (s *Stated) add(other Stated, found int) {
	if other.NextPage {
		s.TokenAfter = found + other.TokenAfter
	}
	s.Total = max(s.Total, other.Total)
	s.OverTotal, s.Unfinished, s.NextPage = s.OverTotal || other.OverTotal, s.Unfinished || other.Unfinished, s.NextPage || other.NextPage
}

// statements has the members of a wrapper that speak of its rows, and what each says.
var statements = map[string]func(value gjson.Result) Stated{
	"total": statedTotal, "totalCount": statedTotal, "total_count": statedTotal,
	"statistics":      within("recordsMatched", statedTotal),
	"QueryStatistics": within("TotalResultsCount", statedTotal),

	"status": statedStatus, "QueryStatus": statedStatus,
	"timed_out": unfinishedIf, "terminated_early": unfinishedIf, "is_partial": unfinishedIf, "is_running": unfinishedIf, "preview": unfinishedIf,
	"_shards": within("failed", unfinishedIf),

	"NextToken": statedToken, "nextToken": statedToken, "cursor": statedToken,
	"meta": func(meta gjson.Result) Stated {
		s := statedStatus(meta.Get("status"))
		s.add(statedToken(meta.Get("page.after")), 0)
		return s
	},
}

func within(name string, read func(gjson.Result) Stated) func(gjson.Result) Stated {
	return func(object gjson.Result) Stated { return read(object.Get(name)) }
}

// statedTotal reads a number, or {"value": N, "relation": "eq"}.
func statedTotal(total gjson.Result) Stated {
	return Stated{Total: int(cmp.Or(total.Get("value").Int(), total.Int())), OverTotal: total.Get("relation").Str == "gte"}
}

var unfinishedStatuses = strings.Fields("scheduled queued running failed cancelled timeout timed_out unknown")

func statedStatus(status gjson.Result) Stated {
	return Stated{Unfinished: slices.Contains(unfinishedStatuses, strings.ToLower(status.Str))}
}

func unfinishedIf(flag gjson.Result) Stated { return Stated{Unfinished: flag.Bool()} }

func statedToken(token gjson.Result) Stated { return Stated{NextPage: token.Str != ""} }

// statedBy reads the members of an object that has a list of rows within it. A row's own status is another matter.
func statedBy(wrapper gjson.Result) (stated Stated) {
	for key, value := range wrapper.All() {
		if read := statements[key.Str]; read != nil {
			stated.add(read(value), 0)
		}
	}
	return stated
}

// isPreview reports whether an object is one row of a search's results so far, which the final rows repeat.
func isPreview(object gjson.Result) bool {
	return object.Get("preview").Type == gjson.True && object.Get("result").IsObject()
}

// footer is what SQL clients print under their rows: how many there are, or how long the query took.
var footer = regexp.MustCompile(`^(?:\((\d+) rows?\)\s*$|(\d+) rows? in set\b|Time: [\d.,]+ ?m?s\b)`)

// remarkIn reports whether a line is a comment, the fence around text pasted from a ticket, or the rule or footer
// that a SQL client prints. It returns what a footer states.
func remarkIn(line string) (stated Stated, isRemark bool) {
	if said := footer.FindStringSubmatch(line); said != nil {
		rows, _ := strconv.Atoi(said[1] + said[2])
		return Stated{Total: rows}, true
	}
	return Stated{}, strings.HasPrefix(line, "```") || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "// ") ||
		strings.Contains(line, "---") && strings.Trim(line, "+-|: \r") == ""
}
