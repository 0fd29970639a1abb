package limit

import "slices"

// Ways in which AWS's services and SDKs say that a call was refused for its rate.
var throttle = anyOf(
	"ThrottlingException", "ThrottleException", "ThrottledException", "throttling error", "code: Throttling", "Throttling:",
	"being throttled", "was throttled", "rate exceeded", "rate limit exceeded", "exceeded the rate", "request limit exceeded",
	"too many requests", "status code: 429", "error SlowDown", "reduce your request rate",
	"429 Too M", // ECS cuts long reasons short
)

var dockerHubsWords = anyOf("pull rate limit", "limit by authenticating and upgrading")

// hintsAtThrottle is enough to search by, but not to classify by: any error can use up an SDK's retries.
var hintsAtThrottle = anyOf("throttl", "retry quota exceeded", "throughput exceeded", "exceeds the allowed throughput", "throughput exceeds", "provisioned throughput for the table")

var notStarted = anyOf("failed to start", "fail to start", "failing to start", "not start", "won't start", "unable to consistently start", "unable to place")

var exited = anyOf("essential container in task exited", "EssentialContainerExited")

const (
	slowerLaunch  = "start fewer tasks at once."
	fewerAtOnce   = "deploy fewer services at once."
	secretsAdvice = "Fetch fewer secrets for each task, or " + slowerLaunch
)

// atAnyStep are the limits that no row of causes knows.
var atAnyStep = []*Cause{
	{
		Kind: OtherThrottle, What: "a call that ECS needed was throttled",
		Advice: "Raise the quota of the service that the reason names, or " + slowerLaunch,
		needs:  []fragments{throttle},
	},
	{
		Kind: OtherQuota, What: "a quota of something that ECS needed was reached",
		Advice: "Raise the quota that the reason names, or delete what is unused. A slower launch does not help.",
		needs:  []fragments{anyOf("ResourceLimitExceeded", "LimitExceededException", "ServiceQuotaExceeded")},
	},
}

var reasonCauses = slices.Concat(causes, atAnyStep)

// instanceLaunches makes no promise of a higher quota, since EC2 meters a service-linked role's calls apart from the account's.
var instanceLaunches = &Cause{
	Kind: OtherThrottle, Services: []string{"ec2"}, Actions: []string{"RunInstances", "CreateFleet"}, What: "EC2 throttled the launch of instances",
	Advice: "Instances start late while EC2 throttles their launch. Keep spare instances, or scale out in fewer, larger steps.",
	needs:  []fragments{throttle, anyOf("unable to launch instance", "launching EC2 instance failed")},
}

