package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
)

// AllRegions stands, among a Config's Regions, for every enabled Region in which ECS is in use. See [FindRegions].
const AllRegions = "all"

// NamedRegions returns a list of Regions without [AllRegions] or repeats.
func NamedRegions(regions []string) []string {
	return slices.DeleteFunc(lists.Distinct(regions), func(region string) bool { return region == AllRegions })
}

// RegionFilter returns the Regions to which a list narrows a source of many, or none if it leaves that whole.
func RegionFilter(regions []string) []string {
	if slices.Contains(regions, AllRegions) {
		return nil
	}
	return lists.Distinct(regions)
}

func (c Config) wantsAllRegions() bool { return slices.Contains(c.Regions, AllRegions) }

// foundRegions is what [FindRegions] adds to a sign-in.
type foundRegions struct {
	done bool
	// homes are the sessions of the sign-in itself. A resource that is named without its Region is there, even if ECS is not.
	homes []*conn.Session
	// inUse are the sessions of the Regions that have ECS calls, or may have, and idle those of the Regions that had none.
	inUse, idle []*conn.Session
	unchecked   Survey
	warnings    []string
}

// FindRegions moves a signed-in Config that has [AllRegions] to the Regions that have ECS calls in its window, or that did not answer.
// A profile with no such Region keeps one, to show that it is idle. Regions that are denied are left out: see [Config.RegionWarnings].
// It fails if no Region could be checked, unless a source of many Regions can stand in. It leaves any other Config as it is.
func FindRegions(ctx context.Context, c Config) (Config, error) {
	if !c.wantsAllRegions() || !c.remote() || c.found.done {
		return c, nil
	}
	c = c.withWindow()
	span := c.spanToSurvey()
	if c.readsATrail() && !slices.Contains(c.sources(), Source{Kind: CloudTrail}) {
		span.From = c.Window.From // a trail cannot show that a Region with only earlier calls is idle now
	}
	profiles := c.surveyProfiles(ctx, span, nil)
	if err := ctx.Err(); err != nil {
		return c, err
	}
	if !c.readsATrail() && !slices.ContainsFunc(profiles, func(p profileSurvey) bool { return p.blindness() == nil }) {
		return c, fmt.Errorf("--region all could check no Region: %w", profiles[0].blindness())
	}
	c = c.movedTo(profiles)
	for _, p := range profiles {
		c.found.warnings = append(c.found.warnings, c.warningsOf(p, len(profiles) > 1)...)
	}
	return c, nil
}

// readsATrail reports whether a source can have the calls of many Regions.
func (c Config) readsATrail() bool {
	return slices.ContainsFunc(c.sources(), func(s Source) bool { return !s.kind().perAccount && !s.kind().local && s.mayHoldCalls() })
}

// movedTo returns c with the sessions that surveys call for.
func (c Config) movedTo(profiles []profileSurvey) Config {
	c.found, c.sessions = foundRegions{done: true, homes: slices.Clone(c.sessions)}, nil
	for _, p := range profiles {
		var watched []*conn.Session
		for _, v := range p.visits {
			switch {
			case v.Status == RegionInUse, v.Status == RegionFailed && p.blindness() == nil:
				c.found.inUse, watched = append(c.found.inUse, v.session), append(watched, v.session)
			case slices.Contains(c.Regions, v.Target.Region):
				watched = append(watched, v.session)
			case v.Status == RegionIdle:
				c.found.idle = append(c.found.idle, v.session)
			case v.Status != RegionNotEnabled:
				c.found.unchecked = append(c.found.unchecked, v.RegionUse)
			}
			if v.Status == RegionDenied && p.blindness() == nil { // it is the Region that is denied, and not just the look-up
				c.found.homes = slices.DeleteFunc(c.found.homes, func(s *conn.Session) bool { return s == v.session })
			}
		}
		if len(watched) == 0 {
			watched = []*conn.Session{p.standIn()}
			c.found.idle = slices.DeleteFunc(c.found.idle, func(s *conn.Session) bool { return s == watched[0] })
		}
		c.sessions = append(c.sessions, watched...)
	}
	return c
}

// standIn returns the session to watch if no Region has ECS calls: that of the sign-in, unless only other Regions answered.
func (p profileSurvey) standIn() *conn.Session {
	home := p.home
	if home.Region == "" {
		home = home.Elsewhere(home.In("").Region)
	}
	idle := slices.DeleteFunc(slices.Clone(p.visits), func(v visit) bool { return v.Status != RegionIdle })
	if len(idle) == 0 {
		return home
	}
	return idle[max(0, slices.IndexFunc(idle, func(v visit) bool { return v.Target.Region == home.Region }))].session
}

// blindness says why a survey learned nothing of where ECS is in use, and cannot hope to by watching. It is nil if that is not so.
func (p profileSurvey) blindness() error {
	has := func(statuses ...RegionStatus) bool {
		return slices.ContainsFunc(p.visits, func(v visit) bool { return slices.Contains(statuses, v.Status) })
	}
	switch {
	case has(RegionInUse, RegionIdle), has(RegionDenied) && has(RegionFailed):
		return nil
	case p.err != nil || len(p.visits) == 0:
		return cmp.Or(p.err, ErrNoRegion)
	}
	first := p.visits[max(0, slices.IndexFunc(p.visits, func(v visit) bool { return v.session == p.home }))]
	if errors.Is(first.err, context.DeadlineExceeded) {
		return errors.New("CloudTrail did not answer in time. Check your network or proxy")
	}
	return cmp.Or(first.err, errors.New(first.Summary(time.Time{})))
}

// warningsOf says what a run on the Regions that were found cannot show of a profile.
func (c Config) warningsOf(p profileSurvey, nameProfile bool) (warnings []string) {
	whose := ""
	if nameProfile {
		whose = " for profile " + p.home.Profile
	}
	if err := p.blindness(); err != nil {
		return []string{fmt.Sprintf("No Region could be checked%s, so one that uses ECS may be missing. %s", whose, fault.Sentence(err.Error()))}
	}
	own := slices.DeleteFunc(slices.Clone(c.found.unchecked), func(u RegionUse) bool { return u.Profile != p.home.Profile })
	for _, group := range own.ByReason() {
		warnings = append(warnings, fmt.Sprintf("%s unchecked%s (%s): %s.", countIs(len(group)), whose, group[0].Detail, strings.Join(group.Regions(), ", ")))
		if c.readsATrail() {
			warnings[len(warnings)-1] += " Only the calls that your sources have from there are shown."
		}
	}
	return warnings
}

func countIs(regions int) string {
	if regions == 1 {
		return "1 Region is"
	}
	return words.Count(regions, "Region") + " are"
}

// RegionWarnings name the Regions that [FindRegions] left out without learning whether ECS is in use there. The feeds do not send them.
func (c Config) RegionWarnings() []string { return c.found.warnings }

// RegionNote is what to add to a verdict that finds no trouble, about the Regions for which it does not speak. It may be empty.
func (c Config) RegionNote(idle bool) string {
	var notes []string
	switch {
	case !idle || c.uses(func(k sourceKind) bool { return !k.perAccount }):
	case len(c.Regions) == 0:
		notes = []string{"Only the default Region was read. To look in the others, pass --region all or run `headroom doctor`."}
	case c.wantsAllRegions() && len(c.found.inUse) == 0:
		notes = []string{"No Region that was checked has ECS calls."}
	}
	if n := len(c.found.unchecked); n > 0 {
		notes = append(notes, countIs(n)+" unchecked.")
	}
	return strings.Join(notes, " ")
}
