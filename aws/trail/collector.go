package trail

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/headroom/headroom/model"
)

const (
	batchSize   = 1024    // calls or usage counts sent at once
	maxName     = 512     // bytes kept of any one name
	maxInterned = 1 << 14 // distinct names shared between calls
)

// collector turns the messages of one stream into batches, and keeps account of what else it met.
type collector struct {
	tally
	name string
	// emit is nil when the whole result is to stay in batch.
	emit      func(model.Batch) error
	err       error // from emit; it ends the reading
	abandoned bool
	// localAccount is given to calls from client-side monitoring, which names none.
	localAccount string

	batch   model.Batch
	names   map[string]string
	scratch message

	// undecided are the calls of rows that wait to see whether the stream has error codes.
	undecided      []model.Call
	seenErrorCodes bool

	outer *window // the stream itself, where damage is placed
	depth int     // of messages inside messages
}

func newCollector(name string, emit func(model.Batch) error) *collector {
	return &collector{tally: newTally(), name: name, emit: emit, names: map[string]string{}}
}

// stream reads r, whatever its format.
func (c *collector) stream(r io.Reader) {
	u := unpackers.Get().(*unpacker)
	defer unpackers.Put(u)
	w := u.open(r)
	if c.outer == nil {
		c.outer = w
	}
	w.fill(lookahead)
	w.mendLineEnds()
	if kind := unreadableKind(w); kind != "" && c.depth == 0 {
		c.unreadable = kind
	} else if !c.table(w) {
		c.split(w)
	}
	c.familiar = c.familiar || w.err != nil
}

// unreadableKind says what a stream is if its start shows that it holds no records.
func unreadableKind(w *window) string {
	const tarMagicAt = 257
	switch {
	case w.err != nil:
		return ""
	case w.ended() && strings.TrimSpace(w.text) == "":
		return "it is empty"
	case strings.HasPrefix(w.text, "PK\x03\x04"):
		return "it is a zip archive or a workbook; unpack it, or save it as CSV"
	case len(w.text) > tarMagicAt && strings.HasPrefix(w.text[tarMagicAt:], "ustar"):
		return "it is a tar archive; unpack it and name the folder"
	case strings.Contains(w.text, "\x00") && !strings.Contains(w.text, `{"`) && !strings.Contains(w.text, awsDomain):
		return "it is not text, or is UTF-16 with no byte order mark"
	}
	return ""
}

// count notes a record that is no ECS call. Its time, if not zero, shows what the input covers.
func (c *collector) count(source string, when time.Time) {
	c.cover(when)
	if len(c.services) < maxServices {
		c.services[c.intern(source)]++
	}
}

func (c *collector) cover(when time.Time) {
	c.found++
	c.batch.Input.Records++
	if when.IsZero() {
		return
	}
	covered := &c.batch.Covered
	second := time.Unix(when.Unix(), 0).UTC()
	if covered.From.IsZero() || second.Before(covered.From) {
		covered.From = second
	}
	if !second.Before(covered.To) {
		covered.To = second.Add(time.Second)
	}
}

// keep takes the result of a conversion.
func (c *collector) keep(call model.Call, err error) error {
	if c.familiar = true; err == nil {
		c.own(&call)
		c.add(call)
	}
	return err
}

// own copies a call's strings out of the window, and counts its record.
func (c *collector) own(call *model.Call) {
	for _, name := range [...]*string{
		&call.Target.Account, &call.Target.Region, &call.Action, &call.Session, &call.Cluster,
		&call.Caller.Principal, &call.Caller.Person, &call.Caller.Service, &call.Caller.Tool,
	} {
		*name = c.intern(*name)
	}
	call.EventID, call.RequestID = own(call.EventID), own(call.RequestID)
	for i := range call.Launch.Tasks {
		call.Launch.Tasks[i].ARN = own(call.Launch.Tasks[i].ARN)
	}
	c.cover(call.Time)
	c.kept++
}

func (c *collector) add(call model.Call) {
	if c.batch.Calls = append(c.batch.Calls, call); len(c.batch.Calls) >= batchSize {
		c.flush()
	}
}

// own returns a copy of a name, of bounded length.
func own(name string) string { return strings.Clone(name[:min(len(name), maxName)]) }

func (c *collector) intern(name string) string {
	if name == "" {
		return ""
	}
	shared, ok := c.names[name]
	if !ok {
		if len(c.names) >= maxInterned {
			clear(c.names)
		}
		shared = own(name)
		c.names[shared] = shared
	}
	return shared
}

// other notes something that is known and holds no call.
func (c *collector) other(kind string) error {
	c.found++
	c.others[kind]++
	return nil
}

// flush sends what has been collected.
func (c *collector) flush() {
	if c.emit == nil || c.batch.Input.Records == 0 && len(c.batch.Calls)+len(c.batch.Usage) == 0 {
		return
	}
	c.send(c.batch)
	c.batch = model.Batch{Calls: c.batch.Calls[:0], Usage: c.batch.Usage[:0]}
}

func (c *collector) send(b model.Batch) {
	if c.err == nil && c.emit != nil {
		c.err = c.emit(b)
	}
}

// damage counts what could not be read at the start of w's text.
func (c *collector) damage(w *window, err error) {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutOff
	} else if errors.Is(err, w.err) {
		err = fmt.Errorf("the rest cannot be read (%w)", err)
	}
	c.damageAt(c.outer.place, err)
}

func (c *collector) damageAt(place func() string, err error) {
	if c.malformed++; len(c.faults) < maxFaultsPerFile {
		c.faults = append(c.faults, place()+": "+err.Error())
	}
}

// explainEnd says why a stream failed, when the record that it failed in has been counted.
func (c *collector) explainEnd(w *window) {
	if !errors.Is(w.err, io.ErrUnexpectedEOF) {
		c.damage(w, w.err)
		c.malformed--
	}
}

// abandon gives up a stream that has stopped yielding records.
func (c *collector) abandon() {
	if !c.abandoned {
		c.abandoned, c.malformed = true, max(c.malformed, 1)
		c.faults = append(c.faults, c.outer.place()+": "+errBarren.Error())
	}
}

func (c *collector) reading() bool { return c.err == nil && !c.abandoned }
