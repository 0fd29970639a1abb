// Package lists has the operations on slices that the standard library lacks.
package lists

import "slices"

// First returns at most so many of the first values.
func First[T any](all []T, most int) []T { return all[:min(len(all), most)] }

// Map converts each value. It never returns nil, which JSON would write as null.
func Map[In, Out any](in []In, convert func(In) Out) []Out {
	out := make([]Out, len(in))
	for i, v := range in {
		out[i] = convert(v)
	}
	return out
}

// Pointers returns a pointer to each value.
func Pointers[T any](all []T) []*T {
	out := make([]*T, len(all))
	for i := range all {
		out[i] = &all[i]
	}
	return out
}

// Distinct returns the first of each value, in their order. It is for short lists.
func Distinct[T comparable](values []T) (kept []T) {
	for _, v := range values {
		if !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// NonEmpty returns the texts that are not empty, in a new list.
func NonEmpty(texts ...string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
}
