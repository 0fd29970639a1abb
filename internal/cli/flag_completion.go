package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/quotas"
)

// completeFlag says how the shell completes a flag's value. No completion reads a file or uses the network.
func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // the flag is not defined
	}
}

var completeFiles = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

// completeWords offers the words that begin as typed. No space follows one that is only the start of a value, such as "logs:".
func completeWords(words ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		matches := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.HasPrefix(word, typed) })
		if slices.ContainsFunc(matches, func(word string) bool { return strings.TrimRight(word, ":/=") != word }) {
			return matches, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return matches, cobra.ShellCompDirectiveNoFileComp
	}
}

// completeList is completeWords for the last of several values with commas between them.
func completeList(words func() []string, suffix string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		var whole []string
		for _, word := range words() {
			whole = append(whole, typed[:strings.LastIndex(typed, ",")+1]+word+suffix)
		}
		return completeWords(whole...)(cmd, args, typed)
	}
}

func bucketIDs() (ids []string) {
	for _, b := range (quotas.Rules{}).Buckets("", "", nil) {
		ids = append(ids, string(b.ID))
	}
	return ids
}

func bucketActions() (actions []string) {
	for _, b := range (quotas.Rules{}).Buckets("", "", nil) {
		actions = append(actions, b.Actions...)
	}
	return slices.Compact(slices.Sorted(slices.Values(actions)))
}
