package privacy

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const serviceRolePrefix = "AWSServiceRoleFor"

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// machineWords are what SDKs, services and pipelines make session names of.
var machineWords = strings.Fields(`
	i mi id aws sdk cli botocore boto go java js net session role assume lambda ecs eks task batch
	githubactions github gitlab actions jenkins terraform awscloudformation awscodebuild
	ci cd build deploy pipeline job run runner worker cron sync hourly daily nightly`)

// plainlyMachine reports whether a session's name shows by itself that it is no person's, as a task's ID or
// "botocore-session-17" does. Any other name may be one, even a short number.
func plainlyMachine(role, session string) bool {
	if isID(session) || strings.HasPrefix(role, serviceRolePrefix) || strings.EqualFold(role, session) {
		return true
	}
	if session = strings.ToLower(session); strings.Count(session, "-") >= 4 {
		session = uuid.ReplaceAllString(session, "id")
	}
	machine := false
	for word := range strings.FieldsFuncSeq(session, isSeparator) {
		switch letters := strings.TrimRight(word, "0123456789"); {
		case isID(word) || slices.Contains(machineWords, letters):
			machine = true
		case letters != "":
			return false
		}
	}
	return machine
}

// isID reports whether a word is too long a number for a member of staff.
func isID(word string) bool { return len(word) >= 10 && isHex(word) }

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
