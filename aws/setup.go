package aws

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/servicequotas"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/sqs"
	"github.com/headroom/headroom/internal/lists"
)

// Template returns a CloudFormation template for the EventBridge rule and queue that the sqs source reads.
func Template() []byte { return sqs.Template() }

// PolicyIn returns an IAM policy that lets headroom read the given sources and Service Quotas. With no sources it
// allows the default ones, and all that [Doctor] tries. It leaves out KMS keys, which no source names. It is for
// the partition of a Region, unless a source names its own.
func PolicyIn(region string, sources []Source) ([]byte, error) {
	partition := ""
	for _, src := range sources {
		named := src.resource().Partition
		if partition != "" && named != "" && named != partition {
			return nil, fmt.Errorf("the sources are in two AWS partitions, %s and %s, and one IAM policy cannot cover both. Print a policy for each partition", partition, named)
		}
		partition = cmp.Or(partition, named)
	}
	statements, used := permits(sources, cmp.Or(partition, conn.PartitionOf(region))), map[string]int{}
	for i, s := range statements {
		if used[s.Sid]++; used[s.Sid] > 1 { // IAM wants each to be unique
			statements[i].Sid += fmt.Sprint(used[s.Sid])
		}
	}
	policy, err := json.MarshalIndent(struct {
		Version   string
		Statement []source.Statement
	}{"2012-10-17", statements}, "", "  ")
	return append(policy, '\n'), err
}

// permits takes its statements from the tables of sources and of searches, from which doctor takes what it tries.
func permits(named []Source, partition string) []source.Statement {
	statements := []source.Statement{servicequotas.Permit()}
	for _, src := range (Config{Sources: named}).sources() {
		if permit := src.kind().permit; permit != nil {
			statements = append(statements, permit(src.Name, partition)...)
		}
	}
	if len(named) > 0 {
		return statements
	}
	var found []Kind
	for _, search := range searches {
		statements, found = append(statements, search.permit), append(found, search.finds...)
	}
	for _, kind := range lists.Distinct(found) {
		statements = append(statements, Source{Kind: kind}.kind().permitAny(partition)...)
	}
	return statements
}
