package trail

import (
	"cmp"
	"errors"
	"strings"

	"github.com/headroom/headroom/model"
)

const (
	ecsEventSource  = "aws.ecs"
	taskStateChange = "ECS Task State Change"
	serviceAction   = "ECS Service Action"
	scheduler       = "ECS scheduler"
)

// event is the part of an EventBridge event from ECS itself that is read and written.
type event struct {
	Version    string   `json:"version"`
	ID         string   `json:"id,omitempty"`
	DetailType string   `json:"detail-type"`
	Source     string   `json:"source"`
	Account    string   `json:"account,omitempty"`
	Time       string   `json:"time"`
	Region     string   `json:"region,omitempty"`
	Resources  []string `json:"resources,omitempty"`
	Detail     detail   `json:"detail"`
	Extra      *extra   `json:"headroom,omitempty"`
}

type detail struct {
	task
	Cluster   string `json:"clusterArn,omitempty"`
	CreatedAt string `json:"createdAt,omitempty"`
	Group     string `json:"group,omitempty"`
	EventName string `json:"eventName,omitempty"`
	Reason    string `json:"reason,omitempty"`
}

// call converts the event. The result shares the event's strings.
func (e *event) call() (model.Call, error) {
	when, _, err := parseTime(e.Time)
	if err != nil {
		return model.Call{}, err
	}
	var resource string
	if len(e.Resources) > 0 {
		resource = e.Resources[0]
	}
	d := e.Detail
	d.ARN = cmp.Or(d.ARN, resource)
	named := arnTarget(d.ARN)
	c := model.Call{
		Kind: model.ServiceEvent, Time: when, EventID: e.ID, Cluster: lastSegment(d.Cluster),
		Target: model.Target{Account: cmp.Or(e.Account, named.Account), Region: cmp.Or(e.Region, named.Region)},
	}
	if e.DetailType != taskStateChange {
		c.Other = model.ClassifyReason(d.EventName + " " + d.Reason)
		if strings.Contains(resource, ":service/") {
			c.Caller = groupCaller("service:" + lastSegment(resource))
		}
		return c, e.Extra.apply(&c)
	}
	c.Kind, c.Caller, c.Launch.Known = model.TaskEvent, groupCaller(d.Group), true
	d.addTo(&c.Launch)
	if c.Created, c.Precise, err = parseTime(d.CreatedAt); err != nil {
		return model.Call{}, errors.New("the task event has no createdAt that can be read")
	}
	c.Precise = c.Precise || strings.Contains(d.CreatedAt, ".") // ECS itself writes milliseconds
	return c, e.Extra.apply(&c)
}

func groupCaller(group string) model.Caller {
	if strings.HasPrefix(group, "service:") {
		return model.Caller{Principal: group, Service: scheduler}
	}
	return model.Caller{Principal: group}
}
