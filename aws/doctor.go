package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	trailsAction = "cloudtrail:DescribeTrails"
	checkTimeout = 20 * time.Second

	emptyGroupDetail = "No recent ECS record was found in it."
)

// Diagnosis is what works with the user's credentials.
type Diagnosis struct {
	Checks []Check
	// Command is the best one to run, or empty if no source of calls or totals works.
	Command string
}

// Check is the result of trying one source in one account and Region.
type Check struct {
	Profile string
	Target  model.Target
	// Source is as given to --source, or "quotas", "trails" or "credentials".
	Source string
	OK     bool
	// Lag is how far behind the source is, or 0 if that was not measured.
	Lag time.Duration
	// Missing is the IAM action that was denied, if any.
	Missing string
	Detail  string
}

// Doctor tries the default sources, those of the user's trails and c's own. It changes nothing in AWS,
// runs no Athena query and receives from no queue. It fails only as [Feeds] does.
func Doctor(ctx context.Context, c Config) (Diagnosis, error) {
	c.Window, c.Follow = model.Span{}, false
	c = c.withDefaults()
	sessions, err := c.connect(ctx)
	if err != nil {
		return Diagnosis{}, err
	}
	sessions = oneEach(sessions)
	if err := c.checkRunnable(sessions); err != nil {
		return Diagnosis{}, err
	}
	named := map[*session][]Source{}
	for _, source := range c.Sources {
		for _, s := range c.readersOf(ctx, source, sessions) {
			named[s] = append(named[s], source)
		}
	}
	checks := make([][]Check, len(sessions))
	var examined sync.WaitGroup
	for i, s := range sessions {
		examined.Go(func() { checks[i] = c.examine(ctx, s, named[s]) })
	}
	examined.Wait()
	return Diagnosis{Checks: slices.Concat(checks...), Command: c.bestCommand(checks)}, ctx.Err()
}

func (c Config) examine(ctx context.Context, s *session, sources []Source) []Check {
	var account []Check
	if err := s.unusable(Source{Kind: CloudTrail}); err != nil {
		account = []Check{s.verdict("credentials", finding{}, err)}
		sources = slices.DeleteFunc(sources, func(source Source) bool { return s.unusable(source) != nil })
	} else {
		found, about, err := s.findTrails(ctx)
		values := quotas.Values{}
		quotasErr := s.listQuotas(ctx, values)
		account = []Check{
			s.verdict(quotasName, finding{detail: fmt.Sprintf("Values read: %d.", len(values))}, quotasErr),
			s.verdict("trails", finding{detail: about}, err),
		}
		sources = distinctOr(slices.Concat([]Source{{Kind: CloudTrail}, {Kind: CloudWatch}}, found, sources))
	}
	checks := make([]Check, len(sources))
	var probes sync.WaitGroup
	for i, source := range sources {
		probes.Go(func() {
			found, err := c.probe(ctx, s, source)
			checks[i] = s.verdict(source.String(), found, err)
		})
	}
	probes.Wait()
	return append(checks, account...)
}

// finding is what a source that answers shows.
type finding struct {
	lag    time.Duration
	detail string
}

func (s *session) verdict(source string, found finding, err error) Check {
	check := Check{Profile: s.profile, Target: s.target(), Source: source, OK: err == nil}
	if check.OK {
		check.Lag, check.Detail = max(found.lag, 0).Round(time.Second), found.detail
		return check
	}
	if check.Detail = sentence(strings.ReplaceAll(err.Error(), "\n", "; ")); errors.Is(err, context.DeadlineExceeded) {
		check.Detail = "It did not answer in time."
	}
	if f, ok := errors.AsType[*fault](err); ok && f.kind == denied {
		check.Missing = f.action
	}
	return check
}

func (c Config) probe(ctx context.Context, s *session, source Source) (found finding, err error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	l := s.quietLink(probeTimeout)
	switch source.Kind {
	case CloudTrail:
		return s.probeHistory(ctx)
	case CloudWatch:
		u := newUsage(l, c.Window)
		if err = u.poll(ctx); u.newest.IsZero() {
			return finding{detail: "It has no ECS call counts for the last 30 minutes."}, err
		}
		return finding{time.Since(u.newest.Add(time.Minute)), fmt.Sprintf("Active series: %d.", len(u.active))}, err
	case Logs:
		return c.newLogGroup(l, source).probe(ctx)
	case SQS:
		waiting, err := s.probeQueue(ctx, source)
		return finding{detail: fmt.Sprintf("Messages waiting: about %s. Receiving was not tried, as it would consume them.", cmp.Or(waiting, "0"))}, err
	case S3:
		return c.newBucket(l, source).probe(ctx)
	case Athena:
		columns, err := c.newTable(l, source).metadata(ctx)
		found.detail = "The table is partitioned by date. No query was run, as each is billed."
		if _, byDate := columns.partitionFilters(until(c.Window, time.Now()), nil); !byDate {
			found.detail = "The table has no date partitions, so a query scans all of it. None was run."
		}
		return found, err
	case CSM:
		conn, err := listenCSM(source)
		if err != nil {
			return found, err
		}
		return finding{detail: csmCaveat(source)}, conn.Close()
	}
	return found, err
}

