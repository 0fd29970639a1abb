package store

import (
	"slices"

	"github.com/headroom/headroom/quotas"
)

// era is the limits that a series had before a second.
type era struct {
	until  int64
	limits []quotas.Limit
}

// Grant gives a bucket a new limit from a second on. Grants must come in order of time.
func (s *Store) Grant(l *Ledger, id quotas.ID, limit quotas.Limit, from int64) {
	for _, one := range l.Series {
		if slices.ContainsFunc(one.Buckets, func(b quotas.Bucket) bool { return b.ID == id }) {
			one.eras = append(one.eras, era{from, one.Limits})
		}
	}
	if l.granted == nil {
		l.granted = map[quotas.ID]quotas.Limit{}
	}
	l.granted[id] = limit
	s.SetQuotas(l, l.Values)
}

// withGrants puts the granted limits in place of the buckets' own.
func (l *Ledger) withGrants(buckets []quotas.Bucket) []quotas.Bucket {
	for i, b := range buckets {
		if limit, ok := l.granted[b.ID]; ok {
			buckets[i].Limit, buckets[i].Origin, buckets[i].Confirm = limit, quotas.Applied, false
		}
	}
	return buckets
}

// LimitsAt returns the limits that were in force in a second, by member.
func (s *Series) LimitsAt(sec int64) []quotas.Limit {
	for _, e := range s.eras {
		if sec < e.until {
			return e.limits
		}
	}
	return s.Limits
}

// LimitsSince returns the second from which the present limits have been in force, or 0 if they always were.
func (s *Series) LimitsSince() int64 {
	if len(s.eras) == 0 {
		return 0
	}
	return s.eras[len(s.eras)-1].until
}
