package recording

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/goccy/go-json"
	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/record"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// noteLine returns a batch's note, to be encoded as JSON, and whether it says anything.
func noteLine(b model.Batch) (value any, needed bool) {
	n := noteOf(b)
	needed = !reflect.ValueOf(n).IsZero() || b.Source != "" && b.Feed.Name == ""
	n.Version, n.recordedTarget, n.Source, n.Lacks = record.Version, recordedTarget(b.Feed.Target), b.Source, b.Lacks
	return line{n}, needed
}

// IsNote tells a note from a row of one of headroom's own reports, whose headroom is a number.
func IsNote(text string) bool { return gjson.Get(text, "headroom").IsObject() }

// ReadNote returns the batch that a note was made of. It shares no memory with text.
func ReadNote(text string) (model.Batch, error) {
	if err := record.CheckVersion(int(gjson.Get(text, "headroom.v").Int())); err != nil {
		return model.Batch{}, err
	}
	var l line
	if err := json.Unmarshal([]byte(text), &l); err != nil || l.Note.Version < 1 {
		return model.Batch{}, fmt.Errorf("a note of the recording does not follow format %d. Remove that line, or record again", record.Version)
	}
	return l.Note.batch(), nil
}

// note's types are its own, so that a change to the model cannot change the format.
type note struct {
	Version int `json:"v"`
	recordedTarget
	Source string       `json:"source,omitempty"`
	Lacks  bool         `json:"lacks,omitempty"`
	Asked  recordedSpan `json:"asked,omitzero"`
	// The first release takes these to speak of all of ECS's calls. Spans that say less go in Partly, which it ignores.
	recordedSpans
	Partly    recordedSpans            `json:"partly,omitzero"`
	Actions   []string                 `json:"actions,omitempty"`
	Shows     []string                 `json:"shows,omitempty"`
	Owns      []recordedTarget         `json:"owns,omitempty"`
	Usage     []recordedUsage          `json:"usage,omitempty"`
	VCPUs     []recordedVCPUs          `json:"vcpus,omitempty"`
	Quotas    map[string]recordedQuota `json:"quotas,omitempty"`
	Malformed uint32                   `json:"malformed,omitempty"`
	Warnings  []string                 `json:"warnings,omitempty"`
}

type recordedSpans struct {
	Covered recordedSpan   `json:"covered,omitzero"`
	Gaps    []recordedSpan `json:"gaps,omitempty"`
}

var showsNames = []struct {
	shows model.Shows
	name  string
}{
	{model.ShowsCalls, "calls"}, {model.ShowsLaunches, "launches"}, {model.ShowsTotals, "totals"}, {model.ShowsOtherServices, "other-services"},
	{model.NoReads, "no-reads"}, {model.OptIn, "opt-in"}, {model.NoLookBack, "no-history"},
}

// speaksOfAllCalls reports whether a batch's spans hold for every ECS call.
func speaksOfAllCalls(b model.Batch) bool {
	shows := b.Feed.Shows
	return len(b.Actions) == 0 && (shows == 0 || shows&(model.ShowsCalls|model.NoReads|model.OptIn) == model.ShowsCalls)
}

type line struct {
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
	n := note{Asked: recordedSpan(b.Asked), Malformed: uint32(b.Input.Malformed), Warnings: b.Warnings}
	spans := &n.Partly
	if speaksOfAllCalls(b) {
		spans = &n.recordedSpans
	}
	spans.Covered = recordedSpan(b.Covered)
	for _, gap := range b.Gaps {
		spans.Gaps = append(spans.Gaps, recordedSpan(gap))
	}
	if b.Covered != (model.Span{}) || b.Asked != (model.Span{}) || len(b.Gaps) > 0 {
		n.Actions = b.Actions
		for _, known := range showsNames {
			if b.Feed.Shows&known.shows != 0 {
				n.Shows = append(n.Shows, known.name)
			}
		}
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
	b := model.Batch{
		Asked: model.Span(n.Asked), Covered: model.Span(cmp.Or(n.Covered, n.Partly.Covered)), Actions: n.Actions,
		Input: model.Input{Malformed: int(n.Malformed)}, Warnings: n.Warnings, Source: n.Source, Lacks: n.Lacks,
	}
	for _, known := range showsNames {
		if slices.Contains(n.Shows, known.name) {
			b.Feed.Shows |= known.shows
		}
	}
	b.Feed.Target = model.Target(n.recordedTarget)
	for _, gap := range slices.Concat(n.Gaps, n.Partly.Gaps) {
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
