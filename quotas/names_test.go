package quotas

import (
	"slices"
	"testing"
)

func TestQuotasHaveAWSsNames(t *testing.T) {
	for id, want := range map[ID][]Pair{
		"task-definition-delete": {{
			Burst:     Quota{"ecs", "Burst rate of task definition deletion actions (or bucket maximum capacity)", "L-9383BF97"},
			Sustained: Quota{"ecs", "Sustained rate of task definition deletion actions (or bucket refill rate)", "L-29793C9D"},
		}},
		ServiceRevision: {apiPair("service deployment read", Codes{"L-A2AA9478", "L-A2DBEAC1"})},
		FargateSpot: {{
			Burst:     Quota{"fargate", "Fargate Spot Burst Launch Rate", "L-F6E37E82"},
			Sustained: Quota{"fargate", "Fargate Spot Sustained Launch Rate", "L-FAA52651"},
		}},
		FargateRunTask: nil,
	} {
		if got := published(id).Quotas(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", id, got)
		}
	}
	if got := published("task-protection").Quotas(); len(got) != 2 || got[1].For != "GetTaskProtection" || got[1].Burst.Code != "L-660A3A36" {
		t.Errorf("task protection: got %v", got)
	}
	for action, want := range map[string]bool{"UpdateServicePrimaryTaskSet": true, "DescribeTaskSets": false, "DescribeDaemon": false} {
		if _, got := Unlisted([]string{action}, Limit{}).LikelyQuotas(); got != want {
			t.Errorf("%s is likely to modify task sets: %v", action, got)
		}
	}
}
