package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui"
)

// place is what a live console watches.
type place struct {
	profiles []string // "" stands for credentials that come from no profile
	regions  []string // as --region takes them
}

func (p place) sameProfiles(other place) bool { return slices.Equal(p.profiles, other.profiles) }

func (p place) is(other place) bool {
	return p.sameProfiles(other) && slices.Equal(p.regions, other.regions)
}

// in returns the same profiles in one Region, or in all.
func (p place) in(region string) place { return place{p.profiles, []string{region}} }

type openLive func(context.Context, settings, liveSources) (consoleRun, error)

// placePicker offers the profiles and Regions, and moves a live console among them.
type placePicker struct {
	*stage
	sources liveSources // as the command line gave them
	open    openLive

	given place // by the command line and the environment

	mu       sync.Mutex
	profiles []aws.Profile
	// home is the first place that was shown, for which the sources were named.
	home, here place
	accounts   map[string]*signedIn // by profiles, so that going back asks for no MFA code and repeats no denied call
}

// withPlaces gives use a picker whose stage has what the settings name, or nothing if they name no Region.
func withPlaces(ctx context.Context, env environment, s settings, sources liveSources, open openLive, use func(*placePicker) error) error {
	profiles, standard := aws.Profiles()
	s.masks.profiles = slices.Concat(s.masks.profiles, lists.Map(profiles, func(p aws.Profile) string { return p.Name }))
	given := place{lists.Distinct(s.config.Profiles), lists.Distinct(s.config.Regions)}
	if len(given.profiles) == 0 {
		given.profiles = []string{standard}
	}
	return onStage(ctx, env, s, func(stage *stage) error {
		p := &placePicker{stage: stage, sources: sources, open: open, given: given, profiles: profiles, accounts: map[string]*signedIn{}}
		if err := p.start(ctx); err != nil && !errors.Is(err, aws.ErrNoRegion) {
			return err
		}
		return use(p)
	})
}

func (p *placePicker) start(ctx context.Context) error {
	stopProgress := p.env.stderr.showWait(connecting)
	c, err := aws.SignIn(ctx, p.sources.config)
	if stopProgress(); err != nil {
		return err
	}
	if len(p.given.regions) == 0 {
		defaults := lists.Distinct(lists.Map(c.Targets(), func(t model.Target) string { return t.Region }))
		p.given.regions = lists.NonEmpty(defaults...)
	}
	p.home, p.here = p.given, p.given
	p.account(p.given).keep(c)
	return p.watch(ctx, p.given, p.settings, c, nil)
}

func (p *placePicker) account(of place) *signedIn {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := strings.Join(of.profiles, "\n")
	if p.accounts[key] == nil {
		p.accounts[key] = &signedIn{}
	}
	return p.accounts[key]
}

func (p *placePicker) places() (home, here place) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.home, p.here
}

// Opened looks for ECS in the Regions of the present profiles. It also rereads the profiles, unless the names of new ones would go unmasked.
func (p *placePicker) Opened() {
	_, here := p.places()
	p.account(here).survey(p.ctx)
	if !p.settings.config.Redact {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.profiles, _ = aws.Profiles()
	}
}

// switchTo leaves the present run as it is if it fails. With nothing on screen, a place with no Region is only signed in to.
func (p *placePicker) switchTo(ctx context.Context, to place) error {
	home, here := p.places()
	showing := p.Current().Engine != nil
	if !showing {
		home = to
	}
	if err := checkPlace(to); err != nil || (showing && to.is(here)) {
		return err
	}
	if showing && len(to.regions) == 0 && !to.is(home) {
		return errors.New("the profile has no Region. Type its name, a space, and the Region")
	}
	s, c, left := p.settingsFor(to, home)
	c, err := p.account(to).signIn(ctx, c)
	if err == nil && (len(to.regions) > 0 || showing) {
		err = p.watch(ctx, to, s, c, left)
	}
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.home, p.here = home, to
	}
	return err
}

func checkPlace(p place) error {
	for _, region := range aws.NamedRegions(p.regions) {
		if err := config.CheckRegion(region); err != nil {
			return fmt.Errorf("in your AWS settings, %w", err)
		}
	}
	return nil
}

// settingsFor returns what a command line for a place would give, and the named sources that are not read there.
func (p *placePicker) settingsFor(to, home place) (s settings, c aws.Config, left []aws.Source) {
	s, c = p.settings, p.sources.config
	if !to.sameProfiles(p.given) {
		s.config.Profiles = to.profiles
	}
	if !to.is(p.given) {
		s.config.Regions = to.regions
	}
	if !to.is(home) {
		c.Sources, left = aws.Portable(c.Sources, to.sameProfiles(home))
	}
	c.Profiles, c.Regions, c.Mask = s.config.Profiles, s.config.Regions, s.masks.screen().Text
	return s, c, left
}

// watch puts a signed-in place on the stage.
func (p *placePicker) watch(ctx context.Context, at place, s settings, c aws.Config, left []aws.Source) error {
	var notices noticeBoard
	if len(left) > 0 {
		notices.pin("This view does not read " + sourceList(left) + ". Type :" + startChoice + " to go back.")
	}
	sources := p.sources
	sources.config = c
	sources.config.Notice = func(text string) {
		notices.pin(text)
		p.env.stderr.tell(text)
	}
	return p.show(ctx, func(ctx context.Context) (consoleRun, error) {
		run, err := p.open(ctx, s, sources)
		run.opts.Notices, run.opts.Picks = notices.all, ui.Places
		if len(at.profiles) == 1 {
			run.opts.Profile = s.masks.screen().Profile(at.profiles[0])
		}
		return run, err
	})
}

// sourceList names only their kinds, since a queue's URL would fill a row.
func sourceList(sources []aws.Source) string {
	kinds := lists.Distinct(lists.Map(sources, func(s aws.Source) string { return string(s.Kind) }))
	if len(sources) == 1 {
		return "the " + kinds[0] + " source"
	}
	return "the " + strings.Join(kinds, " and ") + " sources"
}
