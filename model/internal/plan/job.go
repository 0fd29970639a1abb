package plan

import (
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/quotas"
)

// Job is work that someone wants to run. Its fields are those of model.Job.
type Job struct {
	Tasks   int
	PerCall int
	Spot    bool
	EC2     bool
	Pods    int
	Calls   map[string]int

	Services, TasksEach int
	MaxPercent          int

	VCPU      float64
	Duration  time.Duration
	VCPUQuota float64
	Poll      time.Duration

	Containers, Parameters int
	Traffic                float64
}

// Field names a figure of a Job as its flag does.
type Field string

// The figures of a Job.
const (
	Tasks      Field = "tasks"
	PerCall    Field = "per-call"
	Spot       Field = "spot"
	EC2        Field = "ec2"
	Pods       Field = "pods"
	Calls      Field = "calls"
	Services   Field = "services"
	TasksEach  Field = "tasks-each"
	MaxPercent Field = "max-percent"
	VCPU       Field = "vcpu"
	Duration   Field = "duration"
	VCPUQuota  Field = "vcpu-quota"
	Poll       Field = "poll"
	Containers Field = "containers"
	Parameters Field = "parameters"
	Traffic    Field = "traffic"
)

// Limits of ECS and of SSM.
const (
	parametersPerCall = 10
	// TasksPerDescribe is how many tasks one DescribeTasks can name.
	TasksPerDescribe = 100
	SmallestVCPU     = 0.25
	mostContainers   = 10
)

// Bounds past which a figure is surely a slip. mostVCPU is above Fargate's largest task, and below the smallest in CPU units.
const (
	mostCount      = 1_000_000_000
	mostVCPU       = 64
	mostPercent    = 1000
	mostParameters = 1000
	mostTraffic    = 1000
	leastTraffic   = 0.01
	shortestPoll   = 100 * time.Millisecond
	longestTime    = 365 * 24 * time.Hour
)

// MistakeKind is what is wrong with a Job.
type MistakeKind uint8

// Kinds of mistake.
const (
	OutOfRange    MistakeKind = iota + 1 // Field is Got, and not from Least to Most
	Lacks                                // Field means nothing without Needs
	Excludes                             // Field cannot be given with any of Needs
	UnknownAction                        // Action is in no bucket
	Empty                                // there is nothing to do
)

// Mistake is a figure of a Job that makes no sense. Times are in seconds.
type Mistake struct {
	Kind             MistakeKind
	Field            Field
	Got, Least, Most float64
	Needs            []Field // any one of them
	Action           string
}

// launched is the number of ECS tasks that the job starts.
func (j Job) launched() int { return j.Tasks + j.Services*j.TasksEach }

// check returns the first mistake, or nil. A figure of 0 has not been given.
func (j Job) check() *Mistake {
	type bounds struct {
		field            Field
		got, least, most float64
	}
	figures := []bounds{
		{Tasks, float64(j.Tasks), 1, mostCount}, {PerCall, float64(j.PerCall), 1, quotas.MaxTasksPerCall}, {Pods, float64(j.Pods), 1, mostCount},
		{Services, float64(j.Services), 1, mostCount}, {TasksEach, float64(j.TasksEach), 1, float64(mostCount / max(j.Services, 1))},
		{MaxPercent, float64(j.MaxPercent), 100, mostPercent},
		{VCPU, j.VCPU, SmallestVCPU, mostVCPU}, {VCPUQuota, j.VCPUQuota, 1, mostCount},
		{Duration, j.Duration.Seconds(), 1, longestTime.Seconds()}, {Poll, j.Poll.Seconds(), shortestPoll.Seconds(), longestTime.Seconds()},
		{Containers, float64(j.Containers), 1, mostContainers}, {Parameters, float64(j.Parameters), 1, mostParameters},
		{Traffic, j.Traffic, leastTraffic, mostTraffic},
	}
	calls := 0
	for _, action := range slices.Sorted(maps.Keys(j.Calls)) {
		figures, calls = append(figures, bounds{Calls, float64(j.Calls[action]), 1, mostCount}), calls+j.Calls[action]
	}
	for _, f := range figures {
		if inRange := f.got >= f.least && f.got <= f.most; f.got != 0 && !inRange {
			return &Mistake{Kind: OutOfRange, Field: f.field, Got: f.got, Least: f.least, Most: f.most}
		}
	}
	tasks, anyTasks := j.launched() > 0, []Field{Tasks, Services}
	for _, rule := range []struct {
		field      Field
		given, has bool
		needs      []Field
	}{
		{Services, j.Services > 0, j.TasksEach > 0, []Field{TasksEach}},
		{TasksEach, j.TasksEach > 0, j.Services > 0, []Field{Services}},
		{MaxPercent, j.MaxPercent > 0, j.Services > 0, []Field{Services}},
		{VCPU, j.VCPU > 0, tasks || j.Pods > 0, []Field{Tasks, Services, Pods}},
		{Duration, j.Duration > 0, tasks || j.Pods > 0, []Field{Tasks, Services, Pods}},
		{EC2, j.EC2, tasks, anyTasks}, {Poll, j.Poll > 0, tasks, anyTasks}, {Containers, j.Containers > 0, tasks, anyTasks}, {Parameters, j.Parameters > 0, tasks, anyTasks},
	} {
		if rule.given && !rule.has {
			return &Mistake{Kind: Lacks, Field: rule.field, Needs: rule.needs}
		}
	}
	if j.EC2 && j.Spot {
		return &Mistake{Kind: Excludes, Field: EC2, Needs: []Field{Spot}}
	}
	if !tasks && j.Pods == 0 && calls == 0 {
		return &Mistake{Kind: Empty}
	}
	return nil
}

// surge is how many new tasks each service of a deploy runs beside its old ones. A scale-out adds them all.
func (j Job) surge() int {
	if j.MaxPercent == 0 {
		return j.TasksEach
	}
	return min(j.TasksEach, j.TasksEach*(j.MaxPercent-100)/100)
}
