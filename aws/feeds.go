// Package aws reads ECS calls, minute totals and quotas from AWS, and hands them on as batches.
//
// Each source is a [Feed]. A feed reports its own health in every batch and vouches only for
// the spans that it has read whole, so missing data never passes for an idle account.
// Nothing here changes anything in AWS, except that reading a queue consumes it.
package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/headroom/headroom/model"
)

// Feed delivers batches to emit, which must be safe for concurrent use. Run each feed once.
type Feed = func(ctx context.Context, emit func(model.Batch) error) error

// Config says what to read, and as whom.
type Config struct {
	// Profiles and Regions default as in the AWS CLI. A trail's bucket or table is read
	// for all its Regions unless some are named.
	Profiles, Regions []string
	// Sources defaults to cloudtrail and cloudwatch.
	Sources []Source
	// Window runs up to now if To is zero. For feeds it is 30 minutes long if From is zero.
	Window model.Span
	// Follow makes feeds tail until their context ends, whatever fails meanwhile.
	// Without it they return once the window is read, or with an error if waiting cannot help.
	Follow bool
	// Debug, if set, gets a line for each AWS request. It must be safe for concurrent use.
	Debug io.Writer
	// AthenaWorkgroup and AthenaOutput, an s3:// URL for results, default to Athena's own settings.
	AthenaWorkgroup, AthenaOutput string
	// Notice, if set, gets what the user should know at once, such as that a queue is being consumed.
	Notice func(string)

	client  sdk.HTTPClient // replaces the network in tests
	counted *counted
}

// sidePatience is how long a one-off report waits for CloudWatch to recover when it has other sources.
const sidePatience = 8 * time.Second

// Feeds returns the feeds for c's sources, and one for Service Quotas in each account and Region.
// It fails only if a profile does not exist or no source can run at all.
func Feeds(ctx context.Context, c Config) ([]Feed, error) {
	c = c.withDefaults()
	c.counted = new(counted)
	connecting := ctx
	if !slices.ContainsFunc(c.Sources, func(s Source) bool { return s.Kind != CSM }) {
		// Client-side monitoring needs nothing from AWS, so it does not wait for it.
		var cancel context.CancelFunc
		connecting, cancel = context.WithTimeout(ctx, 1500*time.Millisecond)
		defer cancel()
	}
	sessions, err := c.connect(connecting)
	if err != nil {
		return nil, err
	}
	if c.uses(CloudTrail) {
		accountsFromHistory(ctx, sessions)
	}
	sessions = oneEach(sessions)
	if err := cmp.Or(ctx.Err(), c.checkRunnable(sessions)); err != nil {
		return nil, err
	}
	var feeds []Feed
	for _, source := range c.Sources {
		c.announce(source)
		readers := c.readersOf(ctx, source, sessions)
		for _, s := range readers {
			feeds = append(feeds, c.feed(source, s, len(readers) > 1))
		}
	}
	for _, s := range sessions {
		if s.err == nil && s.region != "" {
			feeds = append(feeds, c.newLink(quotasName, s, true).feed(readQuotas))
		}
	}
	return feeds, nil
}

func (c Config) withDefaults() Config {
	c.Sources = distinctOr(c.Sources, Source{Kind: CloudTrail}, Source{Kind: CloudWatch})
	if c.Window.From.IsZero() {
		c.Window.From = cmp.Or(c.Window.To, time.Now()).Add(-defaultWindow)
	}
	return c
}

func (c Config) uses(kinds ...Kind) bool {
	return slices.ContainsFunc(c.Sources, func(s Source) bool { return slices.Contains(kinds, s.Kind) })
}

func (c Config) notify(format string, args ...any) {
	if c.Notice != nil {
		c.Notice(fmt.Sprintf(format, args...))
	}
}

func (c Config) checkRunnable(sessions []*session) error {
	for _, source := range c.Sources {
		if slices.ContainsFunc(sessions, func(s *session) bool { return s.unusable(source) == nil }) {
			return nil
		}
	}
	return fmt.Errorf("%w\n%s", sessions[0].unusable(c.Sources[0]), demoHint)
}

// unusable says what the session lacks to read a source.
func (s *session) unusable(source Source) error {
	if source.Kind == CSM {
		return nil
	}
	if s.lacksRegion(source) {
		return errors.Join(s.err, errNoRegion)
	}
	return s.err
}

