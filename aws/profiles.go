package aws

import (
	"bufio"
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/config"
)

// Profile is what the shared files say of a profile, less anything secret.
type Profile struct {
	Name            string
	Region, Account string // empty if its settings name none
}

// Profiles returns those of the shared config and credentials files, by name. It signs in to none.
// It also returns the name of the one that is used when none is asked for, or "" if the credentials then come from elsewhere.
func Profiles() (all []Profile, standard string) {
	env, _ := config.NewEnvConfig() // signing in reports a malformed variable
	found := map[string]Profile{}
	readProfiles(cmp.Or(env.SharedConfigFile, config.DefaultSharedConfigFilename()), true, found)
	readProfiles(cmp.Or(env.SharedCredentialsFile, config.DefaultSharedCredentialsFilename()), false, found)
	if !env.Credentials.HasKeys() && env.WebIdentityTokenFilePath == "" {
		standard = found[cmp.Or(env.SharedConfigProfile, "default")].Name
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Profile) int { return cmp.Compare(a.Name, b.Name) }), standard
}

// The SDK's parser is internal, and its loader takes one name at a time. These follow its rules.
var (
	sectionLine = regexp.MustCompile(`^\s*\[\s*(profile\s+)?([^#;]*?)\s*\]\s*([#;].*)?$`)
	settingLine = regexp.MustCompile(`^(\w+)\s*[=:]\s*["']?([^\s"']+)`)
)

// readProfiles adds the profiles of a file, whose sections have the word "profile" before the name, or do not. Like the SDK, it skips a file that it cannot read.
func readProfiles(path string, prefixed bool, found map[string]Profile) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	var p Profile
	for lines := bufio.NewScanner(file); lines.Scan(); {
		if section := sectionLine.FindStringSubmatch(lines.Text()); section != nil {
			if p = (Profile{}); (section[1] != "") == prefixed || (prefixed && section[2] == "default") {
				p = cmp.Or(found[section[2]], Profile{Name: section[2]})
			}
		} else if setting := settingLine.FindStringSubmatch(lines.Text()); setting != nil {
			p.set(strings.ToLower(setting[1]), setting[2])
		}
		if p.Name != "" {
			found[p.Name] = p
		}
	}
}

func (p *Profile) set(key, value string) {
	switch key {
	case "region":
		p.Region = value
	case "sso_account_id", "aws_account_id":
		p.Account = cmp.Or(p.Account, value) // a role that these credentials assume counts for more
	case "role_arn":
		role, _ := arn.Parse(value)
		p.Account = role.AccountID
	}
}
