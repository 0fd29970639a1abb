package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/suggest"
)

const defaultCommand = "watch"

// commandFirst moves the command ahead of any flags, and supplies one if there is none. cobra has no default
// command, and would take the command for the value of a switch before it, as in "--applied quotas".
func commandFirst(root *cobra.Command, args []string) []string {
	switch i := indexOfCommand(root, args); {
	case i >= 0:
		return slices.Concat(args[i:i+1], args[:i], args[i+1:])
	case slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		return []string{"help"}
	case slices.Contains(args, "--version"):
		return []string{"version"}
	}
	return slices.Concat([]string{defaultCommand}, args)
}

// indexOfCommand finds the first word that is neither a flag nor a flag's value, or returns -1.
func indexOfCommand(root *cobra.Command, args []string) int {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if !strings.HasPrefix(args[i], "-") {
			return i
		}
		if takesValue(root, args[i]) {
			i++
		}
	}
	return -1
}

func takesValue(root *cobra.Command, arg string) bool {
	name, isFlag := strings.CutPrefix(arg, "--")
	return isFlag && slices.ContainsFunc(root.Commands(), func(cmd *cobra.Command) bool {
		flag := cmd.Flags().Lookup(name)
		return flag != nil && flag.NoOptDefVal == ""
	})
}

func commandNames(root *cobra.Command) (names []string) {
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			names = append(names, cmd.Name())
		}
	}
	return names
}

func unknownCommand(root *cobra.Command, name string) error {
	hint := suggest.Hint(name, commandNames(root))
	if _, err := os.Stat(name); err == nil && hint == "" {
		hint = fmt.Sprintf(". To read that file, run `headroom report %s`", name)
	}
	return usagef("unknown command %q%s", name, hint)
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("%s takes no arguments, but was given %q", cmd.Name(), args[0])
	}
	return nil
}
