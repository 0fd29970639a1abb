package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/config"
)

func newConfigCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "config",
		Short: "Print a template for the config file",
		Long: `The config file is optional. headroom reads it from $XDG_CONFIG_HOME/headroom/config.toml, which is
~/.config/headroom/config.toml by default, or from --config FILE. A flag wins over the file.`,
		Example: examples("Start a config file", "mkdir -p ~/.config/headroom && headroom config > ~/.config/headroom/config.toml"),
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), config.Template)
			return err
		},
	}
}
