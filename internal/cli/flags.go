package cli

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/engine/window"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/quotas"
)

// These are the groups of flags that commands share. A group's add defines its flags, in whose usage a `WORD`
// names the value. If the config file has keys for them, its apply is an override.

// override checks some flags, and puts those that were given over the config file's keys.
type override func(*pflag.FlagSet, *config.Config) error

func overrideKey[T any](set *pflag.FlagSet, flag string, key *T, value T) {
	if set.Changed(flag) {
		*key = value
	}
}

// hideFlags leaves out of help and completion the flags that a command has no use for. Scripts may still pass them.
func hideFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cmd.Flags().Lookup(name).Hidden = true
	}
}

type generalFlags struct {
	configFile, zone         string
	redact, ascii, noHistory bool
	debug                    outputFile
}

func (f *generalFlags) add(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.zone, "tz", "", "show and read times in `ZONE`, such as Europe/Berlin or local (default UTC)")
	set.BoolVar(&f.redact, "redact", false, "mask account IDs, profiles, people and IP addresses")
	set.BoolVar(&f.ascii, "ascii", false, "draw with ASCII characters only")
	set.BoolVar(&f.noHistory, "no-history", false, "do not read or write the history that headroom keeps between runs, or the secret for masks")
	set.StringVar(&f.configFile, "config", "", "read settings from `FILE` instead of the default config file")
	f.debug = debugLogFile()
	f.debug.add(cmd, "debug", "append a line for each AWS request to `FILE`, without secrets")
	completeFlag(cmd, "tz", completeWords("local", "UTC"))
	completeFlag(cmd, "config", completeFiles)
}

func (f *generalFlags) apply(set *pflag.FlagSet, c *config.Config) error {
	overrideKey(set, "tz", &c.TZ, f.zone)
	overrideKey(set, "redact", &c.Redact, f.redact)
	overrideKey(set, "ascii", &c.ASCII, f.ascii)
	overrideKey(set, "no-history", &c.NoHistory, f.noHistory)
	return nil
}

// profileFlags say as whom to read, and where.
type profileFlags struct{ profiles, regions []string }

func (f *profileFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.profiles, "profile", nil, "use the AWS profile `NAME` (repeatable)")
	usage := "use the AWS Region `NAME` (repeatable), or all: every Region where ECS is in use"
	if strings.Contains(cmd.Use, "INPUT") {
		usage += "; with INPUT, leave out the other Regions"
	}
	cmd.Flags().Var((*listValue)(&f.regions), "region", usage)
	completeFlag(cmd, "region", completeList(func() []string { return append(quotas.KnownRegions(), aws.AllRegions) }, ""))
}

func (f *profileFlags) apply(set *pflag.FlagSet, c *config.Config) (err error) {
	overrideKey(set, "profile", &c.Profiles, f.profiles)
	overrideKey(set, "region", &c.Regions, f.regions)
	for i, region := range c.Regions {
		if c.Regions[i], err = config.ParseRegionOrAll(region); err != nil {
			return usagef("--region: %w", err)
		}
	}
	c.Profiles, c.Regions = lists.Distinct(c.Profiles), lists.Distinct(c.Regions)
	return nil
}

type sourceFlag struct{ sources []string }

func (f *sourceFlag) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.sources, "source", nil, "use the live `SOURCE` (repeatable): cloudtrail, cloudwatch, logs:GROUP, "+
		"sqs:QUEUE_URL, s3://BUCKET/PREFIX, athena:DATABASE.TABLE or csm[:PORT] (default cloudtrail and cloudwatch)")
	completeFlag(cmd, "source", completeWords(aws.SourcePrefixes()...))
}

func (f *sourceFlag) apply(set *pflag.FlagSet, c *config.Config) error {
	overrideKey(set, "source", &c.Sources, f.sources)
	c.Sources = lists.Distinct(c.Sources)
	for _, source := range c.Sources {
		if err := config.CheckSourceRegion(source); err != nil {
			return usageError{err}
		}
	}
	return nil
}

type athenaFlags struct {
	workgroup, output string
	scanAll           bool
}

func (f *athenaFlags) add(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.workgroup, "athena-workgroup", "", "run Athena queries in the workgroup `NAME`")
	set.StringVar(&f.output, "athena-output", "", "have Athena write its results to this s3:// `URL`")
	set.BoolVar(&f.scanAll, "scan-all", false, "let Athena scan, and bill for, a whole table that has no date partitions")
}

func (f *athenaFlags) apply(set *pflag.FlagSet, c *config.Config) error {
	overrideKey(set, "athena-workgroup", &c.AthenaWorkgroup, f.workgroup)
	overrideKey(set, "athena-output", &c.AthenaOutput, f.output)
	overrideKey(set, "scan-all", &c.ScanAll, f.scanAll)
	return nil
}

type limitFlags struct {
	limits        []string
	eksOnly       bool
	podsPerSecond float64
}

func (f *limitFlags) add(cmd *cobra.Command) {
	set := cmd.Flags()
	set.Var((*listValue)(&f.limits), "quota", "set a bucket's limit as `ID=BURST/REFILL`, such as service-read=200/40 (repeatable)")
	set.BoolVar(&f.eksOnly, "eks-only", false, "use the Fargate launch limit of accounts that run only EKS pods: 20/20")
	set.Float64Var(&f.podsPerSecond, "pods-per-second", 0, "assume that `N` EKS pods launch on Fargate each second; no source shows them")
	completeFlag(cmd, "quota", completeList(bucketIDs, "="))
}

