package trail

import (
	"cmp"
	"errors"
	"strings"

	"github.com/headroom/headroom/model"
)

const (
	ecsSource = "ecs.amazonaws.com"
	runTask   = "RunTask"
)

// record is the part of a CloudTrail record that is read and written, in CloudTrail's order.
type record struct {
	EventVersion       string       `json:"eventVersion,omitempty"`
	UserIdentity       userIdentity `json:"userIdentity,omitzero"`
	EventTime          string       `json:"eventTime"`
	EventSource        string       `json:"eventSource"`
	EventName          string       `json:"eventName"`
	Region             string       `json:"awsRegion,omitempty"`
	UserAgent          string       `json:"userAgent,omitempty"`
	ErrorCode          string       `json:"errorCode,omitempty"`
	ErrorMessage       string       `json:"errorMessage,omitempty"`
	Request            *request     `json:"requestParameters"`
	Response           *response    `json:"responseElements"`
	RequestID          string       `json:"requestID,omitempty"`
	EventID            string       `json:"eventID,omitempty"`
	EventType          string       `json:"eventType,omitempty"`
	RecipientAccountID string       `json:"recipientAccountId,omitempty"`
	EventCategory      string       `json:"eventCategory,omitempty"`
	FromConsole        any          `json:"sessionCredentialFromConsole,omitempty"` // "true" or true
	Addendum           *addendum    `json:"addendum,omitempty"`
	Extra              *extra       `json:"headroom,omitempty"`
}

type userIdentity struct {
	Type           string `json:"type,omitempty"`
	PrincipalID    string `json:"principalId,omitempty"`
	ARN            string `json:"arn,omitempty"`
	AccountID      string `json:"accountId,omitempty"`
	UserName       string `json:"userName,omitempty"`
	SessionContext struct {
		Issuer struct {
			Type     string `json:"type,omitempty"`
			ARN      string `json:"arn,omitempty"`
			UserName string `json:"userName,omitempty"`
		} `json:"sessionIssuer"`
	} `json:"sessionContext,omitzero"`
	InvokedBy string `json:"invokedBy,omitempty"`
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
}

type response struct {
	Tasks    []task    `json:"tasks"`
	Failures []failure `json:"failures"`
}

type failure struct {
	Reason string `json:"reason"`
}

type addendum struct {
	Reason            string `json:"reason"`
	OriginalEventID   string `json:"originalEventID"`
	OriginalRequestID string `json:"originalRequestID"`
}

func isECS(source string) bool { return strings.EqualFold(source, ecsSource) }

// summary reports whether CloudTrail made the record from others, so that it is no call.
func (r *record) summary() bool {
	return r.EventCategory == "Insight" || r.EventCategory == "Aggregated" || r.EventType == "AwsCloudTrailInsight"
}

// repeatsCall reports whether the record is a VPC endpoint's copy of a call that has its own.
func (r *record) repeatsCall() bool {
	return strings.EqualFold(r.EventCategory, "NetworkActivity") || strings.EqualFold(r.EventType, "AwsVpceEvent")
}

// call converts a record of ECS. The result shares the record's strings.
func (r *record) call() (model.Call, error) {
	when, precise, err := parseTime(r.EventTime)
	if err != nil {
		return model.Call{}, err
	}
	if r.EventName == "" {
		return model.Call{}, errors.New("the record has no eventName")
	}
	c := model.Call{
		Time: when, Precise: precise, Action: r.EventName, EventID: r.EventID, RequestID: r.RequestID,
		Target: model.Target{Account: r.account(), Region: r.Region},
	}
	c.Outcome, c.Other = model.Classify(r.ErrorCode, r.ErrorMessage)
	id := r.identity()
	c.Caller, c.Session = id.caller()
	c.SessionOnly = id.sessionOnly() && id.UserName != ""
	if a := r.Addendum; a != nil && a.Reason == "UPDATED_DATA" {
		c.EventID, c.RequestID = cmp.Or(a.OriginalEventID, c.EventID), cmp.Or(a.OriginalRequestID, c.RequestID)
	}
	if q := r.Request; q != nil {
		c.Cluster = lastSegment(q.Cluster)
		c.Items = max(len(q.Tasks), len(q.Services), len(q.Clusters), len(q.ContainerInstances), len(q.TaskDefinitions))
	}
	if r.EventType == "AwsServiceEvent" { // something that ECS did, not a request to it
		c.Kind, c.Action = model.ServiceEvent, ""
	}
	if c.Action == runTask {
		c.Launch = launchOf(c.Outcome, r.Request, r.Response)
		if r.Request != nil {
			c.Items = r.Request.count()
		}
	}
	if r.Response != nil {
		for _, f := range r.Response.Failures {
			c.Other = cmp.Or(c.Other, model.ClassifyReason(f.Reason))
		}
	}
	return c, r.Extra.apply(&c)
}

func (r *record) account() string {
	if account := cmp.Or(r.RecipientAccountID, r.UserIdentity.AccountID); account != "" {
		return account
	}
	return arnTarget(r.UserIdentity.ARN).Account
}

func (r *record) identity() identity {
	u := &r.UserIdentity
	issuer := &u.SessionContext.Issuer
	id := identity{
		Type: u.Type, ARN: u.ARN, UserName: u.UserName, InvokedBy: u.InvokedBy, UserAgent: r.UserAgent,
		Issuer: cmp.Or(issuer.UserName, issuer.ARN), FromConsole: r.FromConsole == "true" || r.FromConsole == true,
	}
	if id.ARN == "" && id.UserName == "" {
		_, id.UserName, _ = strings.Cut(u.PrincipalID, ":")
	}
	if u.Type == "AWSAccount" && u.AccountID != "" {
		id.Issuer = "account " + u.AccountID
	}
	return id
}

// lastSegment returns the name at the end of an ARN, or a bare name unchanged.
func lastSegment(arn string) string { return arn[strings.LastIndexByte(arn, '/')+1:] }

// arnTarget returns the account and Region that an ARN names, if any.
func arnTarget(arn string) model.Target {
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 {
		return model.Target{}
	}
	return model.Target{Account: parts[4], Region: parts[3]}
}
