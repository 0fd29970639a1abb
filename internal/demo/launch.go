package demo

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/model"
)

// service is what each task of an ECS service needs before it runs.
type service struct {
	parameterCalls int // to GetParameters, which takes ten names
	containers     int // each has a log stream
	pullSeconds    float64
	mishaps        []mishap
}

// mishap is a way for a share of tasks to fail that leaves no throttled call in the trail.
type mishap struct {
	share  float64
	reason string
}

// Reasons for which tasks stop, as ECS words them.
const (
	ssmThrottled = "ResourceInitializationError: unable to pull secrets or registry auth: execution resource retrieval failed: " +
		"unable to retrieve secrets from ssm: service call has been retried 2 time(s): ThrottlingException: Rate exceeded"
	logsThrottled = "ResourceInitializationError: failed to validate logger args: create stream has been retried 2 times: " +
		"failed to create Cloudwatch log stream: ThrottlingException: Rate exceeded"
	hubThrottled = "CannotPullContainerError: pull image manifest has been retried 5 time(s): " +
		"toomanyrequests: You have reached your pull rate limit."
	noInterface = "Timeout waiting for network interface provisioning to complete."
	noImage     = "CannotPullContainerError: failed to resolve ref docker.io/example/sidecar:2.4: not found"
)

// launchPath makes the records that tasks leave between their launch and their start.
type launchPath struct {
	services map[string]service
	chance   *rand.Rand
	admitted map[actionSecond]float64
	pending  []model.Call                   // records whose time has not come
	lifted   map[model.OtherLimit]time.Time // when each limit stopped holding tasks back
}

type actionSecond struct {
	action string
	second int64
}

func newLaunchPath(detailed map[string]service, seed uint64) *launchPath {
	return &launchPath{services: detailed, chance: rand.New(rand.NewPCG(seed, 2)), admitted: map[actionSecond]float64{}, lifted: map[model.OtherLimit]time.Time{}}
}

// holds reports whether the limit behind a reason is still there at a time.
func (p *launchPath) holds(reason string, at time.Time) bool {
	if len(p.lifted) == 0 {
		return true
	}
	since, lifted := p.lifted[model.ClassifyReason(reason)]
	return !lifted || at.Before(since)
}

// follow plays each task of a launch until it runs or stops.
func (p *launchPath) follow(launch model.Call) {
	for i, task := range launch.Launch.Tasks {
		end := model.Call{
			Kind: model.TaskEvent, Target: launch.Target, Cluster: launch.Cluster, EventID: p.id(),
			Created: cmp.Or(launch.Created, launch.Time), Precise: launch.Precise, Caller: scheduler(launch.Attempt.Group),
			Launch:  model.Launch{Known: true, OnDemand: 1, Tasks: []model.Task{task}},
			Attempt: &model.Attempt{Group: launch.Attempt.Group, TaskIDs: launch.Attempt.TaskIDs[i : i+1]},
		}
		if task.Spot {
			end.Launch.OnDemand, end.Launch.Spot = 0, 1
		}
		p.start(&end)
		p.pending = append(p.pending, end)
	}
}

// start makes a task's event that of its start, or of its failure to.
func (p *launchPath) start(task *model.Call) {
	const usualPull = 4 // seconds
	after := func(t time.Time, seconds float64) time.Time {
		return t.Add(time.Duration(1000*seconds*(0.8+0.4*p.chance.ExpFloat64())) * time.Millisecond)
	}
	attempt, networked := task.Attempt, after(task.Created, 3)
	needs, detailed := p.services[attempt.Group]
	if detailed {
		attempt.Reason = p.prepare(*task, needs, networked)
	}
	at := networked.Add(8 * time.Second)
	if attempt.Failed = attempt.Reason != ""; !attempt.Failed {
		attempt.Pull = model.Span{From: at, To: after(at, cmp.Or(needs.pullSeconds, usualPull))}
		at = after(attempt.Pull.To, 2)
		attempt.Started = at
	}
	task.Time, task.Other = at.Truncate(time.Second), model.ClassifyReason(attempt.Reason)
}

// prepare makes a task's calls to other services, from its network interface on. It returns why the task stops, if it does.
func (p *launchPath) prepare(task model.Call, needs service, at time.Time) (reason string) {
	eni := p.record(task, "ec2", "CreateNetworkInterface", at)
	eni.Caller, eni.Session = model.Caller{Principal: "AWSServiceRoleForECS", Service: "ECS"}, "ecs-eni-provisioning"
	eni.Attempt = &model.Attempt{TaskIDs: task.Attempt.TaskIDs}
	p.pending = append(p.pending, eni)
	switch {
	case !p.call(task, "ssm", "GetParameters", needs.parameterCalls, at.Add(4*time.Second), p.holds(ssmThrottled, at)):
		return ssmThrottled
	case !p.call(task, "logs", "CreateLogStream", needs.containers, at.Add(6*time.Second), p.holds(logsThrottled, at)):
		return logsThrottled
	}
	return p.mishap(needs.mishaps, at)
}

func (p *launchPath) mishap(mishaps []mishap, at time.Time) (reason string) {
	for _, m := range mishaps {
		if p.chance.Float64() < m.share && p.holds(m.reason, at) {
			return m.reason
		}
	}
	return ""
}

// call makes a task's calls at once, and those that are throttled once more. It reports whether all got through.
func (p *launchPath) call(launch model.Call, service, action string, calls int, at time.Time, limited bool) bool {
	rate, _ := services.Of(service).RateOf(action)
	for _, at := range []time.Time{at, at.Add(time.Second)} {
		for range calls {
			c, now := p.record(launch, service, action, at), actionSecond{action, at.Unix()}
			if p.admitted[now] < rate.PerSecond || !limited {
				p.admitted[now]++
				calls--
			} else {
				c.Outcome = model.Throttled
			}
			p.pending = append(p.pending, c)
		}
	}
	return calls == 0
}

// record is a call that a task's agent makes with its execution role.
func (p *launchPath) record(launch model.Call, service, action string, at time.Time) model.Call {
	_, name, _ := strings.Cut(launch.Attempt.Group, ":")
	return model.Call{
		Time: at.Truncate(time.Second), Target: launch.Target, Service: service, Action: action, Outcome: model.Succeeded,
		EventID: p.id(), RequestID: p.id(), Caller: model.Caller{Principal: name + "-execution"}, Session: launch.Attempt.TaskIDs[0],
	}
}

func (p *launchPath) id() string {
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", p.chance.Uint32(), p.chance.IntN(1<<16), p.chance.IntN(1<<12), p.chance.IntN(1<<12), p.chance.Int64N(1<<48))
}

// appendDue hands over the records from before a time.
func (p *launchPath) appendDue(calls []model.Call, before time.Time) []model.Call {
	slices.SortStableFunc(p.pending, func(a, b model.Call) int { return a.Time.Compare(b.Time) })
	due, _ := slices.BinarySearchFunc(p.pending, before, func(c model.Call, t time.Time) int { return c.Time.Compare(t) })
	calls = append(calls, p.pending[:due]...)
	p.pending = p.pending[due:]
	maps.DeleteFunc(p.admitted, func(s actionSecond, _ float64) bool { return s.second < before.Unix() })
	return calls
}

func scheduler(group string) model.Caller {
	return model.Caller{Principal: group, Service: "ECS scheduler"}
}