func (f *limitFlags) apply(set *pflag.FlagSet, c *config.Config) error {
	overrideKey(set, "eks-only", &c.Rules.EKSOnly, f.eksOnly)
	overrideKey(set, "pods-per-second", &c.Rules.PodsPerSecond, f.podsPerSecond)
	if err := config.CheckPodRate(c.Rules.PodsPerSecond); err != nil {
		return usagef("--pods-per-second: %w", err)
	}
	c.Rules.Flags = map[quotas.ID]quotas.Limit{}
	for _, text := range f.limits {
		name, size, ok := strings.Cut(text, "=")
		if !ok {
			return usagef("--quota %q: expected ID=BURST/REFILL, such as service-read=200/40", text)
		}
		id, err := config.ParseBucketOrAction(c.Rules, name)
		if err != nil {
			return usagef("--quota: %w", err)
		}
		if c.Rules.Flags[id], err = quotas.ParseLimit(size); err != nil {
			return usagef("--quota %s: %w", id, err)
		}
	}
	return nil
}

type consoleFlags struct{ mouse, bell bool }

func (f *consoleFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.mouse, "mouse", false, "respond to clicks and the wheel; the terminal can then no longer select text")
	cmd.Flags().BoolVar(&f.bell, "bell", false, "ring the bell and notify the desktop of a risk, a throttle or a failing source")
}

func (f *consoleFlags) apply(set *pflag.FlagSet, c *config.Config) error {
	overrideKey(set, "mouse", &c.Mouse, f.mouse)
	overrideKey(set, "bell", &c.Bell, f.bell)
	return nil
}

type windowFlags struct{ since, until string }

func (f *windowFlags) add(cmd *cobra.Command) {
	f.addSince(cmd)
	cmd.Flags().StringVar(&f.until, "until", "", "end just before `TIME`, written as for --since")
}

func (f *windowFlags) addSince(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.since, "since", "", "start at `TIME`: an age (90m, 2d), a time of day (14:05), a date or an RFC 3339 time")
}

func (f *windowFlags) in(zone *time.Location) window.Window {
	return window.Window{Since: window.End{Name: "--since", Text: f.since}, Until: window.End{Name: "--until", Text: f.until}, Zone: zone}
}

const defaultTimeout = 2 * time.Minute

func addTimeoutFlag(cmd *cobra.Command, timeout *time.Duration, usual time.Duration, usage string) {
	*timeout = usual
	cmd.Flags().Var(boundedDuration{(*durationValue)(timeout), 1, math.MaxInt64, "above 0"}, "timeout", usage)
}

func addHorizonFlag(cmd *cobra.Command, horizon *time.Duration) {
	*horizon = 10 * time.Minute
	cmd.Flags().Var(boundedDuration{(*durationValue)(horizon), time.Second, 24 * time.Hour, "from 1s to 24h"},
		"horizon", "forecast this `DURATION` ahead")
}

type bucketFlag struct{ names []string }

func (f *bucketFlag) add(cmd *cobra.Command) {
	cmd.Flags().Var((*listValue)(&f.names), "bucket", "look only at the token bucket `ID` (repeatable); headroom quotas lists the IDs")
	completeFlag(cmd, "bucket", completeList(bucketIDs, ""))
}

func (f *bucketFlag) ids(set *pflag.FlagSet, rules quotas.Rules) (ids []quotas.ID, err error) {
	for _, name := range f.names {
		id, err := config.ParseBucketOrAction(rules, name)
		if err != nil {
			return nil, usagef("--bucket: %w", err)
		}
		ids = append(ids, id)
	}
	if set.Changed("bucket") && len(ids) == 0 {
		return nil, usagef("--bucket needs an ID. Run `headroom quotas` to list them")
	}
	return ids, nil
}

type accountFlag struct{ typed string }

func (f *accountFlag) add(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.typed, "account", "", usage)
}

// id takes the flag as an ID, also in groups of digits, or as the alias of one. Anything else stays as typed.
func (f *accountFlag) id(aliases map[string]string) (string, error) {
	account := config.AccountID(strings.TrimSpace(f.typed))
	ids := slices.DeleteFunc(aliasedAccounts(aliases), func(id string) bool { return !strings.EqualFold(aliases[id], account) })
	switch {
	case account == "" || len(ids) == 0:
		return account, nil
	case len(ids) > 1:
		return "", usagef("--account: %q is the alias of %s. Give the account ID instead", account, strings.Join(ids, " and "))
	}
	return ids[0], nil
}

// checkAccount refuses an account that is no ID. Only saved data can have such accounts.
func checkAccount(account string, aliases map[string]string) error {
	if account == "" || config.IsAccount(account) {
		return nil
	}
	var names []string
	for _, id := range aliasedAccounts(aliases) {
		names = append(names, aliases[id])
	}
	return usagef("--account: %q is not an account ID or alias%s. An account ID has 12 digits", account, suggest.Hint(account, names))
}

func aliasedAccounts(aliases map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(aliases)), func(key string) bool { return !config.IsAccount(key) })
}
