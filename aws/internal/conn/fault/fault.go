// Package fault explains a failed AWS request: whether waiting can help, and what the user should do if not.
package fault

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
	"unicode"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Kind is what a failed request calls for.
type Kind uint8

// Kinds of fault.
const (
	Outage       Kind = iota // a 5xx, a timeout or a broken connection
	Throttled                // AWS asks for fewer requests
	Unrecognised             // the credentials are missing, wrong or expired
	Denied                   // they lack a permission
	Refused                  // the request is wrong, or names nothing that exists
)

// Fault is a failed request. Its text is for the user, and holds no credentials.
type Fault struct {
	Kind   Kind
	Code   string // AWS's error code, if it answered
	Action string // the IAM action that failed
	Text   string
	Cause  error
	// Blocked says that a denial comes from a policy which more permissions cannot override.
	Blocked bool
	Policy  string // the kind of that policy, such as "service control policy", if AWS named it
	Skewed  bool   // AWS rejected the time of the signature
}

func (f *Fault) Error() string { return f.Text }

// Passes reports whether the fault is likely to end with no help from the user.
func (f *Fault) Passes() bool { return f.Kind == Outage || f.Kind == Throttled }

// Unreachable reports whether no connection could be made at all.
func (f *Fault) Unreachable() bool {
	dial, ok := errors.AsType[*net.OpError](f.Cause)
	return ok && dial.Op == "dial"
}

// Label names the fault with nothing that AWS or a provider of credentials wrote but its code.
func (f *Fault) Label() string {
	if f.Kind == Unrecognised {
		return cmp.Or(f.Code, "no credentials")
	}
	return cmp.Or(f.Code, "no answer")
}

// Backoff is how long to wait after so many failures in a row.
func (f *Fault) Backoff(failures int) time.Duration {
	first, longest := 250*time.Millisecond, 8*time.Second
	switch f.Kind {
	case Throttled:
		first = time.Second
	case Denied, Refused:
		first, longest = 2*time.Second, 30*time.Second
	}
	ceiling := min(first<<min(failures-1, 8), longest)
	// The clock is the seed: no two machines fail in the same nanosecond, and a simulated clock gives the same waits on every run.
	jitter := rand.New(rand.NewPCG(uint64(time.Now().UnixNano()), uint64(failures)))
	return ceiling/2 + time.Duration(jitter.Int64N(int64(ceiling/2)))
}

// ErrNoBody is the error of an answer that should have had a body.
var ErrNoBody = errors.New("HTTP 200 with no body")

// CredentialsError is a failure to obtain credentials, as opposed to AWS rejecting them.
// Its text says why and what to do, and quotes nothing secret.
type CredentialsError string

func (e CredentialsError) Error() string { return string(e) }

var (
	unknownKeyCodes = []string{"InvalidClientTokenId", "UnrecognizedClientException", "InvalidAccessKeyId", "InvalidToken", "AuthFailure"}
	credentialCodes = []string{
		"ExpiredToken", "ExpiredTokenException", "RequestExpired", "TokenRefreshRequired", "InvalidSecurity",
		"SignatureDoesNotMatch", "InvalidSignatureException", "RequestTimeTooSkewed",
	}
	skewCodes   = []string{"RequestTimeTooSkewed", "RequestExpired"}
	skewMessage = regexp.MustCompile(`Signature (expired|not yet current)`)
	// DeniedAction finds the action that a denial names, which may be one that AWS needed on our behalf.
	DeniedAction     = regexp.MustCompile(`perform:? ([a-z0-9-]+:[A-Z]\w+)`)
	startsWithAction = regexp.MustCompile(`^[a-z0-9-]+:[A-Z]`)
)

// NotEnabled is the one code that only a Region which the account has not enabled gives.
const NotEnabled = "OptInRequired"

// IsUnknownKey reports whether a code says that AWS does not know the credentials at all.
// That is also the usual answer of a Region that the account has not enabled.
func IsUnknownKey(code string) bool { return slices.Contains(unknownKeyCodes, code) }

// Classify explains the error of a request that needs the given IAM action. Renewal says how to get new credentials.
func Classify(err error, action, renewal string) *Fault {
	if known, ok := errors.AsType[*Fault](err); ok {
		return known
	}
	f := &Fault{Action: action, Cause: err}
	var message string
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		f.Code, message = api.ErrorCode(), api.ErrorMessage()
	}
	var status int
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		status = response.HTTPStatusCode()
	}
	_, isThrottle := retry.DefaultThrottleErrorCodes[f.Code]
	_, isTimeout := retry.DefaultRetryableErrorCodes[f.Code]
	missing, isMissing := errors.AsType[CredentialsError](err)
	switch {
	case isMissing:
		f.Kind, f.Text = Unrecognised, missing.Error()
	case IsUnknownKey(f.Code) || slices.Contains(credentialCodes, f.Code):
		// The message is left out: a signature error quotes the request, session token included.
		f.Kind = Unrecognised
		f.Text = fmt.Sprintf("the credentials have expired or are not valid (%s). %s", f.Code, renewal)
		f.Skewed = slices.Contains(skewCodes, f.Code) || skewMessage.MatchString(message)
	case f.Code == "InvalidObjectState":
		f.Kind, f.Text = Refused, "the object is archived in S3. Restore it first, with `aws s3api restore-object`"
	case f.Code == NotEnabled:
		f.Kind, f.Text = Refused, action+" failed because the Region is not enabled for this account. Enable it, or leave it out of --region"
	case isThrottle || status == http.StatusTooManyRequests:
		f.Kind, f.Text = Throttled, "AWS is throttling headroom's calls to "+action+". The whole account shares that limit, so look for another program that calls it"
	case strings.Contains(f.Code, "AccessDenied") || status == http.StatusForbidden:
		f.Deny(message)
	case !isTimeout && (status/100 == 3 || status/100 == 4 || status == http.StatusNotImplemented):
		f.Kind, f.Text = Refused, fmt.Sprintf("%s failed: %s", action, describeAnswer(status, f.Code, message))
	case status >= http.StatusBadRequest:
		f.Text = fmt.Sprintf("%s failed: %s", action, describeAnswer(status, f.Code, message))
	case errors.Is(err, ErrNoBody):
		f.Text = fmt.Sprintf("%s got no usable answer: %v", action, ErrNoBody)
	case errors.Is(err, context.DeadlineExceeded):
		f.Text = action + " timed out. Check your network or proxy"
	default:
		f.Text = fmt.Sprintf("%s got no usable answer: %v", action, RootCause(err))
	}
	return f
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

// RootCause strips the SDK's layers of context from an error.
func RootCause(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

var plainWord = regexp.MustCompile(`^[\w./:@=+-]+$`)

// ShellWord quotes text for a command that the user may paste.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Refusal is a lasting fault that we find ourselves.
func Refusal(format string, args ...any) *Fault {
	return &Fault{Kind: Refused, Text: fmt.Sprintf(format, args...)}
}

// Sentence turns the text of an error into a sentence. An IAM action at its start keeps its case.
func Sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if !startsWithAction.MatchString(text) {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	return text + "."
}
