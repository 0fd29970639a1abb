package printed

import (
	"cmp"
	"strings"
	"sync"
	"unicode"

	"github.com/headroom/headroom/quotas"
)

// Action restores the letter case of an action that has a published limit, if a tool has changed it.
func Action(name string) string {
	if name != "" && unicode.IsUpper(rune(name[0])) && strings.ContainsFunc(name, unicode.IsLower) {
		return name
	}
	return cmp.Or(actionsByLowerName()[strings.ToLower(name)], name)
}

// actionsByLowerName has the actions that have a published limit.
var actionsByLowerName = sync.OnceValue(func() map[string]string {
	actions := map[string]string{}
	for _, bucket := range (quotas.Rules{}).Buckets("", "", nil) {
		for _, action := range bucket.Actions {
			actions[strings.ToLower(action)] = action
		}
	}
	return actions
})

// ActionIn returns the known action that text names, as DescribeTasks or describe-tasks, if any.
func ActionIn(text string) string {
	const longestAction = 4 // words
	parts := Words(strings.ToLower(text))
	for first := range parts {
		for last := min(first+longestAction, len(parts)); last > first; last-- {
			if action, ok := actionsByLowerName()[strings.Join(parts[first:last], "")]; ok {
				return action
			}
		}
	}
	return ""
}
