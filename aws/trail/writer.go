package trail

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"sync"

	"github.com/goccy/go-json"

	"github.com/headroom/headroom/model"
)

// Writer writes batches as JSON lines that [Read] turns back into the same calls and figures:
// calls as trimmed CloudTrail records and EventBridge events, and the rest as notes.
// People are masked. It is safe for concurrent use.
type Writer struct {
	mutex  sync.Mutex
	out    io.Writer
	lines  bytes.Buffer
	warned map[string]bool
}

// NewWriter returns a Writer that appends to w.
func NewWriter(w io.Writer) *Writer { return &Writer{out: w, warned: map[string]bool{}} }

// Write writes a batch in one piece, so that a kill damages at most the last line.
// A batch that holds only its feed's status writes nothing.
func (w *Writer) Write(b model.Batch) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.lines.Reset()
	encoder := json.NewEncoder(&w.lines)
	encoder.SetEscapeHTML(false)
	for _, call := range b.Calls {
		if err := encoder.Encode(lineOf(masked(call))); err != nil {
			return err
		}
	}
	// The note comes last, so that it never claims to cover calls which a kill cut off.
	if n := w.noteOf(b); !reflect.ValueOf(n).IsZero() {
		n.Version, n.recordedTarget = recordingVersion, recordedTarget(b.Feed.Target)
		if err := encoder.Encode(noteLine{n}); err != nil {
			return err
		}
	}
	if w.lines.Len() == 0 {
		return nil
	}
	_, err := w.out.Write(w.lines.Bytes())
	return err
}

func (w *Writer) noteOf(b model.Batch) note {
	if b.Feed.Name != "" && b.Feed.Shows&(model.ShowsCalls|model.ShowsLaunches) == 0 {
		b.Covered, b.Gaps = model.Span{}, nil // read back, they would speak of calls
	}
	n := noteOf(b)
	for _, warning := range b.Warnings {
		if !w.warned[warning] && len(w.warned) < maxCaveats {
			w.warned[warning] = true
			n.Warnings = append(n.Warnings, model.MaskPeople.Text(warning))
		}
	}
	return n
}

func masked(c model.Call) model.Call {
	if c.Caller.Person != "" {
		c.Session = model.MaskPeople.Caller(model.Caller{Person: c.Session}).Person
	}
	c.Session, c.Caller = model.MaskPeople.Text(c.Session), model.MaskPeople.Caller(c.Caller)
	return c
}

// lineOf says as much as it can in AWS's own members, reads that back, and adds what was lost.
func lineOf(c model.Call) any {
	if c.Kind == model.APICall {
		r := recordOf(c)
		readBack, _ := r.call() // a call that fails here fails for the reader too, which counts it
		r.Extra = difference(c, readBack)
		return r
	}
	e := eventOf(c)
	readBack, _ := e.call()
	e.Extra = difference(c, readBack)
	return e
}

// difference returns the extra that turns got into want, or nil if none is needed.
func difference(want, got model.Call) *extra {
	x := extra{Count: want.Count}
	if want.Items != got.Items {
		x.Items = &want.Items
	}
	if want.Precise != got.Precise {
		x.Precise = &want.Precise
	}
	if want.Outcome != got.Outcome {
		x.Outcome = outcomeNames[want.Outcome]
	}
	if want.Other != got.Other {
		x.Other = (*string)(&want.Other)
	}
	if want.Session != got.Session {
		x.Session = &want.Session
	}
	if want.Caller != got.Caller {
		x.Caller = (*recordedCaller)(&want.Caller)
	}
	if l := want.Launch; !reflect.DeepEqual(l, got.Launch) {
		x.Launch = &recordedLaunch{Known: l.Known, Fargate: l.Fargate, OnDemand: uint16(l.OnDemand), Spot: uint16(l.Spot)}
		for _, t := range l.Tasks {
			x.Launch.Tasks = append(x.Launch.Tasks, recordedTask(t))
		}
	}
	if x == (extra{}) {
		return nil
	}
	x.Version = recordingVersion
	return &x
}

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
	r.Request.Count = c.Items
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
		q.Strategy = []strategyItem{{Provider: fargate, Base: l.OnDemand}, {Provider: fargateSpot, Weight: 1}}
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

// OpenRecording opens a file for a [Writer] to append to, creating it for its owner alone.
// If a kill cut the last line short, that line is dropped. No other content is ever removed.
func OpenRecording(path string) (*os.File, error) {
	if err := mendLastLine(path); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

func mendLastLine(path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // nothing to mend; opening it reports any fault
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	var first [1]byte
	tail := make([]byte, min(info.Size(), maxRecord))
	_, errFirst := file.ReadAt(first[:], 0)
	_, errTail := file.ReadAt(tail, info.Size()-int64(len(tail)))
	if err := errors.Join(errFirst, errTail); err != nil {
		return err
	}
	if first[0] != '{' && first[0] != '\n' {
		return errors.New(path + " exists and is not a recording; name another file")
	}
	switch last := tail[bytes.LastIndexByte(tail, '\n')+1:]; {
	case len(last) == 0:
		return nil
	case !json.Valid(last) && writtenHere(string(last)):
		return file.Truncate(info.Size() - int64(len(last)))
	}
	_, err = file.WriteAt([]byte("\n"), info.Size())
	return err
}

// writtenHere reports whether a line begins as a Writer's do.
func writtenHere(line string) bool {
	for _, opening := range []string{`{"eventVersion":`, `{"version":"0",`, `{"headroom":`} {
		if strings.HasPrefix(line, opening) || strings.HasPrefix(opening, line) {
			return true
		}
	}
	return false
}
