package cli

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/quotas"
)

const (
	defaultTimeout = 2 * time.Minute
	defaultHorizon = 10 * time.Minute
	longestHorizon = 24 * time.Hour
)

// options are the values of all flags. A command has those of the groups that it lists.
type options struct {
	config.Settings
	help       bool
	format     string
	configFile string
	debugFile  string
	recordFile string
	account    string

	since, until     string
	timeout, horizon time.Duration

	limits        []string
	eksOnly       bool
	podsPerSecond float64

	demo    demoOptions
	job     jobOptions
	find    string
	applied bool
	listen  string
}

// flagGroup defines flags that commands share. A `WORD` in a usage text names the flag's value.
type flagGroup func(*pflag.FlagSet, *options)

func generalFlags(set *pflag.FlagSet, o *options) {
	set.BoolVar(&o.Redact, "redact", false, "mask account IDs, people and addresses")
	set.BoolVar(&o.ASCII, "ascii", false, "draw with ASCII only")
	set.StringVar(&o.configFile, "config", "", "read settings from `FILE`, not from the usual place")
	set.StringVar(&o.debugFile, "debug", "", "append a log of AWS calls, without secrets, to `FILE`")
}

func targetFlags(set *pflag.FlagSet, o *options) {
	set.StringArrayVar(&o.Profiles, "profile", nil, "use the AWS profile `NAME`; repeatable")
	set.StringSliceVar(&o.Regions, "region", nil, "use the Region `NAME`; repeatable; filters saved data")
}

func accountFlag(set *pflag.FlagSet, o *options) {
	set.StringVar(&o.account, "account", "", "the account `ID` meant, where limits or traffic differ by account")
}

func sourceFlag(set *pflag.FlagSet, o *options) {
	set.StringArrayVar(&o.Sources, "source", nil, "read `SOURCE` live; repeatable: cloudtrail, cloudwatch (these two by default), "+
		"logs:GROUP, sqs:QUEUE_URL, s3://BUCKET/PREFIX, athena:DATABASE.TABLE, csm[:PORT]")
}

func athenaFlags(set *pflag.FlagSet, o *options) {
	set.StringVar(&o.AthenaWorkgroup, "athena-workgroup", "", "run Athena queries in workgroup `NAME`")
	set.StringVar(&o.AthenaOutput, "athena-output", "", "have Athena put results at this s3:// `URL`")
}

func recordFlag(set *pflag.FlagSet, o *options) {
	set.StringVar(&o.recordFile, "record", "", "append what live sources deliver to `FILE`, for replay and report")
}

func sinceFlag(set *pflag.FlagSet, o *options) {
	set.StringVar(&o.since, "since", "", "start at `TIME`: 90m, 2d, 14:05, a date or RFC 3339; UTC unless it has a zone")
}

func windowFlags(set *pflag.FlagSet, o *options) {
	sinceFlag(set, o)
	set.StringVar(&o.until, "until", "", "end just before `TIME`")
}

func timeoutFlag(set *pflag.FlagSet, o *options) {
	o.timeout = defaultTimeout
	set.Var((*durationValue)(&o.timeout), "timeout", "give live sources this `DURATION` to answer a one-off command")
}

func horizonFlag(set *pflag.FlagSet, o *options) {
	o.horizon = defaultHorizon
	set.Var((*durationValue)(&o.horizon), "horizon", "forecast this `DURATION` past the window's end")
}

func limitFlags(set *pflag.FlagSet, o *options) {
	set.StringSliceVar(&o.limits, "quota", nil, "override a limit, as `ID=BURST/REFILL`; repeatable")
	set.BoolVar(&o.eksOnly, "eks-only", false, "only EKS pods run on Fargate here, so on-demand launches have 20/20")
	set.Float64Var(&o.podsPerSecond, "pods-per-second", 0, "allow for `N` EKS pods launched each second, which no source shows")
}

