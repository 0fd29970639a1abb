package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

type doctorOptions struct {
	profile profileFlags
	source  sourceFlag
	timeout time.Duration
	athena  athenaFlags
	general generalFlags
}

func newDoctorCommand(env environment) *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find out which sources your credentials can read, and what to run",
		Long: `doctor tries CloudTrail, CloudWatch, your trail's S3 bucket and log group, and other log groups that
are named for CloudTrail or ECS's events. For each it prints whether it works, how far behind it is,
and any IAM action to allow. It looks in every enabled Region, with one free look-up each, and names
those where ECS is in use. It also shows where the history is kept. It changes nothing in AWS and
takes no message from a queue. It exits 1 if no source works.`,
		Example: examples(
			"See what a profile can read", "headroom doctor --profile prod",
			"Also try a source that you name", "headroom doctor --source logs:my-trail",
		),
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, env) },
	}
	o.profile.add(cmd)
	o.source.add(cmd)
	addTimeoutFlag(cmd, &o.timeout, defaultTimeout, "wait at most this `DURATION` for AWS")
	o.athena.add(cmd)
	o.general.add(cmd)
	hideFlags(cmd, "ascii", "scan-all")
	return cmd
}

func (o *doctorOptions) run(cmd *cobra.Command, env environment) error {
	ctx := cmd.Context()
	s, err := loadSettings(cmd, env, &o.general, o.profile.apply, o.source.apply, o.athena.apply)
	if err != nil {
		return err
	}
	config, err := awsConfig(ctx, env, s, &o.general.debug)
	if err != nil {
		return err
	}
	config, deadline, err := signInWithin(ctx, env.stderr, o.timeout, config, aws.SignIn) // it runs no query, so it asks about none
	if err != nil {
		return err
	}
	timed, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	stopProgress := env.stderr.showWait("Trying each source and Region")
	diagnosis, err := aws.Doctor(timed, config)
	stopProgress()
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if err := printDiagnosis(env.stdout, s, diagnosis, config.Now(), describeHistory(s, config.Endpoint())); err != nil || diagnosis.Command != "" {
		return err
	}
	return errors.New("no source works with these credentials. Run `headroom setup policy` for the IAM policy to attach, or try `headroom demo`, which needs none")
}

func printDiagnosis(out io.Writer, s settings, diagnosis aws.Diagnosis, now time.Time, historyLine string) error {
	mask := s.masks.export().Text
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	heading := ""
	for _, check := range diagnosis.Checks {
		if next := checkHeading(check.Profile, s.bareBoard(check.Target, "")); next != heading {
			if heading != "" {
				fmt.Fprintln(table)
			}
			heading = next
			fmt.Fprintln(table, mask(heading))
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", checkResult(check), mask(check.Source), mask(checkDetail(check)))
	}
	printRegions(table, s, diagnosis.Regions, now)
	if diagnosis.DoubtsOptIn {
		fmt.Fprintln(table, "  No opt-in Region took your session token. If you have enabled one, get the token from a Regional STS endpoint.")
	}
	fmt.Fprintf(table, "\nHistory: %s\n", mask(historyLine))
	if diagnosis.Command != "" {
		fmt.Fprintf(table, "\nBest command to run:\n  %s\n", mask(diagnosis.Command))
	}
	return table.Flush()
}

// describeHistory gives the history's place and size, and its limits or why it cannot be written.
func describeHistory(s settings, endpoint string) string {
	dir, err := history.Dir()
	if err != nil {
		return fmt.Sprintf("headroom has nowhere to keep one: %v.", err)
	}
	size, oldest, err := history.Size(dir)
	held := "is empty"
	switch {
	case err != nil:
		held = fmt.Sprintf("cannot be read (%v)", err)
	case !oldest.IsZero():
		held = fmt.Sprintf("holds %s, going back to %s", words.Bytes(size), oldest.In(s.zone).Format("2006-01-02 15:04 MST"))
	}
	if s.config.NoHistory {
		return fmt.Sprintf("%s %s. The history is turned off.", dir, held)
	}
	if err := history.Writable(history.Options{Dir: dir, Endpoint: endpoint}); err != nil {
		return fmt.Sprintf("%s %s. %s", dir, held, history.WriteWarning(err))
	}
	limits := s.config.History.WithDefaults()
	return fmt.Sprintf("%s %s. It keeps at most %s and %.4g days.", dir, held, words.Bytes(limits.Bytes), limits.Age.Hours()/24)
}

func checkResult(check aws.Check) string {
	switch {
	case check.OK:
		return "ok"
	case check.NotAllowed:
		return "optional"
	}
	return "FAILED"
}

func checkHeading(profile string, names model.Board) string {
	account := strings.TrimSpace(names.Alias + " " + names.Target.Account)
	heading := fmt.Sprintf("Account %s, %s", cmp.Or(account, "unknown"), cmp.Or(names.Target.Region, "no Region"))
	if profile != "" {
		heading += " (profile " + profile + ")"
	}
	return heading
}

func checkDetail(check aws.Check) string {
	var parts []string
	if check.Lag > 0 {
		parts = append(parts, fmt.Sprintf("It is %s behind.", check.Lag.Round(time.Second)))
	}
	if !strings.Contains(check.Detail, check.Missing) {
		parts = append(parts, fmt.Sprintf("Allow the IAM action %s.", check.Missing))
	}
	return strings.Join(append(parts, strings.Fields(check.Detail)...), " ")
}
