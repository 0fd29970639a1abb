// Package awstest is a fake of the AWS endpoints that headroom reads, for the real SDK clients to talk to.
// It keeps the documented page sizes, orders and rates, and fails on demand.
//
//	fake := awstest.Start(t) // listens on loopback and points the SDK's environment at itself
//	fake.Log(awstest.Record{Time: time.Now(), Action: "DescribeTasks"})
//	fake.Fail("LookupEvents", 2, awstest.Throttle)
package awstest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// What the fake's environment signs in as, and the names of its resources.
const (
	Account      = "111122223333"
	Region       = "us-east-1"
	AccessKey    = "TESTACCESSKEY"
	SecretKey    = "test-secret-key"
	S3Bucket     = "trail-bucket"
	LogGroup     = "trail-group"
	QueueURL     = "https://sqs." + Region + ".amazonaws.com/" + Account + "/headroom"
	FIFOQueueURL = QueueURL + ".fifo"
)

// Fault is an error that the fake answers with.
type Fault struct {
	Status        int // 0 makes the request hang until its sender gives up
	Code, Message string
}

// Faults that any operation can have.
var (
	Throttle    = Fault{http.StatusBadRequest, "ThrottlingException", "Rate exceeded"}
	Unavailable = Fault{http.StatusServiceUnavailable, "ServiceUnavailable", "Try again"}
	Denial      = Fault{http.StatusForbidden, "AccessDeniedException", "Not authorized"}
	Expired     = Fault{http.StatusForbidden, "ExpiredTokenException", "The security token has expired"}
	Unsupported = Fault{http.StatusBadRequest, "UnknownOperationException", "Unknown operation"}
	Hang        = Fault{}
	// NoBody is what a broken proxy gives.
	NoBody = Fault{Status: http.StatusOK}
	// UnknownKey is the answer to credentials that were never issued, and to any in a Region that is not enabled.
	UnknownKey = Fault{http.StatusForbidden, "UnrecognizedClientException", "The security token included in the request is invalid"}
	// Forbidden is a denial that no permission of the caller's own can lift.
	Forbidden = Fault{http.StatusForbidden, "AccessDeniedException", "Not authorized with an explicit deny in a service control policy"}
)

// Always is a number of failures that never runs out.
const Always = -1

// Request is a request that the fake received.
type Request struct {
	Time            time.Time
	Operation       string
	Account, Region string
	Host            string
	// Body is the JSON of a request, or for S3 its path and query.
	Body string

	http *http.Request
}

// Server is the fake. Its methods are safe for concurrent use.
type Server struct {
	mu         sync.Mutex
	accounts   map[string]string // by access key
	faults     map[string][]plannedFault
	requests   []Request
	emptyPages bool
	ahead      time.Duration // of the clients' clock
	regions    map[string]regionFault
	lastPages  map[string]any // by operation, while tokens repeat

	events        eventLog
	metrics       metrics
	quotas        quotaLists
	logs          logStore
	policy        *policy
	queue         queue
	objects       map[string]object
	keys          []string // of the objects, in order
	athena        athena
	readWriteType string // of the trail, if it has selectors
}

type plannedFault struct {
	Fault
	left int
}

// New returns a fake that knows AccessKey and holds no data. It does not listen.
func New() *Server {
	return &Server{
		accounts: map[string]string{AccessKey: Account}, faults: map[string][]plannedFault{},
		objects: map[string]object{}, logs: newLogStore(), regions: map[string]regionFault{},
	}
}

// Start returns a fake on a loopback port, and points the test's environment at it.
func Start(t testing.TB) *Server {
	s := New()
	listener := httptest.NewServer(s)
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	Setenv(t, listener.URL)
	return s
}

// Environment returns the variables, as NAME=VALUE, that keep an SDK to the given endpoint and dummy credentials.
func Environment(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_REGION=" + Region, "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey,
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"HEADROOM_WEBHOOK=", // or a test would post to its developer's channel
	}
}

// Setenv replaces the test's AWS variables with Environment.
func Setenv(t testing.TB, endpoint string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // restores it afterwards
			_ = os.Unsetenv(name)
		}
	}
	for _, variable := range Environment(endpoint) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// SetKey makes an access key sign in to an account. With no account the key has expired.
func (s *Server) SetKey(key, account string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.accounts[key] = account
}

// Fail makes an operation, or with "*" all of them, fail so many times after any failures already planned.
func (s *Server) Fail(operation string, times int, f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[operation] = append(s.faults[operation], plannedFault{f, times})
}

// Heal cancels all planned failures, and RepeatTokens.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.faults)
	s.lastPages = nil
}

// EmptyPages makes every listing of records begin with an empty page that has a token.
func (s *Server) EmptyPages() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emptyPages = true
}

// RepeatTokens makes every listing stick: asked for its next page, it gives the last again, token and all.
func (s *Server) RepeatTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastPages = map[string]any{}
}

// SetClock puts the fake's clock so far ahead of its clients'. Like AWS, it rejects a signature that is over 5 minutes out.
func (s *Server) SetClock(ahead time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ahead = ahead
}

// Now returns the time by the fake's clock.
func (s *Server) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now()
}

func (s *Server) now() time.Time { return time.Now().Add(s.ahead) }

// Requests returns the requests for an operation, or with "*" for all, oldest first.
func (s *Server) Requests(operation string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []Request
	for _, r := range s.requests {
		if operation == "*" || r.Operation == operation {
			found = append(found, r)
		}
	}
	return found
}

