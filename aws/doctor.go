package aws

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/servicequotas"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const checkTimeout = 20 * time.Second

// Diagnosis is what works with the user's credentials.
type Diagnosis struct {
	Checks []Check
	// Regions says where ECS is in use. It leaves out a profile whose credentials work nowhere.
	Regions Survey
	// DoubtsOptIn says that no opt-in Region took a session token which may be valid in none of them.
	DoubtsOptIn bool
	// Command is the best one to run, or empty if no source of calls or totals works.
	Command string
}

// Check is the result of trying one source in one account and Region.
type Check struct {
	Profile string
	Target  model.Target
	// Source is as given to --source, or "quotas", "trails", "log groups", "credentials" or "clock".
	Source string
	OK     bool
	// NotAllowed says that IAM denied something which the user did not name and headroom can do without. That is not OK, but no
	// failure either. Detail is then one line that names the IAM action to allow, and what it would add.
	NotAllowed bool
	// Lag is how far behind the source is, or 0 if that was not measured.
	Lag time.Duration
	// Missing is the IAM action that was denied, if any.
	Missing string
	Detail  string
}

// Doctor tries the default sources, those that its searches find, and c's own. It also surveys every Region.
// It changes nothing in AWS, runs no Athena query and receives from no queue. It fails only as [Feeds] does.
func Doctor(ctx context.Context, c Config) (Diagnosis, error) {
	c, err := SignIn(ctx, c)
	if err != nil {
		return Diagnosis{}, err
	}
	c.Window, c.Follow = model.Span{}, false
	c, diagnosis := c.withWindow().surveyForDoctor(ctx)
	if err := c.checkRunnable(); err != nil {
		return Diagnosis{}, err
	}
	sessions := c.sessions
	named := map[*conn.Session][]Source{}
	for _, src := range c.sources() {
		for _, s := range c.readersOf(ctx, src) {
			if named[s] = append(named[s], src); !slices.Contains(sessions, s) {
				sessions = append(slices.Clip(sessions), s) // it has the source, though not ECS
			}
		}
	}
	results := make([][]result, len(sessions))
	var examined sync.WaitGroup
	for i, s := range sessions {
		examined.Go(func() { results[i] = c.examine(ctx, s, named[s]) })
	}
	examined.Wait()
	diagnosis.Command = c.bestCommand(results, diagnosis.Regions)
	for _, r := range slices.Concat(results...) {
		diagnosis.Checks = append(diagnosis.Checks, r.Check)
	}
	return diagnosis, ctx.Err()
}

// result is a Check, with what choosing the best command takes.
type result struct {
	Check
	source Source
	found  source.Finding
	err    error
}

// showsAllCalls reports whether the source works, and headroom needs no other.
func (r result) showsAllCalls() bool {
	return r.OK && !r.found.Partial && r.source.kind().shows&(model.ShowsCalls|model.OptIn) == model.ShowsCalls
}

// optional returns the check of something that headroom can do without, in which a denial is no failure.
func (c Check) optional(err error, adds string) Check {
	if denial := fault.Denial(err); denial != nil {
		c.NotAllowed, c.Detail = true, denial.Offer(adds)
	}
	return c
}

func (c Config) examine(ctx context.Context, s *conn.Session, sources []Source) []result {
	var account []result
	var d discovery
	if err := unusable(s, Source{Kind: CloudTrail}); err != nil {
		account = []result{{Check: checkOf(s, "credentials", source.Finding{}, err)}}
		sources = slices.DeleteFunc(sources, func(src Source) bool { return unusable(s, src) != nil })
	} else {
		d, account = c.discover(ctx, s)
		values := quotas.Values{}
		quotasErr := servicequotas.List(ctx, s, values)
		read := source.Finding{Detail: "Service Quotas gave " + words.Count(len(values), "limit") + "."}
		account = slices.Insert(account, 0, result{Check: checkOf(s, servicequotas.Name, read, quotasErr).optional(quotasErr, servicequotas.Adds)})
		sources = lists.Distinct(slices.Concat(defaultSources, d.sources, sources))
	}
	if warning := s.ClockWarning(); warning != "" {
		account = append(account, result{Check: checkOf(s, "clock", source.Finding{}, errors.New(strings.TrimSuffix(warning, ".")))})
	}
	results := make([]result, len(sources))
	var probes sync.WaitGroup
	for i, src := range sources {
		probes.Go(func() {
			found, err := c.probeFound(ctx, s, src, d)
			results[i] = result{checkOf(s, src.String(), found, err), src, found, err}
		})
	}
	probes.Wait()
	if slices.ContainsFunc(results, result.showsAllCalls) {
		for i, r := range results {
			if !c.named(r.source) {
				results[i].Check = r.optional(r.err, r.source.adds())
			}
		}
	}
	return append(results, account...)
}

func checkOf(s *conn.Session, src string, found source.Finding, err error) Check {
	check := Check{Profile: s.Profile, Target: s.Target(), Source: src, OK: err == nil}
	if check.OK {
		check.Lag, check.Detail = max(found.Lag, 0).Round(time.Second), found.Detail
		return check
	}
	if check.Detail = fault.Sentence(strings.ReplaceAll(err.Error(), "\n", "; ")); errors.Is(err, context.DeadlineExceeded) {
		check.Detail = "AWS did not answer in time. Check your network, and run `headroom doctor` again."
	}
	if f, ok := errors.AsType[*fault.Fault](err); ok && f.Kind == fault.Denied && !f.Blocked {
		check.Missing = f.Action
	}
	return check
}

func probe(ctx context.Context, src Source, j source.Job) (found source.Finding, err error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	try := src.kind().probe
	if try == nil {
		return found, fault.Refusal("%q is not a kind of source", src.Kind)
	}
	return try(ctx, j)
}

// bestCommand chooses for each account and Region the best source of calls that works, with CloudWatch beside it.
func (c Config) bestCommand(resultsBySession [][]result, survey Survey) string {
	var chosen []Source
	for _, results := range resultsBySession {
		for job := freshest; job <= ownClients; job++ {
			able := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !r.OK || r.found.Unfit || r.source.kind().role != job })
			if len(able) > 0 {
				chosen = append(chosen, slices.MinFunc(able, result.compare).source)
			}
		}
		if len(chosen) > 0 {
			chosen = append(chosen, eventSources(results)...)
		}
	}
	regions, chosen := c.widen(lists.Distinct(chosen), survey)
	if len(chosen) == 0 {
		return ""
	}
	args := []string{"headroom"}
	for _, profile := range c.Profiles {
		args = append(args, "--profile", fault.ShellWord(profile))
	}
	for _, region := range regions {
		args = append(args, "--region", fault.ShellWord(region))
	}
	if !slices.Equal(chosen, defaultSources) {
		for _, src := range chosen {
			args = append(args, "--source", fault.ShellWord(src.String()))
		}
	}
	return strings.Join(args, " ")
}

// compare orders sources for one role, best first.
func (r result) compare(other result) int {
	switch {
	case r.found.Partial == other.found.Partial:
		return r.source.kind().rank - other.source.kind().rank
	case r.found.Partial:
		return 1
	}
	return -1
}
