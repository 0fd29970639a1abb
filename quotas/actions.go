package quotas

import (
	"slices"
	"strings"
)

// unlistedActions are those of ECS for which AWS publishes no bucket. The last three are the agent's, and in no SDK.
var unlistedActions = []string{
	"CreateTaskSet", "DeleteTaskSet", "DescribeTaskSets", "UpdateServicePrimaryTaskSet", "UpdateTaskSet",
	"ContinueServiceDeployment", "StopServiceDeployment",
	"CreateDaemon", "DeleteDaemon", "DescribeDaemon", "ListDaemons", "UpdateDaemon",
	"DescribeDaemonDeployments", "DescribeDaemonRevisions", "ListDaemonDeployments",
	"DeleteDaemonTaskDefinition", "DescribeDaemonTaskDefinition", "ListDaemonTaskDefinitions", "RegisterDaemonTaskDefinition",
	"CreateExpressGatewayService", "DeleteExpressGatewayService", "DescribeExpressGatewayService", "UpdateExpressGatewayService",
	"CreateGateway", "DeleteGateway", "DescribeGateway", "ListGateways", "UpdateGateway",
	"DescribeGatewayResources", "DescribeGatewayRoute", "ListGatewayRoutes",
	"AssociateGatewayWithCluster", "DisassociateGatewayFromCluster", "ListGatewayClusterAssociations",
	"DiscoverPollEndpoint", "Poll", "PutSystemLogEvents", "StartTelemetrySession",
}

// KnownActions returns every action of ECS that this version knows, with a bucket or without.
func KnownActions() []string {
	var actions []string
	for _, b := range catalogue {
		actions = append(actions, b.Actions...)
	}
	return append(actions, unlistedActions...)
}

// FindAction looks for a typed action among some, in any letter case and with or without the "ecs:" of an IAM policy.
// It returns their spelling, or else the typed name without that prefix.
func FindAction(typed string, among []string) (action string, found bool) {
	action = strings.TrimSpace(typed)
	if service, name, ok := strings.Cut(action, ":"); ok && strings.EqualFold(service, "ecs") {
		action = name
	}
	if i := slices.IndexFunc(among, func(known string) bool { return strings.EqualFold(known, action) }); i >= 0 {
		return among[i], true
	}
	return action, false
}
