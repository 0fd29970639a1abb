package wrap

import (
	"strings"
	"testing"
)

func TestRows(t *testing.T) {
	shown := func(text string, rows []Row) string {
		var lines []string
		for _, r := range rows {
			lines = append(lines, text[r.From:r.To])
		}
		return strings.Join(lines, "|")
	}
	for _, c := range []struct {
		text          string
		width         int
		whole, within string
	}{
		{"   ", 5, "", ""},
		{"one two three ", 7, "one two|three", "one two|three"},
		{"  a  b   cd", 6, "  a  b|cd", "  a  b|cd"},
		{"by deploy-ci now", 10, "by|deploy-ci|now", "by|deploy-ci|now"},
		{"a 0123456789ab c", 5, "a|0123456789ab|c", "a|01234|56789|ab c"},
		{"日本語 ab", 8, "日本語|ab", "日本語|ab"},
		{"日本語の", 5, "日本語の", "日本|語の"},
		{"日本", 0, "日本", "日|本"},
	} {
		if got := shown(c.text, Rows(c.text, c.width)); got != c.whole {
			t.Errorf("Rows(%q, %d) = %q, want %q", c.text, c.width, got, c.whole)
		}
		if got := shown(c.text, RowsWithin(c.text, c.width)); got != c.within {
			t.Errorf("RowsWithin(%q, %d) = %q, want %q", c.text, c.width, got, c.within)
		}
	}
}
