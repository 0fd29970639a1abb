package alert

import (
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
)

const (
	// longestBeat is the longest pause after which the same trouble counts as coming back, and not as new.
	longestBeat = 35 * time.Minute
	// memoryLife is how long a record outlasts its trouble.
	memoryLife = 24 * time.Hour
)

// Record is what has been told of one key. The records of one story share a message and a recovery.
type Record struct {
	Key
	Kind    Kind   // the worst so far, or Recovered
	Story   string // any text that no other story has
	Culprit string

	Since time.Time // when the trouble began
	Told  time.Time // when its story was last told
	Harm  time.Time // the latest throttled call or lost launch
	Last  time.Time // the latest trouble of any kind
	// Beat is the longest pause after which it has come back.
	Beat time.Duration
	// Earlier is when each culprit before this one last throttled here, by its stem. A record never changes it.
	Earlier map[string]time.Time `json:",omitempty"`

	seen bool   // by this run, and not only by an earlier one
	stem string // of Culprit, once it has been needed
}

func (r *Record) culpritStem() string {
	if r.stem == "" {
		r.stem = model.Stem(r.Culprit)
	}
	return r.stem
}

// culpritsAt returns when each recent culprit last throttled here, by its stem.
func (r *Record) culpritsAt(at time.Time) map[string]time.Time {
	culprits := map[string]time.Time{}
	if maps.Copy(culprits, r.Earlier); r.Culprit != "" && r.Kind != AtRisk {
		culprits[r.culpritStem()] = r.Harm
	}
	maps.DeleteFunc(culprits, func(_ string, last time.Time) bool { return at.Sub(last) > longestBeat })
	return culprits
}

func (r *Record) open() bool { return r.Kind.rank() > 0 }

// Forgotten reports whether a record is too old to keep.
func (r *Record) Forgotten(now time.Time) bool { return now.Sub(r.Last) > memoryLife }

// lapsed reports whether trouble at some time is too far from the last to be the same.
func (r *Record) lapsed(at time.Time) bool { return at.Sub(r.Last) > longestBeat }

// continues reports whether a sign's latest harm is part of the incident that was told, which ran on while no run was watching.
func (r *Record) continues(g sign) bool {
	return r.open() && g.bucket != nil && slices.ContainsFunc(lists.Pointers(g.board.Incidents), func(in *model.Incident) bool {
		return in.Bucket == g.bucket.ID && in.Span.To.After(g.harmAt) && in.Span.From.Sub(r.Harm) < model.IncidentPause
	})
}

// note takes in trouble that is no news.
func (r *Record) note(g sign, now time.Time) {
	r.Harm = latest(r.Harm, g.harmAt)
	if r.Last = latest(r.Last, r.Harm); g.standing != "" {
		r.Last = now
	}
	if r.Kind != Throttled || g.bucket == nil {
		return
	}
	// The newest calls are read first, so an incident may turn out to have begun before it was told to.
	for _, in := range lists.Pointers(g.board.Incidents) {
		if in.Bucket == g.bucket.ID && !in.Modelled && in.Span.From.Before(r.Since) && in.Span.To.After(r.Since) {
			r.Since = in.Span.From
		}
	}
}

// over reports whether a sign proves the trouble to have ended. What has come back must stay away for longer than it did then.
func (r *Record) over(g sign, now time.Time) bool {
	steady := map[Kind]time.Duration{Blind: 20 * time.Second, AtRisk: model.IncidentPause, Throttled: time.Minute}[r.Kind]
	if r.Kind != Throttled {
		steady = max(steady, r.outlast())
	}
	return now.Sub(r.Last) >= steady && r.calmEnough(g)
}

func (r *Record) calmEnough(g sign) bool {
	return g.calmSince(r.Harm) >= max(model.IncidentPause, r.outlast())
}

func (r *Record) outlast() time.Duration { return r.Beat * 5 / 4 }

func latest(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
