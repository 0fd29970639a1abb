package trail

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestAnExportThatSaysItIsAPart(t *testing.T) {
	hits := func(members, total string, numbers ...int) string {
		return `{"took":1,` + members + `"hits":{"total":` + total + `,"hits":[` + joined(listed(numbers...), ",", func(f fixture) string {
			return `{"_source":` + marshal(f.elastic()) + `}`
		}) + `]}}`
	}
	insights := func(members string, numbers ...int) string {
		return `{"results":` + marshal(each(listed(numbers...), func(f fixture) []object {
			return []object{{"field": "@message", "value": f.json()}}
		})) + `,` + members + `}`
	}
	grouped := `{"results":[` + ecsRecord(`"errorCode":"","count":4`) + "," + strings.Replace(ecsRecord(`"count":2`), "ecs.", "s3.", 1) + `],"total":6}`
	for name, test := range map[string]struct {
		files   []string
		proves  bool
		warning string
	}{
		"whole":                    {[]string{hits("", `{"value":3}`, 5, 1, 9)}, true, ""},
		"a page in no order":       {[]string{hits("", `{"value":6}`, 5, 1, 9)}, false, "3 rows of the 6"},
		"a sorted page":            {[]string{hits("", "6", 9, 5, 1)}, true, "only the time between those rows"},
		"all pages":                {[]string{hits("", "6", 5, 1, 9), hits("", "6", 4, 2, 8)}, true, ""},
		"all pages in one file":    {[]string{hits("", "6", 5, 1, 9) + hits("", "6", 4, 2, 8)}, true, ""},
		"a page twice":             {[]string{hits("", "6", 5, 1, 9), hits("", "6", 5, 1, 9)}, false, "3 rows of the 6"},
		"a page missing":           {[]string{hits("", "6", 1, 2), hits("", "6", 8, 9)}, false, "2 rows of the 6"},
		"more than were counted":   {[]string{hits("", `{"value":3,"relation":"gte"}`, 5, 1, 9)}, false, "more than 3"},
		"timed out":                {[]string{hits(`"timed_out":true,`, "3", 1, 5, 9)}, false, "had not finished"},
		"a shard failed":           {[]string{hits(`"_shards":{"failed":1},`, "3", 1, 5, 9)}, false, "had not finished"},
		"running":                  {[]string{insights(`"status":"Running"`, 1, 5, 9)}, false, "had not finished"},
		"over its limit":           {[]string{insights(`"statistics":{"recordsMatched":6.0},"status":"Complete"`, 5, 1, 9)}, false, "3 rows of the 6"},
		"complete":                 {[]string{insights(`"statistics":{"recordsMatched":3.0},"status":"Complete"`, 5, 1, 9)}, true, ""},
		"a next page":              {[]string{insights(`"NextToken":"a"`, 9, 5, 1)}, true, "another page"},
		"a first page in no order": {[]string{insights(`"NextToken":"a"`, 5, 1, 9)}, false, "not sorted by time"},
		"no last page":             {[]string{insights(`"NextToken":"a"`, 5, 1, 9), insights(`"NextToken":"b"`, 4, 2, 8)}, false, "not sorted by time"},
		"no last page in one file": {[]string{insights(`"NextToken":"a"`, 5, 1, 9) + insights(`"NextToken":"b"`, 4, 2, 8)}, false, "not sorted by time"},
		"a last page in one file":  {[]string{insights(`"NextToken":"a"`, 5, 1, 9) + insights(`"NextToken":null`, 4, 2, 8)}, true, "another page"},
		"no next page":             {[]string{insights(`"NextToken":null`, 9, 5, 1)}, true, ""},
		"grouped":                  {[]string{grouped}, true, ""},
		"a row's own status":       {[]string{`{"status":"failed","total":9,"log":` + listed(1)[0].json() + `}`}, true, ""},
	} {
		got := readTogether(t, test.files...)
		if proves := len(got.Extents) > 0; proves != test.proves || len(got.Calls) == 0 {
			t.Errorf("%s: %d calls prove %v", name, len(got.Calls), got.Extents)
		}
		said := slices.DeleteFunc(got.Warnings, func(warning string) bool {
			return strings.Contains(warning, " has no ") || strings.Contains(warning, " has a count column")
		})
		if test.warning == "" && len(said) > 0 || !strings.Contains(strings.Join(said, "\n"), test.warning) {
			t.Errorf("%s: got %q, want %q", name, said, test.warning)
		}
	}
}

func TestALastPageVouchesForThoseBeforeIt(t *testing.T) {
	page := func(token string, numbers ...int) string {
		return strings.TrimSuffix(deliveryFile(listed(numbers...)), "}") + `,"NextToken":` + token + "}\n"
	}
	if got := readTogether(t, page(`"a"`, 5, 1, 9), page("null", 4, 2, 8)); len(got.Extents) != 2 {
		t.Errorf("two pages prove %v", got.Extents)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	many := strings.Repeat(`{"rows":[`+joined(listed(5, 1, 9), ",", fixture.json)+`],"NextToken":"a"}`+"\n", 3000) // enough to be read in blocks
	if got := readText(t, many); len(got.Extents) > 0 {
		t.Errorf("many pages and no last one prove %v", got.Extents)
	}
}

func TestTheSilenceNextToAnExportThatLacksRowsIsAGap(t *testing.T) {
	export := func(total int, numbers ...int) string {
		return strings.TrimSuffix(deliveryFile(listed(numbers...)), "}") + fmt.Sprintf(`,"total":%d}`, total)
	}
	around := []string{export(2, 0, 9), export(2, 20, 29), export(2, 70, 79), export(2, 90, 99)}
	for name, test := range map[string]struct {
		more []string
		want string
	}{
		"whole":              {[]string{export(3, 40, 45, 49)}, ""},
		"sorted":             {[]string{export(50, 40, 45, 49)}, "30-40 50-70"},
		"in no order":        {[]string{export(50, 45, 40, 49)}, "30-70"},
		"within a whole one": {[]string{export(50, 45, 40, 49), export(2, 35, 55)}, ""},
	} {
		var gaps []string
		for _, gap := range readTogether(t, slices.Concat(around, test.more)...).Gaps {
			gaps = append(gaps, fmt.Sprint(gap.From.Sub(testStart).Seconds(), "-", gap.To.Sub(testStart).Seconds()))
		}
		if got := strings.Join(gaps, " "); got != test.want {
			t.Errorf("%s: the gaps are %q, want %q", name, got, test.want)
		}
	}
}

func listed(numbers ...int) (all []fixture) {
	for _, n := range numbers {
		all = append(all, fixture{number: n, source: ecsSource, action: "ListTasks"})
	}
	return all
}

func TestASearchsPreviewsAreNotCounted(t *testing.T) {
	row := func(preview string) string {
		return `{"preview":` + preview + `,"offset":0,"result":` + ecsRecord(`"errorCode":"success"`) + "}\n"
	}
	if got := readText(t, row("true")+row("true")+row("false")); len(got.Calls) != 1 || got.Input.Records != 1 {
		t.Errorf("got %d calls of %+v", len(got.Calls), got.Input)
	}
	got := readTogether(t, row("true")+row("true"))
	got.wantWarning(t, "only 2 search preview rows")
}

// readTogether reads the texts as files of one folder.
func readTogether(t *testing.T, texts ...string) *received {
	t.Helper()
	named, read := map[string]string{}, new(received)
	for i, text := range texts {
		named[fmt.Sprint(i, ".json")] = text
	}
	if err := ReadFiles(t.Context(), []string{folder(t, named)}, Options{}, read.add); err != nil {
		t.Fatal(err)
	}
	return read
}
