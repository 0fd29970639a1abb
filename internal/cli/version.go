package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by the linker in a release. Other builds have the module's version from Go.
var version string

func versionCommand() command {
	return command{
		name:     "version",
		summary:  "Print the version",
		examples: []example{{"headroom version", "with the Go release and the platform"}},
		run: func(_ context.Context, inv *invocation, _ []string) error {
			module := ""
			if info, ok := debug.ReadBuildInfo(); ok {
				module = info.Main.Version
			}
			_, err := fmt.Fprintf(inv.stdout, "headroom %s (%s, %s/%s)\n",
				cmp.Or(version, module, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