func (s *session) lacksRegion(source Source) bool {
	return s.region == "" && source.resource().region == "" && source.Kind != S3 && source.Kind != CSM
}

// readersOf chooses the sessions that read a source: all for what every account has,
// and for a named resource those that can reach it.
func (c Config) readersOf(ctx context.Context, source Source, sessions []*session) []*session {
	if source.Kind == CloudTrail || source.Kind == CloudWatch || len(sessions) == 1 {
		return sessions
	}
	usable := slices.DeleteFunc(slices.Clone(sessions), func(s *session) bool { return s.unusable(source) != nil })
	if len(usable) == 0 {
		return sessions[:1]
	}
	if owner := source.resource().account; owner != "" {
		return []*session{usable[max(0, slices.IndexFunc(usable, func(s *session) bool { return s.knownAccount() == owner }))]}
	}
	switch source.Kind {
	case Logs:
		// The name may be that of one trail for all of them, or of a group in each.
		return reaching(usable, func(s *session) error {
			_, err := c.newLogGroup(s.quietLink(probeTimeout), source).probe(ctx)
			if f, ok := errors.AsType[*fault](err); ok && f.kind != refused {
				return nil // it may be there, and its feed will say what is wrong
			}
			return err
		})
	case S3:
		return reaching(usable, func(s *session) error {
			return c.newBucket(s.quietLink(probeTimeout), source).reach(ctx)
		})[:1]
	}
	return usable[:1]
}

// reaching returns the sessions that pass a probe, or else the first, whose feed will say what is wrong.
func reaching(sessions []*session, probe func(*session) error) []*session {
	passed := make([]*session, len(sessions))
	var probes sync.WaitGroup
	for i, s := range sessions {
		probes.Go(func() {
			if probe(s) == nil {
				passed[i] = s
			}
		})
	}
	probes.Wait()
	return distinctOr(slices.DeleteFunc(passed, func(s *session) bool { return s == nil }), sessions[0])
}

func (c Config) announce(source Source) {
	switch source.Kind {
	case SQS:
		c.notify("Reading %s consumes its ECS events, so nobody else will get them. Keep a copy with --record FILE.", source.Name)
	case CSM:
		c.notify("%s", csmCaveat(source))
	}
}

// feed makes the feed of one source. If several sessions read it, each speaks for its own account and Region.
func (c Config) feed(source Source, s *session, several bool) Feed {
	l := c.newLink(source.String(), s, several || source.Kind == CloudTrail || source.Kind == CloudWatch)
	l.status.Shows = model.ShowsCalls
	read := func(context.Context, *link) error { return refusal("%q is not a kind of source", source.Kind) }
	switch source.Kind {
	case CloudTrail:
		read = c.readHistory
	case CloudWatch:
		read, l.status.Shows = c.readUsage, model.ShowsTotals
		if len(c.Sources) > 1 {
			l.patience = sidePatience
		}
	case Logs:
		l.status.Shows = logGroupShows(source)
		read = func(ctx context.Context, l *link) error { return c.newLogGroup(l, source).read(ctx) }
	case SQS:
		l.status.Shows |= model.NoHistory
		read = func(ctx context.Context, l *link) error { return c.readQueue(ctx, l, source) }
	case S3:
		_, prefix := source.bucket()
		l.status.Target = placeOf(prefix).Target
		read = func(ctx context.Context, l *link) error { return c.newBucket(l, source).read(ctx) }
	case Athena:
		read = func(ctx context.Context, l *link) error { return c.readTable(ctx, l, source) }
	case CSM:
		l.status.Shows |= model.OptIn | model.NoHistory
		l.status.Target.Account, l.status.Detail = cmp.Or(s.knownAccount(), localAccount), csmCaveat(source)
		read = func(ctx context.Context, l *link) error { return readCSM(ctx, l, source) }
	}
	if s.lacksRegion(source) {
		read = func(context.Context, *link) error { return refusal("%v", errNoRegion) }
	}
	return l.feed(read)
}

func (c Config) newLink(name string, s *session, own bool) *link {
	return &link{session: s, follow: c.Follow, own: own, status: model.Feed{Name: name, Profile: s.profile}}
}
