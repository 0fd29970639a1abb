package printed

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote shows a short piece of the input in a message.
func Quote(text string) string { return fmt.Sprintf("%.40q", text) }

// Cut shortens text to at most so many bytes, between characters. Bytes that are not UTF-8 are replaced here,
// as a recording would replace them, so that a replay shows the same names.
func Cut(text string, most int) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
	}
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "")
}

// Index returns where head+tail first is in text, or -1. It searches for the tail, which in JSON
// is several times faster if that begins with a capital and the head with punctuation.
func Index(text, head, tail string) int {
	for from := 0; from <= len(text); from++ {
		i := strings.Index(text[from:], tail)
		if i < 0 {
			break
		}
		if from += i; strings.HasSuffix(text[:from], head) {
			return from - len(head)
		}
	}
	return -1
}

// Words returns the runs of letters in text.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}
