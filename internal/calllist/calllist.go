// Package calllist reads the API calls of a plan as people type them, for the command and the console alike.
package calllist

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// entries are parted by commas or spaces, but for spaces around an equals sign.
var entries = regexp.MustCompile(`[^\s,=]*\s*=\s*[^\s,]*|[^\s,]+`)

// Parse returns the calls by action in a text such as "DescribeTasks=500, listtasks=20".
// The actions are those of the board's buckets, in any letter case and with or without "ecs:".
func Parse(text string, board *model.Board) (map[string]int, error) {
	var actions []string
	for _, b := range board.Buckets {
		actions = append(actions, b.Actions...)
	}
	calls := map[string]int{}
	for _, entry := range entries.FindAllString(text, -1) {
		name, count, _ := strings.Cut(entry, "=")
		n, err := strconv.ParseUint(strings.TrimSpace(count), 10, 31)
		if err != nil {
			return nil, fmt.Errorf("%q is not ACTION=N, such as DescribeTasks=500", entry)
		}
		action, found := quotas.FindAction(name, actions)
		if !found {
			return nil, fmt.Errorf("action %q has no published limit%s; run `headroom quotas` to see the actions that have one", action, suggest.Hint(action, actions))
		}
		calls[action] += int(n)
	}
	return calls, nil
}
