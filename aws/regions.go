package aws

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/aws/internal/cloudtrail"
	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// surveyTimeout is how long a Region has to answer.
const surveyTimeout = 8 * time.Second

// SurveyRegions looks for ECS calls in every Region of each profile's partition at once, with one free look-up each. It looks
// at c's window, and at least a day back from the end of that. It needs no Region to be set. If report is not nil, it is given each
// Region as that answers, one at a time. It fails if a profile cannot be loaded, if ctx ends, or if no profile's credentials work.
//
// A denied call can set off an organisation's alarms, so call it only when the user asks. It repeats no call that was denied.
func SurveyRegions(ctx context.Context, c Config, report func(RegionUse)) (Survey, error) {
	c, err := SignIn(ctx, c)
	if err != nil {
		return nil, err
	}
	var survey Survey
	var failures []error
	// Feeds may be using the sessions' own pace of look-ups.
	c.sessions = lists.Map(c.sessions, func(s *conn.Session) *conn.Session { return s.Elsewhere(s.Region) })
	profiles := c.surveyProfiles(ctx, c.spanToSurvey(), report)
	for _, p := range profiles {
		survey = append(survey, p.uses()...)
		if p.err != nil {
			failures = append(failures, p.err)
		}
	}
	if len(failures) == len(profiles) {
		return survey, cmp.Or(ctx.Err(), failures[0])
	}
	return survey, ctx.Err()
}

// profileSurvey is one profile's part of a survey.
type profileSurvey struct {
	home     *conn.Session
	own      []*conn.Session // those of the whole sign-in
	patience time.Duration
	visits   []visit
	err      error // why its credentials work nowhere
}

// visit is the look-up in one Region.
type visit struct {
	RegionUse
	session *conn.Session
	err     error
}

func (p profileSurvey) uses() []RegionUse {
	return lists.Map(p.visits, func(v visit) RegionUse { return v.RegionUse })
}

// surveyProfiles surveys each account once. It uses c's own sessions in their Regions, so they must be at rest.
func (c Config) surveyProfiles(ctx context.Context, span model.Span, report func(RegionUse)) []profileSurvey {
	var profiles []profileSurvey
	for _, s := range c.sessions {
		covers := func(p profileSurvey) bool {
			return p.home.Profile == s.Profile || s.KnownAccount() != "" && p.home.KnownAccount() == s.KnownAccount()
		}
		if !slices.ContainsFunc(profiles, covers) {
			profiles = append(profiles, profileSurvey{home: s, own: c.sessions, patience: c.surveyPatience()})
		}
	}
	var turn sync.Mutex
	tell := func(u RegionUse) {
		turn.Lock()
		defer turn.Unlock()
		if report != nil && ctx.Err() == nil {
			report(u)
		}
	}
	var surveying sync.WaitGroup
	for i := range profiles {
		unasked := profiles[i].recall(c.Surveyed, c.regionsToSurvey(profiles[i].home), tell)
		surveying.Go(func() { profiles[i].run(ctx, unasked, span, tell) })
	}
	surveying.Wait()
	return profiles
}

// surveyPatience leaves half of a short timeout for what follows the survey.
func (c Config) surveyPatience() time.Duration {
	return min(surveyTimeout, cmp.Or(c.Timeout/2, surveyTimeout))
}

func (p *profileSurvey) sessionIn(region string) *conn.Session {
	if i := slices.IndexFunc(p.own, func(s *conn.Session) bool { return s.Profile == p.home.Profile && s.Region == region }); i >= 0 {
		return p.own[i]
	}
	return p.home.Elsewhere(region)
}

// recall takes the earlier answers of some Regions, and returns those that have none.
func (p *profileSurvey) recall(earlier Survey, regions []string, tell func(RegionUse)) (unasked []string) {
	for _, region := range regions {
		i := slices.IndexFunc(earlier, func(u RegionUse) bool { return u.Profile == p.home.Profile && u.Target.Region == region })
		if i < 0 {
			unasked = append(unasked, region)
			continue
		}
		p.visits = append(p.visits, visit{RegionUse: earlier[i], session: p.sessionIn(region)})
		tell(earlier[i])
	}
	return unasked
}

// RegionsToSurvey returns those that a survey with a signed-in Config covers.
func (c Config) RegionsToSurvey() (regions []string) {
	for _, s := range c.sessions {
		regions = append(regions, c.regionsToSurvey(s)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(regions)))
}

