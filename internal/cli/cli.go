// Package cli is the headroom command line. Each command has a file, and an options struct made of the groups
// of flags in flags.go. A command checks its flags, has internal/engine read the data, and hands that to a view.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/engine/window"
	"github.com/headroom/headroom/internal/garbage"
)

func init() {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = "" // or every start on Windows looks up its parent process
}

// Run runs the command in args, which leave out the program's name, and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := untilSignalled()
	defer stop()
	garbage.Bound()
	return run(ctx, environment{stdin: stdin, stdout: stdout, stderr: &messages{out: stderr}}, args)
}

func newRootCommand(env environment) *cobra.Command {
	root := &cobra.Command{
		Use: "headroom [COMMAND]",
		Long: `headroom shows how close an AWS account is to Amazon ECS and Fargate API throttling, who is
causing it, and what change would stop it. With no command it opens the live console.`,
		Example: examples(
			"Try it without an AWS account", "headroom demo",
			"Watch an account", "headroom --profile prod --region us-east-1",
			"Explain a past incident from a CloudTrail export", "headroom report event_history.csv",
			"Deploy only if nothing is throttled or about to be", "headroom check --since 10m && ./deploy.sh",
		),
		// The root itself runs only when the first word names no command.
		Args:               cobra.ArbitraryArgs,
		DisableFlagParsing: true,
		RunE:               func(cmd *cobra.Command, args []string) error { return unknownCommand(cmd, args[0]) },
		SilenceErrors:      true,
		SilenceUsage:       true,
	}
	addGroup(root, "Watch in the console", newWatchCommand(env), newDemoCommand(env), newReplayCommand(env))
	addGroup(root, "Get an answer",
		newReportCommand(env), newCheckCommand(env), newTrendCommand(env), newPlanCommand(env), newQuotasCommand(env), newServeCommand(env))
	help := newHelpCommand()
	addGroup(root, "Set up", newDoctorCommand(env), newSetupCommand(env), newConfigCommand(), newCompletionCommand(), newVersionCommand(), help)
	root.SetHelpCommand(help)
	root.SetHelpFunc(printHelp)
	root.SetFlagErrorFunc(explainFlagError)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetOut(env.stdout)
	root.SetErr(io.Discard) // cobra writes only its notes on completion there, which PowerShell would show
	return root
}

// addGroup adds commands under one heading of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		cmd.Flags().SortFlags = false
		cmd.Flags().BoolP("help", "h", false, "show this help")
		cmd.Flags().VisitAll(requireDecimal)
		root.AddCommand(cmd)
	}
}

func run(ctx context.Context, env environment, args []string) (status int) {
	asked := peekAtFlags(args)
	env.stderr.masks = &masks{redact: asked.redact, profiles: asked.profiles}
	defer env.stderr.warnOfLostSecret()

	root := newRootCommand(env)
	if len(args) > 1 && slices.Contains([]string{cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}, args[0]) {
		root.SetArgs(prepareCompletion(root, args))
	} else {
		root.SetArgs(commandFirst(root, args))
	}
	cmd, err := root.ExecuteContextC(ctx)
	if closeErr := closeOutputs(cmd.Flags()); closeErr != nil {
		env.stderr.tell(closeErr.Error())
	}
	if status, told := errors.AsType[exitStatus](err); told || err == nil {
		return int(status)
	}
	err = config.HideURLs(explainEnding(ctx, cmd, err), strings.Join(args, " "))
	if cmd.Name() == "check" {
		return failCheck(env, asked.format, err)
	}
	env.stderr.tell(err.Error())
	if isUsageError(err) {
		env.stderr.line(fmt.Sprintf("Run `%s` for usage.", strings.Replace(cmd.CommandPath(), "headroom", "headroom help", 1)))
		return exitUsage
	}
	return exitFailed
}

func isUsageError(err error) bool {
	return errors.As(err, new(usageError)) || errors.As(err, new(window.Error))
}

// explainEnding words the errors of a context that has ended.
func explainEnding(ctx context.Context, cmd *cobra.Command, err error) error {
	switch timeout := cmd.Flag("timeout"); {
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		return errors.New("interrupted")
	case err == context.DeadlineExceeded && timeout != nil: //nolint:errorlint // a wrapped one names what did not answer
		return fmt.Errorf("AWS did not answer within --timeout (%s). Check your network, or allow more time", timeout.Value)
	}
	return err
}

// askedFlags are those that even the report of a faulty command line must follow.
type askedFlags struct {
	format   string
	redact   bool
	profiles []string
}

func peekAtFlags(args []string) (asked askedFlags) {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.ParseErrorsAllowlist.UnknownFlags = true
	set.StringVar(&asked.format, "format", "", "")
	set.BoolVar(&asked.redact, "redact", false, "")
	set.StringArrayVar(&asked.profiles, "profile", nil, "")
	set.BoolP("help", "h", false, "") // or pflag stops at any h, as in "--since -1h"
	// The command's own flags name any fault, and the flags after one still count.
	_ = set.ParseAll(args, func(flag *pflag.Flag, value string) error { _ = flag.Value.Set(value); return nil })
	asked.format = strings.ToLower(asked.format)
	return asked
}

// untilSignalled returns a context that ends on Ctrl+C, on SIGTERM, or on SIGHUP unless nohup has it ignored.
func untilSignalled() (context.Context, context.CancelFunc) {
	connected, release := context.Background(), func() {}
	if !signal.Ignored(syscall.SIGHUP) {
		// This one stays caught: a closing terminal sends it twice, from the shell and from the system.
		connected, release = signal.NotifyContext(connected, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(connected, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl+C kills
	return ctx, func() { stop(); release() }
}
