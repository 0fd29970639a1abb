package trend

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/headroom/headroom/model"
)

// callClass is what many calls have in common, of all that decides their cost, their caller and which copy counts.
type callClass struct {
	kind              model.Kind
	service, action   string
	outcome           model.Outcome
	caller            model.Caller
	user, sessionOnly bool
}

// launchPart is what only the records of launches have.
type launchPart struct {
	Created time.Time      `json:",omitzero"`
	Launch  model.Launch   `json:",omitzero"`
	Attempt *model.Attempt `json:",omitempty"`
}

// codec packs a call into about 25 bytes: a number for its class, its time, and hashes of its IDs.
type codec struct {
	seed    maphash.Seed
	numbers map[callClass]int
	classes []callClass
}

// The parts that a packed call has.
const (
	isPrecise byte = 1 << iota
	hasEventID
	hasRequestID
	hasCount
	hasLaunch
	hasFile
)

const idBytes = 8

func newCodec() *codec { return &codec{seed: maphash.MakeSeed(), numbers: map[callClass]int{}} }

func (k *codec) append(out []byte, c *model.Call, midnight int64) ([]byte, error) {
	class := callClass{c.Kind, c.Service, c.Action, c.Outcome, c.Caller, c.User, c.SessionOnly}
	number, known := k.numbers[class]
	if !known {
		number = len(k.classes)
		k.numbers[class], k.classes = number, append(k.classes, class)
	}
	parts := len(out)
	out = binary.AppendVarint(append(out, 0), int64(number))
	out = binary.AppendVarint(out, c.Time.UnixMilli()-1000*midnight)
	if c.Precise {
		out[parts] |= isPrecise
	}
	if c.EventID != "" {
		out[parts] |= hasEventID
		out = binary.LittleEndian.AppendUint64(out, maphash.String(k.seed, c.EventID))
	}
	if c.RequestID != "" {
		out[parts] |= hasRequestID
		out = binary.LittleEndian.AppendUint64(out, maphash.String(k.seed, c.RequestID))
	}
	if c.File != 0 {
		out[parts] |= hasFile
		out = binary.AppendVarint(out, int64(c.File))
	}
	if c.Count > 0 {
		out[parts] |= hasCount
		out = binary.AppendVarint(out, int64(c.Count))
	}
	if l := c.Launch; c.Kind == model.TaskEvent || c.Attempt != nil || l.Known || l.Fargate || l.OnDemand+l.Spot > 0 {
		launch := launchPart{Created: c.Created, Launch: l}
		if a := c.Attempt; a != nil {
			launch.Attempt = &model.Attempt{Group: a.Group, TaskIDs: a.TaskIDs, Refused: a.Refused}
		}
		text, err := json.Marshal(launch)
		if err != nil {
			return out, fmt.Errorf("write a launch to the temporary file: %w", err)
		}
		out[parts] |= hasLaunch
		out = append(binary.AppendVarint(out, int64(len(text))), text...)
	}
	return out, nil
}

// next unpacks the first call of data into c, and returns the rest. Its IDs are the hashes.
func (k *codec) next(data []byte, c *model.Call, midnight int64) (rest []byte, err error) {
	take := func(n int64) []byte {
		taken := data[:n]
		data = data[n:]
		return taken
	}
	number := func() int64 {
		v, n := binary.Varint(data)
		data = data[n:]
		return v
	}
	parts := take(1)[0]
	class := &k.classes[number()]
	*c = model.Call{
		Kind: class.kind, Service: class.service, Action: class.action, Outcome: class.outcome,
		Caller: class.caller, User: class.user, SessionOnly: class.sessionOnly,
		Time: time.UnixMilli(1000*midnight + number()).UTC(), Precise: parts&isPrecise != 0,
	}
	if parts&hasEventID != 0 {
		c.EventID = string(take(idBytes))
	}
	if parts&hasRequestID != 0 {
		c.RequestID = string(take(idBytes))
	}
	if parts&hasFile != 0 {
		c.File = uint32(number())
	}
	if parts&hasCount != 0 {
		c.Count = int(number())
	}
	if parts&hasLaunch != 0 {
		var launch launchPart
		if err := json.Unmarshal(take(number()), &launch); err != nil {
			return nil, fmt.Errorf("read back a launch: %w", err)
		}
		c.Created, c.Launch, c.Attempt = launch.Created, launch.Launch, launch.Attempt
	}
	return data, nil
}
