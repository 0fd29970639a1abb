package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// faultKind is what a failed request calls for.
type faultKind uint8

const (
	outage       faultKind = iota // a 5xx, a timeout or a broken connection
	throttled                     // AWS asks for fewer requests
	unrecognised                  // the credentials are missing, wrong or expired
	denied                        // they lack a permission
	refused                       // the request is wrong, or names nothing that exists
)

// fault is a failed request. Its text is for the user, and holds no credentials.
type fault struct {
	kind   faultKind
	code   string // AWS's error code, if it answered
	action string // the IAM action that failed
	text   string
	cause  error
}

func (f *fault) Error() string { return f.text }

// passes reports whether the fault is likely to end with no help from the user.
func (f *fault) passes() bool { return f.kind == outage || f.kind == throttled }

// unreachable reports whether no connection could be made at all.
func (f *fault) unreachable() bool {
	dial, ok := errors.AsType[*net.OpError](f.cause)
	return ok && dial.Op == "dial"
}

// label names the fault with nothing that AWS or a provider of credentials wrote but its code.
func (f *fault) label() string {
	if f.kind == unrecognised {
		return cmp.Or(f.code, "no credentials")
	}
	return cmp.Or(f.code, "no answer")
}

// backoff is how long to wait after so many failures in a row.
func (f *fault) backoff(failures int) time.Duration {
	first, longest := 250*time.Millisecond, 8*time.Second
	switch f.kind {
	case throttled:
		first = time.Second
	case denied, refused:
		first, longest = 2*time.Second, 30*time.Second
	}
	ceiling := min(first<<min(failures-1, 8), longest)
	return ceiling/2 + rand.N(ceiling/2)
}

// credentialsError is a failure to obtain credentials, as opposed to AWS rejecting them.
type credentialsError struct{ error }

var (
	credentialCodes = []string{
		"ExpiredToken", "ExpiredTokenException", "RequestExpired", "TokenRefreshRequired", "InvalidToken",
		"InvalidClientTokenId", "UnrecognizedClientException", "InvalidAccessKeyId", "InvalidSecurity",
		"SignatureDoesNotMatch", "InvalidSignatureException", "RequestTimeTooSkewed",
	}
	// deniedAction finds the action that a denial names, which may be one that AWS needed on our behalf.
	deniedAction     = regexp.MustCompile(`perform:? ([a-z0-9-]+:[A-Z]\w+)`)
	startsWithAction = regexp.MustCompile(`^[a-z0-9-]+:[A-Z]`)
)

// classify explains the error of a request that needs the given IAM action.
func classify(err error, action, profile string) *fault {
	if known, ok := errors.AsType[*fault](err); ok {
		return known
	}
	f := &fault{action: action, cause: err}
	var message string
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		f.code, message = api.ErrorCode(), api.ErrorMessage()
	}
	var status int
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		status = response.HTTPStatusCode()
	}
	_, isThrottle := retry.DefaultThrottleErrorCodes[f.code]
	_, isTimeout := retry.DefaultRetryableErrorCodes[f.code]
	missing, isMissing := errors.AsType[credentialsError](err)
	switch {
	case isMissing:
		f.kind, f.text = unrecognised, explainMissing(missing.error, profile)
	case slices.Contains(credentialCodes, f.code):
		// The message is left out: a signature error quotes the request, session token included.
		f.kind = unrecognised
		f.text = fmt.Sprintf("the credentials have expired or are not valid (%s): renew them, for instance with `%s`",
			f.code, loginCommand(profile))
	case isThrottle || status == http.StatusTooManyRequests:
		f.kind, f.text = throttled, "AWS is throttling "+action+", whose limit the whole account shares"
	case strings.Contains(f.code, "AccessDenied") || status == http.StatusForbidden:
		f.deny(message)
	case !isTimeout && (status/100 == 3 || status/100 == 4 || status == http.StatusNotImplemented):
		f.kind, f.text = refused, fmt.Sprintf("%s failed: %s", action, describeAnswer(status, f.code, message))
	case status >= http.StatusBadRequest:
		f.text = fmt.Sprintf("%s failed: %s", action, describeAnswer(status, f.code, message))
	case errors.Is(err, context.DeadlineExceeded):
		f.text = action + " timed out"
	default:
		f.text = fmt.Sprintf("%s got no usable answer: %v", action, rootCause(err))
	}
	return f
}

func (f *fault) deny(message string) {
	if m := deniedAction.FindStringSubmatch(message); m != nil {
		f.action = m[1]
	}
	f.kind, f.text = denied, "access denied: allow "+f.action+" (`headroom setup` prints a policy)"
}

func describeAnswer(status int, code, message string) string {
	if code == "" || code == "UnknownError" {
		return fmt.Sprintf("HTTP %d", status)
	}
	if message == "" || message == "UnknownError" {
		return code
	}
	return code + ": " + strings.TrimSuffix(message, ".")
}

func explainMissing(err error, profile string) string {
	if errors.As(err, new(*processcreds.ProviderError)) {
		// The error may quote what the process printed.
		return "the profile's credential_process failed: run it by hand to see why"
	}
	// The instance role is the last resort of the SDK's chain, so its failure means that nothing was set.
	if strings.Contains(err.Error(), "IMDS") {
		return "no AWS credentials found: pass --profile, set AWS_PROFILE, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
	}
	return fmt.Sprintf("cannot get AWS credentials (%v): sign in again, for instance with `%s`", rootCause(err), loginCommand(profile))
}

func loginCommand(profile string) string {
	if profile == "" {
		return "aws sso login"
	}
	return "aws sso login --profile " + shellWord(profile)
}

// rootCause strips the SDK's layers of context from an error.
func rootCause(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

var plainWord = regexp.MustCompile(`^[\w./:@=+-]+$`)

// shellWord quotes text for a command that the user may paste.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
