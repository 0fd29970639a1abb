package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/suggest"
)

// parseFlags reads a command line. Left to itself, pflag takes 0500 for octal and words its errors in Go's terms.
func parseFlags(set *pflag.FlagSet, args []string) error {
	err := set.ParseAll(args, func(flag *pflag.Flag, typed string) error {
		if err := setFlag(set, flag, typed); err != nil {
			return fmt.Errorf("--%s %q: %w", flag.Name, typed, err)
		}
		return nil
	})
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		set.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		return fmt.Errorf("%w%s", err, suggest.Hint("--"+cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), names))
	}
	return err
}

var (
	wholeNumber   = regexp.MustCompile(`^(?:\+|(-))?0*(\d+(?:_\d{3})*)$`)
	decimalNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
)

// setFlag goes by the flag's type, so that it holds for every flag of every command.
func setFlag(set *pflag.FlagSet, flag *pflag.Flag, text string) error {
	const outOfRange = "the number is out of range"
	var refusal string // in the place of pflag's
	switch kind := flag.Value.Type(); {
	case strings.HasPrefix(kind, "int"), strings.HasPrefix(kind, "uint"):
		parts := wholeNumber.FindStringSubmatch(strings.TrimSpace(text))
		if parts == nil {
			return errors.New("want a whole number in plain digits, such as 500")
		}
		text, refusal = parts[1]+strings.ReplaceAll(parts[2], "_", ""), outOfRange
	case strings.HasPrefix(kind, "float"):
		if text = strings.TrimSpace(text); !decimalNumber.MatchString(text) {
			return errors.New("want a number in plain digits, such as 2 or 0.25")
		}
		refusal = outOfRange
	case kind == "bool":
		refusal = "want true or false"
	case kind == "stringSlice":
		refusal = "want values with commas between them, and no stray quote"
	}
	switch err := set.Set(flag.Name, text); {
	case err == nil:
		return nil
	case refusal != "":
		return errors.New(refusal)
	default:
		return errors.Unwrap(err) // one of our own values, which says what it wants
	}
}
