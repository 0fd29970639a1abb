package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report"
)

// settings are the config file with a command's flags on top, checked.
type settings struct {
	config config.Config
	zone   *time.Location
	masks  *masks
}

// loadSettings is the first step of every command that has flags. It also checks the files that those would write,
// and has later messages masked as the settings say.
func loadSettings(cmd *cobra.Command, env environment, general *generalFlags, overrides ...override) (s settings, err error) {
	if s.config, err = loadConfig(general.configFile); err != nil {
		return s, err
	}
	set := cmd.Flags()
	for _, apply := range append(overrides, general.apply) {
		err = cmp.Or(err, apply(set, &s.config)) // the rest still say how to mask this error
	}
	s.masks = &masks{redact: s.config.Redact, profiles: s.config.Profiles, keepSecret: !s.config.NoHistory}
	env.stderr.masks = s.masks
	warnOfNearAccountIDs(env.stderr, s.config.Aliases)
	if err != nil {
		return s, err
	}
	if s.zone, err = config.ParseZone(s.config.TZ); err != nil {
		return s, usagef("--tz: %w", err)
	}
	var inputs []string
	if len(cmd.ValidArgs) == 0 { // otherwise the arguments are words, such as a scenario
		inputs = set.Args()
	}
	if len(inputs) > 0 && !set.Changed("region") {
		s.config.Regions = nil // the config file's Regions say what to watch; only the flag hides part of a file
	} else if len(inputs) > 0 {
		s.config.Regions = aws.RegionFilter(s.config.Regions)
	}
	return s, checkOutputs(env, set, slices.Concat(inputs, []string{general.configFile}))
}

func loadConfig(path string) (config.Config, error) {
	if path != "" {
		return config.Load(path)
	}
	file, err := config.Load(config.DefaultPath())
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return config.Config{}, nil
	}
	return file, err
}

// warnOfNearAccountIDs only warns, since digits can also name a role or a user.
func warnOfNearAccountIDs(stderr *messages, aliases map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(aliases)) {
		if digits := config.NearlyAccountID(key); digits > 0 {
			stderr.warn(fmt.Sprintf("Under [aliases] in the config file, the key of %q has %d digits. An account ID has 12, counting leading zeros.", aliases[key], digits))
		}
	}
}

func (s settings) mirror() model.Options {
	return model.Options{
		Rules: s.config.Rules, Aliases: s.config.Aliases, Tools: s.config.Tools, Regions: aws.RegionFilter(s.config.Regions),
		Zone: s.zone, Privacy: s.masks.export(), Each: loop.OnEveryCore,
	}
}

func (s settings) request(window windowFlags, horizon time.Duration) engine.Request {
	return engine.Request{
		Window: window.in(s.zone), Mirror: s.mirror(), View: model.View{Horizon: horizon, Privacy: s.masks.export()}, Interest: &engine.Interest{},
	}
}

// history is nil under --no-history.
func (s settings) history() *engine.History {
	if s.config.NoHistory {
		return nil
	}
	return &engine.History{Limits: s.config.History, Privacy: s.masks.stored()}
}

// page returns the options for a report that goes to out.
func (s settings) page(out io.Writer, label string) report.Options {
	const widestReadable = 120
	return report.Options{Label: s.masks.export().Text(label), Width: min(terminalWidth(out), widestReadable), Zone: s.zone, ASCII: s.config.ASCII}
}

// bareBoard returns a board with only its names, as an export shows them.
func (s settings) bareBoard(t model.Target, profile string) model.Board {
	p := s.masks.export()
	return model.Board{Target: model.Target{Account: p.Text(t.Account), Region: t.Region}, Alias: p.Text(s.config.Aliases[t.Account]), Profile: p.Profile(profile)}
}

func (s settings) placeOfFeed(f model.Feed) string {
	return present.FullPlace(new(s.bareBoard(f.Target, f.Profile)))
}
