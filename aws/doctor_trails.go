package aws

import (
	"context"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/internal/cloudtrail"
	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/model"
)

// trailsAdd is what the search for trails adds to doctor.
const trailsAdd = "a search for your trail's log group and S3 bucket"

// trailSurvey is the trails that record a Region.
type trailSurvey struct {
	names   []string
	sources []Source          // their log groups and S3 buckets
	lacks   map[Source]string // what a source's trail is set to leave out
}

func (t trailSurvey) summary() string {
	switch len(t.names) {
	case 0:
		return "No trail records this Region. You need one only for the logs, s3, sqs and athena sources."
	case 1:
		return "The trail " + t.names[0] + " records this Region."
	}
	return "These trails record this Region: " + strings.Join(t.names, ", ") + "."
}

func findTrails(ctx context.Context, s *conn.Session) (trailSurvey, error) {
	trails, err := cloudtrail.FindTrails(ctx, s)
	survey := trailSurvey{lacks: map[Source]string{}}
	for _, t := range trails {
		survey.names = append(survey.names, t.Name)
		for _, src := range destinations(s.Target(), t) {
			// Trails may share an S3 bucket, and one that logs everything is enough.
			if !slices.Contains(survey.sources, src) || t.Lacks == "" {
				survey.lacks[src] = t.Lacks
			}
			survey.sources = append(survey.sources, src)
		}
	}
	return survey, err
}

// destinations returns a trail's log group and S3 bucket, as they are named from an account and Region.
func destinations(from model.Target, t cloudtrail.Trail) (sources []Source) {
	if group, err := ParseSource("logs:" + t.LogGroupARN); err == nil {
		if at := group.resource(); at.Region == from.Region && at.Account == from.Account {
			group.Name = at.Name
		}
		sources = append(sources, group)
	}
	if t.S3Prefix != "" {
		sources = append(sources, Source{S3, t.S3Prefix})
	}
	return sources
}
