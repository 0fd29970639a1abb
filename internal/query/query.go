// Package query has the questions about the model's values that the feeds, the views and the commands must answer alike.
package query

import (
	"cmp"

	"github.com/headroom/headroom/model"
)

// Within reports whether a target has each field that a wider one, such as a feed's, names.
func Within(t, wider model.Target) bool {
	return t.Account == cmp.Or(wider.Account, t.Account) && t.Region == cmp.Or(wider.Region, t.Region)
}
