package model

import (
	"time"

	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/quotas"
)

// Grant is a limit that a bucket is known to have had since a time. It wins over any other, and the calls
// before it are still judged by the limit that they met.
type Grant struct {
	Target Target
	Bucket quotas.ID
	Limit  quotas.Limit
	From   time.Time
}

// Restart is a time at which a bucket's callers are known to have been changed. Its forecast then learns only from later calls.
type Restart struct {
	Target Target
	Bucket quotas.ID
	At     time.Time
}

func (m *Mirror) addKnownChanges(b Batch) {
	for _, r := range b.Restarts {
		if m.wants(r.Target) {
			m.store.LedgerOf(call.Target(r.Target)).Restart(r.Bucket, r.At.Unix())
		}
	}
	for _, g := range b.Grants {
		if m.wants(g.Target) {
			m.store.Grant(m.store.LedgerOf(call.Target(g.Target)), g.Bucket, g.Limit, g.From.Unix())
		}
	}
}
