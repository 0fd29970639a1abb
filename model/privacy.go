package model

import (
	"slices"

	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/privacy"
)

// Privacy says what is masked, in names and in sentences alike, and with which secret.
type Privacy struct{ rule privacy.Rule }

// Levels of privacy. MaskPeople is the zero value. Until one is [Privacy.Keyed], anyone who guesses a name can work out its mask.
var (
	MaskPeople = Privacy{privacy.Rule{Level: privacy.MaskPeople}} // people's sessions and e-mail addresses
	ShowPeople = Privacy{privacy.Rule{Level: privacy.ShowPeople}} // nothing; for the user's own screen
	Redact     = Privacy{privacy.Rule{Level: privacy.Redact}}     // all users and sessions, account IDs, profiles and IP addresses
)

// ConsoleTool is the Caller.Tool of a person who works in the AWS console.
const ConsoleTool = "AWS console"

// Keyed returns p with masks that only the holder of a secret can work out. The same secret gives the same masks.
// It is asked for only when one is needed, perhaps often and from several goroutines.
func (p Privacy) Keyed(secret func() []byte) Privacy {
	p.rule.Key = privacy.NewKey(secret)
	return p
}

// WithProfiles returns p with the names of the AWS profiles in use, so that Redact finds them in messages.
func (p Privacy) WithProfiles(names ...string) Privacy {
	p.rule.Profiles = privacy.NewProfiles(names)
	return p
}

// Redacts reports whether p is at the level of Redact.
func (p Privacy) Redacts() bool { return p.rule.Level == privacy.Redact }

// Text returns s with what p hides replaced by masks. At any level it drops access key IDs, and
// characters that would steer a terminal.
func (p Privacy) Text(s string) string { return p.rule.Text(s) }

// Caller returns c with what p hides replaced by masks.
func (p Privacy) Caller(c Caller) Caller { return Caller(p.rule.Caller(call.Caller(c))) }

// Profile returns the name of an AWS profile, or its mask.
func (p Privacy) Profile(name string) string { return p.rule.Profile(name) }

// Stored returns a call as a recording keeps it. A session's name that could be a person's is encrypted,
// and a Mirror with the same secret reads it back.
func (p Privacy) Stored(c Call) Call {
	// A task's ID ties its calls to its events, which have the same ID in the clear.
	if ofTask := c.Service != "" && inTask(&c) && c.Caller.Person == "" && !c.Personal; !ofTask {
		c.Session = p.rule.StoredSession(call.Caller(c.Caller), c.Session)
	}
	if c.User || c.SessionOnly {
		c.Caller.Principal = p.rule.StoredUser(c.Caller.Principal)
	}
	c.Caller, c.Target.Account, c.Cluster = p.Caller(c.Caller), p.Text(c.Target.Account), p.Text(c.Cluster)
	c.Launch.Tasks = slices.Clone(c.Launch.Tasks)
	for i, t := range c.Launch.Tasks {
		c.Launch.Tasks[i].ARN = p.Text(t.ARN)
	}
	c.RoleARN, c.ToolVersion = p.Text(c.RoleARN), p.Text(c.ToolVersion)
	if e := c.Error; e != nil {
		c.Error = &Error{Code: p.Text(e.Code), Message: p.Text(e.Message)}
	}
	if c.Attempt != nil {
		a := *c.Attempt
		a.Group, a.Reason, c.Attempt = p.Text(a.Group), p.Text(a.Reason), &a
	}
	return c
}

// NotePeople learns which names are people's, and counts nothing. Add does so too, even for calls that it drops.
func (m *Mirror) NotePeople(calls []Call) {
	for i := range calls {
		if c := &calls[i]; c.Caller.Person != "" {
			m.people.NotePerson(c.Caller.Person)
		} else if c.Personal || c.Caller.Tool == ConsoleTool {
			m.people.NoteSession(c.Caller.Principal, c.Session)
		}
	}
}

// privacyAt returns a view's level with the mirror's secret.
func (m *Mirror) privacyAt(level Privacy) Privacy {
	p := m.options.Privacy
	p.rule.Level = level.rule.Level
	return p
}
