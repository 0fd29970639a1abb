package store

import (
	"iter"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/quotas"
)

// Settling is the seconds for which a bucket that was empty may still throttle after its limit is raised or its callers are changed.
const Settling = 5

// era is the limits that a series had before a second.
type era struct {
	until  int64
	limits []quotas.Limit
}

// Grant gives a bucket a new limit from a second on. Grants must come in order of time.
func (s *Store) Grant(l *Ledger, id quotas.ID, limit quotas.Limit, from int64) {
	if one := l.seriesWith(id); one != nil {
		one.eras = append(one.eras, era{from, one.Limits})
	}
	if l.granted == nil {
		l.granted = map[quotas.ID]quotas.Limit{}
	}
	l.granted[id] = limit
	s.SetQuotas(l, l.Values)
}

// Restart notes that a bucket's callers were changed in a second.
func (l *Ledger) Restart(id quotas.ID, at int64) {
	if s := l.seriesWith(id); s != nil {
		s.Restarted = max(s.Restarted, at+Settling)
		s.version++
	}
}

func (l *Ledger) seriesWith(id quotas.ID) *Series {
	for _, s := range l.Series {
		if slices.ContainsFunc(s.Buckets, func(b quotas.Bucket) bool { return b.ID == id }) {
			return s
		}
	}
	return nil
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

// LimitsSince returns the second from which a throttle is down to the present limits, or 0 if they never changed.
func (s *Series) LimitsSince() int64 {
	if len(s.eras) == 0 {
		return 0
	}
	return s.eras[len(s.eras)-1].until + Settling
}

// Eras yields the parts of iv that had different limits, in order. Some may be empty.
func (s *Series) Eras(iv span.Interval) iter.Seq2[span.Interval, []quotas.Limit] {
	return func(yield func(span.Interval, []quotas.Limit) bool) {
		for _, e := range s.eras {
			if !yield(span.New(iv.From, min(iv.To, e.until)), e.limits) {
				return
			}
			iv.From = max(iv.From, e.until)
		}
		yield(iv, s.Limits)
	}
}
