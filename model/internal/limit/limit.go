// Package limit recognises, in AWS's error texts, the limits other than ECS's buckets that stop a task from starting.
package limit

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/headroom/headroom/model/internal/call"
)

// Kind is a sort of limit, by the name that it has in output.
type Kind string

// Kinds of limit.
const (
	DownstreamThrottle Kind = "downstream-throttle"
	ConcurrentRevision Kind = "concurrent-revision"
	VCPUQuota          Kind = "vcpu-quota"
	SchedulerThrottled Kind = "scheduler-throttled"
	NoCapacity         Kind = "no-capacity"
	RegistryThrottle   Kind = "registry-throttle"
	SecretsThrottle    Kind = "secrets-throttle"
	LogsThrottle       Kind = "logs-throttle"
	NetworkInterface   Kind = "network-interface"
	SubnetFull         Kind = "subnet-full"
	ProvisioningLimit  Kind = "provisioning-limit"
	HostCapacity       Kind = "host-capacity"
	CountQuota         Kind = "count-quota"
	OtherThrottle      Kind = "other-throttle"
	OtherQuota         Kind = "other-quota"
)

// ConcernsLaunches is false for the limits that calls meet whether or not any task is to start.
func (k Kind) ConcernsLaunches() bool { return k != ConcurrentRevision && k != CountQuota }

// Cause is one way to meet a limit.
type Cause struct {
	Kind     Kind
	Services []string // those whose refused calls would bear it out, its own first
	Actions  []string // of those services, if only AWS's own calls to these would
	Upstream *Cause   // what can lead to it with no word in the text, so that only refused calls show it
	OwnRate  bool     // it is one of ECS's own rate limits after all
	Fargate  bool     // it is one of Fargate's vCPU quotas
	What     string   // what happened, as a clause
	Advice   string

	needs  []fragments // a text must hold one of each
	unless fragments
}

// MayBeOwnRate also holds for the scheduler's message that names no service.
func (c *Cause) MayBeOwnRate() bool {
	return c.OwnRate || c.Kind == SchedulerThrottled && len(c.Services) > 1
}

// fragments are squeezed pieces of text.
type fragments []string

func anyOf(pieces ...string) (f fragments) {
	for _, p := range pieces {
		f = append(f, squeeze(p).letters)
	}
	return f
}

func (f fragments) in(text squeezed) bool { return slices.ContainsFunc(f, text.holds) }

// squeezed is a text without what SDKs and their versions differ in.
type squeezed struct {
	letters    string
	wordStarts []int    // in letters, in order
	names      [][2]int // from where to where in letters hyphens or underscores join words
}

// inName reports whether some letters are only a part of a name, as "rate exceeded" is of "rate-exceeded-alerts".
func (s squeezed) inName(from, to int) bool {
	return slices.ContainsFunc(s.names, func(name [2]int) bool {
		return name[0] <= from && to <= name[1] && name != [2]int{from, to}
	})
}

// holds reports whether a piece is in the text. One that runs from the middle of a word into the next is
// not: "migrate exceeded" tells of no rate. Nor is a part of a name.
func (s squeezed) holds(piece string) bool {
	for from := 0; ; from++ {
		i := strings.Index(s.letters[from:], piece)
		if i < 0 {
			return false
		}
		if from += i; s.inName(from, from+len(strings.TrimSuffix(piece, ":"))) {
			continue
		}
		if next, begins := slices.BinarySearch(s.wordStarts, from); begins || next == len(s.wordStarts) || s.wordStarts[next] >= from+len(piece) {
			return true
		}
	}
}

// chosenName matches an ARN, URL, image or path, and captures the start that no user chose: the service or the host.
var chosenName = regexp.MustCompile(`(?i)(\barn:[\w-]+:[\w-]+|://[\w.-]+|/)[\w./:@+=-]*`)

// escapedSpace parts the words of a text that was pasted from JSON.
var escapedSpace = strings.NewReplacer(`\n`, " ", `\t`, " ")