// causes are tried in order, so the particular comes before the general. The last row of a kind speaks for all of it.
var causes = []*Cause{
	{
		Kind: ConcurrentRevision, What: "two revisions of one task definition family were registered at once",
		Advice: "Two registrations of one task definition family at once are enough to clash. " +
			"Register them one at a time, or reuse the revision. A higher quota does not help.",
		needs: []fragments{anyOf("too many concurrent attempts to create a new revision")},
	},
	{
		Kind: ProvisioningLimit, Upstream: instanceLaunches, What: "the cluster reached its limit of tasks in PROVISIONING",
		Advice: "A cluster holds at most 500 tasks that wait for an Auto Scaling group. " +
			"Queue the rest and retry, start instances sooner, or spread the work over clusters.",
		needs: []fragments{anyOf("provisioning capacity", "provisioning state", "tasks in provisioning", "provisioning tasks"), anyOf("limit", "quota")},
	},
	{
		Kind: VCPUQuota, What: "the account reached its quota of EC2 instances",
		Advice: "Raise EC2's vCPU quota for that instance family (On-Demand or Spot) in Service Quotas, or allow other instance types.",
		needs:  []fragments{anyOf("VcpuLimitExceeded", "InstanceLimitExceeded", "spot instance count exceeded"), anyOf("instance")},
		unless: anyOf("container instance limit", "container instances limit"),
	},
	{
		Kind: VCPUQuota, What: "more CPU or memory was asked for than the account's quota allows",
		Advice: "Run smaller tasks, or ask AWS to raise the quota.",
		needs:  []fragments{anyOf("configuration is above your limit")},
	},
	{
		Kind: VCPUQuota, Fargate: true, What: "the account reached its Fargate vCPU quota",
		Advice: "This quota limits how much runs at once, not how fast it starts. " +
			"Run fewer or smaller tasks, or raise the Fargate vCPU quota (On-Demand or Spot) in Service Quotas.",
		needs: []fragments{anyOf("limit on the number of", "vCPU limit", "vCPU quota"), anyOf("concurrent", "number of vCPUs", "exceeded"),
			anyOf("concurrent", "vCPU", "Fargate", "number of tasks", "Spot", "pods")},
		unless: anyOf("per service", "task sets"),
	},
	{
		Kind: SubnetFull, What: "a subnet had no free IP address",
		Advice: "Each task takes an address. Give the tasks more or larger subnets, or delete unused network interfaces.",
		needs: []fragments{anyOf("insufficient free addresses", "enough free addresses", "insufficient free IP", "enough free IP",
			"aren't sufficient free IP", "no free IP", "no available IP address")},
	},
	{
		Kind: SchedulerThrottled, Services: []string{"servicediscovery"}, What: "Cloud Map throttled the service scheduler",
		Advice: "The scheduler retries Cloud Map, so deployments only slow down. To speed them up, " + fewerAtOnce,
		needs:  []fragments{anyOf("SERVICE_DISCOVERY_OPERATION_THROTTLED", "throttled on service discovery")},
	},
	{
		Kind: SchedulerThrottled, OwnRate: true, What: "ECS throttled the service scheduler",
		Advice: "The scheduler retries, so tasks start late. Stagger deployments and scale-outs, or ask AWS for a higher rate.",
		needs:  []fragments{anyOf("ECS_OPERATION_THROTTLED")},
	},
	{
		Kind: SchedulerThrottled, Services: []string{"ec2", "servicediscovery", "elasticloadbalancing"}, What: "the service scheduler was throttled",
		Advice: "The message does not say whether ECS, EC2 or Cloud Map throttled it. Their CloudTrail records do. Meanwhile, " + fewerAtOnce,
		needs:  []fragments{anyOf("operations are being throttled")},
	},
	{
		Kind: SecretsThrottle, Services: []string{"kms"}, What: "KMS throttled the use of an encryption key",
		Advice: "Raise the KMS request quota, or " + slowerLaunch,
		needs:  []fragments{throttle, anyOf("call KMS", "error KMS", "service: AWSKMS", "service: KMS")},
	},
	{
		Kind: SecretsThrottle, Services: []string{"ssm", "kms"}, What: "SSM throttled the reading of parameters",
		Advice: "Turn on Parameter Store's higher throughput, use fewer parameters (one call fetches ten), or " + slowerLaunch,
		needs:  []fragments{throttle, anyOf("from SSM", "parameter store", "GetParameter", "error SSM")},
	},
	{
		Kind: SecretsThrottle, Services: []string{"secretsmanager", "kms"}, What: "Secrets Manager throttled the reading of secrets",
		Advice: secretsAdvice,
		needs:  []fragments{throttle, anyOf("from ASM", "secrets manager", "GetSecretValue")},
	},
	{
		Kind: RegistryThrottle, What: "Docker Hub's pull rate limit was reached",
		Advice: "Log in to Docker Hub, cache the image on the hosts, or mirror it to ECR.",
		needs:  []fragments{slices.Concat(dockerHubsWords, throttle), slices.Concat(dockerHubsWords, anyOf("registry-1.docker.io"))},
	},
	{
		Kind: RegistryThrottle, What: "ECR Public's limit on the data pulled was reached",
		Advice: "Pulls without a login have an allowance of data, so a slower launch does not help. Mirror the image to a private ECR repository.",
		needs:  []fragments{anyOf("toomanyrequests: data limit exceeded")},
	},
	{
		Kind: RegistryThrottle, Services: []string{"ecr-public"}, What: "ECR Public throttled the image pulls",
		Advice: "ECR Public allows tasks 10 pulls a second, and that cannot be raised. Mirror the image to a private ECR repository.",
		needs:  []fragments{throttle, anyOf("public.ecr.aws", "toomanyrequests: rate exceeded")},
		unless: anyOf("dkr.ecr", "docker.io"),
	},
	{
		Kind: RegistryThrottle, Services: []string{"ecr", "ecr-public"}, What: "the image registry throttled the pulls",
		Advice: "Cache or mirror the image, raise the registry's quota, or " + slowerLaunch,
		needs: []fragments{throttle, anyOf("CannotPull", "ECR registry auth", "pull image", "pulling image", "toomanyrequests:",
			"error ECR", "GetAuthorizationToken", "BatchGetImage", "GetDownloadUrlForLayer")},
	},
	{
		Kind: LogsThrottle, Services: []string{"logs"}, What: "CloudWatch Logs throttled the creation of log groups",
		Advice: "Create the log group beforehand and turn awslogs-create-group off, or raise the CreateLogGroup quota.",
		needs:  []fragments{throttle, anyOf("create log group", "CloudWatch log group")},
	},
	{
		Kind: LogsThrottle, Services: []string{"logs"}, What: "CloudWatch Logs throttled the creation of log streams",
		Advice: "Each container creates a log stream. Raise the CreateLogStream quota, use the non-blocking log mode, or " + slowerLaunch,
		needs:  []fragments{throttle, anyOf("create log stream", "CloudWatch log stream", "logging driver", "logger args", "create stream")},
	},
	{
		Kind: SecretsThrottle, Services: []string{"ssm", "secretsmanager", "kms"}, What: "the reading of secrets was throttled",
		Advice: secretsAdvice,
		needs:  []fragments{throttle, anyOf("pull secrets", "retrieve secret", "fetching secret")},
	},
	{
		Kind: NetworkInterface, Services: []string{"ec2"}, What: "EC2 throttled the creation of network interfaces",
		Advice: "RunTask does not retry this, so run the failed tasks again, and " + slowerLaunch,
		needs:  []fragments{throttle, anyOf("network interface")},
	},
	{
		Kind: NetworkInterface, Services: []string{"ec2"}, What: "their network interfaces could not be set up",
		Advice: "Run the failed tasks again, check the quota of network interfaces, and " + slowerLaunch,
		needs:  []fragments{anyOf("network interface"), anyOf("timeout waiting", "timed out waiting", "unexpected EC2 error", "limit exceeded", "limit reached", "maximum number")},
		unless: anyOf("unauthorized", "not authorized", "access denied", "AuthFailure", "not found", "does not exist"),
	},
	instanceLaunches,
	{
		Kind: OtherThrottle, Services: []string{"ec2"}, Actions: []string{"CreateVolume", "AttachVolume"}, What: "EC2 throttled the setting up of EBS volumes",
		Advice: "Run the failed tasks again, and " + slowerLaunch,
		needs:  []fragments{throttle, anyOf("set up the EBS volume")},
	},
	{
		Kind: OtherQuota, What: "a quota of EBS was reached",
		Advice: "Delete unused volumes, such as those that stopped tasks left, ask for smaller ones, or raise EBS's quota in Service Quotas.",
		needs:  []fragments{anyOf("VolumeLimitExceeded", "MaxIOPSLimitExceeded")},
	},
	{
		Kind: NoCapacity, What: "EBS had no capacity",
		Advice: "This is a lack of capacity, not throttling. Retry, or use another Availability Zone or type of volume.",
		needs:  []fragments{anyOf("InsufficientVolumeCapacity")},
	},
	{
		Kind: NoCapacity, What: "EC2 had no capacity",
		Advice: "This is a lack of capacity, not throttling. Allow more instance types or Availability Zones. For Spot, fall back to On-Demand.",
		needs:  []fragments{anyOf("InsufficientInstanceCapacity", "UnfulfillableCapacity")},
	},
	{
		Kind: NoCapacity, What: "Fargate had no capacity",
		Advice: "This is a lack of capacity, not throttling. Retry, or add subnets in other Availability Zones. For Spot, fall back to On-Demand.",
		needs:  []fragments{anyOf("capacity is unavailable", "RESOURCE:FARGATE")},
	},
	{
		Kind: HostCapacity, Upstream: instanceLaunches, What: "no container instance had room",
		Advice: "Add instances, or let a capacity provider do so, or ask for less CPU, memory or ports in each task.",
		needs: []fragments{anyOf("RESOURCE:MEMORY", "RESOURCE:CPU", "RESOURCE:ENI", "RESOURCE:GPU", "RESOURCE:PORTS", "RESOURCE:INSTANCE",
			"has insufficient memory", "has insufficient CPU", "has insufficient GPU", "already using a port", "no container instances were found",
			"empty capacity provider", "no active instances", "unused device index")},
		unless: anyOf("empty capacity provider strategy"),
	},
	{
		Kind: DownstreamThrottle, Services: []string{"elasticloadbalancing"}, What: "load balancing throttled a look-up that ECS made",
		Advice: "SDKs do not retry this error, so retry it with backoff yourself, or " + fewerAtOnce,
		needs:  []fragments{throttle, anyOf("describing target group", "describing load balancer", "describing listener", "service: AmazonElasticLoadBalancing", "service: ElasticLoadBalancing")},
	},
	{
		// Its code for a throttle is EC2's.
		Kind: DownstreamThrottle, Services: []string{"servicediscovery"}, What: "Cloud Map throttled a call that ECS made",
		Advice: "AWS publishes no rate for it. Retry with backoff, or " + fewerAtOnce,
		needs:  []fragments{anyOf("request limit exceeded"), anyOf("Cloud Map", "service discovery")},
	},
	{
		Kind: DownstreamThrottle, Services: []string{"ec2"}, What: "EC2 throttled a look-up that ECS made",
		Advice: "SDKs do not retry this error, so retry it with backoff yourself, or launch more slowly.",
		needs:  []fragments{anyOf("request limit exceeded", "rate exceeded (ErrorCode: Throttling)")},
	},
	{
		Kind: DownstreamThrottle, Services: []string{"ec2", "elasticloadbalancing", "servicediscovery"}, What: "another service throttled a look-up that ECS made",
		Advice: "SDKs do not retry this error, so retry it with backoff yourself, or launch more slowly.",
		needs:  []fragments{anyOf("received throttling error")},
	},
}
