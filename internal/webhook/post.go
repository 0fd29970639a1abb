package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
)

const (
	// A try that times out may still have arrived, so the next gets twice as long: a slow server is not sent copy after copy.
	firstTimeout   = 15 * time.Second
	longestTimeout = time.Minute
	// longestRetryAfter keeps a wrong header from silencing the alerts.
	longestRetryAfter = 10 * time.Minute
)

// Client makes a request, as http.Client does.
type Client interface {
	Do(*http.Request) (*http.Response, error)
}

// fault is why a try failed. Its words are all our own, since errors and answers may quote the URL.
type fault struct {
	reason     string // such as "it answered 503 Service Unavailable"
	final      bool   // the same message would fail again
	retryAfter time.Duration
}

// poster makes one try at a time.
type poster struct {
	to      *url.URL
	client  Client
	timeout time.Duration
}

func newPoster(to *url.URL, client Client) poster {
	if client == nil {
		client = &http.Client{
			// Messages are too rare to keep a connection for, and one that went stale would cost a try.
			Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, ForceAttemptHTTP2: true},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	return poster{to, client, firstTimeout}
}

// post returns nil if the server accepted the body.
func (p *poster) post(ctx context.Context, body []byte) *fault {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.to.String(), bytes.NewReader(body))
	if err != nil {
		return &fault{reason: "its URL is not valid", final: true}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "headroom")
	start := time.Now()
	response, err := p.client.Do(request)
	if err != nil && ctx.Err() != nil {
		waited := p.timeout
		p.timeout = min(2*waited, longestTimeout)
		return &fault{reason: "it did not answer within " + words.Duration(waited)}
	}
	if err != nil {
		return &fault{reason: explainError(err)}
	}
	defer response.Body.Close()
	if time.Since(start) < firstTimeout/2 {
		p.timeout = firstTimeout
	}
	return judge(response)
}

func explainError(err error) string {
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case network != nil && network.Op == "proxyconnect":
		return "the proxy cannot be reached"
	case errors.As(err, new(*net.DNSError)):
		return "its host name was not found"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "its TLS certificate is not trusted"
	case errors.Is(err, http.ErrSchemeMismatch), errors.As(err, new(tls.RecordHeaderError)):
		return "its server does not speak HTTPS"
	case network != nil && network.Op == "dial":
		return "its server cannot be reached"
	}
	return "the connection broke before it answered"
}

// passingRefusals are the statuses under 500 that say nothing against the message.
var passingRefusals = []int{http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests}

// slackErrors are the only bodies that are repeated to the user.
var slackErrors = []string{
	"action_prohibited", "channel_is_archived", "channel_not_found", "invalid_payload", "invalid_token", "no_service", "no_team",
}

func judge(response *http.Response) *fault {
	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	f := &fault{
		reason:     strings.TrimSpace(fmt.Sprintf("it answered %d %s", code, http.StatusText(code))),
		final:      code < http.StatusInternalServerError && !slices.Contains(passingRefusals, code),
		retryAfter: retryAfter(response.Header.Get("Retry-After")),
	}
	if code/100 == 3 {
		f.reason = fmt.Sprintf("it answered with a redirect (%d), which headroom does not follow", code)
	} else if f.final {
		const enough = 64
		body, _ := io.ReadAll(io.LimitReader(response.Body, enough)) // the status says enough without it
		if word := strings.TrimSpace(string(body)); slices.Contains(slackErrors, word) {
			f.reason += " (" + word + ")"
		}
	}
	return f
}

// retryAfter reads a number of seconds or a date. Anything else asks for no wait.
func retryAfter(header string) time.Duration {
	seconds, err := strconv.ParseFloat(header, 64)
	if at, dateErr := http.ParseTime(header); dateErr == nil {
		seconds, err = time.Until(at).Seconds(), nil
	}
	if asked := err == nil && seconds > 0; !asked {
		return 0
	}
	return time.Duration(min(seconds, longestRetryAfter.Seconds()) * float64(time.Second))
}
