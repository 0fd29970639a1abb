package report

import (
	"fmt"
	"slices"
)

func first[T any](all []T, most int) []T { return all[:min(len(all), most)] }

// andMore cuts a list, and ends it by saying how much was cut.
func andMore(all []string, most int) []string {
	if len(all) <= most {
		return all
	}
	return append(slices.Clone(all[:most]), fmt.Sprintf("and %d more", len(all)-most))
}

// list and each never return nil, which JSON would write as null.
func list[T any](in []T) []T { return append([]T{}, in...) }

func each[In, Out any](in []In, convert func(In) Out) []Out {
	out := make([]Out, len(in))
	for i, v := range in {
		out[i] = convert(v)
	}
	return out
}

func pointers[T any](all []T) []*T {
	out := make([]*T, len(all))
	for i := range all {
		out[i] = &all[i]
	}
	return out
}
