package aws

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/servicequotas"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/sqs"
)

// Template returns a CloudFormation template for the EventBridge rule and queue that the sqs source reads.
func Template() []byte { return sqs.Template() }

// PolicyIn returns an IAM policy that lets headroom read the given sources, by default cloudtrail and
// cloudwatch, and Service Quotas. It leaves out KMS keys, which no source names. It is for the partition
// of a Region, unless a source names its own.
func PolicyIn(region string, sources []Source) ([]byte, error) {
	sources = Config{Sources: sources}.sources()
	partition := ""
	for _, src := range sources {
		named := src.resource().Partition
		if partition != "" && named != "" && named != partition {
			return nil, fmt.Errorf("the sources are in two AWS partitions, %s and %s, and one IAM policy cannot cover both. Print a policy for each partition", partition, named)
		}
		partition = cmp.Or(partition, named)
	}
	partition = cmp.Or(partition, conn.PartitionOf(region))
	statements := []source.Statement{servicequotas.Permit()}
	used := map[string]int{}
	for _, src := range sources {
		permit := src.kind().permit
		if permit == nil {
			continue
		}
		for _, s := range permit(src.Name, partition) {
			if used[s.Sid]++; used[s.Sid] > 1 { // IAM wants each to be unique
				s.Sid += fmt.Sprint(used[s.Sid])
			}
			statements = append(statements, s)
		}
	}
	policy, err := json.MarshalIndent(struct {
		Version   string
		Statement []source.Statement
	}{"2012-10-17", statements}, "", "  ")
	return append(policy, '\n'), err
}
