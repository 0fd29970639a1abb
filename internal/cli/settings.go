package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/quotas"
)

// settle checks the flags and fills in from the config file those that were not given.
func (inv *invocation) settle(set *pflag.FlagSet) error {
	inv.given, inv.zone = set.Changed, time.UTC
	if set.Lookup("config") == nil {
		return nil
	}
	file, err := inv.loadConfig()
	if err != nil {
		return err
	}
	inv.rules, inv.aliases, inv.tools, inv.historyLimits = file.Rules, file.Aliases, file.Tools, file.History
	inv.doubtAliases()
	fill(set, "source", &inv.Sources, file.Sources)
	fill(set, "profile", &inv.Profiles, file.Profiles)
	fill(set, "region", &inv.Regions, file.Regions)
	fill(set, "athena-workgroup", &inv.AthenaWorkgroup, file.AthenaWorkgroup)
	fill(set, "athena-output", &inv.AthenaOutput, file.AthenaOutput)
	fill(set, "scan-all", &inv.ScanAll, file.ScanAll)
	fill(set, "redact", &inv.Redact, file.Redact)
	fill(set, "ascii", &inv.ASCII, file.ASCII)
	fill(set, "tz", &inv.TZ, file.TZ)
	fill(set, "no-history", &inv.noHistory, file.NoHistory)
	fill(set, "mouse", &inv.Mouse, file.Mouse)
	fill(set, "bell", &inv.Bell, file.Bell)
	fill(set, "eks-only", &inv.eksOnly, file.Rules.EKSOnly)
	fill(set, "pods-per-second", &inv.podsPerSecond, file.Rules.PodsPerSecond)

	if err := inv.settleRegions(); err != nil {
		return err
	}
	if inv.zone, err = config.ParseZone(inv.TZ); err != nil {
		return usagef("--tz: %w", err)
	}
	inv.Regions, inv.Profiles, inv.Sources = distinct(inv.Regions), distinct(inv.Profiles), distinct(inv.Sources)
	switch {
	case inv.given("timeout") && inv.timeout == 0:
		return usagef("--timeout must be above 0")
	case inv.given("horizon") && (inv.horizon < time.Second || inv.horizon > longestHorizon):
		return usagef("--horizon must be from 1s to 24h")
	}
	return cmp.Or(inv.settleLimits(), inv.settleBuckets(), inv.settleAccount())
}

func (inv *invocation) settleRegions() (err error) {
	for i, region := range inv.Regions {
		if inv.Regions[i], err = config.ParseRegion(region); err != nil {
			return usagef("--region: %w", err)
		}
	}
	for _, source := range inv.Sources {
		if err := config.CheckSourceRegion(source); err != nil {
			return usageError{err}
		}
	}
	return nil
}

// checkDefaultRegions refuses a malformed Region in the environment or a profile, if no other is named.
// The SDK takes those letter for letter, so their case counts.
func (inv *invocation) checkDefaultRegions(ctx context.Context) error {
	if len(inv.Regions) > 0 {
		return nil
	}
	for _, profile := range oneByOne(inv.Profiles) {
		region := aws.DefaultRegion(ctx, strings.Join(profile, ""))
		if err := config.CheckRegion(region); region != "" && err != nil {
			return usagef("in your AWS settings, %w; correct AWS_REGION, AWS_DEFAULT_REGION or the profile's region, or pass --region", err)
		}
	}
	return nil
}

// doubtAliases only warns of a slip in an account ID, since digits can also name a role or a user.
func (inv *invocation) doubtAliases() {
	for _, key := range slices.Sorted(maps.Keys(inv.aliases)) {
		if digits := config.NearlyAccountID(key); digits > 0 {
			inv.tell(fmt.Sprintf("in [aliases], the key of %q has %d digits; an account ID has 12, with any zeros that lead it", inv.aliases[key], digits))
		}
	}
}

// settleAccount takes --account as an ID, also in groups, or as the alias that is shown for one.
func (inv *invocation) settleAccount() error {
	if inv.account = config.AccountID(strings.TrimSpace(inv.account)); inv.account == "" {
		return nil
	}
	var ids []string
	for _, id := range slices.Sorted(maps.Keys(inv.aliases)) {
		if config.IsAccount(id) && strings.EqualFold(inv.aliases[id], inv.account) {
			ids = append(ids, id)
		}
	}
	switch {
	case len(ids) > 1:
		return usagef("--account: %q is the alias of %s; give the ID", inv.account, strings.Join(ids, " and "))
	case len(ids) == 1:
		inv.account = ids[0]
	}
	return nil
}

// checkAccount refuses an --account that neither is an ID nor was the alias of one. Only data can have other accounts.
func (inv *invocation) checkAccount() error {
	if inv.account == "" || config.IsAccount(inv.account) {
		return nil
	}
	var aliases []string
	for _, id := range slices.Sorted(maps.Keys(inv.aliases)) {
		if config.IsAccount(id) {
			aliases = append(aliases, inv.aliases[id])
		}
	}
	return usagef("--account: %q is no account ID or alias%s; an ID has 12 digits", inv.account, suggest.Hint(inv.account, aliases))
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
		id, err := config.ParseBucket(inv.rules, name)
		if err != nil {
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

func (inv *invocation) settleBuckets() error {
	for _, text := range inv.buckets {
		id, err := config.ParseBucket(inv.rules, text)
		if err != nil {
			return usagef("--bucket: %w", err)
		}
		inv.only = append(inv.only, id)
	}
	if inv.given("bucket") && len(inv.only) == 0 {
		return usagef("--bucket needs an ID; `headroom quotas` lists them")
	}
	return nil
}
