package scan

import "strings"

// resume passes over damage to the next place where a message may begin.
func (s *splitter) resume() {
	const context = 256 // kept in view around a candidate
	from := 1
	for s.goOn() {
		s.in.fill(lookahead)
		end := len(s.in.text)
		if !s.in.ended() {
			end -= context
		}
		for from < end && s.goOn() {
			found := strings.IndexAny(s.in.text[from:end], "{\n")
			if found < 0 {
				break
			}
			if start, ok := s.startAt(from + found); ok {
				s.in.skip(start)
				return
			}
			from += found + 1
		}
		if s.in.ended() {
			s.in.skip(end)
			return
		}
		s.in.skip(end - context)
		from = context
	}
}

// startAt reports whether to resume at the brace or line break at text[i], and exactly where.
func (s *splitter) startAt(i int) (start int, ok bool) {
	if s.in.text[i] == '{' {
		return s.messageStart(i)
	}
	// Outside lists, a line that no printer of JSON would continue a record with stands alone.
	return i, !s.inContainer() && i+1 < len(s.in.text) && !strings.ContainsAny(s.in.text[i+1:i+2], space+`"]}`)
}

// messageStart reports whether the brace at text[brace] looks like the start of a message
// and not of a part of one, and where that message starts.
func (s *splitter) messageStart(brace int) (start int, ok bool) {
	text := s.in.text
	start, before := brace, text[:brace]
	if strings.HasSuffix(before, "\n") {
		return start, true
	}
	if brace > 1 && strings.HasSuffix(before, `"`) && strings.HasPrefix(text[brace:], `{\"`) {
		start, before, ok = brace-1, text[:brace-1], true
	} else {
		key, _ := firstKey(text[brace:])
		ok = recordKeys[key] || messageKeys[key] || startsListing(key) || s.opening != "" && strings.HasPrefix(text[brace:], s.opening)
	}
	return start, ok && !strings.HasSuffix(strings.TrimRight(before, " "), ":")
}
