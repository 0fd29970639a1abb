package athena

import (
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"

	"github.com/headroom/headroom/aws/internal/source"
)

const resultsAction, metadataAction = "athena:GetQueryResults", "athena:GetTableMetadata"

// Valid reports whether name is DATABASE.TABLE.
func Valid(name string) bool {
	database, table, _ := strings.Cut(name, ".")
	return database != "" && table != "" && !strings.Contains(table, ".")
}

// Permit cannot name the trail's bucket or that for results, so it allows S3 only through Athena.
func Permit(name, partition string) []source.Statement {
	database, table, _ := strings.Cut(name, ".")
	database, table = source.Literal(strings.ToLower(database)), source.Literal(strings.ToLower(table))
	arn := "arn:" + partition
	glue := arn + ":glue:*:*:"
	viaAthena := func(s source.Statement) source.Statement {
		return s.When("ForAnyValue:StringEquals", "aws:CalledVia", "athena.amazonaws.com")
	}
	return []source.Statement{
		source.Allow("AthenaQuery", []string{arn + ":athena:*:*:workgroup/*"},
			"athena:StartQueryExecution", "athena:GetQueryExecution", "athena:GetQueryResults", "athena:StopQueryExecution"),
		source.Allow("AthenaMetadata", []string{arn + ":athena:*:*:datacatalog/AwsDataCatalog"}, metadataAction),
		source.Allow("AthenaTable", []string{glue + "catalog", glue + "database/" + database, glue + "table/" + database + "/" + table},
			"glue:GetDatabase", "glue:GetTable", "glue:GetPartition", "glue:GetPartitions"),
		viaAthena(source.Allow("AthenaBuckets", []string{arn + ":s3:::*"}, "s3:GetBucketLocation", "s3:ListBucket")),
		viaAthena(source.Allow("AthenaTrail", []string{arn + ":s3:::*/*AWSLogs/*"}, "s3:GetObject")),
		viaAthena(source.Allow("AthenaResults", []string{arn + ":s3:::aws-athena-query-results-*/*"},
			"s3:GetObject", "s3:PutObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts")),
	}
}

// Endpoint returns the endpoint that is set for Athena, if any.
func Endpoint(cfg sdk.Config) *string { return athena.NewFromConfig(cfg).Options().BaseEndpoint }
