package sim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/headroom/headroom/model"
)

// Events are what ECS tells EventBridge of: so many, at random times in a stretch. They take no tokens.
type Events struct {
	Action  string // a service event's name, or model.InstanceChanged; empty for tasks, which run on EC2
	Cluster string
	Group   string  // such as "service:web"
	Life    []Stage // each task sends an event for each
	Age     float64 // seconds for which a task has existed before its first event

	Count      int
	From, Over float64
	Every      float64 // seconds after which the stretch comes again; 0 if it does not
}

// Stage is a status that a task reaches, about so many seconds after the one before.
type Stage struct {
	Status string
	After  float64
}

// Trigger picks the events, or the admitted calls, that start a program's runs. An empty field matches any.
// The zero value is no trigger.
type Trigger struct {
	Kind                    model.Kind
	Action, Status, Cluster string
	Who                     model.Caller
}

func (t Trigger) matches(seen Trigger) bool {
	wanted := Trigger{t.Kind, cmp.Or(t.Action, seen.Action), cmp.Or(t.Status, seen.Status), cmp.Or(t.Cluster, seen.Cluster), cmp.Or(t.Who, seen.Who)}
	return wanted == seen
}

// notify tells the triggered programs that something has happened.
func (a *Account) notify(seen Trigger, at float64) {
	for _, r := range a.listeners {
		if r.On.matches(seen) {
			r.triggered(at)
		}
	}
}

// Send has ECS send events. Those that are added before any caller come at the same times whatever the callers do.
func (a *Account) Send(events ...Events) {
	for _, e := range events {
		chance := rand.New(rand.NewPCG(a.chance.Uint64(), 2))
		for range e.Count {
			at := e.From + e.Over*chance.Float64()
			if e.Action == "" {
				a.live(task{id: a.taskID(), cluster: e.Cluster, group: e.Group, created: at - e.Age}, e.Life, at, chance)
			} else {
				a.announce(model.Call{Kind: model.ServiceEvent, Action: e.Action, Cluster: e.Cluster, Caller: groupCaller(e.Group)}, at)
			}
		}
		if e.Every > 0 {
			e.From += e.Every
			a.at(e.From, func(float64) { a.Send(e) })
		}
	}
}

type task struct {
	id, cluster, group string
	created            float64
	fargate, spot      bool
}

func taskARN(cluster, id string) string {
	return fmt.Sprintf("arn:aws:ecs:%s:%s:task/%s/%s", Target.Region, Target.Account, cluster, id)
}

// live has a task go through its stages from a time on.
func (a *Account) live(t task, life []Stage, at float64, chance *rand.Rand) {
	var started float64
	running := false
	for _, stage := range life {
		if at += stage.After * (0.6 + 0.8*chance.Float64()); stage.Status == "RUNNING" {
			started, running = at, true
		}
		running, started := running, started
		a.at(at, func(at float64) {
			event := model.Call{
				Kind: model.TaskEvent, Status: stage.Status, Cluster: t.cluster, Caller: groupCaller(t.group),
				Created: a.timeOf(t.created), Precise: true, Launch: t.launch(), Attempt: &model.Attempt{Group: t.group, TaskIDs: []string{t.id}},
			}
			if running {
				event.Attempt.Started = a.timeOf(started)
			}
			a.publish(event, at)
		})
	}
}

func (t task) launch() model.Launch {
	l := model.Launch{Known: true}
	if t.fargate {
		l.Tasks = []model.Task{{ARN: taskARN(t.cluster, t.id), Spot: t.spot}}
		if l.OnDemand = 1; t.spot {
			l.OnDemand, l.Spot = 0, 1
		}
	}
	return l
}

func (a *Account) announce(event model.Call, at float64) {
	a.at(at, func(at float64) { a.publish(event, at) })
}

func (a *Account) publish(event model.Call, at float64) {
	a.notify(Trigger{event.Kind, event.Action, event.Status, event.Cluster, event.Caller}, at)
	if a.records != nil {
		event.Time, event.Target, event.EventID = a.secondOf(at), Target, a.uuid()
		*a.records = append(*a.records, event)
	}
}

func (a *Account) timeOf(at float64) time.Time {
	return a.Origin.Add(time.Duration(at*1000) * time.Millisecond)
}

// groupCaller is who an event is put down to.
func groupCaller(group string) model.Caller {
	if strings.HasPrefix(group, "service:") {
		return model.Caller{Principal: group, Service: "ECS scheduler"}
	}
	return model.Caller{Principal: group}
}
