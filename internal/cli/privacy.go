package cli

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/model"
)

// maskSecret is got when the first mask is made, so that a command which masks nothing leaves nothing behind.
type maskSecret struct {
	once    sync.Once
	value   []byte
	notKept error
}

// secret returns the one beside the history or, failing that, one that lasts for this run.
func (inv *invocation) secret() []byte {
	s := &inv.maskSecret
	s.once.Do(func() {
		if settled := inv.given != nil; settled && !inv.noHistory {
			s.value, s.notKept = keptSecret()
		}
		if s.value == nil {
			s.value = history.NewSecret()
		}
	})
	return s.value
}

func keptSecret() ([]byte, error) {
	dir, err := history.Dir()
	if err != nil {
		return nil, err
	}
	return history.Secret(dir)
}

// warnOfLostSecret is for the end of a run, since a message may itself need the secret.
func (inv *invocation) warnOfLostSecret() {
	s := &inv.maskSecret
	s.once.Do(func() { s.value = history.NewSecret() }) // waits for a feed that is still getting it
	if s.notKept != nil {
		inv.tell(fmt.Sprintf("warning: this run's masks match no other's, since their secret cannot be kept: %v. --no-history does without it.", s.notKept))
	}
}

// historyPrivacy is for what is kept for later runs, which --redact does not change.
func (inv *invocation) historyPrivacy() model.Privacy { return model.MaskPeople.Keyed(inv.secret) }

// exportPrivacy is for anything that may be passed on.
func (inv *invocation) exportPrivacy() model.Privacy {
	if !inv.Redact {
		return inv.historyPrivacy()
	}
	profiles := slices.Concat(inv.Profiles, []string{os.Getenv("AWS_PROFILE"), os.Getenv("AWS_DEFAULT_PROFILE")})
	return model.Redact.Keyed(inv.secret).WithProfiles(profiles...)
}

// screenPrivacy is for what only the user sees.
func (inv *invocation) screenPrivacy() model.Privacy {
	if inv.Redact {
		return inv.exportPrivacy()
	}
	return model.ShowPeople
}
