package report

import (
	"fmt"
	"slices"
)

// andMore cuts a list, and ends it by saying how much was cut.
func andMore(all []string, most int) []string {
	if len(all) <= most {
		return all
	}
	return append(slices.Clone(all[:most]), fmt.Sprintf("and %d more", len(all)-most))
}

// list never returns nil, which JSON would write as null.
func list[T any](in []T) []T { return append([]T{}, in...) }