func consoleFlags(set *pflag.FlagSet, o *options) {
	set.BoolVar(&o.Mouse, "mouse", false, "take clicks and the wheel")
	set.BoolVar(&o.Bell, "bell", false, "ring when a bucket turns at risk")
}

// trafficFlags are those of a command that reads either saved data or the live sources.
func trafficFlags(set *pflag.FlagSet, o *options) {
	for _, group := range []flagGroup{targetFlags, sourceFlag, athenaFlags, windowFlags, timeoutFlag, horizonFlag, recordFlag, limitFlags} {
		group(set, o)
	}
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
	parsed, err := parseDuration(text)
	*d = durationValue(parsed)
	return err
}

// settle checks the flags and fills in from the config file those that were not given.
func (inv *invocation) settle(set *pflag.FlagSet) error {
	inv.given = set.Changed
	if set.Lookup("config") == nil {
		return nil
	}
	file, err := inv.loadConfig()
	if err != nil {
		return err
	}
	inv.rules, inv.aliases = file.Rules, file.Aliases
	fill(set, "source", &inv.Sources, file.Sources)
	fill(set, "profile", &inv.Profiles, file.Profiles)
	fill(set, "region", &inv.Regions, file.Regions)
	fill(set, "athena-workgroup", &inv.AthenaWorkgroup, file.AthenaWorkgroup)
	fill(set, "athena-output", &inv.AthenaOutput, file.AthenaOutput)
	fill(set, "redact", &inv.Redact, file.Redact)
	fill(set, "ascii", &inv.ASCII, file.ASCII)
	fill(set, "mouse", &inv.Mouse, file.Mouse)
	fill(set, "bell", &inv.Bell, file.Bell)
	fill(set, "eks-only", &inv.eksOnly, file.Rules.EKSOnly)
	fill(set, "pods-per-second", &inv.podsPerSecond, file.Rules.PodsPerSecond)

	for i, region := range inv.Regions {
		if inv.Regions[i], err = config.ParseRegion(region); err != nil {
			return usageError{err}
		}
	}
	inv.Regions, inv.Profiles, inv.Sources = distinct(inv.Regions), distinct(inv.Profiles), distinct(inv.Sources)
	switch {
	case inv.given("timeout") && inv.timeout == 0:
		return usagef("--timeout must be above 0")
	case inv.given("horizon") && (inv.horizon < time.Second || inv.horizon > longestHorizon):
		return usagef("--horizon must be from 1s to 24h")
	}
	return inv.settleLimits()
}

func fill[T any](set *pflag.FlagSet, flag string, value *T, fromFile T) {
	if !set.Changed(flag) {
		*value = fromFile
	}
}

func distinct(values []string) []string {
	var kept []string
	for _, v := range values {
		if !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}

func (inv *invocation) loadConfig() (config.Config, error) {
	if inv.configFile != "" {
		return config.Load(inv.configFile)
	}
	file, err := config.Load(config.DefaultPath())
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return config.Config{}, nil
	}
	return file, err
}

func (inv *invocation) settleLimits() error {
	if err := config.CheckPodRate(inv.podsPerSecond); err != nil {
		return usagef("--pods-per-second: %w", err)
	}
	inv.rules.EKSOnly, inv.rules.PodsPerSecond = inv.eksOnly, inv.podsPerSecond
	inv.rules.Flags = map[quotas.ID]quotas.Limit{}
	for _, override := range inv.limits {
		name, size, ok := strings.Cut(override, "=")
		if !ok {
			return usagef("--quota %q is not ID=BURST/REFILL, such as service-read=200/40", override)
		}
		id := quotas.ID(strings.TrimSpace(name))
		if err := config.CheckBucket(inv.rules, id); err != nil {
			return usagef("--quota: %w", err)
		}
		limit, err := quotas.ParseLimit(size)
		if err != nil {
			return usagef("--quota %s: %w", id, err)
		}
		inv.rules.Flags[id] = limit
	}
	return nil
}
