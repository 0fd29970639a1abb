package cli

import (
	"os"
	"slices"
	"sync"

	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/model"
)

// masks say how much to hide in each kind of output. They are safe for concurrent use.
type masks struct {
	redact     bool
	profiles   []string
	keepSecret bool // beside the history, so that masks match from run to run

	// The secret is got when the first mask is made, so that a command which masks nothing leaves nothing behind.
	once    sync.Once
	secret  []byte
	notKept error
}

// stored is for what is kept for later runs, which --redact does not change.
func (m *masks) stored() model.Privacy { return model.MaskPeople.Keyed(m.getSecret) }

// export is for anything that may be passed on.
func (m *masks) export() model.Privacy {
	if !m.redact {
		return m.stored()
	}
	profiles := slices.Concat(m.profiles, []string{os.Getenv("AWS_PROFILE"), os.Getenv("AWS_DEFAULT_PROFILE")})
	return model.Redact.Keyed(m.getSecret).WithProfiles(profiles...)
}

// screen is for what only the user sees.
func (m *masks) screen() model.Privacy {
	if m.redact {
		return m.export()
	}
	return model.ShowPeople
}

// getSecret returns the one beside the history or, failing that, one that lasts for this run.
func (m *masks) getSecret() []byte {
	m.once.Do(func() {
		if m.keepSecret {
			m.secret, m.notKept = keptSecret()
		}
		if m.secret == nil {
			m.secret = history.NewSecret()
		}
	})
	return m.secret
}

func keptSecret() ([]byte, error) {
	dir, err := history.Dir()
	if err != nil {
		return nil, err
	}
	return history.Secret(dir)
}

// secretError says why the secret could not be kept, if one was needed. It is for the end of a run.
func (m *masks) secretError() error {
	m.once.Do(func() { m.secret = history.NewSecret() }) // waits for a source that is still getting it
	return m.notKept
}
