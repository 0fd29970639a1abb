package trail

import (
	"cmp"
	"strings"

	"github.com/headroom/headroom/model"
)

const throttleCode = "ThrottlingException"

// otherLimitErrors gives AWS's words for each look-alike. One with no code is a failure in a response.
var otherLimitErrors = map[model.OtherLimit]struct{ code, text string }{
	model.DownstreamThrottle: {"InvalidParameterException", "Request limit exceeded."},
	model.ConcurrentRevision: {"ClientException", "Too many concurrent attempts to create a new revision of the specified family."},
	model.VCPUQuota:          {"", "You've reached the limit on the number of vCPUs you can run concurrently"},
	model.NoCapacity:         {"", "Capacity is unavailable at this time."},
	model.SchedulerThrottled: {"", "Operations are being throttled. Will try again later."},
}

func recordOf(c model.Call) *record {
	r := &record{
		EventVersion: "1.11", EventTime: formatTime(c.Time, c.Precise), EventSource: ecsSource, EventName: c.Action,
		Region: c.Target.Region, RequestID: c.RequestID, EventID: c.EventID, EventType: "AwsApiCall",
		RecipientAccountID: c.Target.Account, EventCategory: "Management",
	}
	r.setCaller(c)
	lookalike := otherLimitErrors[c.Other]
	switch c.Outcome {
	case model.Throttled:
		r.ErrorCode, r.ErrorMessage = throttleCode, "Rate exceeded"
	case model.Failed:
		r.ErrorCode, r.ErrorMessage = cmp.Or(lookalike.code, "UnrecordedError"), lookalike.text
	}
	launched := c.Action == runTask && c.Launch.Known && (c.Launch.Fargate || c.Outcome != model.Failed)
	if c.Cluster != "" || launched {
		r.Request = &request{Cluster: c.Cluster}
	}
	if !launched {
		return r
	}
	r.Request.Count = whole(c.Items)
	r.Request.setLaunch(c.Launch)
	if c.Outcome == model.Succeeded {
		r.Response = &response{Tasks: tasksOf(c.Launch), Failures: []failure{}}
		if c.Other != "" {
			r.Response.Failures = []failure{{lookalike.text}}
		}
	}
	return r
}

func (r *record) setCaller(c model.Call) {
	u, account := &r.UserIdentity, c.Target.Account
	switch name := c.Caller.Principal; {
	case name == "" && c.Caller.Service != "":
		u.Type = "AWSService"
	case name == "":
		u.Type = "Unknown"
	case c.Session == "" && c.Caller.Person == "":
		u.Type, u.ARN, u.UserName = "IAMUser", "arn:aws:iam::"+account+":user/"+name, name
	default:
		u.Type, u.ARN = "AssumedRole", "arn:aws:sts::"+account+":assumed-role/"+name+"/"+cmp.Or(c.Caller.Person, c.Session)
		issuer := &u.SessionContext.Issuer
		issuer.Type, issuer.ARN, issuer.UserName = "Role", "arn:aws:iam::"+account+":role/"+name, name
	}
	u.AccountID, u.InvokedBy = account, c.Caller.Service
	for host, name := range serviceNames {
		if name == c.Caller.Service {
			u.InvokedBy = host
		}
	}
	r.UserAgent = cmp.Or(userAgentOf(c.Caller.Tool), u.InvokedBy)
	if c.Caller.Tool == consoleTool {
		r.FromConsole = "true"
	}
}

// userAgentOf returns the least that names a tool. Versions are not kept.
func userAgentOf(tool string) string {
	for _, t := range tools {
		if t.name == tool {
			return t.mark
		}
	}
	switch tool {
	case "":
		return ""
	case consoleTool:
		return awsInternal
	}
	return tool + "/"
}

func (q *request) setLaunch(l model.Launch) {
	switch {
	case !l.Fargate:
		q.LaunchType = "EC2"
	case l.Spot == 0:
		q.LaunchType = fargate
	case l.OnDemand == 0:
		q.Strategy = []strategyItem{{Provider: fargateSpot, Weight: 1}}
	default:
		q.Strategy = []strategyItem{{Provider: fargate, Base: whole(l.OnDemand)}, {Provider: fargateSpot, Weight: 1}}
	}
}

// tasksOf lists a launch's tasks, with no ARN for those that it only counts.
func tasksOf(l model.Launch) []task {
	tasks := []task{}
	add := func(arn string, spot bool) {
		t := task{ARN: arn, LaunchType: fargate}
		if spot {
			t.Provider = fargateSpot
			l.Spot--
		} else {
			l.OnDemand--
		}
		tasks = append(tasks, t)
	}
	for _, t := range l.Tasks {
		add(t.ARN, t.Spot)
	}
	for l.OnDemand+l.Spot > 0 && len(tasks) < maxTasksPerCall {
		add("", l.OnDemand <= 0)
	}
	return tasks
}

func eventOf(c model.Call) *event {
	e := &event{
		Version: "0", ID: c.EventID, DetailType: serviceAction, Source: ecsEventSource,
		Account: c.Target.Account, Region: c.Target.Region, Time: formatTime(c.Time, false),
	}
	arn := "arn:aws:ecs:" + c.Target.Region + ":" + c.Target.Account
	if c.Cluster != "" {
		e.Detail.Cluster = arn + ":cluster/" + c.Cluster
	}
	if c.Kind == model.ServiceEvent {
		e.Detail.Reason = otherLimitErrors[c.Other].text
		if service, ok := strings.CutPrefix(c.Caller.Principal, "service:"); ok {
			e.Resources = []string{arn + ":service/" + service}
		}
		return e
	}
	e.DetailType, e.Detail.Group = taskStateChange, c.Caller.Principal
	e.Detail.CreatedAt = formatTime(cmp.Or(c.Created, c.Time), c.Precise)
	if tasks := tasksOf(c.Launch); len(tasks) > 0 {
		e.Detail.task = tasks[0]
	}
	return e
}
