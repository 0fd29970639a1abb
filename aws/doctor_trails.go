package aws

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"

	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/session"
)

const trailsAction, selectorsAction = "cloudtrail:DescribeTrails", "cloudtrail:GetEventSelectors"

// trailsAdd is what the search for trails adds to doctor.
const trailsAdd = "a search for your trail's log group and S3 bucket"

// trailSurvey is the trails that record a Region.
type trailSurvey struct {
	names   []string
	sources []Source          // their log groups and buckets
	lacks   map[Source]string // what a source's trail is set to leave out
}

func (t trailSurvey) summary() string {
	if len(t.names) == 0 {
		return "No trail records this Region. The logs, s3, sqs and athena sources need one."
	}
	return "Found " + strings.Join(t.names, ", ") + "."
}

func findTrails(ctx context.Context, s *session.Session) (trailSurvey, error) {
	client := cloudtrail.NewFromConfig(s.In(""))
	var trails []types.Trail
	err := link.Quiet(s, link.ProbeTimeout).Do(ctx, session.Request{Action: trailsAction, Send: func(ctx context.Context) error {
		out, err := client.DescribeTrails(ctx, &cloudtrail.DescribeTrailsInput{IncludeShadowTrails: new(true)})
		if err == nil {
			trails = out.TrailList
		}
		return err
	}})
	survey := trailSurvey{lacks: map[Source]string{}}
	for _, t := range trails {
		survey.names = append(survey.names, sdk.ToString(t.Name))
		lack := leftOutBy(ctx, s, client, t)
		for _, source := range destinations(s, t) {
			// Trails may share a bucket, and one that logs everything is enough.
			if !slices.Contains(survey.sources, source) || lack == "" {
				survey.lacks[source] = lack
			}
			survey.sources = append(survey.sources, source)
		}
	}
	return survey, err
}

// destinations returns a trail's log group and bucket.
func destinations(s *session.Session, t types.Trail) (sources []Source) {
	if group, err := ParseSource("logs:" + strings.TrimSuffix(sdk.ToString(t.CloudWatchLogsLogGroupArn), ":*")); err == nil {
		if at := group.resource(); at.Region == s.Region && at.Account == s.KnownAccount() {
			group.Name = at.Name
		}
		sources = append(sources, group)
	}
	if name := sdk.ToString(t.S3BucketName); name != "" {
		if prefix := strings.Trim(sdk.ToString(t.S3KeyPrefix), "/"); prefix != "" {
			name += "/" + prefix
		}
		sources = append(sources, Source{S3, name + "/AWSLogs/"})
	}
	return sources
}

// leftOutBy says which management events a trail is set not to log. It is empty if there are none, or if
// the selectors cannot be read: the trail's records then have to tell.
func leftOutBy(ctx context.Context, s *session.Session, client *cloudtrail.Client, t types.Trail) string {
	if !sdk.ToBool(t.HasCustomEventSelectors) {
		return ""
	}
	var out *cloudtrail.GetEventSelectorsOutput
	if err := link.Quiet(s, link.ProbeTimeout).Do(ctx, session.Request{Action: selectorsAction, Send: func(ctx context.Context) (err error) {
		out, err = client.GetEventSelectors(ctx, &cloudtrail.GetEventSelectorsInput{TrailName: link.Optional(cmp.Or(sdk.ToString(t.TrailARN), sdk.ToString(t.Name)))})
		return err
	}}); err != nil || len(out.EventSelectors)+len(out.AdvancedEventSelectors) == 0 {
		return ""
	}
	switch reads, writes := selects(out, true), selects(out, false); {
	case reads && writes:
		return ""
	case writes:
		return "Its trail logs only writes, so it cannot show the read buckets."
	case reads:
		return "Its trail logs only reads, so it cannot show RunTask or any other write."
	}
	return "Its trail logs no management events, so it has none of ECS's calls."
}

// selects reports whether a trail's selectors pass the management events that read, or those that write.
func selects(selectors *cloudtrail.GetEventSelectorsOutput, reads bool) bool {
	excluding := types.ReadWriteTypeReadOnly
	if reads {
		excluding = types.ReadWriteTypeWriteOnly
	}
	values := map[string]string{"eventCategory": "Management", "readOnly": strconv.FormatBool(reads)}
	excludes := func(field types.AdvancedFieldSelector) bool {
		value, known := values[sdk.ToString(field.Field)]
		return known && !slices.Contains(field.Equals, value)
	}
	return slices.ContainsFunc(selectors.EventSelectors, func(s types.EventSelector) bool {
		return s.ReadWriteType != excluding && (s.IncludeManagementEvents == nil || *s.IncludeManagementEvents)
	}) || slices.ContainsFunc(selectors.AdvancedEventSelectors, func(s types.AdvancedEventSelector) bool {
		return !slices.ContainsFunc(s.FieldSelectors, excludes)
	})
}
