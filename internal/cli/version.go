package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release. Other builds have the module's version from Go.
var version string

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: examples("Print the version, the Go release and the platform", "headroom version"),
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			module := ""
			if info, ok := debug.ReadBuildInfo(); ok {
				module = info.Main.Version
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "headroom %s (%s, %s/%s)\n",
				cmp.Or(version, module, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
