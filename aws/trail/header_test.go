package trail

import (
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/model"
)

// selection writes the fixtures as a table of those columns, with its header.
func selection(all []fixture, separator rune, header string) string {
	return csvFile(separator, header, each(all, func(f fixture) (cells []string) {
		values := map[string]string{"eventTime": f.stamp(), "eventSource": f.source, "eventName": f.action, "errorCode": f.code, "eventID": f.id()}
		for name := range strings.SplitSeq(header, ",") {
			cells = append(cells, values[name])
		}
		return cells
	}))
}

const selected = "eventTime,eventSource,eventName,errorCode,eventID"

func (r *received) outcomes() (outcomes []model.Outcome) {
	for _, c := range r.Calls {
		outcomes = append(outcomes, c.Outcome)
	}
	return outcomes
}

// wantSame fails unless text gives the calls and outcomes that the fixtures' own records do, with no damage.
func wantSame(t *testing.T, text string, all []fixture) {
	t.Helper()
	got, want := readText(t, text), readText(t, jsonLines(all))
	if !slices.Equal(got.ids(), want.ids()) || !slices.Equal(got.outcomes(), want.outcomes()) || got.Input != want.Input {
		t.Errorf("%.80q: got %q, %v, %+v and %q", text, got.ids(), got.outcomes(), got.Input, got.Warnings)
	}
}

func TestAQueryAboveTheTableIsNoHeader(t *testing.T) {
	all := fixtures(6)
	for _, title := range []string{
		"fields eventTime, eventSource, eventName\n",
		"query:\n```\nfields @timestamp, eventSource, eventName, errorCode\n| filter eventSource = 'ecs.amazonaws.com'\n```\n---\n",
		"SELECT eventID, eventTime, eventSource, eventName, errorCode\nFROM trail WHERE eventTime > '2026-03-14T09:00:00Z'\n\n",
	} {
		wantSame(t, title+selection(all, '|', selected), all)
		wantSame(t, title+selection(all, ',', selected), all)
	}
	header, rows, _ := strings.Cut(selection(all, ',', selected), "\n")
	if got := readText(t, header+"\nmessage\n"+rows); !slices.Equal(got.ids(), keptIDs(all)) {
		t.Errorf("a stray word under the header replaced it: %q", got.ids())
	}
}

func TestJoinedTablesAreEachReadByTheirOwnHeader(t *testing.T) {
	all := fixtures(10)
	first := selection(all[:3], ',', selected)
	for _, header := range []string{
		"eventTime,eventSource,eventName,eventID,errorCode", "errorCode,eventID,eventName,eventSource,eventTime", "host," + selected,
	} {
		wantSame(t, first+selection(all[3:], ',', header), all)
	}
	got := readText(t, first+selection(all[3:5], ',', "eventTime,eventSource,eventName,eventID"))
	if want := []model.Outcome{model.Succeeded, model.Succeeded, model.OutcomeUnknown, model.OutcomeUnknown}; !slices.Equal(got.outcomes(), want) {
		t.Errorf("a second table with no error codes gives %v", got.outcomes())
	}
	const undated = "eventTime,eventSource,eventName\n03/04/2026 09:00:00,ecs.amazonaws.com,ListTasks\n"
	const dayFirst = "eventName,eventSource,eventTime\nListTasks,ecs.amazonaws.com,14/03/2026 09:00:00\n"
	for _, text := range []string{undated + dayFirst, dayFirst + undated} {
		if got := readText(t, text); len(got.Calls) != 1 || got.Input.Malformed != 1 {
			t.Errorf("one table's dates showed the order of another's: %+v", got.Calls)
		} else {
			got.wantWarning(t, "03/04/2026")
		}
	}
}

func TestRowsOfCallsThatNoHeaderExplainsAreLostAndNotUnrelated(t *testing.T) {
	all := fixtures(5)
	row := func(f fixture) []string { return []string{f.stamp(), f.source, f.action, f.code, f.id()} }
	_, headless, _ := strings.Cut(selection(all, '\t', selected), "\n")
	const unrelated = "role,ecs.amazonaws.com\n2026-03-14T09:00:00Z,web.us-east-1.elb.amazonaws.com\n2026-03-14T09:00:00Z,trusts ecs.amazonaws.com\n"
	for _, test := range []struct {
		text, warning string
		lost          int
	}{
		{headless, "no header", 1},
		{selection(all, ',', selected)[len("eventTime,eventSource"):], "no header", 1},
		{headless + jsonLines(all), "not a record", 5},
		{selected + "\n" + all[0].stamp() + ",ecs.amazonaws.com\n", "2 cells where the header has 5", 1},
		{marshal(each(all, row)), "no header", 5},
		{marshal([][]string{row(all[4])[:4], row(all[0]), strings.Split(selected, ",")}), "4 cells where the header has 5", 1},
		{marshal([][]string{strings.Split(selected, ","), row(all[0]), row(all[4])[:4]}), "4 cells where the header has 5", 1},
		{marshal(each(slices.Repeat(all[:1], 1003), row)) + marshal(strings.Split(selected, ",")), "no header", 3},
	} {
		var got received
		dir := folder(t, map[string]string{"whole": jsonLines(all), "page-2": test.text, "notes.csv": unrelated})
		if err := ReadFiles(t.Context(), []string{dir}, Options{}, got.add); err != nil || got.Input.Malformed != test.lost {
			t.Errorf("%.60q: got %+v, %q and %v", test.text, got.Input, got.Warnings, err)
		}
		got.wantWarning(t, test.warning, "1 unrelated file")
	}
}

