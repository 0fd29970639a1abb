package csm

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
)

// clockSlack is how far a client's clock may be from this machine's, as in a container, and still be believed.
const clockSlack = 2 * time.Second

// decoder turns datagrams into calls. They carry credentials, so nothing else of them is kept.
type decoder struct {
	accounts accounts
	region   string // of a call that names none
	seed     maphash.Seed
}

// decode reads a datagram that arrived within a span, by this machine's clock. Its call is moved by offset to AWS's.
func (d *decoder) decode(datagram []byte, arrival model.Span, offset time.Duration) model.Batch {
	fields := gjson.GetManyBytes(datagram, "Fqdn", "AccessKey")
	batch := trail.Decode(withSoundTime(datagram, arrival))
	for i := range batch.Calls {
		c := &batch.Calls[i]
		c.Time = c.Time.Add(offset)
		c.Target = model.Target{Account: d.accounts.of(fields[0].Str), Region: cmp.Or(c.Target.Region, d.region)}
		c.Signer = uint32(maphash.String(d.seed, fields[1].Str))
	}
	return batch
}

// withSoundTime gives a datagram the time of its arrival, unless its own agrees with that.
// Its own is the start of the request, and it is sent at the end.
func withSoundTime(datagram []byte, arrival model.Span) []byte {
	stamp := gjson.GetBytes(datagram, "Timestamp")
	began := time.UnixMilli(stamp.Int())
	ended := began.Add(time.Duration(gjson.GetBytes(datagram, "AttemptLatency").Uint()) * time.Millisecond)
	if !stamp.Exists() || began.Before(arrival.To.Add(clockSlack)) && ended.After(arrival.From.Add(-clockSlack)) {
		return datagram
	}
	return slices.Concat(datagram[:stamp.Index], strconv.AppendInt(nil, arrival.To.UnixMilli(), 10), datagram[stamp.Index+len(stamp.Raw):])
}
