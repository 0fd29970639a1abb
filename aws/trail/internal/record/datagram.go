package record

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/model"
)

// Datagram is an SDK's client-side monitoring report of one HTTP request.
// It also carries an access key and a session token, which are never decoded.
type Datagram struct {
	ClientID     string      `json:"ClientId"`
	Service      string      `json:"Service"`
	API          string      `json:"Api"`
	Timestamp    json.Number `json:"Timestamp"`
	Region       string      `json:"Region"`
	UserAgent    string      `json:"UserAgent"`
	Status       int         `json:"HttpStatusCode"`
	RequestID    string      `json:"XAmznRequestId"`
	Exception    string      `json:"AwsException"`
	Message      string      `json:"AwsExceptionMessage"`
	SDKException string      `json:"SdkException"`
}

// unanswered reports whether the request failed on the client, with no sign that AWS saw it.
func (d *Datagram) unanswered() bool {
	return d.SDKException != "" && d.Status == 0 && d.Exception == ""
}

// Source returns the event source of the service, which the SDKs name by its title.
func (d *Datagram) Source() string {
	title := strings.TrimSuffix(d.Service, " v2")
	for _, service := range services.All {
		if strings.EqualFold(title, service.Name) {
			return service.ID + Domain
		}
	}
	return strings.ToLower(strings.ReplaceAll(title, " ", "")) + Domain
}

func (d *Datagram) errorCode() string {
	// Some SDKs leave the namespace in front of the code.
	code := d.Exception[strings.LastIndexByte(d.Exception, '#')+1:]
	switch {
	case d.Status == http.StatusTooManyRequests:
		return cmp.Or(code, throttleCode)
	case d.Status >= http.StatusBadRequest:
		return cmp.Or(code, strconv.Itoa(d.Status))
	}
	return code
}

// Matters reports whether the datagram is of a call that AWS saw, and that is worth keeping.
func (d *Datagram) Matters() bool {
	return matters(d.Source(), d.API, d.errorCode()) && !d.unanswered()
}

// Call converts the datagram. The result has no account.
func (d *Datagram) Call() (model.Call, error) {
	if d.API == "" {
		return model.Call{}, errors.New("a client-side monitoring report has no Api field. Save the reports as the SDK sends them")
	}
	r := Record{EventTime: d.Timestamp.String(), Details: Details{RequestID: d.RequestID}, Invocation: Invocation{
		EventSource: d.Source(), EventName: d.API, Region: d.Region, UserAgent: d.UserAgent, ErrorCode: d.errorCode(), ErrorMessage: d.Message,
	}}
	c, err := r.Call()
	c.Precise, c.Caller.Principal = true, d.ClientID
	return c, err
}
