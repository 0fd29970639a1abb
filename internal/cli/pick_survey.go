package cli

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/model"
)

// answerLife is how long a Region's answer stands before the picker asks again. A denied call can set off an organisation's alarms.
var answerLife = map[aws.RegionStatus]time.Duration{
	aws.RegionInUse: time.Minute, aws.RegionIdle: time.Minute, aws.RegionDenied: time.Hour, aws.RegionNotEnabled: time.Hour,
}

// signedIn is what the picker keeps of some profiles: their sign-in, and what their Regions have answered. It is safe for concurrent use.
type signedIn struct {
	mu      sync.Mutex
	config  aws.Config
	failed  bool // the last switch with it did, so the next signs in afresh
	answers map[answerKey]regionAnswer
	asking  chan struct{} // closed, and then nil, when the survey under way ends
	err     error         // of the last survey
}

type answerKey struct{ profile, region string }

type regionAnswer struct {
	aws.RegionUse
	at time.Time
}

func (a *signedIn) keep(c aws.Config) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.config, a.failed = c, false
}

// signIn returns c signed in with credentials that work, and with the Regions that are not to be asked again.
func (a *signedIn) signIn(ctx context.Context, c aws.Config) (aws.Config, error) {
	if slices.Contains(c.Regions, aws.AllRegions) {
		a.awaitDenials(ctx)
	}
	a.mu.Lock()
	if c.Surveyed = a.standing().With(aws.RegionDenied, aws.RegionNotEnabled); !a.failed {
		c = c.SignedInAs(ctx, a.config)
	}
	a.mu.Unlock()
	c, err := aws.SignIn(ctx, c)
	if err == nil {
		err = c.Verify(ctx)
	}
	if err == nil {
		a.keep(c)
		return c, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.failed = a.failed || ctx.Err() == nil
	return c, err
}

// awaitDenials gives a survey that is under way the time for all but silent Regions to answer.
func (a *signedIn) awaitDenials(ctx context.Context) {
	const usualAnswer = 2 * time.Second
	a.mu.Lock()
	asking := a.asking
	a.mu.Unlock()
	if asking == nil {
		return
	}
	select {
	case <-asking:
	case <-ctx.Done():
	case <-time.After(usualAnswer):
	}
}

// standing needs the lock.
func (a *signedIn) standing() (uses aws.Survey) {
	for _, answer := range a.answers {
		if time.Since(answer.at) < answerLife[answer.Status] {
			uses = append(uses, answer.RegionUse)
		}
	}
	return uses
}

// survey starts to ask the Regions whose answers no longer stand. It goes on after the picker closes, or a denial would be asked for again.
func (a *signedIn) survey(ctx context.Context) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.asking != nil {
		return
	}
	c := a.config
	c.Surveyed, a.asking, a.err = a.standing(), make(chan struct{}), nil
	if a.answers == nil {
		a.answers = map[answerKey]regionAnswer{}
	}
	go func() {
		_, err := aws.SurveyRegions(ctx, c, func(u aws.RegionUse) {
			a.mu.Lock()
			defer a.mu.Unlock()
			if !slices.Contains(c.Surveyed, u) {
				a.answers[answerKey{u.Profile, u.Target.Region}] = regionAnswer{u, time.Now()}
			}
		})
		a.mu.Lock()
		defer a.mu.Unlock()
		close(a.asking)
		a.asking, a.err = nil, err
	}()
}

// regionsSoFar is how far a survey has got.
type regionsSoFar struct {
	uses   aws.Survey // one for each Region, the most pressing first; the status is zero until it answers
	now    time.Time  // by AWS's clock
	asking bool
	err    error
}

func (a *signedIn) regions() regionsSoFar {
	a.mu.Lock()
	defer a.mu.Unlock()
	found := regionsSoFar{now: a.config.Now(), asking: a.asking != nil, err: a.err}
	for _, region := range a.config.RegionsToSurvey() {
		use := aws.RegionUse{Target: model.Target{Region: region}}
		for key, answer := range a.answers {
			if key.region == region && (use.Status == 0 || morePressing(answer.RegionUse, use) < 0) {
				use = answer.RegionUse
			}
		}
		found.uses = append(found.uses, use)
	}
	slices.SortFunc(found.uses, morePressing)
	return found
}

// morePressing puts a Region that may be in use before one that is known not to be, so that one profile's idleness hides nothing of another's.
func morePressing(a, b aws.RegionUse) int {
	rank := func(u aws.RegionUse) int {
		return slices.Index([]aws.RegionStatus{aws.RegionInUse, aws.RegionFailed, aws.RegionDenied, 0, aws.RegionIdle, aws.RegionNotEnabled}, u.Status)
	}
	return cmp.Or(rank(a)-rank(b), a.Compare(b), cmp.Compare(a.Profile, b.Profile))
}
