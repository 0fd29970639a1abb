package aws

import (
	"context"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/internal/athenafeed"
	"github.com/headroom/headroom/aws/internal/cloudtrailfeed"
	"github.com/headroom/headroom/aws/internal/cloudwatchfeed"
	"github.com/headroom/headroom/aws/internal/csmfeed"
	"github.com/headroom/headroom/aws/internal/iam"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/logsfeed"
	"github.com/headroom/headroom/aws/internal/s3feed"
	"github.com/headroom/headroom/aws/internal/sqsfeed"
	"github.com/headroom/headroom/model"
)

// sourceKind is all that differs between kinds of source.
type sourceKind struct {
	kind Kind
	// separator stands between the kind and a name, and is empty if it takes none.
	separator string
	optional  bool // the name may be left out
	// usage is how it is written, and hint what that does not say.
	usage, hint string
	valid       func(name string) bool
	// locate, if set, says where a named resource lives.
	locate func(name string) iam.Resource
	// account, if set, finds the one account that its records are of, or returns "".
	account func(context.Context, link.Job, *link.Link) string

	perAccount bool // every account and Region has one of its own
	regionless bool // it needs no Region
	local      bool // it needs nothing from AWS
	// newest says that it delivers calls one by one up to the present, so that Athena can leave it the newest.
	newest bool

	// adds is what it gives beyond another source of calls, for the line that says that it is not allowed.
	adds string

	shows model.Shows
	// prepare, if set, completes the status that the feed starts with.
	prepare func(link.Job, *link.Link)
	read    func(context.Context, link.Job, *link.Link) error
	// reach, if set, fails for a session that cannot read it. The first that can reads it, or with inEach all that can.
	reach  func(context.Context, link.Job, *link.Link) error
	inEach bool

	probe func(context.Context, link.Job, *link.Link) (link.Finding, error)
	// role and rank place it in the command that doctor recommends: one source for each role, lowest rank first.
	role role
	rank int

	// permit returns the IAM statements that reading it takes, in a partition.
	permit func(name, partition string) []iam.Statement
}

// role is a job that one source does in the command that doctor recommends. With none it is never recommended.
type role uint8

const (
	// freshest has the least lag but little history, so it comes on top of allCalls.
	freshest role = iota + 1
	allCalls
	minuteTotals
	ownClients
)

// trailShows is what a trail has, until its records show less.
const trailShows = model.ShowsCalls | model.ShowsOtherServices

var sourceKinds = []sourceKind{{
	kind: CloudTrail, usage: "cloudtrail", hint: " alone", perAccount: true, newest: true, shows: model.ShowsCalls,
	adds:  "CloudTrail's event history, which needs no trail",
	read:  cloudtrailfeed.Read,
	probe: cloudtrailfeed.Probe, role: allCalls, rank: 1, permit: cloudtrailfeed.Permit,
}, {
	kind: CloudWatch, usage: "cloudwatch", hint: " alone", perAccount: true, shows: model.ShowsTotals,
	adds:    "CloudWatch's call counts, which reveal missing calls",
	prepare: cloudwatchfeed.Prepare,
	read:    cloudwatchfeed.Read,
	probe:   cloudwatchfeed.Probe, role: minuteTotals, permit: cloudwatchfeed.Permit,
}, {
	kind: Logs, separator: ":", usage: "logs:GROUP", hint: ", with a log group's name or ARN",
	valid: logsfeed.Valid, locate: logsfeed.Locate, account: logsfeed.Account, newest: true, shows: trailShows,
	adds:    "the trail's log group, which keeps up with a busy account",
	prepare: logsfeed.Prepare, read: logsfeed.Read, reach: logsfeed.Reach, inEach: true,
	probe: logsfeed.Probe, role: allCalls, permit: logsfeed.Permit,
}, {
	kind: SQS, separator: ":", usage: "sqs:QUEUE_URL", hint: ", such as sqs:https://sqs.us-east-1.amazonaws.com/111122223333/headroom",
	valid: sqsfeed.Valid, locate: sqsfeed.Locate, newest: true, shows: model.ShowsCalls | model.NoLookBack,
	prepare: sqsfeed.Prepare, read: sqsfeed.Read,
	probe: sqsfeed.Probe, role: freshest, permit: sqsfeed.Permit,
}, {
	kind: S3, separator: "://", usage: "s3://BUCKET/PREFIX",
	valid: s3feed.Valid, locate: s3feed.Locate, account: s3feed.Account, regionless: true, newest: true, shows: trailShows,
	adds:    "the trail's S3 bucket, which is the quickest way to read past days",
	prepare: s3feed.Prepare, read: s3feed.Read, reach: s3feed.Reach,
	probe: s3feed.Probe, role: allCalls, rank: 2, permit: s3feed.Permit,
}, {
	kind: Athena, separator: ":", usage: "athena:DATABASE.TABLE",
	valid: athenafeed.Valid, shows: trailShows,
	prepare: athenafeed.Prepare, read: athenafeed.Read, probe: athenafeed.Probe, permit: athenafeed.Permit,
}, {
	kind: CSM, separator: ":", optional: true, usage: "csm[:PORT]", hint: ", with a port from 1 to 65535",
	valid: csmfeed.Valid, regionless: true, local: true, shows: model.ShowsCalls | model.OptIn | model.NoLookBack,
	prepare: csmfeed.Prepare, read: csmfeed.Read, probe: csmfeed.Probe, role: ownClients,
}}

// kind returns the zero row for a Source that ParseSource did not make.
func (s Source) kind() sourceKind {
	if i := slices.IndexFunc(sourceKinds, func(k sourceKind) bool { return k.kind == s.Kind }); i >= 0 {
		return sourceKinds[i]
	}
	return sourceKind{}
}

// SourcePrefixes returns how a source of each kind begins, for completion in a shell.
func SourcePrefixes() []string {
	var prefixes []string
	for _, k := range sourceKinds {
		if k.optional {
			k.separator = ""
		}
		prefixes = append(prefixes, string(k.kind)+k.separator)
	}
	return prefixes
}

// sourceUsages lists how the kinds are written.
func sourceUsages() string {
	var usages []string
	for _, k := range sourceKinds {
		usages = append(usages, k.usage)
	}
	last := len(usages) - 1
	return strings.Join(usages[:last], ", ") + " or " + usages[last]
}
