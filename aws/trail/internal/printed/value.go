package printed

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Value returns what a cell holds: nothing if it is a tool's mark for that, a string without a second pair of quotes,
// and the value of a list that has only one.
func Value(cell string) string {
	switch cell = strings.TrimSpace(cell); cell {
	case "", "null", "NULL", "None", "-", "'-", `\N`, "NaN", "nan", "N/A", "NA", "<NA>", "<null>", "(null)", "(empty)":
		return ""
	}
	switch {
	case cell[0] == '"' && ValidJSON(cell):
		return gjson.Parse(cell).Str
	case strings.HasPrefix(cell, `["`) && ValidJSON(cell):
		first := gjson.Get(cell, "0")
		for element := range gjson.Parse(cell).Values() {
			if element.Raw != first.Raw {
				return cell
			}
		}
		return first.Str
	}
	// Splunk gives a field that it extracted twice a line for each copy.
	if first, _, several := strings.Cut(cell, "\n"); several && strings.ReplaceAll(cell, first+"\n", "") == first {
		return first
	}
	return cell
}

var (
	roundedNumber = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+?\d+$`)
	// wholeNumber may have its digits in groups, and a fraction of zeros.
	wholeNumber = regexp.MustCompile(`^(\d+(?:[,.'’ \x{a0}\x{202f}-]\d{2,4})*?)(?:[.,]0{1,2})?$`)
)

// ungrouped returns the digits of a whole number as a spreadsheet shows it, or nothing if text is not one.
func ungrouped(text string) string {
	if !strings.ContainsFunc(text, notDigit) {
		return text
	}
	number := wholeNumber.FindStringSubmatch(text)
	if number == nil {
		return ""
	}
	return strings.Join(strings.FieldsFunc(number[1], notDigit), "")
}

func notDigit(r rune) bool { return r < '0' || r > '9' }

// AccountID undoes what a spreadsheet does to twelve digits, as far as that can be done.
// It returns nothing for a number that was rounded.
func AccountID(cell string) string {
	const length = 12
	if digits := ungrouped(strings.Trim(cell, `'="`)); digits != "" && len(digits) <= length {
		return strings.Repeat("0", length-len(digits)) + digits
	}
	if roundedNumber.MatchString(cell) {
		return ""
	}
	return cell
}
