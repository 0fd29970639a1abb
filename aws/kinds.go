package aws

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/headroom/headroom/aws/internal/athena"
	"github.com/headroom/headroom/aws/internal/cloudtrail"
	"github.com/headroom/headroom/aws/internal/cloudwatch"
	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/csm"
	"github.com/headroom/headroom/aws/internal/logs"
	"github.com/headroom/headroom/aws/internal/s3"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/sqs"
	"github.com/headroom/headroom/model"
)

// Kind is a kind of source.
type Kind string

// Kinds of source.
const (
	CloudTrail Kind = "cloudtrail"
	CloudWatch Kind = "cloudwatch"
	Logs       Kind = "logs"
	SQS        Kind = "sqs"
	S3         Kind = "s3"
	Athena     Kind = "athena"
	CSM        Kind = "csm"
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
	locate func(name string) source.Resource
	// accounts, if set, returns some of the accounts that its records are of.
	accounts func(context.Context, source.Job) []string

	perAccount bool // every account and Region has one of its own
	regionless bool // it needs no Region
	local      bool // it needs nothing from AWS
	// newest says that it delivers calls one by one up to the present, so that Athena can leave it the newest.
	newest bool

	// adds is what it gives beyond another source of calls, for the line that says that it is not allowed.
	adds string

	shows model.Shows
	// prepare, if set, completes the status that it starts with.
	prepare func(source.Job, *model.Feed)
	read    readFunc
	// reach, if set, fails for a session that cannot read it. The first that can reads it, or with inEach all that can.
	reach  func(context.Context, source.Job) error
	inEach bool

	probe func(context.Context, source.Job) (source.Finding, error)
	// role and rank place it in the command that doctor recommends: one source for each role, lowest rank first.
	role role
	rank int

	// permit returns the IAM statements that reading it takes, in a partition.
	permit func(name, partition string) []source.Statement
	// permitAny is permit for whichever of its kind doctor may find. It is set for the kinds that a search finds.
	permitAny func(partition string) []source.Statement
	// endpoint, if set, returns the one that is configured for its service.
	endpoint func(sdk.Config) *string
}

// readFunc reads a job's window, and in a tail goes on until ctx ends.
type readFunc func(context.Context, source.Job, *conn.Status, *conn.Sender) error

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

// sourceKinds is the table of sources. To add one, write its package and give it a row.
var sourceKinds = []sourceKind{{
	kind: CloudTrail, usage: "cloudtrail", hint: " alone", perAccount: true, newest: true, shows: model.ShowsCalls,
	adds:  "CloudTrail's event history, which needs no trail",
	read:  cloudtrail.Read,
	probe: cloudtrail.Probe, role: allCalls, rank: 1, permit: cloudtrail.Permit, endpoint: cloudtrail.Endpoint,
}, {
	kind: CloudWatch, usage: "cloudwatch", hint: " alone", perAccount: true, shows: model.ShowsTotals,
	adds:  "CloudWatch's call counts, which reveal missing calls",
	read:  cloudwatch.Read,
	probe: cloudwatch.Probe, role: minuteTotals, permit: cloudwatch.Permit, endpoint: cloudwatch.Endpoint,
}, {
	kind: Logs, separator: ":", usage: "logs:GROUP", hint: ", with a log group's name or ARN",
	valid: logs.Valid, locate: logs.Locate, accounts: logs.Accounts, newest: true, shows: trailShows,
	adds:    "CloudTrail's log group, which keeps up with a busy account",
	prepare: logs.Prepare, read: logs.Read, reach: logs.Reach, inEach: true,
	probe: logs.Probe, role: allCalls, permit: logs.Permit, permitAny: logs.PermitAny, endpoint: logs.Endpoint,
}, {
	kind: SQS, separator: ":", usage: "sqs:QUEUE_URL", hint: ", such as sqs:https://sqs.us-east-1.amazonaws.com/111122223333/headroom",
	valid: sqs.Valid, locate: sqs.Locate, newest: true, shows: model.ShowsCalls | model.NoLookBack,
	prepare: sqs.Prepare, read: sqs.Read,
	probe: sqs.Probe, role: freshest, permit: sqs.Permit, endpoint: sqs.Endpoint,
}, {
	kind: S3, separator: "://", usage: "s3://BUCKET/PREFIX",
	valid: s3.Valid, locate: s3.Locate, accounts: s3.Accounts, regionless: true, newest: true, shows: trailShows,
	adds:    "the trail's S3 bucket, which is the quickest way to read past days",
	prepare: s3.Prepare, read: s3.Read, reach: s3.Reach,
	probe: s3.Probe, role: allCalls, rank: 2, permit: s3.Permit, permitAny: s3.PermitAny, endpoint: s3.Endpoint,
}, {
	kind: Athena, separator: ":", usage: "athena:DATABASE.TABLE",
	valid: athena.Valid, shows: trailShows,
	prepare: athena.Prepare, read: athena.Read, probe: athena.Probe, permit: athena.Permit, endpoint: athena.Endpoint,
}, {
	kind: CSM, separator: ":", optional: true, usage: "csm[:PORT]", hint: ", with a port from 1 to 65535",
	valid: csm.Valid, regionless: true, local: true, shows: model.ShowsCalls | model.OptIn | model.NoLookBack,
	prepare: csm.Prepare, read: csm.Read, probe: csm.Probe, role: ownClients,
}}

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
