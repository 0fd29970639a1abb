package engine

import (
	"regexp"
	"slices"
	"sync"

	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/quotas"
)

// Interest is what the user points at, which the live sources read first. It is safe for concurrent use.
type Interest struct {
	mu    sync.Mutex
	text  string
	names []string
}

var word = regexp.MustCompile(`[A-Za-z]+`)

// namedIn returns the actions that a text names, of ECS and of the services on a launch's path,
// and the buckets that the former draw on.
func namedIn(text string, rules quotas.Rules) (ecs, others []string, drawnOn []quotas.ID) {
	words := word.FindAllString(text, -1)
	named := func(actions []string) []string {
		return slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return !slices.Contains(words, action) })
	}
	for _, b := range rules.Buckets("", "", nil) {
		actions := named(b.Actions)
		if ecs = append(ecs, actions...); len(actions) > 0 || (b.ID.Fargate() && slices.Contains(words, quotas.LaunchAction)) {
			drawnOn = append(drawnOn, b.ID)
		}
	}
	for _, service := range services.All {
		for _, rate := range service.Rates {
			others = append(others, named(rate.Actions)...)
		}
	}
	return ecs, others, drawnOn
}

// BucketsFor returns the only buckets that must be read to trace a pasted text, or nil if any may matter.
func BucketsFor(text string, rules quotas.Rules) []quotas.ID {
	if _, others, drawnOn := namedIn(text, rules); len(others) == 0 {
		return drawnOn
	}
	return nil
}

// Point takes the selected bucket and the last pasted text. Whichever has just changed goes first.
func (i *Interest) Point(rules quotas.Rules, bucket quotas.ID, text string) {
	ecs, others, _ := namedIn(text, rules)
	names := slices.Concat(ecs, others)
	i.mu.Lock()
	defer i.mu.Unlock()
	switch {
	case bucket == "":
	case text == i.text:
		names = slices.Insert(names, 0, string(bucket))
	default:
		names = append(names, string(bucket))
	}
	i.text, i.names = text, names
}

// first returns the buckets and actions pointed at, and then the only buckets that are wanted.
func (i *Interest) first(only []quotas.ID) []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	names := slices.Clone(i.names)
	for _, id := range only {
		names = append(names, string(id))
	}
	return names
}
