package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/screen"
)

// startChoice leads back to what the command line named.
const startChoice = "start"

// The menu's groups. The Regions that matter come before the profiles, so that a small screen shows both.
const (
	regionsGroup      = "Regions"
	profilesGroup     = "Profiles"
	otherRegionsGroup = "Other Regions"
)

// placeMenu is what one menu is made from.
type placeMenu struct {
	given, home, here place
	showing           bool // a run is on screen
	profiles          []aws.Profile
	regions           regionsSoFar
	privacy           model.Privacy
	switchTo          func(context.Context, place) error
}

// Menu implements [ui.Picker].
func (p *placePicker) Menu(typed string) screen.Menu {
	subject := p.Current()
	p.mu.Lock()
	m := placeMenu{given: p.given, home: p.home, here: p.here, showing: subject.Engine != nil, profiles: p.profiles, privacy: subject.View.Privacy, switchTo: p.switchTo}
	p.mu.Unlock()
	m.regions = p.account(m.here).regions()
	first, others := m.regionChoices(typed)
	menu := screen.Menu{
		Title: "Pick a Region or a profile", Example: "type a Region, a profile, or both",
		Choices: slices.Concat(first, m.profileChoices(), others, m.pairChoices(typed)),
		Notes:   slices.Concat(m.notes(), p.sourceNotes(m)),
	}
	if m.regions.err != nil {
		menu.Problem = "The Regions could not be checked: " + m.regions.err.Error()
	}
	if typed != "" {
		menu.NoMatch = "No Region or profile matches" + suggest.Hint(typed, lists.Map(menu.Choices, func(c screen.Choice) string { return c.Name })) + "."
	}
	return menu
}

func (m placeMenu) leadingTo(to place, c screen.Choice) screen.Choice {
	c.Open = func(ctx context.Context) error { return m.switchTo(ctx, to) }
	return c
}

// regionChoices leaves out the Regions that are not enabled. Any that is typed in full has a row, since AWS adds Regions.
func (m placeMenu) regionChoices(typed string) (first, others []screen.Choice) {
	uses := m.regions.uses
	named, err := config.ParseRegion(typed)
	if err == nil && !slices.ContainsFunc(uses, func(u aws.RegionUse) bool { return u.Target.Region == named }) {
		uses = append(slices.Clip(uses), aws.RegionUse{Target: model.Target{Region: named}, Status: aws.RegionFailed, Detail: "not a known Region of this partition"})
	}
	for _, u := range uses {
		region := u.Target.Region
		c := m.leadingTo(m.here.in(region), screen.Choice{Group: regionsGroup, Name: region, Current: m.showing && slices.Contains(m.here.regions, region)})
		switch c.Status, c.About = m.activity(u); {
		case c.Current || u.Status == aws.RegionInUse:
			first = append(first, c)
		case u.Status != aws.RegionNotEnabled || region == named:
			c.Group = otherRegionsGroup
			others = append(others, c)
		}
	}
	first = append(first, m.leadingTo(m.here.in(aws.AllRegions),
		screen.Choice{Group: regionsGroup, Name: aws.AllRegions, About: "every Region in which ECS is in use", Current: m.showing && slices.Contains(m.here.regions, aws.AllRegions)}))
	if m.showing && !m.here.is(m.home) {
		first = append(first, m.leadingTo(m.home, screen.Choice{Group: regionsGroup, Name: startChoice, About: "back to " + m.describe(m.home)}))
	}
	return first, others
}

// activity is never green: one look-up cannot show that a Region is well.
func (m placeMenu) activity(u aws.RegionUse) (_ present.Status, about string) {
	switch {
	case u.Throttled > 0:
		return present.StateStatus(model.StateThrottled), u.Summary(m.regions.now)
	case u.Status == aws.RegionInUse:
		return present.Status{Like: model.StateOK, Word: "in use", Tone: present.Plain}, u.Summary(m.regions.now)
	case u.Status == aws.RegionIdle:
		return present.StateStatus(model.StateIdle), "no ECS calls in the last day"
	case u.Status == aws.RegionNotEnabled:
		return present.Status{Like: model.StateIdle, Word: "not enabled", Tone: present.Muted}, ""
	case u.Status == 0 && m.regions.asking:
		return present.Status{Word: "checking", Tone: present.Muted}, ""
	}
	return present.Status{Word: "unchecked", Tone: present.Warning}, u.Detail
}

