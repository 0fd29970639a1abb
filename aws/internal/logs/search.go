package logs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/order"
)

const (
	describeAction = "logs:DescribeLogGroups"
	// mostListPages bounds each listing, at 50 groups a page, in an account that has thousands.
	mostListPages = 4
)

// IntakeGroups are the names of the group in which CloudWatch takes in CloudTrail's management events with no trail.
var IntakeGroups = []string{"aws/cloudtrail/managementevents", "/aws/cloudtrail/managementevents"}

// listings find the groups that are worth a look. Those by prefix cannot be crowded out by other groups that
// mention CloudTrail. A pattern is a part of a name, in its letter case.
var listings = []struct{ prefix, pattern string }{
	{prefix: "aws/cloudtrail/"}, {prefix: "/aws/cloudtrail/"}, {prefix: eventCapturePrefix}, {prefix: actionLogsPrefix},
	{prefix: "aws-cloudtrail-logs-"}, {pattern: "loudTrail"}, {pattern: "loudtrail"},
}

// Search returns the groups of the session's Region whose names suggest records for headroom, likeliest first.
// With an error it returns those that it had found.
func Search(ctx context.Context, s *conn.Session) (names []string, err error) {
	client, found := cloudwatchlogs.NewFromConfig(s.In("")), []types.LogGroup{}
	for i := 0; i < len(listings) && err == nil; i++ {
		pages := cloudwatchlogs.NewDescribeLogGroupsPaginator(client, &cloudwatchlogs.DescribeLogGroupsInput{
			LogGroupNamePrefix: conn.Optional(listings[i].prefix), LogGroupNamePattern: conn.Optional(listings[i].pattern),
		})
		next := conn.NextPageOf(pages, describeAction, func(page *cloudwatchlogs.DescribeLogGroupsOutput) *string { return page.NextToken })
		for n := 0; n < mostListPages && pages.HasMorePages() && err == nil; n++ {
			var page *cloudwatchlogs.DescribeLogGroupsOutput
			if page, err = conn.Fetch(ctx, conn.Quick(s), conn.Request{Action: describeAction}, next); err == nil {
				found = append(found, page.LogGroups...)
			}
		}
	}
	found = slices.DeleteFunc(found, func(g types.LogGroup) bool { return !promising(sdk.ToString(g.LogGroupName)) })
	slices.SortStableFunc(found, likelier)
	return lists.Distinct(lists.Map(found, func(g types.LogGroup) string { return *g.LogGroupName })), err
}

// promising leaves out a trail's other kinds of event, and other services' logs, as of a Lambda function named for CloudTrail.
func promising(name string) bool {
	if !Valid(name) || ContentOf(name) != AnyRecords {
		return Valid(name)
	}
	name = strings.TrimPrefix(strings.ToLower(name), "/")
	if kind, isIntake := strings.CutPrefix(name, "aws/cloudtrail/"); isIntake {
		return !strings.HasSuffix(kind, "events") || !slices.ContainsFunc([]string{"data", "network", "insight"}, func(other string) bool { return strings.HasPrefix(kind, other) })
	}
	return strings.Contains(name, "cloudtrail") && (!strings.HasPrefix(name, "aws/") || strings.HasPrefix(name, "aws/cloudtrail"))
}

// likelier puts the busiest cluster first, and the newest of the groups that a trail may have left behind.
func likelier(a, b types.LogGroup) int {
	x, y := *a.LogGroupName, *b.LogGroupName
	first := cmp.Or(cmp.Compare(ContentOf(x), ContentOf(y)), order.TrueFirst(slices.Contains(IntakeGroups, x), slices.Contains(IntakeGroups, y)))
	if ContentOf(x) != AnyRecords {
		return cmp.Or(first, cmp.Compare(sdk.ToInt64(b.StoredBytes), sdk.ToInt64(a.StoredBytes)))
	}
	return cmp.Or(first, cmp.Compare(sdk.ToInt64(b.CreationTime), sdk.ToInt64(a.CreationTime)))
}

// PermitSearch returns the IAM statement that a [Search] takes.
func PermitSearch() source.Statement {
	return source.Allow("FindLogGroups", source.Everything, describeAction)
}
