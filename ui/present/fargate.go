package present

import (
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// VCPUsInUse is rounded up, and is a Warning near the quota.
func VCPUsInUse(v model.VCPU) Number {
	const nearQuota = 0.9
	decimals := 2 // a task can have a quarter
	if v.InUse.Value >= 10 {
		decimals = 0
	}
	n := withValue(v.InUse, roundUp(v.InUse.Value, decimals))
	if v.Quota.Known() && v.InUse.Value >= nearQuota*v.Quota.Value {
		n.Tone = Warning
	}
	return n
}

// VCPUQuota is rounded down.
func VCPUQuota(v model.VCPU) Number { return withValue(v.Quota, roundDown(v.Quota.Value, 2)) }

// VCPUs says how many vCPUs are in use, and of what quota. It is empty if their use is not known.
func VCPUs(v model.VCPU) Text {
	switch inUse := VCPUsInUse(v).Text(""); {
	case !v.InUse.Known():
		return nil
	case !v.Quota.Known():
		return inUse.and(Muted, " vCPUs are in use.")
	default:
		return inUse.and(Muted, " of "+VCPUQuota(v).String()+" vCPUs are in use.")
	}
}

// EstimatedLaunches counts the launches that only their network interfaces show. It is an upper bound.
func EstimatedLaunches(board *model.Board) (n int) {
	for i := range board.Buckets {
		n += board.Buckets[i].EstimatedLaunches
	}
	return n
}

// LaunchesNotShown says what the Fargate buckets lack of the launches by services. It is empty if they lack nothing.
func LaunchesNotShown(board *model.Board) Text {
	switch n := EstimatedLaunches(board); {
	case n > 0:
		return say(Muted, "Up to "+words.Count(n, "launch")+" estimated from ECS's network interface calls, by a field that AWS does not document.")
	case !board.SeesLaunches:
		return say(Muted, "Only RunTask is counted. This data does not show the tasks that services launch.")
	}
	return nil
}
