package logs

import "strings"

// Content is what a log group's name says that it holds. Only its records can prove that.
type Content uint8

// Contents of a log group.
const (
	AnyRecords   Content = iota // the name does not say
	EventCapture                // one cluster's events, as the ECS console's event capture and Container Insights keep them
	ActionLogs
)

// These are followed by a cluster's name.
const (
	eventCapturePrefix = "/aws/events/ecs/containerinsights/"
	actionLogsPrefix   = "/aws/vendedlogs/ecs/action-logs/"
)

const (
	actionLogsDetail   = "The log group has ECS's Action Logs, which show failed launches but no API calls."
	eventCaptureDetail = "The log group has one cluster's events, which show its services' launches but no API calls."
	onlyEventsDetail   = "The log group has ECS events but no API calls."
	otherClusters      = "Event capture shows only the clusters whose log groups you give with --source. Launches by services in other clusters are not counted."
)

// ContentOf takes a group's name or ARN.
func ContentOf(name string) Content {
	switch name = Locate(name).Name; {
	case strings.HasPrefix(name, eventCapturePrefix):
		return EventCapture
	case strings.HasPrefix(name, actionLogsPrefix):
		return ActionLogs
	}
	return AnyRecords
}

// detail is what to say of a group that is known to have no calls.
func (c Content) detail() string {
	return map[Content]string{EventCapture: eventCaptureDetail, ActionLogs: actionLogsDetail}[c]
}
