package privacy

import (
	"regexp"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model/internal/call"
)

// People is what a mirror knows of the people among its callers. It keeps them under their masks,
// so that one who comes masked from a recording and plain from a feed is one caller.
type People struct {
	rule Rule
	also *People // knows more of them, and is only read

	masks, names map[string]string // from a name to its mask, and back
	opened       map[string]string // from a sealed name
	known        map[string]bool   // people's names as they came, and their masks
	spellings    map[string]string // to a mask from its name in lower case, with and without an e-mail domain
	users        map[string]bool   // principals that are IAM users, or sessions of an unknown role
}

// NewPeople returns People who are masked with a key. Also may be nil.
func NewPeople(key *Key, also *People) *People {
	return &People{
		rule: Rule{Key: key}, also: also, masks: map[string]string{}, names: map[string]string{},
		opened: map[string]string{}, known: map[string]bool{}, spellings: map[string]string{}, users: map[string]bool{},
	}
}

// maxPeople bounds a long run. Past it, people are still masked, and show masked on the screen too.
const maxPeople = 100_000

// Key returns a caller and its session as they are kept.
func (p *People) Key(c call.Caller, session string) (call.Caller, string) {
	if c.Person != "" {
		c.Person, session = p.mask(c.Person), p.mask(session)
	} else {
		session = p.keep(session)
	}
	c.Principal = p.keep(c.Principal)
	return c, session
}

func (p *People) mask(name string) string {
	if name == "" {
		return ""
	}
	return p.remember(name, p.rule.Key.person)
}

// keep opens a name that was sealed, and masks the people that it plainly holds.
func (p *People) keep(name string) string {
	if isSealed(name) {
		return memo(p.opened, name, p.rule.Key.open)
	}
	if strings.Contains(name, "@") || strings.Contains(name, personPrefix) {
		return p.remember(name, p.rule.Text)
	}
	return name
}

// remember masks a name, and keeps it for the screen unless it came masked.
func (p *People) remember(name string, how func(string) string) string {
	return memo(p.masks, name, func(string) string {
		mask := how(name)
		if mask != name && len(p.names) < maxPeople && !isSealed(name) && !plainMasks.MatchString(name) {
			p.names[mask] = max(p.names[mask], name)
		}
		return mask
	})
}

func memo(results map[string]string, name string, work func(string) string) string {
	result, found := results[name]
	if !found {
		if result = work(name); len(results) < maxPeople {
			results[name] = result
		}
	}
	return result
}

// NoteUser records that a principal may be a person's name.
func (p *People) NoteUser(principal string) { p.users[principal] = true }

// NotePerson records that a name is a person's, so that it is masked in any role's session and as a user.
func (p *People) NotePerson(name string) {
	if p.known[name] {
		return
	}
	plain := p.rule.Key.open(name)
	mask := p.mask(plain)
	p.known[name], p.known[mask] = true, true
	whole := strings.ToLower(plain)
	local, _, _ := strings.Cut(whole, "@")
	p.spellings[whole], p.spellings[local] = max(p.spellings[whole], mask), max(p.spellings[local], mask)
}

// NoteSession records that a person is at work in a session, whose name is then taken for theirs unless a machine chose it.
func (p *People) NoteSession(role, session string) {
	if session != "" && !p.known[session] && !plainlyMachine(role, session) {
		p.NotePerson(session)
	}
}

// maskOf returns the mask of the known person who has a name, or "".
func (p *People) maskOf(name string, anySpelling bool) string {
	if p == nil {
		return ""
	}
	if mask := p.also.maskOf(name, anySpelling); mask != "" || len(p.known) == 0 {
		return mask
	}
	if mask := p.rule.Key.person(name); p.known[mask] {
		return mask
	}
	if !anySpelling {
		return ""
	}
	return p.spellings[strings.ToLower(name)]
}

var word = regexp.MustCompile(`[\pL\pN]+`)

// hide masks the known people in the name of a session or a user, as in "Ana" and "ana-laptop".
// It is for showing, when every record that could name them has been seen.
func (p *People) hide(name string) string {
	machine := plainlyMachine("", name)
	if mask := p.maskOf(name, !machine); mask != "" {
		return mask
	}
	if digits, _, sealed := cutSealed(name); sealed {
		return sessionPrefix + digits
	}
	if machine || p == nil || len(p.known) == 0 && p.also == nil {
		return name
	}
	const mostWords = 5 // in one name
	spans := word.FindAllStringIndex(name, -1)
	for first, start := range spans {
		for last := min(len(spans), first+mostWords) - 1; last >= first; last-- {
			end := spans[last][1]
			if part := name[start[0]:end]; part != name && !plainlyMachine("", part) {
				if mask := p.maskOf(part, true); mask != "" {
					return name[:start[0]] + mask + p.hide(name[end:])
				}
			}
		}
	}
	return name
}

// RecordedNames returns a caller's whole name as recordings have it: those made with this key, and the first release's.
func (p *People) RecordedNames(name string) []string {
	with := func(mask func(string) string) string {
		return emailAddress.ReplaceAllStringFunc(words.ReplacePerson(name, mask), mask)
	}
	return []string{p.rule.Text(with(p.rule.Key.person)), with(plainMask)}
}
