package model

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/store"
)

// LiveWindow is how far back a live command reads and shows by default. A live mirror keeps every second of it.
const LiveWindow = 30 * time.Minute

// What a long run keeps.
const (
	detailLife = LiveWindow + 2*time.Minute
	rollUpLife = 24 * time.Hour
	maxIDs     = 3_000_000
	maxTallies = 6_000_000
)

// Expire bounds the memory of a long run: it keeps seconds and IDs for about half an hour,
// less in a storm, and minute roll-ups for a day. Time that a feed may still deliver stays open,
// as far as memory allows. Call it about once a minute.
func (m *Mirror) Expire(now time.Time) {
	m.register.Settle()
	m.firstExpiry = cmp.Or(m.firstExpiry, now)
	seconds := max(m.secondsFrom, span.MinuteOf(min(now.Add(-detailLife).Unix(), m.awaited(now)))*60)
	if minute, over := m.store.NewestMinuteOver(maxTallies); over {
		seconds = max(seconds, min(minute+1, span.MinuteOf(now.Unix())-1)*60)
	}
	minutes := max(m.minutesFrom, min(seconds, span.MinuteOf(now.Add(-rollUpLife).Unix())*60))
	m.keepInferences(span.New(m.secondsFrom, seconds))
	for _, l := range m.store.Ledgers {
		maps.DeleteFunc(m.analyses[l], func(s *store.Series, _ *analysis) bool { return !slices.Contains(l.Series, s) })
		m.diagnoseBeforeRollUp(l, span.New(m.secondsFrom, seconds), now)
		for _, a := range m.analyses[l] {
			a.diagnoses.DropBefore(minutes)
		}
	}
	m.store.RollUp(span.New(m.secondsFrom, seconds), minutes, m.keep.From+leadIn)
	for _, f := range m.feeds {
		f.proof.Remove(span.New(0, minutes))
	}
	m.saved.DropBefore(minutes)
	for _, tasks := range m.trackers {
		tasks.DropBefore(minutes)
	}
	m.taskSessions.DropBefore(seconds)
	for t, lost := range m.dropped {
		m.dropped[t] = lost.Clip(span.New(minutes, span.Forever.To))
	}
	m.secondsFrom, m.minutesFrom = seconds, minutes
	m.idsFrom = max(m.idsFrom, seconds)
	if m.Full() {
		m.idsFrom = max(m.idsFrom, min(m.register.MedianSecond(), now.Unix()))
	}
	m.register.Forget(m.idsFrom)
}

const (
	// lateRecords is how long after its time a record may still reach a feed.
	lateRecords = 16 * time.Minute
	// outagePatience is how long time stays open for a feed that fails. What it delivers after that is a gap.
	outagePatience = 3 * time.Hour
)

// awaited returns the earliest second for which a feed may still deliver calls.
func (m *Mirror) awaited(now time.Time) int64 {
	earliest := now.Unix()
	for _, f := range m.feeds {
		read := moment(f.proof.Extent().To)
		switch {
		case f.Health == Done || f.Shows&(ShowsCalls|ShowsLaunches|ShowsEvents) == 0:
		case f.Failing() && now.Sub(read) > outagePatience && now.Sub(m.firstExpiry) > outagePatience:
		case !f.Pending.IsZero():
			earliest = min(earliest, f.Pending.Unix())
		case !f.loaded:
			earliest = min(earliest, m.keep.From)
		case f.Health != Live:
			earliest = min(earliest, read.Add(-lateRecords).Unix())
		}
	}
	return earliest
}

// Full reports whether the mirror holds as many IDs as a long run may, so that Expire is due at once.
func (m *Mirror) Full() bool { return m.register.Len() >= maxIDs }
