package source

import (
	"slices"

	"github.com/headroom/headroom/internal/services"
)

// headroom counts all of ECS's records, the actions on a launch's path, and any service's throttles.
// A source that filters on the server must pass them all.

const (
	// SourceSuffix follows a service's name in a record's eventSource.
	SourceSuffix = ".amazonaws.com"
	// ECSEventSource is that of ECS's own calls.
	ECSEventSource = "ecs" + SourceSuffix
)

// PathService is a service with actions on a launch's path.
type PathService struct {
	ID      string
	Actions []string
}

// LaunchPath returns the services whose admitted calls are counted too.
func LaunchPath() (path []PathService) {
	for _, service := range services.All {
		var actions []string
		for _, rate := range service.Rates {
			actions = append(actions, rate.Actions...)
		}
		if len(actions) > 0 {
			path = append(path, PathService{service.ID, actions})
		}
	}
	return path
}

// ThrottleCodes returns the codes that mean a throttle in one service or another.
func ThrottleCodes() []string {
	codes := slices.Clone(services.CommonCodes)
	for _, service := range services.All {
		codes = append(codes, service.Codes...)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}
