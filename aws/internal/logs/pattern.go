package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/model"
)

// callsPattern matches the records that headroom counts, ECS's events as EventBridge stores them, and its Action Logs.
// A pattern may have 1,024 characters, so it leaves the actions' services to be checked on arrival.
func callsPattern() string {
	var actions []string
	for _, service := range source.LaunchPath() {
		actions = append(actions, service.Actions...)
	}
	terms := slices.Concat(patternTerms("eventSource", []string{source.ECSEventSource}), patternTerms("source", []string{"aws.ecs"}),
		patternTerms("resourceArn", []string{"arn:*"}), patternTerms("eventName", actions), patternTerms("errorCode", source.ThrottleCodes()))
	return "{" + strings.Join(terms, "||") + "}"
}

// targetPattern matches ECS's calls in an account, if that is known, and a Region.
func targetPattern(t model.Target) string {
	terms := slices.Concat(patternTerms("eventSource", []string{source.ECSEventSource}), patternTerms("awsRegion", []string{t.Region}),
		patternTerms("recipientAccountId", []string{cmp.Or(t.Account, "*")}))
	return "{" + strings.Join(terms, "&&") + "}"
}

// patternTerms match a field against values. One that begins others stands for them, with a wildcard.
func patternTerms(field string, values []string) (terms []string) {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	for len(values) > 0 {
		value, alike := values[0], 1
		for alike < len(values) && strings.HasPrefix(values[alike], value) {
			alike++
		}
		if values = values[alike:]; alike > 1 {
			value += "*"
		}
		terms = append(terms, fmt.Sprintf("($.%s=%q)", field, value))
	}
	return terms
}
