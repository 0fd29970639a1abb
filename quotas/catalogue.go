// Package quotas is the catalogue of Amazon ECS and Fargate token buckets: which
// actions share each one, how large it is by default, and how that is overridden.
package quotas

// ID names a bucket in flags, config files and output.
type ID string

// The buckets that a Fargate RunTask draws on.
const (
	ClusterResourceModify ID = "cluster-resource-modify"
	FargateRunTask        ID = "fargate-run-task"
	FargateOnDemand       ID = "fargate-on-demand"
	FargateSpot           ID = "fargate-spot"
)

// Fargate reports whether the bucket meters Fargate rather than an ECS API category.
func (id ID) Fargate() bool { return id == FargateRunTask || id.CountsTasks() }

// CountsTasks reports whether a token of the bucket pays for a task rather than a call.
func (id ID) CountsTasks() bool { return id == FargateOnDemand || id == FargateSpot }

// Limit is the size of a token bucket.
type Limit struct {
	Capacity float64 // tokens that it holds: the burst
	Refill   float64 // tokens added each second: the sustained rate
}

// Origin says where a Limit came from.
type Origin string

// Origins, weakest first.
const (
	Unknown   Origin = "unknown"   // AWS publishes none, and the data shows none
	Estimated Origin = "estimated" // from the throttles
	Default   Origin = "default"
	Applied   Origin = "applied"
	Override  Origin = "override"
)

// Codes are the Service Quotas codes of a bucket's capacity and refill.
type Codes struct{ Burst, Refill string }

// Bucket describes one token bucket of an account and Region.
type Bucket struct {
	ID      ID
	Name    string
	Actions []string // shared between copies: do not modify
	// Guests is the last of the Actions, if they are here only because their throttles showed it.
	Guests []string
	Limit  Limit
	Origin Origin
	// Confirm marks a default on which AWS's own pages disagree.
	Confirm bool
	// Codes has two entries where Service Quotas splits a bucket that the throttling page does not.
	Codes []Codes
}

// Service Quotas codes of the Fargate vCPU quotas, which limit a count and not a rate.
const (
	OnDemandVCPUCode = "L-3032A538"
	SpotVCPUCode     = "L-36FBB829"
)

func entry(id ID, name string, capacity, refill float64, codes []Codes, actions ...string) Bucket {
	return Bucket{
		ID: id, Name: name, Actions: append([]string{}, actions...),
		Limit: Limit{capacity, refill}, Origin: Default, Codes: codes,
	}
}

// catalogue follows the ECS developer guide's request throttling page, and the
// general reference for quota codes and Fargate.
var catalogue = []Bucket{
	entry("cluster-modify", "Cluster modify", 20, 1, []Codes{{"L-62DC78F9", "L-D5AA0F33"}},
		"CreateCluster", "DeleteCluster", "PutClusterCapacityProviders", "UpdateCluster", "UpdateClusterSettings"),
	entry("cluster-read", "Cluster read", 50, 20, []Codes{{"L-35D944A8", "L-43D4E76A"}},
		"DescribeClusters", "ListClusters"),
	entry("task-definition-modify", "Task definition modify", 20, 1, []Codes{{"L-CDF9F16B", "L-1E6DEB89"}},
		"RegisterTaskDefinition", "DeregisterTaskDefinition"),
	entry("task-definition-read", "Task definition read", 50, 20, []Codes{{"L-924E3D47", "L-538D7426"}},
		"DescribeTaskDefinition", "ListTaskDefinitions", "ListTaskDefinitionFamilies"),
	entry("task-definition-delete", "Task definition deletion", 5, 1, []Codes{{"L-9383BF97", "L-29793C9D"}},
		"DeleteTaskDefinitions"),
	entry("capacity-provider-modify", "Capacity provider modify", 10, 1, []Codes{{"L-3E3D55FE", "L-A9E5EB0F"}},
		"CreateCapacityProvider", "DeleteCapacityProvider", "UpdateCapacityProvider"),
	entry("capacity-provider-read", "Capacity provider read", 50, 20, []Codes{{"L-5A5FEADE", "L-42E25F2A"}},
		"DescribeCapacityProviders"),
	entry("tag-modify", "Tag modify", 20, 10, []Codes{{"L-678F155F", "L-8F66404D"}},
		"TagResource", "UntagResource"),
	entry("tag-read", "Tag read", 50, 20, []Codes{{"L-B4EF2B3D", "L-9440138C"}},
		"ListTagsForResource"),
	entry("setting-modify", "Setting modify", 10, 1, []Codes{{"L-D95BCB5D", "L-40D1D4C5"}},
		"DeleteAccountSetting", "PutAccountSetting", "PutAccountSettingDefault"),
	entry("setting-read", "Setting read", 50, 20, []Codes{{"L-3CA4FC4A", "L-CA95243C"}},
		"ListAccountSettings"),
	entry(ClusterResourceModify, "Cluster resource modify", 100, 40, []Codes{{"L-3B4FAC68", "L-C3AEE9D2"}},
		"DeleteAttributes", "DeregisterContainerInstance", "ExecuteCommand", "PutAttributes", "RunTask",
		"StartTask", "StopTask", "UpdateContainerAgent", "UpdateContainerInstancesState"),
	entry("cluster-resource-read", "Cluster resource read", 100, 20, []Codes{{"L-281CBA4C", "L-80627E8A"}},
		"DescribeContainerInstances", "DescribeTasks", "ListAttributes", "ListContainerInstances", "ListTasks"),
	entry("agent-modify", "Agent modify", 200, 120, []Codes{{"L-886BDC21", "L-553993D4"}},
		"RegisterContainerInstance", "SubmitAttachmentStateChanges", "SubmitContainerStateChange",
		"SubmitTaskStateChange"),
	entry("service-modify", "Service modify", 50, 5, []Codes{{"L-AA0D4951", "L-C5297B3A"}},
		"CreateService", "DeleteService", "UpdateService"),
	entry("service-read", "Service read", 100, 20, []Codes{{"L-22AE4B75", "L-321A0372"}},
		"DescribeServices", "ListServices"),
	entry(ServiceDeployment, "Service deployment", 50, 20, []Codes{{"L-A2AA9478", "L-A2DBEAC1"}},
		"DescribeServiceDeployments", "ListServiceDeployments"),
	entry(ServiceRevision, "Service revision", 50, 20, []Codes{{"L-A2AA9478", "L-A2DBEAC1"}},
		"DescribeServiceRevisions"),
	entry("task-protection", "Task protection", 200, 80,
		[]Codes{{"L-A04BC52C", "L-C26103FB"}, {"L-660A3A36", "L-A8AC1C0F"}},
		"UpdateTaskProtection", "GetTaskProtection"),
	entry("cluster-service-resource-read", "Cluster service resource read", 10, 1, []Codes{{"L-424FFC53", "L-64FE0575"}},
		"ListServicesByNamespace"),
	entry(FargateOnDemand, "Fargate on-demand", 100, 20, []Codes{{"L-6BAD92DD", "L-551A4E9D"}}),
	entry(FargateSpot, "Fargate Spot", 100, 20, []Codes{{"L-F6E37E82", "L-FAA52651"}}),
	entry(FargateRunTask, "Fargate RunTask", 20, 20, nil),
}

var (
	reducedLaunchLimit = Limit{25, 5}
	eksOnlyLaunchLimit = Limit{20, 20}
)
