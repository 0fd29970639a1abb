package cli

import (
	"regexp"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newTestRoot() *cobra.Command {
	return newRootCommand(environment{})
}

func TestEveryFlagReadsDecimalsAndRefusesInPlainWords(t *testing.T) {
	jargon, numeric := regexp.MustCompile(`strconv|Parse|syntax|invalid argument|parse error|int\d|float|%!`), regexp.MustCompile(`int|float`)
	for i, cmd := range newTestRoot().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			try := func(text string) (string, error) {
				fresh := newTestRoot().Commands()[i]
				err := fresh.ParseFlags([]string{"--" + flag.Name + "=" + text})
				if err != nil {
					err = fresh.FlagErrorFunc()(fresh, err)
				}
				if err != nil && jargon.MatchString(err.Error()) {
					t.Errorf("%s: %v", cmd.Name(), err)
				}
				return fresh.Flag(flag.Name).Value.String(), err
			}
			isNumber := numeric.MatchString(flag.Value.Type())
			for text, want := range map[string]string{
				"0500": "500", "09": "9", "000": "0", "+7": "7", "0x10": "", "0x1p4": "", "0b11": "", "0o17": "",
				"1,000": "", "ten": "", "": "", "NaN": "", "inf": "", "1e999": "", `a"b`: "",
			} {
				if got, err := try(text); isNumber && ((err != nil) != (want == "") || err == nil && got != want) {
					t.Errorf("%s --%s %q: got %s, %v", cmd.Name(), flag.Name, text, got, err)
				}
			}
			_, _ = try("-1")
			_, _ = try("99999999999999999999")
		})
	}
}
