// Package suggest finds the name that a mistyped word probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint returns ` (did you mean "name"?)` for the name nearest to word, or nothing if none is near.
func Hint(word string, names []string) string { return Meant(Nearest(word, names)) }

// Meant returns ` (did you mean "name"?)`, or nothing for no name.
func Meant(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", name)
}

// Nearest returns the name nearest to word in any letter case, or "" if none is near.
func Nearest(word string, names []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, name := range names {
		lower := strings.ToLower(name)
		distance := edits(word, lower)
		if len(word) >= 3 && strings.HasPrefix(lower, word) {
			distance = min(distance, 2)
		}
		if distance < bestDistance && distance < len(word) {
			best, bestDistance = name, distance
		}
	}
	return best
}

// IsSlip reports whether word is so near to name that it is more likely a slip of the fingers than a name of its own.
func IsSlip(word, name string) bool {
	const long = 7 // letters, from which on a name may have two slips
	word, name = strings.ToLower(word), strings.ToLower(name)
	distance := edits(word, name)
	return distance == 1 || distance == 2 && len(name) >= long
}

// edits is the Levenshtein distance, except that two neighbours which changed places are one edit.
func edits(word, name string) int {
	distance := levenshtein.ComputeDistance(word, name)
	for i := 0; distance == 2 && i+1 < len(word); i++ {
		swapped := []byte(word)
		if slices.Reverse(swapped[i : i+2]); string(swapped) == name {
			return 1
		}
	}
	return distance
}
