package fault

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// blockingPolicy finds the kind of policy that a denial blames, as in "with an explicit deny in a service control
// policy" and "because no permissions boundary allows".
var blockingPolicy = regexp.MustCompile(`(?:(explicit deny) in an?|because no) ([\w -]+? (?:policy|boundary)|permissions boundary)`)

// Offer is the one line for the denial of something optional: the action to allow, and what that would add.
func (f *Fault) Offer(adds string) string {
	if f.Blocked {
		return fmt.Sprintf("A policy blocks %s, which would add %s. Only that policy's owner can allow it.", f.Action, adds)
	}
	return fmt.Sprintf("Allow %s to add %s.", f.Action, adds)
}

// Denial returns the fault in err if IAM denied the request, and otherwise nil.
func Denial(err error) *Fault {
	if f, ok := errors.AsType[*Fault](err); ok && f.Kind == Denied {
		return f
	}
	return nil
}

// Deny explains a denial by AWS's message. Allowing the action helps only if the caller's own policies lack it.
func (f *Fault) Deny(message string) {
	if m := DeniedAction.FindStringSubmatch(message); m != nil {
		f.Action = m[1]
	}
	f.Kind, f.Text = Denied, "IAM denied "+f.Action+". Allow it for your role or user (`headroom setup` prints a policy)"
	m := blockingPolicy.FindStringSubmatch(message)
	switch {
	case m != nil && m[1] != "":
		f.Blocked, f.Text = true, fmt.Sprintf("an explicit deny in the %s blocks %s, even if another policy allows it. "+
			"Ask that policy's owner for an exception, or use another role or source", m[2], f.Action)
	case m != nil && m[2] != "identity-based policy":
		f.Blocked, f.Text = true, fmt.Sprintf("access is denied because no %s allows %s. Ask that policy's owner to add it", m[2], f.Action)
	case strings.Contains(message, "explicit deny"):
		f.Blocked, f.Text = true, "a policy has an explicit deny of "+f.Action+". Ask that policy's owner to remove it"
	}
	if f.Blocked && m != nil {
		f.Policy = m[2]
	}
}
