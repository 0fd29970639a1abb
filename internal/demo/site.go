package demo

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// site is a part being played.
type site struct {
	part
	account  *sim.Account
	launches *launchPath
	vcpus    [2]float64      // in use: on-demand, Spot
	buckets  []quotas.Bucket // as the model knows them at the start

	granted map[quotas.ID]quotas.Limit
	fixed   map[fixKey]madeFix
	fired   []float64 // when the latest waves and sweeps began
}

// newSite gives the simulated AWS the user's limits, and the part's own where the user has set none.
func newSite(p part, seed uint64, rules quotas.Rules) *site {
	s := &site{
		part: p, launches: newLaunchPath(p.services, seed), vcpus: [2]float64{180, 60},
		buckets: rules.Buckets(p.target.Account, p.target.Region, nil), granted: map[quotas.ID]quotas.Limit{}, fixed: map[fixKey]madeFix{},
	}
	enforced := slices.Clone(s.buckets)
	for i, b := range enforced {
		if limit, hidden := p.limits[b.ID]; hidden && b.Origin != quotas.Override {
			enforced[i].Limit = limit
		}
	}
	s.account = sim.WithBuckets(time.Time{}, seed, enforced)
	s.account.Send(p.events...)
	s.account.Add(p.callers...)
	s.account.Start(p.programs...)
	return s
}

func (s *site) bucket(id quotas.ID) (b quotas.Bucket, listed bool) {
	if i := slices.IndexFunc(s.buckets, func(b quotas.Bucket) bool { return b.ID == id }); i >= 0 {
		return s.buckets[i], true
	}
	return b, false
}

// limit is a bucket's, as the model knows it now.
func (s *site) limit(b quotas.Bucket) quotas.Limit { return cmp.Or(s.granted[b.ID], b.Limit) }

// appendUntil appends the site's records up to so many seconds from an origin.
func (s *site) appendUntil(calls []model.Call, origin time.Time, to float64) []model.Call {
	first := len(calls)
	s.account.Origin = origin
	calls = s.account.AppendUntil(calls, to)
	for i := first; i < len(calls); i++ {
		c := &calls[i]
		s.relocate(c)
		if c.Attempt = attemptOf(c); c.Attempt != nil {
			s.launches.follow(*c)
		}
	}
	return s.launches.appendDue(calls, origin.Add(time.Duration(to)*time.Second))
}

// relocate moves a record from the simulator's one account and Region to the site's.
func (s *site) relocate(c *model.Call) {
	if c.Target == s.target {
		return
	}
	for i, task := range c.Launch.Tasks {
		c.Launch.Tasks[i].ARN = strings.Replace(task.ARN, c.Target.Region+":"+c.Target.Account, s.target.Region+":"+s.target.Account, 1)
	}
	c.RoleARN, c.Target = strings.Replace(c.RoleARN, c.Target.Account, s.target.Account, 1), s.target
}

// attemptOf says how a launch went, if the record is of one. A RunTask's family is named after its cluster.
func attemptOf(c *model.Call) *model.Attempt {
	if !c.Launch.Known {
		return nil
	}
	attempt := &model.Attempt{Group: c.Caller.Principal, Refused: c.Other != ""}
	if c.Kind == model.APICall {
		attempt.Group = "family:" + c.Cluster
	}
	for _, task := range c.Launch.Tasks {
		attempt.TaskIDs = append(attempt.TaskIDs, path.Base(task.ARN))
	}
	return attempt
}

// countVCPUs gives each task that was launched in a span half a vCPU and a life of about ten minutes.
func (s *site) countVCPUs(calls []model.Call, span model.Span) (usage []model.VCPUUsage) {
	const size, life = 0.5, 600
	left := func(since time.Time) float64 { return math.Exp(-span.To.Sub(since).Seconds() / life) }
	for i := range s.vcpus {
		s.vcpus[i] *= left(span.From)
	}
	for i := range calls {
		if c := &calls[i]; c.Outcome == model.Succeeded && len(c.Launch.Tasks) > 0 {
			s.vcpus[0] += size * left(c.Time) * float64(c.Launch.OnDemand)
			s.vcpus[1] += size * left(c.Time) * float64(c.Launch.Spot)
		}
	}
	for i, inUse := range s.vcpus {
		usage = append(usage, model.VCPUUsage{Target: s.target, Minute: span.To.Add(-time.Second), Spot: i == 1, InUse: math.Round(inUse)})
	}
	return usage
}
