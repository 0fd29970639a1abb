package scan

import (
	"strings"
	"unicode"

	"github.com/headroom/headroom/aws/trail/internal/printed"
)

// likeness is what the records so far suggest of the next.
type likeness struct {
	opening  string // of the last object that was read as a record
	capital  int    // where in that to begin a search
	shortest int    // bytes in a record whose brackets were matched
}

func (l *likeness) note(opening string, length int) {
	if l.opening != "" {
		length = min(length, l.shortest)
	}
	*l = likeness{opening, max(strings.IndexFunc(opening, unicode.IsUpper), 0), length}
}

// guess takes the object that text begins with to run to the end of its line, or up to the next that opens in the same way.
// That is several times faster than matching its brackets, and a wrong guess fails to decode.
func (l *likeness) guess(text string, inList bool) string {
	text, end := text[:min(len(text), lookahead)], -1
	if !inList && !strings.Contains(l.opening, "\n") {
		end = strings.IndexByte(text, '\n')
	}
	if end < 0 {
		from := min(max(1, l.shortest*3/4), len(text)) // few records end sooner
		if end = printed.Index(text[from:], l.opening[:l.capital], l.opening[l.capital:]); end < 0 {
			return ""
		}
		end += from
	}
	for end > 0 && (text[end-1] == ',' || text[end-1] <= ' ') {
		end--
	}
	if end == 0 || text[end-1] != '}' {
		return ""
	}
	return text[:end]
}