// profileChoices each lead to the profile's own Region, or else to those on screen.
func (m placeMenu) profileChoices() (choices []screen.Choice) {
	profiles := m.profiles
	if slices.Contains(m.given.profiles, "") {
		profiles = slices.Insert(slices.Clone(profiles), 0, aws.Profile{})
	}
	for _, profile := range profiles {
		to := place{profiles: []string{profile.Name}, regions: m.here.regions}
		if profile.Region != "" && !to.sameProfiles(m.here) {
			to = to.in(profile.Region)
		}
		about := []string{regionsOf(to), profile.Account}
		if profile.Name == "" {
			about[1] = "credentials from the environment"
		}
		choices = append(choices, m.leadingTo(to, screen.Choice{
			Group: profilesGroup, Name: m.profileName(profile.Name), Typed: profile.Name,
			About: joinParts(about...), Current: slices.Contains(m.here.profiles, profile.Name),
		}))
	}
	return choices
}

// pairChoices are the Regions of a profile whose whole name has been typed, with more after it.
func (m placeMenu) pairChoices(typed string) (choices []screen.Choice) {
	space := strings.LastIndex(typed, " ")
	name := typed[:max(space, 0)]
	if !slices.ContainsFunc(m.profiles, func(p aws.Profile) bool { return p.Name == name }) {
		return nil
	}
	regions := append(quotas.KnownRegions(), aws.AllRegions)
	if named, err := config.ParseRegion(typed[space+1:]); err == nil {
		regions = append(regions, named)
	}
	for _, region := range slices.Compact(slices.Sorted(slices.Values(regions))) {
		choices = append(choices, m.leadingTo(place{profiles: []string{name}}.in(region),
			screen.Choice{Group: "Profile and Region", Name: m.profileName(name) + " " + region, Typed: name + " " + region}))
	}
	return choices
}

func (m placeMenu) profileName(name string) string {
	return cmp.Or(m.privacy.Profile(name), "(no profile)")
}

func regionsOf(p place) string {
	if slices.Contains(p.regions, aws.AllRegions) {
		return "all Regions"
	}
	return strings.Join(p.regions, ", ")
}

func (m placeMenu) describe(p place) string {
	return joinParts(strings.Join(lists.Map(p.profiles, m.privacy.Profile), ", "), regionsOf(p))
}

func joinParts(parts ...string) string {
	return strings.Join(lists.NonEmpty(parts...), " · ")
}

// notes sum up the Regions, most of which are out of view.
func (m placeMenu) notes() (notes []string) {
	if !m.showing {
		notes = append(notes, "No Region is set. Pick one, or run `headroom demo` to try headroom without AWS.")
	}
	if m.regions.err != nil {
		return notes
	}
	count := map[aws.RegionStatus]int{}
	for _, u := range m.regions.uses {
		count[u.Status]++
	}
	var parts []string
	for _, part := range []struct {
		regions int
		are     string
	}{
		{count[aws.RegionInUse], "with ECS in use"}, {count[aws.RegionIdle], "idle"},
		{count[aws.RegionDenied] + count[aws.RegionFailed], "unchecked"}, {count[0], "yet to answer"},
	} {
		if part.regions > 0 {
			parts = append(parts, fmt.Sprint(part.regions, " ", part.are))
		}
	}
	whose := ""
	if names := m.describe(place{profiles: m.here.profiles}); names != "" {
		whose = " of " + names
	}
	return append(notes, "Regions"+whose+": "+strings.Join(parts, ", ")+".")
}

// sourceNotes say what leaving home does to the sources that were named.
func (p *placePicker) sourceNotes(m placeMenu) (notes []string) {
	_, left := aws.Portable(p.sources.config.Sources, true)
	if len(left) == 0 || !m.showing || !m.here.is(m.home) {
		return nil
	}
	note := "Elsewhere, headroom reads CloudTrail and CloudWatch in place of " + sourceList(left) + "."
	if slices.ContainsFunc(left, func(s aws.Source) bool { return s.Kind == aws.SQS }) {
		note += " New messages wait in the queue."
		if p.sources.history == nil && p.sources.record.path == "" {
			note += " Those already read are kept nowhere, because of --no-history."
		}
	}
	return []string{note}
}
