package source

import (
	"cmp"
	"fmt"
	"strings"
)

// Resource is where a named source lives. Fields that its name does not give are empty.
type Resource struct{ Partition, Account, Region, Name string }

// Statement is one of a policy's, as JSON has it.
type Statement struct {
	Sid       string
	Effect    string
	Action    []string
	Resource  []string
	Condition map[string]map[string]string `json:",omitempty"`
}

// Allow returns a statement with that Sid.
func Allow(name string, resources []string, actions ...string) Statement {
	return Statement{Sid: name, Effect: "Allow", Action: actions, Resource: resources}
}

// When returns the statement with one condition.
func (s Statement) When(operator, key, value string) Statement {
	s.Condition = map[string]map[string]string{operator: {key: value}}
	return s
}

// Everything is the resource of actions that IAM cannot narrow.
var Everything = []string{"*"}

// ARN returns the resource's ARN, with wildcards for what is not known. The format places its name.
func (r Resource) ARN(partition, service, nameFormat string) string {
	return strings.Join([]string{
		"arn", partition, service, cmp.Or(r.Region, "*"), cmp.Or(r.Account, "*"), fmt.Sprintf(nameFormat, Literal(r.Name)),
	}, ":")
}

// Literal keeps a name from acting as a wildcard or a variable in a policy.
var Literal = strings.NewReplacer("*", "${*}", "?", "${?}", "$", "${$}").Replace
