package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for machines without zone files

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

var bucketID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

func (f file) rules() (quotas.Rules, error) {
	rules := quotas.Rules{EKSOnly: f.EKSOnly, PodsPerSecond: f.PodsPerSecond}
	if err := CheckPodRate(f.PodsPerSecond); err != nil {
		return rules, at(err, "pods_per_second")
	}
	for i, entry := range f.Buckets {
		bucket, key, err := entry.bucket(rules)
		if err != nil {
			return rules, at(err, "buckets", i, key)
		}
		rules.Extra = append(rules.Extra, bucket)
	}
	for i, entry := range f.Limits {
		limit, key, err := entry.scoped(rules)
		if err != nil {
			return rules, at(err, "limits", i, key)
		}
		rules.Config = append(rules.Config, limit)
	}
	for _, key := range slices.Sorted(maps.Keys(f.Actions)) {
		if err := assign(&rules, key, f.Actions[key]); err != nil {
			return rules, at(err, "actions", key)
		}
	}
	return rules, nil
}

// bucket returns the entry's bucket, or the key that is at fault.
func (e bucketEntry) bucket(rules quotas.Rules) (b quotas.Bucket, key string, err error) {
	if !bucketID.MatchString(string(e.ID)) {
		return b, "id", errors.New("a bucket needs an id of letters, digits and hyphens")
	}
	if taken, _ := ParseBucket(rules, string(e.ID)); taken == e.ID {
		return b, "id", fmt.Errorf("bucket %q exists; use [[limits]] to change its limit", e.ID)
	}
	b.ID, b.Name = e.ID, model.ShowPeople.Text(cmp.Or(e.Name, string(e.ID)))
	if b.Limit, err = quotas.ParseLimit(e.Limit); err != nil {
		return b, "limit", err
	}
	for _, text := range e.Actions {
		action, err := parseAction(text)
		if err != nil {
			return b, "actions", err
		}
		b.Actions = append(b.Actions, action)
	}
	return b, "", nil
}

// scoped returns the entry's limit, or the key that is at fault.
func (e limitEntry) scoped(rules quotas.Rules) (s quotas.ScopedLimit, key string, err error) {
	if s.ID, err = ParseBucket(rules, e.Bucket); err != nil {
		return s, "bucket", err
	}
	if s.Account = AccountID(e.Account); s.Account != "" && !IsAccount(s.Account) {
		return s, "account", fmt.Errorf("account %q is not 12 digits", e.Account)
	}
	if s.Limit, err = quotas.ParseLimit(e.Limit); err != nil {
		return s, "limit", err
	}
	if e.Region != "" {
		s.Region, err = ParseRegion(e.Region)
	}
	return s, "region", err
}

// assign takes in an entry of [actions].
func assign(rules *quotas.Rules, key, bucket string) error {
	action, actionErr := parseAction(key)
	id, bucketErr := ParseBucket(*rules, bucket)
	if err := cmp.Or(actionErr, bucketErr); err != nil {
		return err
	}
	if other, twice := rules.Actions[action]; twice && other != id {
		return fmt.Errorf("%s is assigned to both %s and %s; keep one entry", action, other, id)
	}
	if rules.Actions == nil {
		rules.Actions = map[string]quotas.ID{}
	}
	rules.Actions[action] = id
	return nil
}

func (s Settings) check() error {
	for _, text := range s.Sources {
		_, err := aws.ParseSource(text)
		if err = cmp.Or(err, CheckSourceRegion(text)); err != nil {
			return at(err, "sources")
		}
	}
	for _, text := range s.Regions {
		if _, err := ParseRegionOrAll(text); err != nil {
			return at(err, "regions")
		}
	}
	if _, err := ParseZone(s.TZ); err != nil {
		return at(err, "tz")
	}
	if _, err := ParseWebhook(s.Webhook); err != nil {
		return at(fmt.Errorf("webhook: %w", err), "webhook")
	}
	return nil
}

func (f file) historyLimits() (limits history.Limits, err error) {
	const mostDays, mostMB = 3650, 1e6
	if days := f.HistoryDays; days != nil {
		if inRange := *days >= 1 && *days <= mostDays; !inRange {
			return limits, at(fmt.Errorf("history_days must be from 1 to %d; history = false keeps none", mostDays), "history_days")
		}
		limits.Age = time.Duration(*days * float64(24*time.Hour))
	}
	if size := f.HistoryMB; size != nil {
		if inRange := *size >= 1 && *size <= mostMB; !inRange {
			return limits, at(fmt.Errorf("history_mb must be from 1 to %.0f; history = false keeps none", mostMB), "history_mb")
		}
		limits.Bytes = int64(*size * 1e6)
	}
	return limits, nil
}

// aliases writes each account ID as records have it.
func (f file) aliases() map[string]string {
	aliases := maps.Clone(f.Aliases)
	for name, alias := range f.Aliases {
		if id := AccountID(name); aliases[id] == "" {
			aliases[id] = alias
		}
	}
	return aliases
}

// ParseZone returns the IANA zone with a name, the machine's own for "local", and UTC for none.
func ParseZone(name string) (*time.Location, error) {
	switch name = strings.TrimSpace(name); strings.ToLower(name) {
	case "", "utc":
		return time.UTC, nil
	case "local":
		return time.Local, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%q is not a time zone such as Europe/Berlin, America/New_York, UTC or local; letter case counts", name)
	}
	return zone, nil
}

// CheckPodRate refuses a rate of pod launches that cannot be real.
func CheckPodRate(perSecond float64) error {
	const most = 1e6
	if inRange := perSecond >= 0 && perSecond <= most; !inRange {
		return fmt.Errorf("pods a second must be from 0 to %.0f, not %g", most, perSecond)
	}
	return nil
}
