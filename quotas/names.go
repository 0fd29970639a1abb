package quotas

import (
	"slices"
	"strings"
)

// Quota is an entry of Service Quotas.
type Quota struct{ Service, Name, Code string }

// Pair is the two quotas of a bucket's capacity and refill.
type Pair struct {
	Burst, Sustained Quota
	// For is the action that it limits, where a bucket has two pairs. Their names are the same.
	For string
}

// The Fargate vCPU quotas.
var (
	OnDemandVCPU = Quota{"fargate", "Fargate On-Demand vCPU resource count", OnDemandVCPUCode}
	SpotVCPU     = Quota{"fargate", "Fargate Spot vCPU resource count", SpotVCPUCode}
)

// The buckets of which the throttling page has two, and Service Quotas one.
const (
	ServiceDeployment ID = "service-deployment"
	ServiceRevision   ID = "service-revision"
)

// Quotas returns a bucket's entries in Service Quotas, by AWS's names. It has none if AWS lists none.
func (b Bucket) Quotas() (pairs []Pair) {
	for i, codes := range b.Codes {
		var p Pair
		switch b.ID {
		case FargateOnDemand:
			p = launchPair("On-Demand", codes)
		case FargateSpot:
			p = launchPair("Spot", codes)
		case ServiceDeployment, ServiceRevision:
			p = apiPair("service deployment read", codes)
		default:
			p = apiPair(strings.ToLower(b.Name), codes)
		}
		if len(b.Codes) > 1 {
			p.For = published(b.ID).Actions[i]
		}
		pairs = append(pairs, p)
	}
	return pairs
}

// LikelyQuotas returns the pair that may limit a bucket of unlisted actions. Service Quotas has
// "task set modify", and AWS does not say which actions that covers.
func (b Bucket) LikelyQuotas() (Pair, bool) {
	modifiesTaskSet := func(action string) bool { return strings.HasSuffix(action, "TaskSet") }
	return apiPair("task set modify", Codes{"L-B45594D8", "L-4C90BDD4"}), len(b.Codes) == 0 && slices.ContainsFunc(b.Actions, modifiesTaskSet)
}

// DefaultLimit returns the limit that AWS publishes for a bucket in a Region, or zero.
func DefaultLimit(id ID, region string) Limit {
	return withID(Rules{}.Buckets("", region, nil), id).Limit
}

func published(id ID) Bucket { return withID(catalogue, id) }

func withID(buckets []Bucket, id ID) Bucket {
	if i := slices.IndexFunc(buckets, func(b Bucket) bool { return b.ID == id }); i >= 0 {
		return buckets[i]
	}
	return Bucket{}
}

func apiPair(stem string, codes Codes) Pair {
	return Pair{
		Burst:     Quota{"ecs", "Burst rate of " + stem + " actions (or bucket maximum capacity)", codes.Burst},
		Sustained: Quota{"ecs", "Sustained rate of " + stem + " actions (or bucket refill rate)", codes.Refill},
	}
}

func launchPair(capacity string, codes Codes) Pair {
	return Pair{
		Burst:     Quota{"fargate", "Fargate " + capacity + " Burst Launch Rate", codes.Burst},
		Sustained: Quota{"fargate", "Fargate " + capacity + " Sustained Launch Rate", codes.Refill},
	}
}
