package plan

import (
	"maps"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/quotas"
)

const describeTasks = "DescribeTasks"

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (j Job) checkActions(a Account) *Mistake {
	for _, action := range slices.Sorted(maps.Keys(j.Calls)) {
		if !slices.ContainsFunc(a.Buckets, func(b BucketUse) bool { return slices.Contains(b.Actions, action) }) {
			return &Mistake{Kind: UnknownAction, Field: Calls, Action: action}
		}
	}
	return nil
}

// bucketDraws returns what the job takes from each of ECS's and Fargate's buckets.
func (j Job) bucketDraws(a Account) (draws []Draw) {
	task, tasks := quotas.Request{OnDemand: 1}, quotas.Request{OnDemand: j.Pods + j.launched()}
	switch {
	case j.EC2:
		task, tasks = quotas.Request{}, quotas.Request{OnDemand: j.Pods}
	case j.Spot:
		task, tasks = quotas.Request{Spot: 1}, quotas.Request{OnDemand: j.Pods, Spot: j.launched()}
	}
	var polls []Draw // last, so that a launch rate is named where the two take as long
	for _, b := range a.Buckets {
		launching := b.Price(tasks) + j.Services*b.Price(quotas.Request{Action: "UpdateService"}) +
			ceilDiv(j.Tasks, j.PerCall)*b.Price(quotas.Request{Action: quotas.LaunchAction, Fargate: !j.EC2})
		d := Draw{Bucket: b.Bucket, Needs: float64(launching), launching: float64(launching)}
		d.eachTask = b.Price(task)
		for action, calls := range j.Calls {
			d.Needs += float64(calls * b.Price(quotas.Request{Action: action}))
		}
		switch {
		case j.pollsOn(b.Bucket):
			polls = append(polls, j.withPolls(d, b))
		case d.Needs > 0:
			spare, room := b.room(d.Needs, j.Traffic)
			d.Spare, d.Overloaded, d.Seconds = spare, !room, timeToDraw(d.Needs, spare)
			draws = append(draws, d)
		}
	}
	return append(draws, polls...)
}

func (j Job) pollsOn(b quotas.Bucket) bool {
	return j.Poll > 0 && slices.Contains(b.Actions, describeTasks)
}

// withPolls adds the launcher's polls to a draw. They go on for as long as tasks run, so only the refill can pay for them,
// and other calls must come first. Tasks that start together are polled together, so the bucket paces the launches too.
func (j Job) withPolls(d Draw, b BucketUse) Draw {
	const endless = math.MaxInt32
	spare, room := b.room(endless, j.Traffic)
	d.first, d.launching, d.eachTask = d.Needs, float64(j.launched()), 1
	d.Needs += d.launching * max(1, math.Floor(j.Duration.Seconds()/j.Poll.Seconds()))
	d.Spare, d.Overloaded, d.Seconds = spare, !room || spare.Refill == 0, timeToDraw(d.first+d.launching, spare)
	return d
}

// serviceRate is that at which the scheduler starts the job's kind of task.
func (j Job) serviceRate(a Account) quotas.ServiceRate {
	if j.EC2 {
		return a.Quotas.ServiceRate(quotas.EC2ServiceRateCode, a.Region)
	}
	return a.Quotas.ServiceRate(quotas.FargateServiceRateCode, a.Region)
}

// schedulerPace is in tasks a second for each service.
func (j Job) schedulerPace(a Account) float64 { return j.serviceRate(a).PerMinute / 60 }

func (j Job) schedulerDraws(a Account) []Draw {
	if j.Services == 0 {
		return nil
	}
	limit := quotas.Bucket{ID: SchedulerID, Name: "Service scheduler", Limit: quotas.Limit{Refill: j.schedulerPace(a)}, Origin: j.serviceRate(a).Origin}
	return []Draw{rateDraw(Scheduler, limit, j.TasksEach)}
}

// serviceDraws returns what starting tasks asks of the services next to ECS.
func (j Job) serviceDraws(a Account) (draws []Draw) {
	for _, use := range []struct {
		service, action string
		callsEach       int
	}{{"logs", "CreateLogStream", j.Containers}, {"ssm", "GetParameters", ceilDiv(j.Parameters, parametersPerCall)}} {
		if service := services.Of(use.service); use.callsEach > 0 {
			rate, _ := service.RateOf(use.action)
			d := rateDraw(ServiceRate, quotas.Bucket{
				ID: quotas.ID(service.ID + ":" + use.action), Name: service.Name + " " + use.action, Limit: quotas.Limit{Refill: rate.PerSecond}, Origin: quotas.Default,
			}, use.callsEach*j.launched())
			if d.eachTask = use.callsEach; slices.Contains(a.Refusing, d.ID) && j.Traffic >= 1 {
				d.Spare, d.Overloaded, d.Seconds = quotas.Limit{}, true, math.Inf(1)
			}
			draws = append(draws, d)
		}
	}
	return draws
}

func rateDraw(kind Kind, limit quotas.Bucket, needs int) Draw {
	d := Draw{Bucket: limit, Kind: kind, Needs: float64(needs), launching: float64(needs), Spare: limit.Limit}
	if d.Needs > limit.Limit.Refill { // a second's worth fits at once
		d.Seconds = timeToDraw(d.Needs, limit.Limit)
	}
	return d
}
