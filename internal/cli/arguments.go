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
		if i+1 < len(args) && takesValue(root, args[i], args[i+1]) {
			i++
		}
	}
	return -1
}

// takesValue reports whether next is the value of the flag in arg. A mistyped flag takes any word but a command,
// so that the error is about the flag, and does not quote what may be a secret.
func takesValue(root *cobra.Command, arg, next string) bool {
	known := arg == "-h" || arg == "--version" || strings.Contains(arg, "=")
	for _, cmd := range root.Commands() {
		if flag := cmd.Flags().Lookup(strings.TrimPrefix(arg, "--")); flag != nil {
			if known = true; flag.NoOptDefVal == "" {
				return true
			}
		}
	}
	return !known && !strings.HasPrefix(next, "-") && !slices.Contains(commandNames(root), next)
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
