package plan

import (
	"cmp"

	"github.com/headroom/headroom/quotas"
)

// pool is a vCPU quota, and the job's tasks that count against it.
type pool struct {
	VCPUs // InUse is multiplied for a peak
	name  string
	// tasks is how many more the job would have running, all at once. Of those, standing are kept running by a
	// service, and surge are a deploy's, which make room by replacing old tasks and not by ending.
	tasks, standing, surge int
	replaced               float64 // the vCPUs of a deploy's old tasks
}

// pools returns the quotas that the job draws on. Pods cannot use Spot, and tasks on EC2 use neither.
func (j Job) pools(a Account) (pools []pool) {
	ecs := pool{VCPUs: a.OnDemand, name: "Fargate vCPU quota", standing: j.Services * j.surge()}
	pods := pool{VCPUs: a.OnDemand, name: ecs.name, tasks: j.Pods}
	if j.Spot {
		ecs.VCPUs, ecs.name = a.Spot, "Fargate Spot vCPU quota"
	}
	if j.MaxPercent > 0 {
		ecs.replaced = cmp.Or(j.VCPU, SmallestVCPU) * float64(j.Services*j.TasksEach)
		if quota := cmp.Or(j.VCPUQuota, ecs.Quota); ecs.standing == 0 && quota > 0 && ecs.replaced > quota {
			ecs.standing = j.Services * j.TasksEach // stopping the old ones first cannot make room for them
		}
		ecs.surge = ecs.standing
	}
	ecs.tasks = j.Tasks + ecs.standing
	switch {
	case j.EC2 && j.Pods == 0:
	case j.EC2, j.launched() == 0:
		pools = []pool{pods}
	case j.Spot && j.Pods > 0:
		pools = []pool{ecs, pods}
	default:
		ecs.tasks += j.Pods
		pools = []pool{ecs}
	}
	for i, p := range pools {
		pools[i].Quota, pools[i].InUse = cmp.Or(j.VCPUQuota, p.Quota), p.InUse*j.Traffic
	}
	return pools
}

// left counts a deploy's old tasks as running, whether or not a source shows them.
func (p pool) left() float64 { return max(0, p.Quota-max(p.InUse, p.replaced)) }

// lacksRoom reports whether so many of the smallest tasks would exceed a known quota.
func (p pool) lacksRoom(tasks int) bool { return p.Quota > 0 && SmallestVCPU*float64(tasks) > p.left() }

func (p pool) draw(vcpu float64) Draw {
	return Draw{
		Bucket: quotas.Bucket{ID: VCPUQuotaID, Name: p.name, Limit: quotas.Limit{Capacity: p.Quota}},
		Kind:   VCPUCount, Needs: vcpu * float64(p.tasks), Spare: quotas.Limit{Capacity: p.left()},
		Overloaded: p.Quota-p.InUse < vcpu && p.Quota >= vcpu && p.tasks > 0,
	}
}
