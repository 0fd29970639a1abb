package scan

import (
	"strings"
	"unicode"

	"github.com/headroom/headroom/aws/trail/internal/printed"
)

// guessObject takes the object that text begins with to run to the end of its line, or up to the next one with the same opening.
// That is several times faster than matching its brackets, and a wrong guess fails to decode.
func guessObject(text, opening string, inList bool) string {
	text, end := text[:min(len(text), lookahead)], -1
	if !inList && !strings.Contains(opening, "\n") {
		end = strings.IndexByte(text, '\n')
	}
	if end < 0 {
		capital := max(strings.IndexFunc(opening, unicode.IsUpper), 0)
		end = 1 + printed.Index(text[1:], opening[:capital], opening[capital:])
	}
	for end > 0 && (text[end-1] == ',' || text[end-1] <= ' ') {
		end--
	}
	if end == 0 || text[end-1] != '}' {
		return ""
	}
	return text[:end]
}
