package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
)

func helpCommand() command {
	return command{
		name:     "help",
		operands: "[COMMAND]",
		summary:  "Show the flags and examples of a command",
		examples: []example{{"headroom help report", "the same as headroom report --help"}},
		run: func(_ context.Context, inv *invocation, operands []string) error {
			if len(operands) == 0 {
				return writeOverview(inv.stdout)
			}
			cmd, err := findCommand(operands[0])
			if err != nil {
				return err
			}
			return writeCommandHelp(inv.stdout, cmd)
		},
	}
}

func writeOverview(w io.Writer) error {
	var text strings.Builder
	text.WriteString(`headroom mirrors the token buckets behind Amazon ECS and Fargate throttling: how much burst
is left, when it will run out, who is draining it, and what change stops that.

Usage:
  headroom [COMMAND] [flags]

Commands:
`)
	for _, cmd := range commands() {
		fmt.Fprintf(&text, "  %-11s %s\n", cmd.name, cmd.summary)
	}
	writeExamples(&text, []example{
		{"headroom demo", "try it without an AWS account"},
		{"headroom --profile prod --region us-east-1", "watch an account"},
		{"headroom report event_history.csv", "explain a past incident"},
	})
	text.WriteString("\nFlags with no command (`headroom help COMMAND` has the others):\n")
	text.WriteString(flagHelp(watchCommand()))
	_, err := io.WriteString(w, text.String())
	return err
}

func writeCommandHelp(w io.Writer, cmd command) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s.\n\nUsage:\n  %s [flags]\n", cmd.summary, strings.TrimSpace("headroom "+cmd.name+" "+cmd.operands))
	if cmd.about != "" {
		fmt.Fprintf(&text, "\n%s\n", cmd.about)
	}
	writeExamples(&text, cmd.examples)
	text.WriteString("\nFlags:\n" + flagHelp(cmd))
	_, err := io.WriteString(w, text.String())
	return err
}

func flagHelp(cmd command) string {
	const width, switchValue = 100, "[=true|false]" // pflag prints this after every switch
	usages := cmd.flagSet(&options{}).FlagUsagesWrapped(width)
	return strings.ReplaceAll(usages, switchValue, strings.Repeat(" ", len(switchValue)))
}

func writeExamples(text *strings.Builder, examples []example) {
	text.WriteString("\nExamples:\n")
	for _, e := range examples {
		fmt.Fprintf(text, "  # %s\n  %s\n", e.does, e.line)
	}
}
