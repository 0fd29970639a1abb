package aws

import (
	"context"
	"slices"

	"github.com/headroom/headroom/aws/internal/cloudtrail"
	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/internal/lists"
)

// mostRegionsNamed is how many Regions the best command lists before it says --region all.
const mostRegionsNamed = 3

// probed is what a survey's look-up shows of the cloudtrail source, so that doctor need not make another.
type probed struct {
	found source.Finding
	err   error
}

// surveyForDoctor looks in every Region. If all were asked for, or none is set, it also moves c to those in which ECS is in use.
func (c Config) surveyForDoctor(ctx context.Context) (moved Config, d Diagnosis) {
	if !c.remote() {
		return c, d
	}
	span := c.spanToSurvey()
	profiles := c.surveyProfiles(ctx, span, nil)
	c.probed = map[*conn.Session]probed{}
	for _, p := range profiles {
		for _, v := range p.visits {
			if v.Status != RegionFailed {
				c.probed[v.session] = probed{cloudtrail.FindingOf(v.Latest, span.To), v.err}
			}
		}
		if p.err == nil { // otherwise the checks say what is wrong with the credentials
			d.Regions, d.DoubtsOptIn = append(d.Regions, p.uses()...), d.DoubtsOptIn || p.doubtsOptIn(ctx)
		}
	}
	if !c.wantsAllRegions() && (len(d.Regions) == 0 || !c.lacksRegions()) {
		return c, d
	}
	for i, p := range profiles { // trying each source where nothing answers would only take time
		profiles[i].visits = slices.DeleteFunc(p.visits, func(v visit) bool {
			return v.Status == RegionFailed && !slices.Contains(c.Regions, v.Target.Region)
		})
	}
	return c.movedTo(profiles), d
}

// doubtsOptIn reports whether the Regions that seem not to be enabled may only have refused the kind of token.
func (p profileSurvey) doubtsOptIn(ctx context.Context) bool {
	uses := Survey(p.uses())
	return len(uses.With(RegionNotEnabled)) > 0 && !slices.ContainsFunc(uses.With(RegionInUse, RegionIdle, RegionDenied).Regions(), conn.IsOptIn) &&
		p.home.MayHaveGlobalToken(ctx)
}

// lacksRegions reports whether no Region is set for any profile.
func (c Config) lacksRegions() bool {
	return !slices.ContainsFunc(c.sessions, func(s *conn.Session) bool { return s.Region != "" })
}

// widen returns the Regions and sources of a command that watches all that is in use, from the sources that were chosen for c's own Regions.
func (c Config) widen(chosen []Source, survey Survey) (regions []string, sources []Source) {
	inUse := survey.With(RegionInUse)
	unexamined := slices.ContainsFunc(inUse, func(u RegionUse) bool { return !slices.Contains(c.Targets(), u.Target) })
	noneSet := slices.ContainsFunc(c.found.homes, func(s *conn.Session) bool { return s.Region == "" })
	if unexamined && len(chosen) == 0 {
		chosen = defaultSources
	} else if unexamined && !slices.Contains(chosen, Source{Kind: CloudTrail}) {
		chosen = slices.Insert(chosen, 0, Source{Kind: CloudTrail}) // nothing says that the others cover those Regions
	}
	if c.wantsAllRegions() || !unexamined && !noneSet {
		return c.Regions, chosen
	}
	// Naming the Regions spares each run the look-ups that are denied. But every profile would be read in each of them,
	// and a log group would be looked for there.
	named := lists.Distinct(slices.Concat(c.Regions, inUse.Regions()))
	if len(inUse) == 0 || len(named) > mostRegionsNamed || len(lists.Distinct(c.Profiles)) > 1 ||
		slices.ContainsFunc(chosen, func(s Source) bool { return !s.kind().perAccount }) {
		return append(slices.Clip(c.Regions), AllRegions), chosen
	}
	return named, chosen
}
