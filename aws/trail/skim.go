package trail

import (
	"strings"
	"time"
)

// skim recognises, without decoding it, text that holds one CloudTrail record and nothing of ECS.
// Most of a trail is such records. In any doubt it reports false, and the text is decoded.
//
// Each search starts at a byte that is rare in a record, which is what makes it fast.
func skim(text string) (source string, when time.Time, ok bool) {
	stamp, rest := stringAfter(text, `"event`, `Time"`)
	if next, adjacent := strings.CutPrefix(rest, `,"eventSource":"`); adjacent {
		source, _, _ = strings.Cut(next, `"`)
	} else if !strings.Contains(text, `Insight"`) { // an Insights event names a source too, further in
		source, _ = stringAfter(text, `"event`, `Source"`)
	}
	if !strings.HasSuffix(source, awsDomain) || isECS(source) {
		return "", time.Time{}, false
	}
	when, err := time.Parse(time.RFC3339, stamp)
	if another, _ := stringAfter(rest, `"event`, `Time"`); err != nil || !plausible(when) || another != "" || namesECS(text) {
		return "", time.Time{}, false
	}
	return source, when, true
}

// stringAfter returns the string value of the first member whose key is head+tail, and what follows it.
func stringAfter(text, head, tail string) (value, rest string) {
	for {
		before, after, found := strings.Cut(text, tail)
		if !found {
			return "", ""
		}
		if text = after; strings.HasSuffix(before, head) {
			if after, found = strings.CutPrefix(strings.TrimLeft(after, ": "), `"`); found {
				value, rest, _ = strings.Cut(after, `"`)
				return value, rest
			}
		}
	}
}

// namesECS reports whether text holds "ecs." or ".ecs", as ECS's records and events all do.
func namesECS(text string) bool {
	for {
		dot := strings.IndexByte(text, '.')
		if dot < 0 {
			return false
		}
		if strings.HasSuffix(text[:dot], "ecs") || strings.HasPrefix(text[dot+1:], "ecs") {
			return true
		}
		text = text[dot+1:]
	}
}
