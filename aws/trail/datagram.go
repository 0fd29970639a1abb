package trail

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"github.com/headroom/headroom/model"
)

// datagram is an SDK's client-side monitoring report of one HTTP request.
// It also carries an access key and a session token, which are never decoded.
type datagram struct {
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
func (d *datagram) unanswered() bool {
	return d.SDKException != "" && d.Status == 0 && d.Exception == ""
}

func (d *datagram) call() (model.Call, error) {
	when, _, err := parseTime(d.Timestamp.String())
	if err != nil {
		return model.Call{}, err
	}
	if d.API == "" {
		return model.Call{}, errors.New("the datagram has no Api")
	}
	c := model.Call{
		Time: when, Precise: true, Action: d.API, RequestID: d.RequestID, Target: model.Target{Region: d.Region},
		Caller: model.Caller{Principal: d.ClientID, Tool: identity{UserAgent: d.UserAgent}.tool()},
	}
	// Some SDKs leave the namespace in front of the code.
	code := d.Exception[strings.LastIndexByte(d.Exception, '#')+1:]
	switch {
	case d.Status == http.StatusTooManyRequests:
		code = cmp.Or(code, throttleCode)
	case d.Status >= http.StatusBadRequest:
		code = cmp.Or(code, strconv.Itoa(d.Status))
	}
	c.Outcome, c.Other = model.Classify(code, d.Message)
	if c.Action == runTask {
		c.Launch = launchOf(c.Outcome, nil, nil)
	}
	return c, nil
}
