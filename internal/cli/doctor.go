package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

func doctorCommand() command {
	return command{
		name:    "doctor",
		summary: "Try each source with your credentials, and name the best command to run",
		about: `Finds your trail's bucket and log group, and prints what works, its lag and any missing IAM action,
and the place and size of the history. It changes nothing in AWS and never receives from a queue.
It exits 1 if no source works.`,
		examples: []example{
			{"headroom doctor --profile prod", "what can this profile read?"},
			{"headroom doctor --source logs:my-trail", "try one source"},
		},
		flags: []flagGroup{targetFlags, sourceFlag, athenaFlags, timeoutFlag, historyFlag, generalFlags},
		run:   runDoctor,
	}
}

func runDoctor(ctx context.Context, inv *invocation, _ []string) error {
	config, deadline, err := inv.onTime(ctx, aws.SignIn) // it runs no query, so it asks about none
	if err != nil {
		return err
	}
	timed, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	stopProgress := inv.stderr.showProgress(func() (float64, string) { return -1, "Trying each source; Ctrl+C stops" })
	diagnosis, err := aws.Doctor(timed, config)
	stopProgress()
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}

	mask := inv.exportPrivacy().Text
	table := tabwriter.NewWriter(inv.stdout, 0, 0, 2, ' ', 0)
	heading := ""
	for _, check := range diagnosis.Checks {
		if next := checkHeading(check.Profile, named(inv.bareBoard(check.Target, ""))); next != heading {
			if heading != "" {
				fmt.Fprintln(table)
			}
			heading = next
			fmt.Fprintln(table, mask(heading))
		}
		result := "FAILED"
		if check.OK {
			result = "ok"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", result, mask(check.Source), mask(checkDetail(check)))
	}
	fmt.Fprintf(table, "\nHistory: %s\n", mask(inv.describeHistory(config)))
	if diagnosis.Command != "" {
		fmt.Fprintf(table, "\nBest command to run:\n  %s\n", mask(diagnosis.Command))
	}
	if err := table.Flush(); err != nil || diagnosis.Command != "" {
		return err
	}
	return errors.New("no source works with these credentials; `headroom setup` prints the IAM policy, and `headroom demo` needs none")
}

// describeHistory gives the history's place and size, and its limits or why it cannot be written.
func (inv *invocation) describeHistory(config aws.Config) string {
	dir, err := history.Dir()
	if err != nil {
		return fmt.Sprintf("none can be kept: %v.", err)
	}
	size, oldest, err := history.Size(dir)
	limits := inv.historyLimits.WithDefaults()
	held := "is empty"
	switch {
	case err != nil:
		held = fmt.Sprintf("cannot be read (%v)", err)
	case !oldest.IsZero():
		held = fmt.Sprintf("holds %s, from %s on", words.Bytes(size), oldest.In(inv.zone).Format("2006-01-02 15:04 MST"))
	}
	if inv.noHistory {
		return fmt.Sprintf("%s %s, and is turned off.", dir, held)
	}
	if err := history.Writable(history.Options{Dir: dir, Endpoint: config.Endpoint()}); err != nil {
		return fmt.Sprintf("%s %s. %s", dir, held, history.WriteWarning(err))
	}
	return fmt.Sprintf("%s %s. Its limits are %s and %.4g days.", dir, held, words.Bytes(limits.Bytes), limits.Age.Hours()/24)
}

func checkHeading(profile string, target model.Target) string {
	heading := fmt.Sprintf("Account %s, %s", cmp.Or(target.Account, "unknown"), cmp.Or(target.Region, "no Region"))
	if profile != "" {
		heading += " (profile " + profile + ")"
	}
	return heading
}

func checkDetail(check aws.Check) string {
	var parts []string
	if check.Lag > 0 {
		parts = append(parts, fmt.Sprintf("Lag %s.", check.Lag.Round(time.Second)))
	}
	if !strings.Contains(check.Detail, check.Missing) {
		parts = append(parts, fmt.Sprintf("Missing IAM action %s.", check.Missing))
	}
	return strings.Join(append(parts, strings.Fields(check.Detail)...), " ")
}
