package aws

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Config says what to read, and as whom.
type Config struct {
	// Profiles and Regions default as in the AWS CLI. A trail's bucket or table is read
	// for all its Regions unless some are named. Regions may include [AllRegions].
	Profiles, Regions []string
	// Sources defaults to cloudtrail and cloudwatch.
	Sources []Source
	// Window runs up to now if To is zero. For feeds it is 30 minutes long if From is zero.
	Window model.Span
	// Follow makes feeds tail until their context ends, whatever fails meanwhile.
	// Without it they return once the window is read, or with an error if waiting cannot help.
	Follow bool
	// Timeout, if set, is how long the whole command may take. It only shortens the wait for each Region of a survey.
	Timeout time.Duration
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

	// Surveyed are the answers of an earlier survey that still hold. A survey gives them again, and does not ask those Regions.
	Surveyed Survey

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
	// Feeds do not vouch again for what they skip, so the history itself must reach the model.
	Held func(model.Target) Held

	sessions []*conn.Session          // set by SignIn
	found    foundRegions             // set by FindRegions
	probed   map[*conn.Session]probed // set by Doctor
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

// Endpoint names the endpoints other than AWS's own that the profiles of [SignIn] are set to read from, or is empty.
func (c Config) Endpoint() string {
	var urls []string
	for _, s := range c.sessions {
		for _, kind := range sourceKinds {
			if kind.endpoint == nil {
				continue
			}
			if url := kind.endpoint(s.In("")); url != nil {
				urls = append(urls, *url)
			}
		}
	}
	slices.Sort(urls)
	return strings.Join(slices.Compact(urls), " ")
}

// withWindow gives the window its default start.
func (c Config) withWindow() Config {
	if c.Window.From.IsZero() {
		c.Window.From = cmp.Or(c.Window.To, c.Now()).Add(-model.LiveWindow)
	}
	c.Window.From = c.Window.From.Truncate(time.Second) // as records' times are
	return c
}

var defaultSources = []Source{{Kind: CloudTrail}, {Kind: CloudWatch}}

// sources returns those to read: the ones that the user named, or else the default ones.
func (c Config) sources() []Source {
	if len(c.Sources) == 0 {
		return defaultSources
	}
	return lists.Distinct(c.Sources)
}

// named reports whether the user asked for a source by name.
func (c Config) named(src Source) bool { return slices.Contains(c.Sources, src) }

// uses reports whether any source is of a kind that passes the test.
func (c Config) uses(test func(sourceKind) bool) bool {
	return slices.ContainsFunc(c.sources(), func(s Source) bool { return test(s.kind()) })
}

// remote reports whether any source needs AWS.
func (c Config) remote() bool { return c.uses(func(k sourceKind) bool { return !k.local }) }

// newPeers returns what the readers of a new run share.
func (c Config) newPeers() *source.Peers {
	sources := c.sources()
	return source.NewPeers(c.sessions, source.Beside{
		Several: len(sources) > 1, Newest: slices.ContainsFunc(sources, func(s Source) bool { return s.kind().newest && s.mayHoldCalls() }),
		CloudTrail: slices.Contains(sources, Source{Kind: CloudTrail}), CloudWatch: slices.Contains(sources, Source{Kind: CloudWatch}),
	})
}

// job returns what the reader of a source needs of c.
func (c Config) job(src Source, s *conn.Session, peers *source.Peers) source.Job {
	j := source.Job{
		Source: src.String(), Name: src.Name, Session: s, Window: c.Window, Follow: c.Follow, Regions: RegionFilter(c.Regions), Peers: peers,
		Athena:  source.AthenaOptions{Workgroup: c.AthenaWorkgroup, Output: c.AthenaOutput, MayScan: slices.Contains(c.MayScan, src)},
		Lookups: source.LookupOptions{Rules: c.Rules, First: c.First, Only: c.Only, Routine: c.Routine},
		Notify:  c.notify,
	}
	if c.Held != nil {
		j.Held = func(target model.Target) (read []source.HeldSpan, calls []model.Usage) {
			held := c.Held(target)
			for _, s := range held.Read {
				read = append(read, source.HeldSpan(s))
			}
			return read, held.Calls
		}
	}
	return j
}

func (c Config) notify(format string, args ...any) {
	if c.Notice != nil {
		c.Notice(fmt.Sprintf(format, args...))
	}
}

// sideJob is the job of a question that is no part of a run, such as a probe.
func (c Config) sideJob(src Source, s *conn.Session) source.Job { return c.job(src, s, c.newPeers()) }
