package cloudtrail

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/source"
)

const trailsAction, selectorsAction = "cloudtrail:DescribeTrails", "cloudtrail:GetEventSelectors"

// Trail is one that records a session's Region.
type Trail struct {
	Name string
	// LogGroupARN and S3Prefix, which is BUCKET/PREFIX, are where it delivers. Either may be empty.
	LogGroupARN, S3Prefix string
	// Lacks says which of ECS's calls it is set to leave out, if any.
	Lacks string
}

// FindTrails returns the trails that record the session's Region.
func FindTrails(ctx context.Context, s *conn.Session) (trails []Trail, err error) {
	client := cloudtrail.NewFromConfig(s.In(""))
	out, err := conn.Fetch(ctx, conn.Quick(s), conn.Request{Action: trailsAction}, func(ctx context.Context) (*cloudtrail.DescribeTrailsOutput, error) {
		return client.DescribeTrails(ctx, &cloudtrail.DescribeTrailsInput{IncludeShadowTrails: new(true)})
	})
	if err != nil {
		return nil, err
	}
	for _, t := range out.TrailList {
		trails = append(trails, Trail{
			Name: sdk.ToString(t.Name), LogGroupARN: strings.TrimSuffix(sdk.ToString(t.CloudWatchLogsLogGroupArn), ":*"),
			S3Prefix: s3Prefix(t), Lacks: leftOutBy(ctx, s, client, t),
		})
	}
	return trails, nil
}

// PermitSearch returns the IAM statement that [FindTrails] takes.
func PermitSearch() source.Statement {
	return source.Allow("FindTrails", source.Everything, trailsAction, selectorsAction)
}

func s3Prefix(t types.Trail) string {
	name := sdk.ToString(t.S3BucketName)
	if name == "" {
		return ""
	}
	if prefix := strings.Trim(sdk.ToString(t.S3KeyPrefix), "/"); prefix != "" {
		name += "/" + prefix
	}
	return name + "/AWSLogs/"
}

// leftOutBy says which management events a trail is set not to log. It is empty if there are none, or if
// the selectors cannot be read: the trail's records then have to tell.
func leftOutBy(ctx context.Context, s *conn.Session, client *cloudtrail.Client, t types.Trail) string {
	if !sdk.ToBool(t.HasCustomEventSelectors) {
		return ""
	}
	var out *cloudtrail.GetEventSelectorsOutput
	if err := conn.Quick(s).Do(ctx, conn.Request{Action: selectorsAction, Send: func(ctx context.Context) (err error) {
		out, err = client.GetEventSelectors(ctx, &cloudtrail.GetEventSelectorsInput{TrailName: conn.Optional(cmp.Or(sdk.ToString(t.TrailARN), sdk.ToString(t.Name)))})
		return err
	}}); err != nil || len(out.EventSelectors)+len(out.AdvancedEventSelectors) == 0 {
		return ""
	}
	switch reads, writes := selects(out, true), selects(out, false); {
	case reads && writes:
		return ""
	case writes:
		return "The trail logs only writes, so it cannot show Describe, List or Get calls."
	case reads:
		return "The trail logs only reads, so it cannot show RunTask or any other write."
	}
	return "The trail logs no management events, so it has none of ECS's calls."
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
