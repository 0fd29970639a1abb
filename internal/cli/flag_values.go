package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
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
		return fmt.Errorf("%w%s", err, suggest.Hint("--"+unknown.GetSpecifiedName(), names))
	}
	return err
}

var (
	wholeNumber   = regexp.MustCompile(`^(?:\+|(-))?0*(\d+(?:_\d{3})*)$`)
	decimalNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
)

// setFlag goes by the flag's type, so that it holds for every flag of every command.
func setFlag(set *pflag.FlagSet, flag *pflag.Flag, text string) error {
	var want string
	switch kind := flag.Value.Type(); {
	case strings.HasPrefix(kind, "int"), strings.HasPrefix(kind, "uint"):
		parts := wholeNumber.FindStringSubmatch(strings.TrimSpace(text))
		if parts == nil {
			return errors.New("want a whole number in plain digits, such as 500")
		}
		text, want = parts[1]+strings.ReplaceAll(parts[2], "_", ""), "a whole number of 0 or more"
	case strings.HasPrefix(kind, "float"):
		if text = strings.TrimSpace(text); !decimalNumber.MatchString(text) {
			return errors.New("want a number in plain digits, such as 2 or 0.25")
		}
	case kind == "bool":
		want = "true or false"
	case kind == "stringSlice":
		want = "values with commas between them, and no stray quote"
	}
	switch err := set.Set(flag.Name, text); {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return errors.New("the number is out of range")
	case want != "":
		return errors.New("want " + want)
	default:
		return errors.Unwrap(err) // one of our own values, which says what it wants
	}
}
