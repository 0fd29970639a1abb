package aws

import (
	"context"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/internal/cloudtrail"
	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/model"
)

// findTrails adds the log groups and S3 buckets of the trails that record a Region.
func (Config) findTrails(ctx context.Context, s *conn.Session, d *discovery) (summary string, err error) {
	trails, err := cloudtrail.FindTrails(ctx, s)
	var names []string
	for _, t := range trails {
		names = append(names, t.Name)
		for _, src := range destinations(s.Target(), t) {
			// Trails may share an S3 bucket, and one that logs everything is enough.
			if !slices.Contains(d.sources, src) || t.Lacks == "" {
				d.lacks[src] = t.Lacks
			}
			d.sources = append(d.sources, src)
		}
	}
	switch len(names) {
	case 0:
		return "No trail records this Region. You need one only for the s3, sqs and athena sources, and for most log groups.", err
	case 1:
		return "The trail " + names[0] + " records this Region.", err
	}
	return "These trails record this Region: " + strings.Join(names, ", ") + ".", err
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
