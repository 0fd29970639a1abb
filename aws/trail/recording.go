package trail

import (
	"fmt"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// recordingVersion changes only if a reader of the earlier version would misread a line.
// Every version stays readable.
const recordingVersion = 1

// maxCount is far more calls than a second or a minute can hold; a larger count is damage.
const maxCount = 1e9

// extra is the "headroom" member of a recorded call: whatever CloudTrail's own members cannot say.
// The types of a recording are its own, so that a change to the model cannot change the format.
type extra struct {
	Version int             `json:"v"`
	Count   int             `json:"count,omitempty"`
	Items   *int            `json:"items,omitempty"`
	Precise *bool           `json:"precise,omitempty"`
	Outcome string          `json:"outcome,omitempty"`
	Other   *string         `json:"other,omitempty"`
	Session *string         `json:"session,omitempty"`
	Caller  *recordedCaller `json:"caller,omitempty"`
	Launch  *recordedLaunch `json:"launch,omitempty"`
}

type recordedCaller struct {
	Principal string `json:"principal,omitempty"`
	Person    string `json:"person,omitempty"`
	Service   string `json:"service,omitempty"`
	Tool      string `json:"tool,omitempty"`
}

type recordedLaunch struct {
	Known    bool           `json:"known"`
	Fargate  bool           `json:"fargate,omitempty"`
	OnDemand uint16         `json:"onDemand,omitempty"`
	Spot     uint16         `json:"spot,omitempty"`
	Tasks    []recordedTask `json:"tasks,omitempty"`
}

type recordedTask struct {
	ARN  string `json:"arn"`
	Spot bool   `json:"spot,omitempty"`
}

var outcomeNames = map[model.Outcome]string{
	model.OutcomeUnknown: "unknown", model.Succeeded: "succeeded", model.Failed: "failed", model.Throttled: "throttled",
}

func checkVersion(version int) error {
	if version > recordingVersion {
		return fmt.Errorf("the recording has format %d, which needs a newer headroom", version)
	}
	return nil
}

// apply overrides what was read from the call's other members. A nil extra changes nothing.
func (x *extra) apply(c *model.Call) error {
	if x == nil {
		return nil
	}
	if x.Count < 0 || x.Count > maxCount {
		return fmt.Errorf("the count %d is out of range", x.Count)
	}
	c.Count = x.Count
	if x.Items != nil {
		c.Items = *x.Items
	}
	if x.Precise != nil {
		c.Precise = *x.Precise
	}
	for outcome, name := range outcomeNames {
		if x.Outcome == name {
			c.Outcome = outcome
		}
	}
	if x.Other != nil {
		c.Other = model.OtherLimit(own(*x.Other))
	}
	if x.Session != nil {
		c.Session = *x.Session
	}
	if x.Caller != nil {
		c.Caller = model.Caller(*x.Caller)
	}
	if l := x.Launch; l != nil {
		c.Launch = model.Launch{Known: l.Known, Fargate: l.Fargate, OnDemand: int(l.OnDemand), Spot: int(l.Spot)}
		for _, t := range l.Tasks {
			c.Launch.Tasks = append(c.Launch.Tasks, model.Task(t))
		}
	}
	return checkVersion(x.Version)
}

// note is a line of a recording that holds all of a batch but its calls. It is not a record.
type note struct {
	Version int `json:"v"`
	recordedTarget
	Covered   recordedSpan             `json:"covered,omitzero"`
	Gaps      []recordedSpan           `json:"gaps,omitempty"`
	Owns      []recordedTarget         `json:"owns,omitempty"`
	Usage     []recordedUsage          `json:"usage,omitempty"`
	VCPUs     []recordedVCPUs          `json:"vcpus,omitempty"`
	Quotas    map[string]recordedQuota `json:"quotas,omitempty"`
	Malformed uint32                   `json:"malformed,omitempty"`
	Warnings  []string                 `json:"warnings,omitempty"`
}

type noteLine struct {
	Note note `json:"headroom"`
}

type recordedTarget struct {
	Account string `json:"account,omitempty"`
	Region  string `json:"region,omitempty"`
}

type recordedSpan struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

type recordedUsage struct {
	recordedTarget
	Minute time.Time `json:"minute"`
	Action string    `json:"action"`
	Calls  int       `json:"calls"`
}

type recordedVCPUs struct {
	recordedTarget
	Minute time.Time `json:"minute"`
	Spot   bool      `json:"spot,omitempty"`
	InUse  float64   `json:"inUse"`
}

type recordedQuota struct {
	Value   float64 `json:"value"`
	Applied bool    `json:"applied,omitempty"`
}

func noteOf(b model.Batch) note {
	n := note{Covered: recordedSpan(b.Covered), Malformed: uint32(b.Input.Malformed)}
	for _, gap := range b.Gaps {
		n.Gaps = append(n.Gaps, recordedSpan(gap))
	}
	for _, target := range b.Owns {
		n.Owns = append(n.Owns, recordedTarget(target))
	}
	for _, u := range b.Usage {
		n.Usage = append(n.Usage, recordedUsage{recordedTarget(u.Target), u.Minute, u.Action, u.Calls})
	}
	for _, v := range b.VCPUs {
		n.VCPUs = append(n.VCPUs, recordedVCPUs{recordedTarget(v.Target), v.Minute, v.Spot, v.InUse})
	}
	if len(b.Quotas) > 0 {
		n.Quotas = map[string]recordedQuota{}
	}
	for code, value := range b.Quotas {
		n.Quotas[code] = recordedQuota{value.Amount, value.Applied}
	}
	return n
}

func (n *note) batch() model.Batch {
	b := model.Batch{Covered: model.Span(n.Covered), Input: model.Input{Malformed: int(n.Malformed)}}
	b.Feed.Target = model.Target(n.recordedTarget)
	for _, gap := range n.Gaps {
		b.Gaps = append(b.Gaps, model.Span(gap))
	}
	for _, target := range n.Owns {
		b.Owns = append(b.Owns, model.Target(target))
	}
	for _, u := range n.Usage {
		b.Usage = append(b.Usage, model.Usage{Target: model.Target(u.recordedTarget), Minute: u.Minute, Action: u.Action, Calls: u.Calls})
	}
	for _, v := range n.VCPUs {
		b.VCPUs = append(b.VCPUs, model.VCPUUsage{Target: model.Target(v.recordedTarget), Minute: v.Minute, Spot: v.Spot, InUse: v.InUse})
	}
	if len(n.Quotas) > 0 {
		b.Quotas = quotas.Values{}
	}
	for code, q := range n.Quotas {
		b.Quotas[code] = quotas.Value{Amount: q.Value, Applied: q.Applied}
	}
	return b
}

// note sends a recorded note as a batch of its own, in its turn.
func (c *collector) note(text string) error {
	c.familiar = true
	var line noteLine
	// The batch keeps the strings, so they must not share the window.
	misfit, err := decode(string([]byte(text)), &line)
	if err := checkVersion(line.Note.Version); err != nil {
		return err
	}
	if err != nil || misfit || line.Note.Version < 1 {
		return fmt.Errorf("a line of the recording is not as format %d has it", recordingVersion)
	}
	c.found++
	c.kept += len(line.Note.Usage)
	for _, warning := range line.Note.Warnings {
		c.caveat(warning)
	}
	c.flush()
	c.send(line.Note.batch())
	return nil
}
