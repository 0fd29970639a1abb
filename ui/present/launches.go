package present

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// GroupName names the service or task definition family of some launches.
func GroupName(g *model.LaunchGroup) string { return cmp.Or(g.Group, "(not named)") }

// Unsuccessful counts a group's tasks that failed to start or died, and its launches that ECS refused.
func Unsuccessful(g *model.LaunchGroup) int { return g.Failed + g.Died + g.Refused }

// UnsuccessfulLaunches is Unsuccessful for a whole account and Region.
func UnsuccessfulLaunches(board *model.Board) (n int) {
	for i := range board.Launches {
		n += Unsuccessful(&board.Launches[i])
	}
	return n
}

// Deaths counts an account and Region's tasks that started, and exited just after a throttle of their own calls.
func Deaths(board *model.Board) (n int) {
	for _, g := range board.Launches {
		n += g.Died
	}
	return n
}

// LossVerb says what befell an account and Region's unsuccessful launches.
func LossVerb(board *model.Board) string {
	switch Deaths(board) {
	case 0:
		return "did not start"
	case UnsuccessfulLaunches(board):
		return "died of a throttle"
	}
	return "did not start or died"
}

// Death says what the tasks of a reason died of. It is empty if they did not die.
func Death(r model.Reason) string {
	if r.Action == "" {
		return ""
	}
	return "Each exited just after " + r.Name + " throttled its own " + r.Action + " calls."
}

// ShowsEndings reports whether the data shows how any of a group's launches ended. Only task events do.
func ShowsEndings(g *model.LaunchGroup) bool { return g.Started+g.Failed > 0 }

// Started is how many of a group's tasks were seen to run.
func Started(g *model.LaunchGroup) Number { return Whole(ending(g, g.Started)) }

// FailedToStart is how many of a group's tasks stopped without having run.
func FailedToStart(g *model.LaunchGroup) Number { return Failures(ending(g, g.Failed)) }

func ending(g *model.LaunchGroup, tasks int) model.Figure {
	if g.Launched > 0 && !ShowsEndings(g) {
		return model.Figure{}
	}
	return observed(tasks)
}

// LaunchTime writes the seconds that tasks took to start, or to pull their images. It is empty if they are not known.
func LaunchTime(seconds model.Figure) string {
	if !seconds.Known() {
		return ""
	}
	return words.Duration(time.Duration(Round(seconds.Value, 0)) * time.Second)
}

// ReasonName names why some launches failed.
func ReasonName(r model.Reason) string { return cmp.Or(LimitName(r.Kind), "no known limit") }

// ServiceThrottles counts the calls that services other than ECS throttled.
func ServiceThrottles(board *model.Board) (n int) {
	for _, u := range board.OtherServices {
		n += u.Throttled
	}
	return n
}

// ShareOfRate is an action's peak as a share of its published rate.
func ShareOfRate(u *model.ServiceUse) model.Figure {
	if !u.Peak.Known() || !u.Limit.Known() || u.Limit.Value == 0 {
		return model.Figure{}
	}
	return model.Figure{Value: u.Peak.Value / u.Limit.Value, Basis: u.Peak.Basis}
}

// PublishedRate is the calls a second that AWS allows for another service's action.
func PublishedRate(u *model.ServiceUse) Number {
	return withValue(u.Limit, roundDown(u.Limit.Value, 2))
}

// NearItsRate reports whether an action came close to its published rate, though it was not throttled.
func NearItsRate(u *model.ServiceUse) bool { return u.Near && u.Throttled == 0 }

// OtherLimits returns the errors that look like throttling, without the scheduler's throttles if incidents count them all.
func OtherLimits(board *model.Board) []model.OtherLimitCount {
	inIncidents := 0
	for _, in := range board.Incidents {
		if in.Scheduler {
			inIncidents += in.Throttled
		}
	}
	return slices.DeleteFunc(slices.Clone(board.OtherLimits), func(other model.OtherLimitCount) bool {
		return other.Kind == model.SchedulerThrottled && other.Count <= inIncidents
	})
}

// OtherLimit says how often an error that looks like throttling occurred, and what to do.
func OtherLimit(other model.OtherLimitCount) Text {
	return joined(" ", say(Strong, words.Count(other.Count, "error")+": "+LimitName(other.Kind)).and(Plain, "."), say(Plain, other.Detail), say(Plain, other.Advice))
}
