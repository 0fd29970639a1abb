package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// inputHelp is part of the help of every command that reads saved data.
const inputHelp = `INPUT is saved data: a file, a folder (with its subfolders), an s3:// prefix, or - for standard
input. headroom detects the format. Local files need no credentials and no network.`

func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Show a command's flags and examples",
		Example: examples("The same as headroom report --help", "headroom help report"),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return cobra.NoFileCompletions(cmd, args, typed)
			}
			return completeWords(commandNames(cmd.Root())...)(cmd, args, typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			if len(args) == 0 {
				return root.Help()
			}
			if topic, _, _ := root.Find(args[:1]); topic != root {
				return topic.Help()
			}
			return unknownCommand(root, args[0])
		},
	}
}

// examples lays out pairs of a purpose and a command line.
func examples(pairs ...string) string {
	var lines []string
	for pair := range slices.Chunk(pairs, 2) {
		lines = append(lines, "  # "+pair[0], "  "+pair[1])
	}
	return strings.Join(lines, "\n")
}

// printHelp lists the commands for the root, and the flags for any other command.
func printHelp(cmd *cobra.Command, _ []string) {
	out := cmd.OutOrStdout()
	about := cmd.Long
	if cmd.HasParent() {
		about = strings.TrimSpace(cmd.Short + ".\n\n" + cmd.Long)
	}
	fmt.Fprintf(out, "%s\n\nUsage:\n  %s\n", about, strings.TrimSuffix(cmd.UseLine(), " [flags]")+" [flags]")
	for _, group := range cmd.Groups() {
		fmt.Fprintf(out, "\n%s:\n", group.Title)
		for _, sub := range cmd.Commands() {
			if sub.GroupID == group.ID {
				fmt.Fprintf(out, "  %-11s %s\n", sub.Name(), sub.Short)
			}
		}
	}
	fmt.Fprintf(out, "\nExamples:\n%s\n\n", cmd.Example)
	if !cmd.HasParent() {
		fmt.Fprintln(out, "Run `headroom help COMMAND` for a command's flags. The console's are under `headroom help watch`.")
		return
	}
	const width, switchValue = 100, "[=true|false]" // pflag prints this after every switch
	fmt.Fprint(out, "Flags:\n", strings.ReplaceAll(cmd.Flags().FlagUsagesWrapped(width), switchValue, strings.Repeat(" ", len(switchValue))))
}
