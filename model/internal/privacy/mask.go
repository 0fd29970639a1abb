package privacy

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/headroom/headroom/model/internal/call"
)

// Mask shows names as one reader may see them. The zero value masks people, with the nil Key.
type Mask struct {
	Rule   Rule
	People *People // may be nil
	Short  bool    // the roles that AWS names are cut to what tells them apart, for a screen
}

// Text returns s with what the rule hides replaced.
func (m Mask) Text(s string) string { return m.Rule.text(m.plain(s), m.People) }

func (m Mask) plain(s string) string {
	if m.Rule.Level != ShowPeople || m.People == nil {
		return s
	}
	return cmp.Or(m.People.names[s], s)
}

// Session returns a session's name.
func (m Mask) Session(name string) string {
	if isSealed(name) && m.Rule.Level == ShowPeople {
		return m.Text(m.People.hide(name))
	}
	return m.Text(m.unnamed(name))
}

// unnamed masks the known people in a name. When redacting, any name may be a person's.
func (m Mask) unnamed(name string) string {
	switch {
	case name == "" || m.Rule.Level == ShowPeople:
		return name
	case m.Rule.Level == Redact:
		return cmp.Or(m.People.maskOf(name, true), m.Rule.Key.person(name))
	}
	return m.People.hide(name)
}

// Caller returns c with what the rule hides replaced.
func (m Mask) Caller(c call.Caller) call.Caller {
	if m.People != nil && m.People.users[c.Principal] {
		c.Principal = m.unnamed(c.Principal)
	}
	c.Principal, c.Person = m.plain(c.Principal), m.plain(c.Person)
	if m.Short {
		c = shortened(c)
	}
	return m.Rule.Caller(c)
}

var signOnRole = regexp.MustCompile(`^AWSReservedSSO_(.+)_[0-9a-f]{16}$`)

func shortened(c call.Caller) call.Caller {
	if service, linked := strings.CutPrefix(c.Principal, serviceRolePrefix); linked {
		service, _, _ = strings.Cut(service, "_")
		if c.Principal = ""; c.Service == "" {
			c.Principal = service + " service role"
		}
	} else if parts := signOnRole.FindStringSubmatch(c.Principal); parts != nil {
		c.Principal = "SSO " + parts[1]
	}
	return c
}
