package record

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/model"
)

// Launch types and capacity providers.
const (
	fargate     = "FARGATE"
	fargateSpot = "FARGATE_SPOT"
)

// otherLaunchTypes do not use Fargate. A launch type that is not among them may, so its launch is not known.
var otherLaunchTypes = []string{"EC2", "EXTERNAL", "MANAGED_INSTANCES"}

// maxTasksPerCall is the most that ECS lets one RunTask ask for.
const maxTasksPerCall = 10

// launchOf says what a RunTask asked of Fargate. Either of q and answer may be nil.
func launchOf(outcome model.Outcome, q *Request, answer *Response) model.Launch {
	asked := q.launch()
	switch {
	case outcome == model.Failed:
		return model.Launch{Known: true, Fargate: asked.Fargate}
	case outcome == model.Throttled, answer == nil, answer.Tasks == nil && answer.Failures == nil:
		return asked
	}
	launch := model.Launch{Known: true}
	for _, t := range answer.Tasks {
		if t.Provider == "" && t.LaunchType == "" && q != nil {
			t.LaunchType = q.LaunchType
		}
		t.addTo(&launch)
	}
	if !launch.Known {
		return asked
	}
	launch.Fargate = asked.Fargate || launch.OnDemand+launch.Spot > 0 || slices.ContainsFunc(answer.Failures, failure.ofFargate)
	return launch
}

// ofFargate reports whether only Fargate fails in this way.
func (f failure) ofFargate() bool {
	kind := model.ClassifyReason(f.Reason)
	return kind == model.VCPUQuota || kind == model.NoCapacity
}

// canonical spells a launch type or one of Fargate's capacity providers as ECS does.
func canonical(name string) string { return strings.ToUpper(strings.TrimSpace(name)) }

// addTo counts the task if it runs on Fargate. Spot tasks have the launch type FARGATE too.
func (t task) addTo(launch *model.Launch) {
	provider, launchType := canonical(t.Provider), canonical(t.LaunchType)
	spot := provider == fargateSpot
	switch {
	case spot:
		launch.Spot++
	case provider == fargate, launchType == fargate:
		launch.OnDemand++
	default:
		launch.Known = launch.Known && (launchType == "" || slices.Contains(otherLaunchTypes, launchType))
		return
	}
	if t.ARN != "" {
		launch.Tasks = append(launch.Tasks, model.Task{ARN: t.ARN, Spot: spot})
	}
}

func (q *Request) count() int { return min(max(int(q.Count), 1), maxTasksPerCall) }

// launch reads the request alone. One with neither a launch type nor a strategy
// follows its cluster's default strategy, which no record shows.
func (q *Request) launch() model.Launch {
	if q == nil {
		return model.Launch{}
	}
	launchType := canonical(q.LaunchType)
	if launchType == fargate {
		return model.Launch{Known: true, Fargate: true, OnDemand: q.count()}
	}
	launch := model.Launch{Known: len(q.Strategy) > 0 || slices.Contains(otherLaunchTypes, launchType)}
	for i, tasks := range share(q.count(), q.Strategy) {
		switch canonical(q.Strategy[i].Provider) {
		case fargate:
			launch.Fargate = true
			launch.OnDemand += tasks
		case fargateSpot:
			launch.Fargate = true
			launch.Spot += tasks
		}
	}
	return launch
}

// share deals tasks to providers: the base first, then the rest by weight. AWS does not
// publish its rounding, so each task goes to the provider that is furthest below its share.
func share(tasks int, strategy []strategyItem) []int {
	dealt := make([]int, len(strategy))
	if len(strategy) == 0 {
		return dealt
	}
	for range tasks {
		next, claim := 0, 0.0
		for i, item := range strategy {
			beyondBase := dealt[i] - max(int(item.Base), 0)
			if beyondBase < 0 {
				next = i
				break
			}
			if c := float64(item.Weight) / float64(2*beyondBase+1); c > claim {
				next, claim = i, c
			}
		}
		dealt[next]++
	}
	return dealt
}
