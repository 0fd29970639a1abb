package present

import (
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// SpeaksFor reports whether a source is one of an account and Region's. A profile that could not tell its account has only its name.
func SpeaksFor(f model.Feed, b *model.Board) bool {
	if f.Target.Account == "" && f.Profile != "" && f.Profile != b.Profile {
		return false
	}
	return b.Target.Within(f.Target)
}

// SourceInTrouble reports whether a source needs the user's attention.
func SourceInTrouble(f model.Feed) bool {
	return !f.NotAllowed && (f.Failing() || f.Health == model.Behind)
}

// OptionalPermissions says, once each, what a missing permission would add and which IAM action to allow.
func OptionalPermissions(sources []model.Feed) (lines []Text) {
	said := map[string]bool{"": true}
	for _, f := range sources {
		if f.NotAllowed && !said[f.Detail] {
			said[f.Detail], lines = true, append(lines, say(Muted, f.Detail))
		}
	}
	return lines
}

// Lag is how long before now a source's complete data ends, in whole seconds. It is unknown for saved data.
func Lag(f model.Feed, now time.Time) (lag time.Duration, known bool) {
	if f.Watermark.IsZero() || now.IsZero() {
		return 0, false
	}
	return max(now.Sub(f.Watermark), 0).Round(time.Second), true
}

// SourceStatus is the condition of a source, with its lag where that matters. One that is loading is like an unknown state.
func SourceStatus(f model.Feed, now time.Time) Status {
	const noticeable = 2 * time.Second
	lag, known := Lag(f, now)
	withLag := func(word string) string {
		if !known {
			return word
		}
		return word + ", " + words.Duration(lag) + " behind"
	}
	switch {
	case f.NotAllowed:
		return Status{model.StateIdle, "not allowed (optional)", Muted}
	case f.Health == model.Loading:
		return Status{model.StateUnknown, "loading " + words.Percent(f.Progress), Plain}
	case f.Health == model.Denied && f.Shows == 0: // no bucket depends on it
		return Status{model.StateAtRisk, "denied", Warning}
	case f.Health == model.Denied:
		return Status{model.StateThrottled, "denied", Bad}
	case f.Health == model.Stale:
		return Status{model.StateThrottled, withLag("not answering"), Bad}
	case f.Health == model.Behind:
		return Status{model.StateAtRisk, withLag("cannot keep up"), Warning}
	case f.Health == model.Done:
		return Status{model.StateIdle, "read", Muted}
	case lag < noticeable:
		return Status{model.StateOK, "up to date", Good}
	}
	return Status{model.StateOK, words.Duration(lag) + " behind", Good}
}
