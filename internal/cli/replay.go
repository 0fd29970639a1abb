package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/headroom/headroom/ui"
)

func replayCommand() command {
	return command{
		name:     "replay",
		operands: "INPUT...",
		summary:  "Show the console on saved data, from its worst moment",
		about:    inputHelp + "\nWhen standard output is not a terminal it prints one report instead.",
		examples: []example{
			{"headroom replay night.jsonl", "a recording, or any CloudTrail export"},
			{"headroom replay AWSLogs/ --region us-east-1 --since 14:00 --until 15:00", "one hour of a synced trail"},
		},
		flags: []flagGroup{targetFlags, windowFlags, horizonFlag, historyFlag, limitFlags, consoleFlags, generalFlags},
		run:   runReplay,
	}
}

func runReplay(ctx context.Context, inv *invocation, inputs []string) error {
	if len(inputs) == 0 {
		return usagef("replay needs an INPUT: a file, a folder, an s3:// prefix or -")
	}
	if !inv.hasConsole() {
		return runReport(ctx, inv, inputs)
	}
	t, s, err := inv.readTraffic(ctx, inputs)
	if err != nil {
		return err
	}
	if len(s.Boards) == 0 {
		return errors.New(strings.Join(append([]string{"nothing to replay. " + s.Verdict}, s.Warnings...), "\n"))
	}
	return inv.runConsole(ctx, t, ui.Options{Replay: true})
}
