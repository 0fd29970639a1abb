package aws

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/distinct"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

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
	// MayScan are the Athena sources whose query may scan the whole table. See [FullScans].
	MayScan []Source
	// Notice, if set, gets what the user should know at once, such as that a queue is being consumed.
	Notice func(string)
	// Terminal lends standard input and error to a credential_process or a prompt for an MFA code, while
	// use runs. It is called by one goroutine at a time. Without it a profile with mfa_serial is refused.
	Terminal func(ctx context.Context, use func() error) error
	// Mask, if set, returns the text of that prompt as it may be shown.
	Mask func(string) string

	// HTTPClient, if set, sends every request in place of the SDK's own.
	HTTPClient interface {
		Do(*http.Request) (*http.Response, error)
	}

	// Rules are the limits in force, by which the cloudtrail feed ranks what to read.
	Rules quotas.Rules
	// First, if set, names the bucket IDs and ECS actions to read first, most wanted first. It is called
	// before each look-up, from several goroutines, so its answer may change.
	First func(model.Target) []string
	// Only, if set, are the buckets that a one-off read needs.
	Only []quotas.ID
	// Routine says that a one-off read is repeated, and that only its verdict is wanted. If the history shows
	// an earlier run and the window is too large to read, it reads little but what CloudWatch's totals point at.
	Routine bool
	// Held is set if every batch goes into a history, and says what that already holds for a feed's Target.
	// Feeds do not vouch again for what they skip, so the history itself must reach the mirror.
	Held func(model.Target) Held

	sessions  []*session.Session // set by SignIn
	defaulted bool               // Sources are the default ones, which the user did not name
	counted   *link.Counted
	sightings *link.Sightings
}

// Held is what a history holds of the window.
type Held struct {
	Read []HeldSpan
	// Calls are how many distinct ECS calls it holds, by action and minute, at least in the window's last 24 hours.
	Calls []model.Usage
}

// HeldSpan is a span that an earlier run read whole.
type HeldSpan struct {
	Span    model.Span
	Actions []string  // as in a batch; nil stands for all of ECS
	At      time.Time // when it was read, if that is known
	Source  string    // the name of the feed that read it, if that is known
}

// Now returns the time by AWS's clock, as far as answers since [SignIn] have shown it.
func (c Config) Now() time.Time {
	if len(c.sessions) == 0 {
		return time.Now()
	}
	return c.sessions[0].Now()
}

// Targets returns the accounts and Regions that [SignIn] reached.
func (c Config) Targets() []model.Target {
	var targets []model.Target
	for _, s := range c.sessions {
		targets = append(targets, s.Target())
	}
	return targets
}

func (c Config) withDefaults() Config {
	c.Sources, c.defaulted = c.sources(), c.defaulted || len(c.Sources) == 0
	if c.Window.From.IsZero() {
		c.Window.From = cmp.Or(c.Window.To, c.Now()).Add(-model.LiveWindow)
	}
	c.Window.From = c.Window.From.Truncate(time.Second) // as records' times are
	return c
}

func (c Config) sources() []Source {
	return distinct.Or(c.Sources, Source{Kind: CloudTrail}, Source{Kind: CloudWatch})
}

// uses reports whether any source is of a kind that passes the test.
func (c Config) uses(test func(sourceKind) bool) bool {
	return slices.ContainsFunc(c.sources(), func(s Source) bool { return test(s.kind()) })
}

// remote reports whether any source needs AWS.
func (c Config) remote() bool { return c.uses(func(k sourceKind) bool { return !k.local }) }

// job returns what the feed of a source needs of c.
func (c Config) job(source Source) link.Job {
	j := link.Job{
		Source: source.String(), Name: source.Name, Window: c.Window, Regions: c.Regions, Targets: c.Targets, Sessions: c.sessions, Notice: c.Notice,
		AthenaWorkgroup: c.AthenaWorkgroup, AthenaOutput: c.AthenaOutput, Counted: c.counted, Rules: c.Rules, First: c.First, Only: c.Only,
		Routine: c.Routine, MayScan: slices.Contains(c.MayScan, source), Sightings: cmp.Or(c.sightings, new(link.Sightings)),
		Beside: link.Beside{
			Any: len(c.Sources) > 1, Newest: c.uses(func(k sourceKind) bool { return k.newest }),
			CloudTrail: slices.Contains(c.Sources, Source{Kind: CloudTrail}), CloudWatch: slices.Contains(c.Sources, Source{Kind: CloudWatch}),
		},
	}
	if c.Held != nil {
		j.Held = func(target model.Target) (read []link.HeldSpan, calls []model.Usage) {
			held := c.Held(target)
			for _, s := range held.Read {
				read = append(read, link.HeldSpan(s))
			}
			return read, held.Calls
		}
	}
	return j
}
