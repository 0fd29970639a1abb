package scan

import (
	"errors"
	"html"
	"regexp"
	"slices"
	"strings"
)

var errUnknownLayout = errors.New("it seems to hold calls, but headroom does not know its layout or finds no header. " +
	"Save it as JSON, or as CSV with a header that has eventTime, eventSource and eventName")

// otherFormats are those that people have their records in, and that are not read.
var otherFormats = []struct{ magic, advice string }{
	{"PAR1", "it is a Parquet file. Query it with Athena or DuckDB, and save the result as CSV or JSON"},
	{"SQLite format 3\x00", "it is a SQLite database. Query it, and save the result as CSV or JSON"},
	{"\x28\xb5\x2f\xfd", "it is compressed with zstd. Unpack it first, with zstd -d"},
	{"\xfd7zXZ", "it is compressed with xz. Unpack it first, with xz -d"},
	{"BZh", "it is compressed with bzip2. Unpack it first, with bzip2 -d"},
	{"\x04\x22\x4d\x18", "it is compressed with lz4. Unpack it first, with lz4 -d"},
	{"Rar!\x1a\x07", "it is a RAR archive. Unpack it, and name the folder"},
	{"7z\xbc\xaf", "it is a 7z archive. Unpack it, and name the folder"},
}

// otherFormat returns the advice for a file that begins as one of those does, or "".
func otherFormat(start string) string {
	for _, format := range otherFormats {
		if strings.HasPrefix(start, format.magic) {
			return format.advice
		}
	}
	return ""
}

// unreadableKind says what a stream is if its start shows that it holds no records.
func unreadableKind(w *window) string {
	if advice := otherFormat(w.text); advice != "" {
		return advice
	}
	switch {
	case w.err != nil:
	case w.ended() && strings.TrimSpace(w.text) == "":
		return "it is empty. Check that the command which wrote it succeeded"
	case strings.Contains(w.text, "\x00") && !strings.Contains(w.text, `{"`) && !strings.Contains(w.text, ".amazonaws.com"):
		return "it is not text, or it is UTF-16 with no byte order mark. Save it as JSON or CSV in UTF-8"
	}
	return ""
}

// explained adds to the report of a stream why it could not be read, if its start shows that.
// One that gave no record and seems to have some does not pass for unrelated or empty.
func explained(r Report, start string, gaveRecords bool) Report {
	if gaveRecords && r.Malformed == 0 {
		return r
	}
	switch printout := printoutOf(start); {
	case printout != "" && r.Malformed > 0:
		r.Unreadable = "it is " + printout + ". Run the command again with --output json"
		r.Malformed, r.Faults, r.Columns, r.Keys, r.Unrelated = 0, nil, nil, nil, 0 // all say less than that
		r.Suspected = showsCall(start) || serviceOrTask.MatchString(start) && anyTime.MatchString(start)
	case gaveRecords:
	case otherFormat(start) != "", showsCall(start):
		if hasReason := r.Unreadable != "" || r.Familiar && r.Malformed > 0; !hasReason {
			r.Unreadable, r.Malformed = errUnknownLayout.Error(), 0
		}
		r.Suspected = true
	}
	return r
}

// printouts are the AWS CLI's forms that break a record over lines, or bury what a query says of its own rows.
var printouts = []struct {
	start *regexp.Regexp
	name  string
}{
	{regexp.MustCompile(`^(- )?( *\w+: .*\n)* *\w+:\r?\n *(- |\w+:)`), "YAML, as the AWS CLI can print"},
	{regexp.MustCompile(`^(.*\n)?(RESULTS|QUERYRESULTROWS|COLUMNINFO|SERVICES|TASKS)\t`), "the AWS CLI's text output"},
	{regexp.MustCompile(`^-+\r?\n\| +\w+ +\|\r?\n(?s:.*)\n\|\|`), "the AWS CLI's table output"},
}

// serviceOrTask is the ARN in a description of one. Stacks, alarms and notes have such ARNs too.
var serviceOrTask = regexp.MustCompile(`(\b(service|task)Arn\W+|(?m:^(SERVICES|TASKS)\t.*))arn:aws[\w-]*:ecs:[\w-]+:\d+:(service|task)/`)

func printoutOf(text string) (name string) {
	for _, printout := range printouts {
		if printout.start.MatchString(text) {
			return printout.name
		}
	}
	return ""
}

var (
	// anyTime is a time of day, or Unix time in seconds or milliseconds.
	anyTime = regexp.MustCompile(`\d:\d\d:\d\d|\b1\d{9}(\d{3})?\b`)
	// statementID is the free name of a policy's statement, which lies beside a principal that reads like an event source.
	statementID = regexp.MustCompile(`\bSid\W+\w+`)
	// assigned is the value of a key=value pair. SQL's, in single quotes, are not.
	assigned = regexp.MustCompile(`\w ?= ?"?([\w.]+)`)
	// valueEnds breaks a line after a key, which keeps its colon, and between aligned columns. UTF-16 loses its zeros.
	valueEnds = strings.NewReplacer(": ", ":\n", `":`, "\":\n", "  ", "\n", "\x00", "")
)

// showsCall reports whether text of any layout has a time, an event source and an action.
// The last two have to stand alone as values, which they do not in prose or in a query.
func showsCall(text string) bool {
	text = valueEnds.Replace(statementID.ReplaceAllString(html.UnescapeString(text), ""))
	values := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators+"\r\n│<>[]{}", r) })
	for i, value := range values {
		values[i] = strings.Trim(value, ` "'\`)
	}
	for _, pair := range assigned.FindAllStringSubmatch(text, -1) {
		values = append(values, pair[1])
	}
	return slices.ContainsFunc(values, isSource) && slices.ContainsFunc(values, isAction) && anyTime.MatchString(text)
}