func TestHeadingsMayAllBeginWithThePathOfTheirWrapper(t *testing.T) {
	all := fixtures(6)
	under := func(path string) string {
		return path + strings.Replace(selection(all, ',', selected), ",e", ","+path+"e", 4)
	}
	for _, path := range []string{"_source.", "Records.", "Column1.", "_source.data.aws."} {
		wantSame(t, under(path), all)
	}
	wantSame(t, "user.name,"+strings.ReplaceAll(under("a."), "\n2026", "\n,2026"), all)
	if got := readText(t, under("requestParameters.")); len(got.Calls) > 0 {
		t.Errorf("a request's fields gave %q", got.ids())
	}
}

func TestASQLClientsFooterIsNoRow(t *testing.T) {
	all := fixtures(6)
	table := selection(all, '|', selected)
	for _, footer := range []string{
		"(6 rows)\n\n", "(6 rows)\r\n", "(6 rows)\n\nTime: 0.463 ms\n", "6 rows in set (0.01 sec)\n", "\nTime: 1.2s. Rows returned: 6. Rows fetched: 1,024.\n",
	} {
		wantSame(t, table+footer, all)
		wantSame(t, jsonLines(all)+footer, all)
	}
	wantSame(t, selection(all[:1], '|', selected)+"(1 row)\n", all[:1])
	for _, text := range []string{table, jsonLines(all)} {
		readText(t, text+"(42 rows)\n").wantWarning(t, "has 6 rows of the 42")
	}
	for _, line := range []string{"(6 rows omitted)\n", "... 6 rows\n", "Error: timed out\n", "2026-03-14T09:00:07Z\n"} {
		if got := readText(t, table+line); got.Input.Malformed != 1 {
			t.Errorf("%q gives %+v", line, got.Input)
		}
	}
}

func TestATableOfOneColumnNeedsNoQuotes(t *testing.T) {
	all := fixtures(6)
	wantSame(t, " cloudtrail_event \n------------------\n "+joined(all, "\n ", fixture.json)+"\n(6 rows)\n", all)
	wantSame(t, "message\n"+jsonLines(all), all)
	wantSame(t, "message\n"+jsonLines(all[:3])+selection(all[3:], ',', selected), all)
	wantSame(t, csvFile(',', "message", each(all, func(f fixture) []string { return []string{pretty(f.json())} })), all)
}

func TestACellMayListItsOneValue(t *testing.T) {
	all := fixtures(6)
	for _, listed := range []func(string) string{
		func(cell string) string { return cell + "\n" + cell },
		func(cell string) string { return marshal([]string{cell}) },
		func(cell string) string { return marshal([]string{cell, cell}) },
	} {
		wantSame(t, csvFile(',', selected, each(all, func(f fixture) []string {
			return []string{listed(f.stamp()), listed(f.source), listed(f.action), listed(f.code), listed(f.id())}
		})), all)
	}
}

func TestHeadingsMayEndInElasticsearchsKeyword(t *testing.T) {
	all := fixtures(6)
	_, rows, _ := strings.Cut(selection(all, ',', selected), "\n")
	for _, header := range []string{
		"eventTime,eventSource.keyword,eventName.keyword,errorCode.keyword,eventID.keyword",
		"eventTime,eventSource,eventName,errorCode.keyword,eventID",
		"_source.eventTime,_source.eventSource.keyword,_source.eventName.keyword,_source.errorCode.keyword,_source.eventID",
	} {
		wantSame(t, header+"\n"+rows, all)
	}
	wantSame(t, joined(all, "\n", func(f fixture) string {
		return marshal(object{"fields": map[string][]string{
			"eventTime": {f.stamp()}, "eventSource.keyword": {f.source}, "eventName.keyword": {f.action}, "errorCode.keyword": {f.code}, "eventID.keyword": {f.id()},
		}})
	}), all)
}

func TestATableOfServicesAndDatesBesideATrailIsUnrelated(t *testing.T) {
	for _, text := range []string{
		"# Notes\n\n| when | source | what |\n|---|---|---|\n| 2026-03-14T09:05:00Z | ecs.amazonaws.com | deploy began |\n",
		"ServicePrincipal\tDateEnabled\ncloudtrail.amazonaws.com\t2024-01-01T00:00:00Z\n",
		`[["ecsTaskExecutionRole","2024-01-01T00:00:00+00:00","ecs-tasks.amazonaws.com"]]`,
		"AWSServiceRoleForECS,2024-01-01T00:00:00Z,ecs.amazonaws.com\n",
	} {
		var got received
		dir := folder(t, map[string]string{"whole": jsonLines(fixtures(5)), "other": text})
		if err := ReadFiles(t.Context(), []string{dir}, Options{}, got.add); err != nil || got.Input.Malformed != 0 {
			t.Errorf("%.60q: got %+v, %q and %v", text, got.Input, got.Warnings, err)
		}
	}
}