// Do answers a request with no socket, so that the fake can be an SDK's HTTP client under testing/synctest.
func (s *Server) Do(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if r.Context().Err() == nil {
		s.ServeHTTP(w, r)
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

// A handler runs with the lock held, and returns a Fault or what to encode.
var handlers = map[string]func(*Server, Request) any{
	"GetCallerIdentity":            (*Server).getCallerIdentity,
	"AssumeRole":                   (*Server).assumeRole,
	"LookupEvents":                 (*Server).lookupEvents,
	"DescribeTrails":               (*Server).describeTrailSettings,
	"GetEventSelectors":            (*Server).getEventSelectors,
	"ListMetrics":                  (*Server).listMetrics,
	"GetMetricStatistics":          (*Server).getMetricStatistics,
	"GetMetricData":                (*Server).getMetricData,
	"ListServiceQuotas":            (*Server).listQuotas,
	"ListAWSDefaultServiceQuotas":  (*Server).listQuotas,
	"FilterLogEvents":              (*Server).filterLogEvents,
	"DescribeLogGroups":            (*Server).describeLogGroups,
	"ReceiveMessage":               (*Server).receiveMessage,
	"DeleteMessageBatch":           (*Server).deleteMessageBatch,
	"ChangeMessageVisibilityBatch": (*Server).changeVisibilityBatch,
	"GetQueueAttributes":           (*Server).getQueueAttributes,
	"ListObjectsV2":                (*Server).listObjects,
	"GetObject":                    (*Server).getObject,
	"GetTableMetadata":             (*Server).getTableMetadata,
	"StartQueryExecution":          (*Server).startQuery,
	"GetQueryExecution":            (*Server).getQuery,
	"GetQueryResults":              (*Server).getQueryResults,
	"StopQueryExecution":           func(*Server, Request) any { return fields{} },
}

var credentialScope = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/([^/]+)/`)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization"))
	if scope == nil {
		http.Error(w, "unsigned request", http.StatusForbidden)
		return
	}
	var body bytes.Buffer
	if r.Body != nil {
		_, _ = io.Copy(&body, r.Body) // a cut-off body fails to decode
	}
	request, encode := Request{Time: s.Now(), Region: scope[2], Host: cmp.Or(r.Host, r.URL.Host), Body: body.String(), http: r}, writeJSON
	switch scope[3] {
	case "sts":
		request.Operation, encode = stsOperation(request.Body), writeSTS
	case "s3":
		request.Operation, request.Body, encode = s3Operation(r), r.URL.RequestURI(), writeS3
	case "monitoring":
		request.Operation, request.Body, encode = path.Base(r.URL.Path), cborToJSON(body.Bytes()), writeCBOR
	case "athena":
		request.Operation = athenaOperation(r)
	default:
		request.Operation = strings.TrimPrefix(path.Ext(r.Header.Get("X-Amz-Target")), ".")
	}
	answer := s.answer(request, scope[1])
	if answer == Hang {
		<-r.Context().Done()
		return
	}
	w.Header().Set("X-Amzn-Requestid", strconv.FormatInt(serial.Add(1), 16))
	w.Header().Set("Date", s.Now().UTC().Format(http.TimeFormat))
	if answer != NoBody {
		encode(w, answer)
	}
}

func (s *Server) answer(r Request, key string) any {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.Account = s.accounts[key]
	s.requests = append(s.requests, r)
	signed, _ := time.Parse("20060102T150405Z", r.http.Header.Get("X-Amz-Date")) // the zero time is too old
	switch region, failing := s.regions[r.Region]; {
	case region.disabled:
		return UnknownKey
	case r.Time.Sub(signed).Abs() > 5*time.Minute:
		return Fault{http.StatusBadRequest, "InvalidSignatureException", "Signature expired"}
	case r.Account == "":
		return Expired
	case failing && r.Operation != "GetCallerIdentity" && r.Operation != "AssumeRole":
		return region.Fault
	}
	for _, operation := range []string{"*", r.Operation} {
		if planned := s.faults[operation]; len(planned) > 0 {
			if planned[0].left--; planned[0].left == 0 {
				s.faults[operation] = planned[1:]
			}
			return planned[0].Fault
		}
	}
	if denial, denied := s.policy.check(r); denied {
		return denial
	}
	handle, ok := handlers[r.Operation]
	if !ok {
		return Unsupported
	}
	if last, paged := s.lastPages[r.Operation]; paged && pageToken.MatchString(r.Body+r.http.URL.RawQuery) {
		return last
	}
	answer := handle(s, r)
	if s.lastPages != nil {
		s.lastPages[r.Operation] = answer
	}
	return answer
}

var pageToken = regexp.MustCompile(`(?i)"nextToken"|nextToken=|continuation-token=`)

type fields = map[string]any

func writeJSON(w http.ResponseWriter, answer any) {
	w.Header().Set("Content-Type", "application/x-amz-json-1.1")
	if f, ok := answer.(Fault); ok {
		w.WriteHeader(f.Status)
		answer = fields{"__type": f.Code, "message": f.Message}
	}
	_ = json.NewEncoder(w).Encode(answer) // the client has gone
}

func invalid(code, message string) Fault { return Fault{http.StatusBadRequest, code, message} }

// input decodes a request. What does not decode stays zero, and fails the handler's own checks.
func input[T any](r Request) (in T) {
	_ = json.Unmarshal([]byte(r.Body), &in)
	return in
}

// page cuts one page from a listing that does not change between requests.
func page[T any](all []T, token string, size, largest int) (items []T, next any) {
	from, _ := strconv.Atoi(token)
	from = min(from, len(all))
	to := min(from+min(cmp.Or(size, largest), largest), len(all))
	if to < len(all) {
		next = strconv.Itoa(to)
	}
	return all[from:to], next
}

func epoch(seconds float64) time.Time { return time.UnixMilli(int64(seconds * 1000)) }
