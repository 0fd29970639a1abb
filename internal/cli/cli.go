// Package cli is the headroom command line: it joins feeds, the mirror and views, a file for each command.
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

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/garbage"
	"github.com/headroom/headroom/internal/suggest"
)

// Exit statuses of every command but check; 0 is done.
const (
	exitFailed = 1
	exitUsage  = 2
)

// command is one entry of the table from which dispatch, help and completion are all made.
type command struct {
	name     string
	operands string // as shown in help; empty if it takes none
	summary  string
	about    string
	examples []example
	flags    []flagGroup
	formats  []string // values of --format, the default first
	words    []string // operands to offer in completion
	run      func(ctx context.Context, inv *invocation, operands []string) error
	// fail reports an error and returns the exit status, if not in the usual way.
	fail func(inv *invocation, err error) int
}

type example struct{ line, does string }

func commands() []command {
	return []command{
		watchCommand(), demoCommand(), replayCommand(), reportCommand(), checkCommand(), trendCommand(), planCommand(), quotasCommand(),
		serveCommand(), doctorCommand(), setupCommand(), configCommand(), completionCommand(), versionCommand(), helpCommand(),
	}
}

// usageError is a fault in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run runs the command in args, which leave out the program's name, and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := untilSignalled()
	defer stop()
	garbage.Bound()

	inv := &invocation{stdin: stdin, stdout: stdout, stderr: &messages{out: stderr}}
	return inv.run(ctx, args)
}

func (inv *invocation) run(ctx context.Context, args []string) (status int) {
	defer inv.close()
	name, args := splitCommand(args)
	cmd, err := findCommand(name)
	if err == nil {
		err = cmd.execute(ctx, inv, args)
	}
	switch {
	case err == nil:
		return inv.status
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	case err == context.DeadlineExceeded: //nolint:errorlint // a wrapped one names what did not answer
		err = fmt.Errorf("AWS did not answer within --timeout (%s)", (*durationValue)(&inv.timeout))
	}
	if cmd.fail != nil {
		return cmd.fail(inv, err)
	}
	inv.tell(err.Error())
	if _, wrongUsage := errors.AsType[usageError](err); wrongUsage {
		inv.stderr.line(fmt.Sprintf("Run `%s` for usage.", strings.TrimSpace("headroom help "+cmd.name)))
		return exitUsage
	}
	return exitFailed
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

// splitCommand takes out the first word that is neither a flag nor a flag's value.
func splitCommand(args []string) (name string, rest []string) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if !strings.HasPrefix(args[i], "-") {
			return args[i], slices.Delete(slices.Clone(args), i, i+1)
		}
		if takesValue(args[i]) {
			i++
		}
	}
	switch {
	case slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		return "help", nil
	case slices.Contains(args, "--version"):
		return "version", nil
	}
	return "watch", args
}

func takesValue(arg string) bool {
	for _, cmd := range commands() {
		if flag := cmd.flagSet(&options{}).Lookup(strings.TrimPrefix(arg, "--")); flag != nil {
			return flag.NoOptDefVal == ""
		}
	}
	return false
}

func findCommand(name string) (command, error) {
	var names []string
	for _, cmd := range commands() {
		if cmd.name == name {
			return cmd, nil
		}
		names = append(names, cmd.name)
	}
	hint := suggest.Hint(name, names)
	if _, err := os.Stat(name); err == nil && hint == "" {
		hint = fmt.Sprintf("; to read it as saved data, run `headroom report %s`", name)
	}
	return command{}, usagef("unknown command %q%s", name, hint)
}

func (c command) flagSet(o *options) *pflag.FlagSet {
	set := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.SortFlags = false
	if len(c.formats) > 0 {
		set.StringVar(&o.format, "format", c.formats[0], "print as `FORMAT`: "+strings.Join(c.formats, ", "))
	}
	for _, group := range c.flags {
		group(set, o)
	}
	set.BoolVarP(&o.help, "help", "h", false, "show this help")
	return set
}

func (c command) execute(ctx context.Context, inv *invocation, args []string) error {
	set := c.flagSet(&inv.options)
	err := parseFlags(set, args)
	if err != nil {
		inv.format = askedFormat(args, inv.format)
	}
	inv.format = strings.ToLower(inv.format)
	switch {
	case err != nil:
		return usageError{err}
	case inv.help:
		return writeCommandHelp(inv.stdout, c)
	case c.operands == "" && set.NArg() > 0:
		return usagef("%s takes no argument, but was given %q", c.name, set.Arg(0))
	case len(c.formats) > 0 && !slices.Contains(c.formats, inv.format):
		return usagef("unknown format %q%s; %s prints %s", inv.format, suggest.Hint(inv.format, c.formats), c.name, strings.Join(c.formats, ", "))
	}
	if err := inv.settle(set); err != nil {
		return err
	}
	if set.Lookup("region") != nil && !c.readsOnlyFiles(set.Args()) {
		if err := inv.checkDefaultRegions(ctx); err != nil {
			return err
		}
	}
	// An operand that is one of the command's own words, such as a scenario, is no file.
	inputs := slices.DeleteFunc(slices.Clone(set.Args()), func(operand string) bool { return slices.Contains(c.words, operand) })
	if err := inv.checkOutputs(inputs); err != nil {
		return err
	}
	return c.run(ctx, inv, set.Args())
}

// readsOnlyFiles reports whether the operands are local input, for which the AWS settings do not matter.
func (c command) readsOnlyFiles(operands []string) bool {
	return strings.Contains(c.operands, "INPUT") && len(operands) > 0 && !slices.ContainsFunc(operands, isS3)
}

// askedFormat finds --format on a faulty command line, since a script expects even the error in that format.
func askedFormat(args []string, usual string) string {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.ParseErrorsAllowlist.UnknownFlags = true
	format := set.String("format", usual, "")
	_ = set.Parse(args) // the command's own flags have named the fault
	return *format
}
