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
	"github.com/headroom/headroom/model"
)

func doctorCommand() command {
	return command{
		name:    "doctor",
		summary: "Try each source with your credentials, and name the best command to run",
		about: `Finds your trail's bucket and log group, and prints what works, its lag and any missing IAM action.
It changes nothing in AWS and never receives from a queue. It exits 1 if no source works.`,
		examples: []example{
			{"headroom doctor --profile prod", "what can this profile read?"},
			{"headroom doctor --source logs:my-trail", "try one source"},
		},
		flags: []flagGroup{targetFlags, sourceFlag, athenaFlags, timeoutFlag, generalFlags},
		run:   runDoctor,
	}
}

func runDoctor(ctx context.Context, inv *invocation, _ []string) error {
	config, err := inv.awsConfig()
	if err != nil {
		return err
	}
	timed, cancel := context.WithTimeout(ctx, inv.timeout)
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
		if next := checkHeading(check.Profile, check.Target); next != heading {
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
	if diagnosis.Command != "" {
		fmt.Fprintf(table, "\nBest command to run:\n  %s\n", mask(diagnosis.Command))
	}
	if err := table.Flush(); err != nil || diagnosis.Command != "" {
		return err
	}
	return errors.New("no source works with these credentials; `headroom setup` prints the IAM policy, and `headroom demo` needs none")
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
