package scan

import (
	"strings"
)

// plainText passes over the columns around a record in a Logs export or the AWS CLI's text output.
func (s *splitter) plainText() error {
	const longestColumns = 2 << 10
	line, _, _ := strings.Cut(s.in.text[:min(len(s.in.text), longestColumns)], "\n")
	columns, _, found := strings.Cut(line, "{")
	label, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
	switch {
	case s.inContainer() && strings.HasPrefix(line, "null"): // the AWS CLI's --query prints this for a missing member
		s.in.skip(len("null"))
	case s.inContainer(), found && strings.ContainsAny(columns, `"}`), hasRecordMember(columns):
		return errNoRecord
	case found:
		s.inColumns = true
		s.in.skip(len(columns))
	case s.inColumns, textLabels[label], s.tally.remark(line):
		s.in.skip(len(line))
	case strings.HasPrefix(line, zippedBase64):
		return s.payloadLine()
	default:
		return errNoRecord
	}
	return nil
}

// textLabels begin the lines without a record in the AWS CLI's text output.
var textLabels = set("EVENTS", "RESOURCES", "NEXTTOKEN", "SEARCHEDLOGSTREAMS", "None")

// payloadLine reads a subscription payload that was saved without its envelope.
func (s *splitter) payloadLine() error {
	for !strings.Contains(s.in.text, "\n") && s.in.widen() {
		continue
	}
	line, _, _ := strings.Cut(s.in.text, "\n")
	if err := s.search.enclosed(strings.TrimSpace(line)); err != nil {
		return err
	}
	s.accept(line)
	return nil
}
