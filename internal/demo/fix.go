package demo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const alreadyFixed = "That fix has been applied already."

// Fix makes a remedy's changes in the account, Region and bucket of an incident. It reports false if they were made already.
func (a *Account) Fix(in *model.Incident, remedy model.Remedy) (said string, fresh bool) {
	said = a.steer(in.Target, func(s *site, at float64) string {
		if remedy.Changes[0].Kind == "limit" {
			return a.grantWanted(s, in, at)
		}
		changes, callers := a.asSimulated(s, sim.ChangesOf(remedy))
		if len(changes) == 0 {
			return "That fix names no simulated caller."
		}
		key := fixKey{bucket: in.Bucket, caller: changes[0].Caller, kind: changes[0].Kind}
		// A fix's size shifts as more of its incident is seen. That makes it new only if the first did not hold.
		if last, done := s.fixed[key]; done && (slices.Equal(last.changes, changes) || in.Span.To.Before(a.timeAt(last.at+settling))) {
			return alreadyFixed
		}
		s.fixed[key] = madeFix{changes, at}
		a.change(s, in.Bucket, changes, at)
		if !slices.ContainsFunc(s.account.Changeable(in.Bucket), func(who model.Caller) bool { return slices.Contains(callers, who) }) {
			return "From its next run, " + describe(sim.ChangesOf(remedy), a.briefName(callers[0])) + "."
		}
		return "Fixed: " + describe(sim.ChangesOf(remedy), a.briefName(callers[0])) + "."
	})
	return said, said != alreadyFixed
}

// change makes changes to the callers of a bucket, and has the next batch tell the model when.
func (a *Account) change(s *site, bucket quotas.ID, changes []model.Change, at float64) {
	s.account.Fix(at, bucket, changes)
	a.restarts = append(a.restarts, model.Restart{Target: s.target, Bucket: bucket, At: a.timeAt(at)})
}

// settling is the seconds after a fix in which an empty bucket may still throttle.
const settling = 3

type madeFix struct {
	changes []model.Change
	at      float64
}

// fixKey tells a new fix from one that takes the place of an earlier one.
type fixKey struct {
	bucket       quotas.ID
	caller, kind string
}

func (a *Account) grantWanted(s *site, in *model.Incident, at float64) string {
	b, listed := s.bucket(in.Bucket)
	if !listed || in.Wanted.Capacity == 0 {
		return "That fix names no limit."
	}
	now := s.limit(b)
	wanted := quotas.Limit{Capacity: max(now.Capacity, in.Wanted.Capacity), Refill: max(now.Refill, in.Wanted.Refill)}
	if s.granted[b.ID] == wanted {
		return alreadyFixed
	}
	return a.grant(s, b, wanted, at)
}

// asSimulated gives changes the names that the simulator has for their callers, which aliases and masks hide.
func (a *Account) asSimulated(s *site, shown []model.Change) (changes []model.Change, callers []model.Caller) {
	cast := s.cast()
	for _, c := range shown {
		name := c.Caller
		for _, who := range cast {
			if a.asShown(who).Name() == name {
				c.Caller = who.Name()
				changes, callers = append(changes, c), append(callers, who)
			}
		}
	}
	return changes, callers
}

func (a *Account) asShown(who model.Caller) model.Caller {
	if alias := cmp.Or(a.options.Aliases[who.Name()], a.options.Aliases[who.Principal]); alias != "" {
		who = model.Caller{Principal: alias}
	}
	return a.options.Privacy.Caller(who)
}

func (a *Account) briefName(who model.Caller) string { return a.asShown(who).Principal }

// phrases say what a caller does after each kind of change, in few enough words for the footer.
var phrases = map[string]string{
	"spread": "spreads each run over %g s", "rate": "makes at most %g calls a second", "stagger": "staggers its starts by %g s",
	"interval": "asks every %g s", "concurrency": "runs %g workers at most", "batch": "batches %g to a call",
	"debounce": "runs once for each %g s of events", "page-size": "reads pages of %g",
	"cache": "reuses answers", "backoff": "backs off", "adaptive": "retries adaptively", "fix-error": "no longer fails",
}

// describe says what the first caller of some changes now does, and counts the others.
func describe(changes []model.Change, name string) string {
	var does, others []string
	for _, c := range changes {
		switch phrase := phrases[c.Kind]; {
		case c.Caller != changes[0].Caller:
			others = append(others, c.Caller)
		case strings.Contains(phrase, "%"):
			does = append(does, fmt.Sprintf(phrase, c.Value.Value))
		default:
			does = append(does, phrase)
		}
	}
	text := name + " " + strings.Join(does, " and ")
	if slices.Sort(others); len(others) > 0 {
		text += "; " + words.Count(len(slices.Compact(others)), "other") + " changed too"
	}
	return text
}

// relief is the advice for a limit that is not one of ECS's buckets, as the simulation follows it.
type relief struct {
	says string
	// The callers that met the limit spread each run of their calls to a bucket over so many seconds. 0 leaves them as they are.
	bucket quotas.ID
	spread float64
}

var reliefs = map[model.OtherLimit]relief{
	model.ConcurrentRevision: {"revisions are registered one at a time", "task-definition-modify", 14},
	model.DownstreamThrottle: {"tasks are launched more slowly", quotas.FargateRunTask, 14},
	model.VCPUQuota:          {says: "the Fargate vCPU quota is raised"},
	model.SecretsThrottle:    {says: "Parameter Store's higher throughput is on"},
	model.LogsThrottle:       {says: "the CreateLogStream quota is raised"},
	model.RegistryThrottle:   {says: "tasks log in to Docker Hub"},
	model.NetworkInterface:   {says: "the quota of network interfaces is raised"},
}

// Relieve follows the advice for some other limits.
func (a *Account) Relieve(t model.Target, kinds []model.OtherLimit) string {
	return a.steer(t, func(s *site, at float64) string {
		var done []string
		for _, kind := range kinds {
			key := fixKey{kind: string(kind)}
			r, known := reliefs[kind]
			if _, already := s.fixed[key]; already || !known {
				continue
			}
			s.fixed[key], s.launches.lifted[kind], done = madeFix{at: at}, a.timeAt(at), append(done, r.says)
			if callers := s.account.Lift(at, kind); r.spread > 0 {
				a.change(s, r.bucket, lists.Map(callers, func(who model.Caller) model.Change {
					return model.Change{Kind: "spread", Caller: who.Name(), Value: model.Figure{Value: r.spread}}
				}), at)
			}
		}
		switch len(done) {
		case 0:
			return alreadyFixed
		case 1:
			return "Fixed: " + done[0] + "."
		}
		return "Fixed: " + done[0] + "; " + words.Count(len(done)-1, "other limit") + " lifted too."
	})
}
