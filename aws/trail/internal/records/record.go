package records

import (
	"cmp"
	"errors"
	"hash/crc32"
	"math"
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/caller"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/model"
)

const (
	awsDomain       = ".amazonaws.com"
	ecsSource       = "ecs" + awsDomain
	runTask         = "RunTask"
	startTask       = "StartTask"
	submitTaskState = "SubmitTaskStateChange"
	createInterface = "CreateNetworkInterface"
)

// record is the part of a CloudTrail record that is read and written, in CloudTrail's order.
type record struct {
	EventVersion string          `json:"eventVersion,omitempty"`
	UserIdentity caller.Identity `json:"userIdentity,omitzero"`
	EventTime    string          `json:"eventTime"`
	invocation
	details
}

// details is the rest.
type details struct {
	Request            *request  `json:"requestParameters"`
	Response           *response `json:"responseElements"`
	Extra              *extra    `json:"headroom,omitempty"`
	RequestID          string    `json:"requestID,omitempty"`
	EventID            string    `json:"eventID,omitempty"`
	EventType          string    `json:"eventType,omitempty"`
	RecipientAccountID string    `json:"recipientAccountId,omitempty"`
	EventCategory      string    `json:"eventCategory,omitempty"`
	FromConsole        flag      `json:"sessionCredentialFromConsole,omitempty"`
	Addendum           *addendum `json:"addendum,omitempty"`
}

type request struct {
	Cluster            string         `json:"cluster,omitempty"`
	Count              whole          `json:"count,omitempty"`
	LaunchType         string         `json:"launchType,omitempty"`
	Strategy           []strategyItem `json:"capacityProviderStrategy,omitempty"`
	Tasks              []string       `json:"tasks,omitempty"`
	Services           []string       `json:"services,omitempty"`
	Clusters           []string       `json:"clusters,omitempty"`
	ContainerInstances []string       `json:"containerInstances,omitempty"`
	TaskDefinitions    []string       `json:"taskDefinitions,omitempty"`
	Task               string         `json:"task,omitempty"`
	TaskDefinition     string         `json:"taskDefinition,omitempty"`
	Family             string         `json:"family,omitempty"`
	Group              string         `json:"group,omitempty"`
	Service            string         `json:"service,omitempty"`
	ServiceName        string         `json:"serviceName,omitempty"`
	ResourceARN        string         `json:"resourceArn,omitempty"`

	// Of EC2's CreateNetworkInterface.
	ClientToken string `json:"clientToken,omitempty"`
	Description string `json:"description,omitempty"`
}

type response struct {
	Tasks    []task    `json:"tasks"`
	Failures []failure `json:"failures"`
}

type failure struct {
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

type addendum struct {
	Reason            string `json:"reason"`
	OriginalEventID   string `json:"originalEventID"`
	OriginalRequestID string `json:"originalRequestID"`
}

// summary reports whether CloudTrail made the record from others, so that it is no call.
func (r *details) summary() bool {
	return r.EventCategory == "Insight" || r.EventCategory == "Aggregated" || r.EventType == "AwsCloudTrailInsight"
}

// repeatsCall reports whether the record is a VPC endpoint's copy of a call that has its own.
func (r *details) repeatsCall() bool {
	is := func(text, name string) bool { return len(text) == len(name) && strings.EqualFold(text, name) }
	return is(r.EventCategory, "NetworkActivity") || is(r.EventType, "AwsVpceEvent")
}

// call converts a record. The result shares the record's strings.
func (r *record) call() (c model.Call, err error) {
	who, what := r.UserIdentity.Actor(), r.operation()
	if c.Time, c.Precise, err = printed.Time(r.EventTime); err != nil {
		return c, err
	}
	err = r.fill(&c, &who, &what)
	return c, err
}

// fill puts all of a call but its time together from the parts of its record.
func (r *details) fill(c *model.Call, who *caller.Actor, what *operation) error {
	if what.action == "" {
		return errors.New("the record has no eventName")
	}
	c.Target, c.Service, c.Action, c.Outcome = r.target(who, what), what.service, what.action, what.outcome
	c.Caller, c.Client = who.Caller(&what.agent, bool(r.FromConsole)), what.agent.Client
	c.Session, c.SessionOnly, c.User, c.Personal = who.Session, who.SessionOnly, who.User, who.Personal
	c.EventID, c.RequestID = r.EventID, r.RequestID
	if a := r.Addendum; a != nil && a.Reason == "UPDATED_DATA" {
		c.EventID, c.RequestID = cmp.Or(a.OriginalEventID, c.EventID), cmp.Or(a.OriginalRequestID, c.RequestID)
	}
	switch {
	case c.Service == "":
		r.addECS(c, what)
	case c.Action == createInterface && c.Outcome == model.Succeeded:
		c.Attempt = r.Request.interfaceAttempt()
	case c.Action == createInterface && c.Outcome == model.Failed && r.Request.interfaceAttempt() != nil:
		c.Attempt, c.Other = interfaceFailure(what)
	}
	return r.Extra.apply(c)
}

// addECS adds what the request and the response of an ECS call say.
func (r *details) addECS(c *model.Call, what *operation) {
	c.Attempt, c.Other = r.attempt(what)
	if q := r.Request; q != nil {
		c.Cluster = caller.LastSegment(q.Cluster)
		c.Items = max(len(q.Tasks), len(q.Services), len(q.Clusters), len(q.ContainerInstances), len(q.TaskDefinitions))
		if services.IsRead(c.Action) {
			c.Resource = q.resource()
		}
		if c.Action == submitTaskState && c.Attempt == nil && q.Task != "" { // only the agent on an instance sends this
			c.Attempt = &model.Attempt{TaskIDs: []string{caller.LastSegment(q.Task)}}
		}
	}
	if r.EventType == "AwsServiceEvent" { // something that ECS did, not a request to it
		c.Kind, c.Attempt = model.ServiceEvent, nil
	} else if c.Action == runTask {
		c.Launch = launchOf(c.Outcome, r.Request, r.Response)
		if r.Request != nil {
			c.Items = r.Request.count()
		}
	}
}

// resource hashes the names in a request. Their order, and whether they are written as ARNs, make no difference.
func (q *request) resource() uint16 {
	var sum uint32
	named := false
	add := func(names ...string) {
		for _, name := range names {
			if name != "" {
				sum, named = sum+crc32.ChecksumIEEE(bytesOf(caller.LastSegment(name))), true
			}
		}
	}
	add(q.Cluster, q.TaskDefinition, q.Family, q.Service, q.ServiceName, q.ResourceARN)
	for _, names := range [...][]string{q.Tasks, q.Services, q.Clusters, q.ContainerInstances} {
		add(names...)
	}
	if !named {
		return 0
	}
	return uint16(sum%math.MaxUint16) + 1
}

func (r *details) target(who *caller.Actor, what *operation) model.Target {
	return model.Target{Account: cmp.Or(r.RecipientAccountID, who.Account), Region: what.region}
}
