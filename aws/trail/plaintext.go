package trail

import (
	"strings"

	"github.com/tidwall/gjson"
)

// plainText passes over the columns around a record in a Logs export or the AWS CLI's text output.
func (s *splitter) plainText() error {
	const longestColumns = 2 << 10
	line, _, _ := strings.Cut(s.text[:min(len(s.text), longestColumns)], "\n")
	columns, _, found := strings.Cut(line, "{")
	label, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
	switch {
	case len(s.lists) > 0 && strings.HasPrefix(line, "null"): // --query prints this for a missing member
		s.skip(len("null"))
	case len(s.lists) > 0 && !s.to.familiar && gjson.Valid(firstValue(line)):
		s.to.others[otherJSON]++
		s.skip(len(firstValue(line)))
	case len(s.lists) > 0, found && strings.ContainsAny(columns, `"}`), tornRecord(columns):
		return errNoRecord
	case found:
		s.inColumns = true
		s.skip(len(columns))
	case s.inColumns, textLabels[label], remark(line):
		s.skip(len(line))
	case strings.HasPrefix(line, zippedBase64):
		return s.payloadLine()
	case startsWithTime(line):
		s.to.others[otherLogLines]++
		s.inColumns = true
		s.accept(line)
	default:
		return errNoRecord
	}
	return nil
}

// textLabels begin the lines without a record in the AWS CLI's text output.
var textLabels = set("EVENTS", "RESOURCES", "NEXTTOKEN", "SEARCHEDLOGSTREAMS", "None")

// remark reports whether a line is a comment, or the fence around text pasted from a ticket.
func remark(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "// ")
}

func startsWithTime(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	if len(word) < len("2006-01-02T15:04:05Z") || len(word) > 40 {
		return false
	}
	_, _, err := parseTime(word)
	return err == nil
}

// payloadLine reads a subscription payload that was saved without its envelope.
func (s *splitter) payloadLine() error {
	for !strings.Contains(s.text, "\n") && s.widen() {
		continue
	}
	line, _, _ := strings.Cut(s.text, "\n")
	if err := s.to.enclosed(line); err != nil {
		return err
	}
	s.accept(line)
	return nil
}
