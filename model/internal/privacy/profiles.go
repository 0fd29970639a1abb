package privacy

import (
	"regexp"
	"strings"
)

// Profiles finds the names of AWS profiles in messages. A name such as "default" is masked only where it is called a profile.
type Profiles struct{ named *regexp.Regexp }

// sourceProfile is how the SDK's errors name a profile that only another profile leads to.
var sourceProfile = regexp.MustCompile(`(\bprofile "|\bshared config profile, |\bconfig from profile, |, of profile |role_arn, profile |found for profile )([^\s",]+)`)

// NewProfiles returns Profiles that knows these names, bare and as Go or a shell quotes them.
func NewProfiles(names []string) *Profiles {
	var forms []string
	for _, name := range names {
		if name != "" {
			forms = append(forms, strings.NewReplacer(`"`, `\\?"`, `'`, `'(?:\\'')?`).Replace(regexp.QuoteMeta(strings.Map(printable, name))))
		}
	}
	if len(forms) == 0 {
		return &Profiles{}
	}
	named := regexp.MustCompile(`(\bprofile[ =,:]+["']?)(` + strings.Join(forms, "|") + `)(?:$|[^\pL\pN_-])`)
	named.Longest()
	return &Profiles{named}
}

var unquoted = strings.NewReplacer(`\"`, `"`, `'\''`, `'`)

func (p *Profiles) mask(s string, key *Key) string {
	if p != nil && p.named != nil {
		s = maskNames(p.named, s, func(name string) string { return key.profile(unquoted.Replace(name)) })
	}
	return maskNames(sourceProfile, s, key.profile)
}

func (k *Key) profile(name string) string { return k.label("profile", name) }

// maskNames masks the second group of each match.
func maskNames(pattern *regexp.Regexp, s string, mask func(string) string) string {
	return pattern.ReplaceAllStringFunc(s, func(match string) string {
		parts := pattern.FindStringSubmatch(match)
		return parts[1] + mask(parts[2]) + match[len(parts[1])+len(parts[2]):]
	})
}