// regionsToSurvey are the known ones of a session's partition, and any newer ones that the user named.
func (c Config) regionsToSurvey(home *conn.Session) []string {
	regions := lists.Distinct(slices.Concat(quotas.KnownRegions(), c.Regions, []string{home.Region}))
	return slices.DeleteFunc(regions, func(region string) bool {
		return !quotas.IsRegion(region) || conn.PartitionOf(region) != home.Partition()
	})
}

// spanToSurvey is the window, and at least a day, so that a Region with a nightly job counts as in use.
func (c Config) spanToSurvey() model.Span {
	span := model.Span{To: cmp.Or(c.Window.To, c.Now())}
	if span.From = span.To.Add(-times.Day); !c.Window.From.IsZero() && c.Window.From.Before(span.From) {
		span.From = c.Window.From
	}
	return span
}

// run asks the Regions. One that does not know the credentials is not judged until another has shown that they are good.
func (p *profileSurvey) run(ctx context.Context, regions []string, span model.Span, tell func(RegionUse)) {
	if p.err = p.home.AwaitCredentials(ctx); p.err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, p.patience)
	defer cancel()
	answers := make(chan visit)
	for _, region := range regions {
		go func() { answers <- visitRegion(ctx, p.sessionIn(region), span) }()
	}
	var waiting []visit
	accepted := false
	settle := func(v visit) {
		v.judge(accepted)
		p.visits = append(p.visits, v)
		tell(v.RegionUse)
	}
	for range regions {
		v := <-answers
		if accepted = accepted || v.accepted(); !accepted && v.unknownThere() {
			waiting = append(waiting, v)
			continue
		}
		settle(v)
		for ; accepted && len(waiting) > 0; waiting = waiting[1:] {
			settle(waiting[0])
		}
	}
	for _, v := range waiting {
		settle(v)
	}
	slices.SortFunc(p.visits, func(a, b visit) int { return a.Compare(b.RegionUse) })
	if !accepted {
		p.err = rejection(p.visits)
	}
}

func visitRegion(ctx context.Context, s *conn.Session, span model.Span) visit {
	events, err := cloudtrail.Glance(ctx, s, span)
	v := visit{RegionUse{Profile: s.Profile, Target: s.Target()}, s, err}
	if err == nil {
		v.count(events, span.To)
	}
	return v
}

// fault returns an outage if the time ran out.
func (v visit) fault() *fault.Fault { return fault.Classify(v.err, "", "") }

// accepted reports whether the Region's answer shows that the credentials are good.
func (v visit) accepted() bool { return v.err == nil || v.fault().Kind == fault.Denied }

// unknownThere reports whether the answer is that of a Region which is not enabled or not yet open.
// Bad credentials and a broken network give the same.
func (v visit) unknownThere() bool {
	if v.err == nil {
		return false
	}
	f := v.fault()
	noHost, ok := errors.AsType[*net.DNSError](f.Cause)
	return fault.IsUnknownKey(f.Code) || (ok && noHost.IsNotFound && conn.IsOptIn(v.Target.Region))
}

// judge gives a failed visit its status, by whether any Region has accepted the credentials.
func (v *visit) judge(accepted bool) {
	if v.err == nil {
		return
	}
	switch f, unknown := v.fault(), accepted && v.unknownThere(); {
	case f.Code == fault.NotEnabled, unknown && conn.IsOptIn(v.Target.Region):
		v.Status = RegionNotEnabled
	case unknown: // no account can disable this Region
		v.Status, v.Detail = RegionDenied, "the credentials are not accepted there"
	case f.Kind == fault.Denied && f.Blocked:
		v.Status, v.Detail = RegionDenied, "denied by "+cmp.Or(f.Policy, "a policy")
	case f.Kind == fault.Denied:
		v.Status, v.Detail = RegionDenied, "IAM denied "+f.Action
	case f.Kind == fault.Unrecognised:
		v.Status, v.Detail = RegionFailed, "the credentials have expired or are not valid"
	case f.Code == "":
		v.Status, v.Detail = RegionFailed, "no answer"
	default:
		v.Status, v.Detail = RegionFailed, "failed with "+f.Code
	}
}

// rejection returns what a Region that every account has said against the credentials, if any did.
func rejection(visits []visit) error {
	for _, v := range visits {
		if v.err != nil && v.fault().Kind == fault.Unrecognised && !conn.IsOptIn(v.Target.Region) {
			return v.err
		}
	}
	return nil
}
