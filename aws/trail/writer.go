package trail

import (
	"bytes"
	"io"
	"reflect"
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
	c.Outcome, c.Launch.Fargate = model.OutcomeUnknown, false // these say nothing of an event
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
