package s3

import (
	"regexp"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/source"
)

const listAction, getAction = "s3:ListBucket", "s3:GetObject"

var s3BucketName = regexp.MustCompile(`^[\w.-]+$`)

// Valid reports whether name is BUCKET or BUCKET/PREFIX.
func Valid(name string) bool {
	s3Bucket, _, _ := strings.Cut(name, "/")
	const longest = 255
	return len(s3Bucket) <= longest && s3BucketName.MatchString(s3Bucket)
}

// Permit returns the IAM statements that reading the prefix takes.
func Permit(name, partition string) []source.Statement {
	s3Bucket, prefix, _ := strings.Cut(name, "/")
	arn := "arn:" + partition + ":s3:::" + s3Bucket
	list := source.Allow("ListTrail", []string{arn}, listAction)
	if prefix != "" {
		list = list.When("StringLike", "s3:prefix", source.Literal(prefix)+"*")
	}
	return []source.Statement{list, source.Allow("ReadTrail", []string{arn + "/" + source.Literal(prefix) + "*"}, getAction)}
}

// PermitAny is Permit for CloudTrail's own folders in every S3 bucket.
func PermitAny(partition string) []source.Statement {
	arn := "arn:" + partition + ":s3:::*"
	return []source.Statement{
		source.Allow("ListAnyTrail", []string{arn}, listAction).When("StringLike", "s3:prefix", "*AWSLogs/*"),
		source.Allow("ReadAnyTrail", []string{arn + "/*AWSLogs/*/CloudTrail/*"}, getAction),
	}
}

// Locate returns the partition that a Region in the prefix shows.
func Locate(name string) (at source.Resource) {
	if region := placeOf(name).Region; region != "" {
		at.Partition = conn.PartitionOf(region)
	}
	return at
}

// Endpoint returns the endpoint that is set for S3, if any.
func Endpoint(cfg sdk.Config) *string { return s3.NewFromConfig(cfg).Options().BaseEndpoint }
