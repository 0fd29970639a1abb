// Package privacy masks people, account IDs and profiles, and makes users' text safe to show.
package privacy

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/headroom/headroom/model/internal/call"
)

// Level says what is masked.
type Level uint8

// Levels. The zero value is safe to export.
const (
	MaskPeople Level = iota
	ShowPeople
	Redact
)

// Rule is what to mask, and with what.
type Rule struct {
	Level    Level
	Key      *Key
	Profiles *Profiles // may be nil
}

var (
	emailAddress = regexp.MustCompile(`[\pL\pN._%+=-]+@[\pL\pN-]+(\.[\pL\pN-]+)*`)
	digitRun     = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{17,}|\d+`)
	ipAddress    = regexp.MustCompile(`\b(\d{1,3}\.){3}\d{1,3}\b|\b(ip|ec2)(-\d{1,3}){4}\b|\b([0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}\b|\b([0-9a-fA-F]{1,4}:){1,6}(:[0-9a-fA-F]{1,4}){1,6}\b`)
	// A failed image pull quotes its URL.
	urlPassword = regexp.MustCompile(`://[^/\s@:]+:[^/\s@]+@`)
	signedQuery = regexp.MustCompile(`(?i)\b((?:X-Amz-(?:Security-Token|Credential)|[\w-]*Signature|sig|hmac|token|verify)=)[^&\s"]+`)
	identityARN = regexp.MustCompile(`(:assumed-role/([^/\s]+)/|:(?:federated-)?user/(?:[^/\s]+/)*)([\w+=.@-]*[\w+=@-])`)
	accessKeyID = regexp.MustCompile(`\b(AKIA|ASIA)[0-9A-Z]{12,}\b`)
)

// Text returns s with what the rule hides replaced by masks. At any level it drops access key IDs,
// the credentials in URLs, and characters that would steer a terminal.
func (r Rule) Text(s string) string { return r.text(s, nil) }

func (r Rule) text(s string, people *People) string {
	s = strings.Map(printable, s)
	if strings.Contains(s, "IA") {
		s = accessKeyID.ReplaceAllString(s, "key-id")
	}
	if strings.Contains(s, "://") {
		s = signedQuery.ReplaceAllString(urlPassword.ReplaceAllString(s, "://"), "${1}hidden")
	}
	if r.Level == ShowPeople {
		return s
	}
	if r.Level == Redact && strings.Contains(s, "profile") { // first, since a name may hold an address or an account ID
		s = r.Profiles.mask(s, r.Key)
	}
	if strings.Contains(s, "/") {
		s = r.maskIdentities(s, people)
	}
	if strings.Contains(s, "@") {
		s = emailAddress.ReplaceAllStringFunc(s, r.Key.person)
	}
	if strings.Contains(s, personPrefix) {
		s = plainMasks.ReplaceAllStringFunc(s, r.Key.person)
	}
	if r.Level == Redact {
		s = ipAddress.ReplaceAllString(s, "ip-address")
		s = digitRun.ReplaceAllStringFunc(s, r.maskAccountID)
	}
	return s
}

// maskIdentities masks the people in the ARNs that an error quotes. An error is often printed before anything
// could say whose session it names, so that is taken for a person's unless it is plainly a machine's.
func (r Rule) maskIdentities(s string, people *People) string {
	return identityARN.ReplaceAllStringFunc(s, func(arn string) string {
		parts := identityARN.FindStringSubmatch(arn)
		path, role, name := parts[1], parts[2], parts[3]
		if r.Level == Redact || strings.HasPrefix(role, "AWSReservedSSO_") || role != "" && !plainlyMachine(role, name) {
			return path + cmp.Or(people.maskOf(name, true), r.Key.person(name))
		}
		return path + people.hide(name)
	})
}

// maskAccountID is given request and task IDs too, so that digits inside them are left alone.
func (r Rule) maskAccountID(run string) string {
	const accountIDLength = 12
	if len(run) != accountIDLength {
		return run
	}
	return r.Key.label("acct", run)
}

// Caller returns c with what the rule hides replaced by masks.
func (r Rule) Caller(c call.Caller) call.Caller {
	if r.Level != ShowPeople && c.Person != "" {
		c.Person = r.Key.person(c.Person)
	}
	return call.Caller{Principal: r.Text(c.Principal), Person: r.Text(c.Person), Service: r.Text(c.Service), Tool: r.Text(c.Tool)}
}

// Profile returns an AWS profile's name.
func (r Rule) Profile(name string) string {
	if r.Level == Redact && name != "" {
		return r.Key.profile(name)
	}
	return r.Text(name)
}

// StoredUser returns the name of an IAM user, or of a session whose role is not known, as a recording keeps it.
func (r Rule) StoredUser(name string) string {
	if r.Level == Redact && name != "" {
		return r.Key.person(name)
	}
	return name
}

// StoredSession returns a session's name as a recording keeps it. The record which shows that it is a person's may
// come later, or in another run. So one that could be is sealed, and is masked or not once it has been read back.
func (r Rule) StoredSession(c call.Caller, name string) string {
	if name != "" && (c.Person != "" || r.Level == Redact) {
		return r.Key.person(name)
	}
	if isSealed(name) {
		return name
	}
	if name = r.Text(name); name == "" || isMask(name, personPrefix, keyedDigits) || plainlyMachine(c.Principal, name) {
		return name
	}
	return r.Key.seal(name)
}

func printable(r rune) rune {
	if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
		return unicode.ReplacementChar
	}
	return r
}
