package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/engine/window"
	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/ui/report"
)

// explainFlagError rewords pflag's errors, which are in Go's terms.
func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		typed := "--" + unknown.GetSpecifiedName()
		if short := unknown.GetSpecifiedShortnames(); short != "" {
			typed = "-" + short
		}
		typed = flagWord.FindString(typed) // a value that is stuck to it may be a secret
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				names = append(names, f.Name)
			}
		})
		meant := suggest.Nearest(strings.TrimLeft(typed, "-"), names) // with their dashes, all short names would be near
		if meant != "" {
			meant = "--" + meant
		}
		return usagef("%s has no flag %s%s", cmd.Name(), typed, suggest.Meant(meant))
	}
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		value, _ := pflag.UnquoteUsage(missing.GetFlag())
		return usagef("--%s needs a value: --%[1]s %s", missing.GetFlag().Name, value)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		reason := invalid.Unwrap().Error()
		if invalid.GetFlag().Value.Type() == "bool" {
			reason = "expected true or false"
		}
		return usagef("--%s %q: %s", invalid.GetFlag().Name, invalid.GetValue(), reason)
	}
	return usageError{err}
}

var (
	flagWord      = regexp.MustCompile(`^-+.?[^\s=:/]*`)
	wholeNumber   = regexp.MustCompile(`^(?:\+|(-))?0*(\d+(?:_\d{3})*)$`)
	decimalNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
)

// decimalValue guards one of pflag's numbers, which alone would take 0500 for octal, and NaN for a number.
type decimalValue struct{ pflag.Value }

// requireDecimal goes by the flag's type, so that it holds for every flag of every command.
func requireDecimal(flag *pflag.Flag) {
	if kind := flag.Value.Type(); strings.Contains(kind, "int") || strings.HasPrefix(kind, "float") {
		flag.Value = decimalValue{flag.Value}
	}
}

func (d decimalValue) Set(text string) error {
	text = strings.TrimSpace(text)
	switch parts := wholeNumber.FindStringSubmatch(text); {
	case strings.HasPrefix(d.Type(), "float"):
		if !decimalNumber.MatchString(text) {
			return errors.New("expected a number in plain digits, such as 2 or 0.25")
		}
	case parts == nil:
		return errors.New("expected a whole number in plain digits, such as 500")
	default:
		text = parts[1] + strings.ReplaceAll(parts[2], "_", "")
	}
	if d.Value.Set(text) != nil {
		return errors.New("the number is out of range")
	}
	return nil
}

// listValue is a repeatable flag that also takes commas. pflag's own sets up a CSV writer for each flag at every start.
type listValue []string

func (l *listValue) Type() string   { return "stringSlice" } // by which cobra knows to offer it again
func (l *listValue) String() string { return strings.Join(*l, ",") }

func (l *listValue) Set(text string) error {
	if text == "" {
		return nil
	}
	values, err := csv.NewReader(strings.NewReader(text)).Read()
	if err != nil {
		return errors.New("expected values with commas between them, and no stray quote")
	}
	*l = append(*l, values...)
	return nil
}

// durationValue is a flag that also takes days.
type durationValue time.Duration

func (d *durationValue) Type() string { return "duration" }

func (d *durationValue) String() string {
	if *d == 0 {
		return "0"
	}
	return strings.Replace(time.Duration(*d).String(), "m0s", "m", 1)
}

func (d *durationValue) Set(text string) error {
	parsed, err := window.ParseDuration(text)
	*d = durationValue(parsed)
	return err
}

// boundedDuration is a durationValue that must lie in a range.
type boundedDuration struct {
	*durationValue
	least, most time.Duration
	rule        string // the range in words
}

func (b boundedDuration) Set(text string) error {
	err := b.durationValue.Set(text)
	if d := time.Duration(*b.durationValue); err == nil && (d < b.least || d > b.most) {
		return errors.New("expected a duration " + b.rule)
	}
	return err
}

// formatFlag is --format.
type formatFlag struct {
	chosen report.Format
	names  []string
}

// add offers the formats that can write the command's output.
func (f *formatFlag) add(cmd *cobra.Command, can func(report.Format) bool) {
	f.names = report.Names(can)
	f.chosen = report.Named(f.names[0])
	cmd.Flags().Var(f, "format", "print in this `FORMAT`: "+strings.Join(f.names, ", "))
	completeFlag(cmd, "format", completeWords(f.names...))
}

func (f *formatFlag) Type() string   { return "format" }
func (f *formatFlag) String() string { return f.chosen.Name }

func (f *formatFlag) Set(text string) error {
	name := strings.ToLower(text)
	if !slices.Contains(f.names, name) && report.Named(name).Traffic != nil {
		return fmt.Errorf("this command cannot print it, but `headroom report` can. The formats here are %s", strings.Join(f.names, ", "))
	}
	if !slices.Contains(f.names, name) {
		return fmt.Errorf("unknown format%s. The formats are %s", suggest.Hint(name, f.names), strings.Join(f.names, ", "))
	}
	f.chosen = report.Named(name)
	return nil
}