func (s *session) probeHistory(ctx context.Context) (finding, error) {
	newest, err := s.newestEvent(ctx, s.lookups)
	if newest == nil {
		return finding{detail: "It has no ECS calls for the last day."}, err
	}
	if age := time.Since(newest.Time); age <= longestDelay {
		return finding{age, "The lag is the age of its newest ECS call. It gives at most 100 events a second."}, err
	}
	return finding{detail: "It has no ECS call recent enough to show its lag."}, err
}

// probe fetches the newest file.
func (b *bucket) probe(ctx context.Context) (finding, error) {
	files, err := b.list(ctx, b.window)
	if err != nil {
		return finding{}, err
	}
	if len(files) == 0 {
		return finding{}, refusal("it can be listed, but has no trail files for the last 30 minutes")
	}
	newest := slices.MaxFunc(files, func(a, b file) int { return a.modified.Compare(b.modified) })
	var latest time.Time
	b.saved, b.emit = true, func(batch model.Batch) error {
		latest = later(latest, batch.Covered.To)
		return nil
	}
	if err := b.fetch(ctx, newest, false); err != nil || latest.IsZero() {
		return finding{}, err
	}
	return finding{time.Since(latest), "The lag is the age of the newest file's last record."}, nil
}

// findTrails returns the log groups and buckets of the trails that record the session's Region.
func (s *session) findTrails(ctx context.Context) (sources []Source, about string, err error) {
	var trails []types.Trail
	err = s.quietLink(probeTimeout).do(ctx, request{action: trailsAction, send: func(ctx context.Context) error {
		out, err := cloudtrail.NewFromConfig(s.in("")).DescribeTrails(ctx, &cloudtrail.DescribeTrailsInput{IncludeShadowTrails: new(true)})
		if err == nil {
			trails = out.TrailList
		}
		return err
	}})
	if f, ok := errors.AsType[*fault](err); ok && f.kind == denied {
		f.text = "access denied: allow " + f.action + ", which only this search for trails needs, or name a source with --source"
	}
	var names []string
	for _, t := range trails {
		names = append(names, sdk.ToString(t.Name))
		if group, err := ParseSource("logs:" + strings.TrimSuffix(sdk.ToString(t.CloudWatchLogsLogGroupArn), ":*")); err == nil {
			if at := group.resource(); at.region == s.region && at.account == s.knownAccount() {
				group.Name = at.name
			}
			sources = append(sources, group)
		}
		if name := sdk.ToString(t.S3BucketName); name != "" {
			if prefix := strings.Trim(sdk.ToString(t.S3KeyPrefix), "/"); prefix != "" {
				name += "/" + prefix
			}
			sources = append(sources, Source{S3, name + "/AWSLogs/"})
		}
	}
	if len(names) == 0 {
		return nil, "No trail records this Region. The logs, s3, sqs and athena sources need one.", err
	}
	return sources, "Found " + strings.Join(names, ", ") + ".", err
}

// bestCommand chooses for each account and Region the best source of calls that works, with CloudWatch beside it.
// A queue has the least lag but no history, so it comes on top of that.
func (c Config) bestCommand(checksBySession [][]Check) string {
	var chosen []Source
	for _, checks := range checksBySession {
		// A log group without the calls that the event history has is not where they go.
		if slices.ContainsFunc(checks, func(c Check) bool { return c.Source == string(CloudTrail) && c.Lag > 0 }) {
			checks = slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.Detail == emptyGroupDetail })
		}
		for _, choices := range [][]Kind{{SQS}, {Logs, CloudTrail, S3}, {CloudWatch}, {CSM}} {
			if source, ok := firstWorking(checks, choices); ok {
				chosen = append(chosen, source)
			}
		}
	}
	if chosen = distinctOr(chosen); len(chosen) == 0 {
		return ""
	}
	words := []string{"headroom"}
	for _, profile := range c.Profiles {
		words = append(words, "--profile", shellWord(profile))
	}
	for _, region := range c.Regions {
		words = append(words, "--region", shellWord(region))
	}
	if !slices.Equal(chosen, Config{}.withDefaults().Sources) {
		for _, source := range chosen {
			words = append(words, "--source", shellWord(source.String()))
		}
	}
	return strings.Join(words, " ")
}

func firstWorking(checks []Check, kinds []Kind) (Source, bool) {
	for _, kind := range kinds {
		for _, check := range checks {
			if source, err := ParseSource(check.Source); err == nil && check.OK && source.Kind == kind {
				return source, true
			}
		}
	}
	return Source{}, false
}
