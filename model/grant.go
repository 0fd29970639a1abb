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

func (m *Mirror) addGrants(grants []Grant) {
	for _, g := range grants {
		if m.wants(g.Target) {
			m.store.Grant(m.store.LedgerOf(call.Target(g.Target)), g.Bucket, g.Limit, g.From.Unix())
		}
	}
}
