package cli

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/config"
)

func configCommand() command {
	return command{
		name:    "config",
		summary: "Print a template of the config file",
		about: `The file is optional. It is read from $XDG_CONFIG_HOME/headroom/config.toml, by default
~/.config/headroom/config.toml, or from --config FILE. Flags win over it.`,
		examples: []example{
			{"mkdir -p ~/.config/headroom && headroom config > ~/.config/headroom/config.toml", "start one"},
		},
		run: func(_ context.Context, inv *invocation, _ []string) error {
			_, err := fmt.Fprint(inv.stdout, config.Template)
			return err
		},
	}
}