// squeeze drops case, spacing and most punctuation. It drops what users named too: an image or a secret may
// well be called "throttling".
func squeeze(text string) (s squeezed) {
	var letters strings.Builder
	var before rune
	run, joint := 0, 0 // where the present run of words began, and its first hyphen or underscore
	for _, r := range chosenName.ReplaceAllString(escapedSpace.Replace(text), "$1") + " " {
		if r == ':' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			if !unicode.IsLetter(before) || unicode.IsLower(before) && unicode.IsUpper(r) {
				s.wordStarts = append(s.wordStarts, letters.Len())
			}
			letters.WriteRune(unicode.ToLower(r))
		}
		switch at := letters.Len(); {
		case r == '-' || r == '_':
			if joint <= run {
				joint = at
			}
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			end := at
			if r == ':' {
				end--
			}
			if run < joint && joint < end {
				s.names = append(s.names, [2]int{run, end})
			}
			run = at
		}
		before = r
	}
	s.letters = letters.String()
	return s
}

// Of returns the cause that a text tells of, or nil.
func Of(text string) *Cause { return firstIn(squeeze(text), causes) }

func firstIn(text squeezed, table []*Cause) *Cause {
	if text.letters == "" {
		return nil
	}
	for _, c := range table {
		if !slices.ContainsFunc(c.needs, func(f fragments) bool { return !f.in(text) }) && !c.unless.in(text) {
			return c
		}
	}
	return nil
}

// OfReason is Of for what ECS says of a launch or a service. There any throttle or quota is another service's,
// whatever step it came at; in a pasted text the same words may be ECS's own.
func OfReason(text string) *Cause { return firstIn(squeeze(text), reasonCauses) }

// Behind returns the cause of a kind that a text tells of, or else the kind's most general one. It is nil for an unknown kind.
func Behind(kind Kind, text string) *Cause {
	if kind == CountQuota {
		return countQuota
	}
	if c := Of(text); c != nil && c.Kind == kind {
		return c
	}
	for _, c := range slices.Backward(reasonCauses) {
		if c.Kind == kind {
			return c
		}
	}
	return nil
}

// Vague reports whether only a reason's own words tell one limit of this cause from another.
func (c *Cause) Vague() bool { return c == countQuota || slices.Contains(atAnyStep, c) }

// SaysThrottled reports whether a text says that some call was refused for its rate.
func SaysThrottled(text string) bool {
	s := squeeze(text)
	s.names = nil // that of an alarm or an event will do
	return throttle.in(s) || hintsAtThrottle.in(s)
}

// SaysNotStarted reports whether a text says that tasks did not start.
func SaysNotStarted(text string) bool { return notStarted.in(squeeze(text)) }

// SaysExited reports whether a text is the reason that ECS gives for a task that exited.
func SaysExited(text string) bool { return exited.in(squeeze(text)) }

var (
	identifier = regexp.MustCompile(`arn:[^\s'"),]+|\?[\w-]+=[^\s'"]*|[\w.-]*\d([\w.-]*\w)?`)
	longWord   = regexp.MustCompile(`[\w+/-]{32,}=*`)
)

// withoutBase64 makes a number of a long word that mixes cases and digits. Its slashes and plus signs would part it
// into pieces, some with no digit.
func withoutBase64(word string) string {
	if strings.ContainsFunc(word, unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower) && strings.ContainsFunc(word, unicode.IsDigit) {
		return "0"
	}
	return word
}

// Pattern returns a reason with its ARNs, IDs, tokens, queries, addresses and numbers taken out, so that like reasons are equal.
func Pattern(reason string) string {
	reason = longWord.ReplaceAllStringFunc(reason, withoutBase64)
	return strings.TrimRight(strings.Join(strings.Fields(identifier.ReplaceAllString(reason, "#")), " "), ".")
}

// MessageOf returns what holds for all the calls with an error: their message, with its IDs taken out if those vary.
func MessageOf(e *call.Error) string {
	if e.Varies {
		return Pattern(e.Example)
	}
	return e.Example
}
