package delivery

import (
	"cmp"
	"hash/maphash"
	"time"

	"github.com/headroom/headroom/model"
)

// Delivered remembers what a reader has sent, for as long as it may read it again.
// It tells a reader's own re-reads, which count as nothing, from AWS's duplicates.
type Delivered struct {
	// Keep is how long after its last reading a record is surely remembered; by default past lateReach.
	Keep         time.Duration
	fresh, older map[uint64]int // hash of an ID to the pass that sent it
	turned       time.Time
}

var idSeed = maphash.MakeSeed()

// Add reports whether the record is to be sent: no pass but this one has read it.
func (d *Delivered) Add(id string, pass int, now time.Time) bool {
	if now.Sub(d.turned) > cmp.Or(d.Keep, LateReach+time.Minute) {
		d.fresh, d.older, d.turned = map[uint64]int{}, d.fresh, now
	}
	hash := maphash.String(idSeed, id)
	first, seen := d.fresh[hash]
	if !seen {
		first, seen = d.older[hash]
	}
	if !seen {
		first = pass
	}
	d.fresh[hash] = first
	return first == pass
}

// Merge adds what was decoded from one message to a batch.
func Merge(batch *model.Batch, message model.Batch) {
	batch.Calls = append(batch.Calls, message.Calls...)
	batch.Warnings = append(batch.Warnings, message.Warnings...)
	batch.Input.Records += message.Input.Records
	batch.Input.Duplicates += message.Input.Duplicates
	batch.Input.Malformed += message.Input.Malformed
}
