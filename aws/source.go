package aws

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// Kind is a kind of source.
type Kind string

// Kinds of source.
const (
	CloudTrail Kind = "cloudtrail"
	CloudWatch Kind = "cloudwatch"
	Logs       Kind = "logs"
	SQS        Kind = "sqs"
	S3         Kind = "s3"
	Athena     Kind = "athena"
	CSM        Kind = "csm"
)

// Source is one value of --source. Make one with [ParseSource].
type Source struct {
	Kind Kind
	// Name is the log group, queue URL, BUCKET/PREFIX, DATABASE.TABLE or port.
	Name string
}

var (
	logGroupName = regexp.MustCompile(`^[\w./#-]{1,512}$`)
	logGroupARN  = regexp.MustCompile(`^arn:[\w-]+:logs:([\w-]+):(\d+):log-group:([\w./#-]{1,512})(?::\*)?$`)
	bucketName   = regexp.MustCompile(`^[\w.-]{1,255}$`)
	regionName   = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+$`)
	accountID    = regexp.MustCompile(`^\d{12}$`)
)

// ParseSource reads a value of --source.
func ParseSource(text string) (Source, error) {
	kind, name, hasName := strings.Cut(strings.TrimSpace(text), ":")
	s := Source{Kind(strings.ToLower(kind)), name}
	var valid bool
	var form string
	switch s.Kind {
	case CloudTrail, CloudWatch:
		valid, form = !hasName, string(s.Kind)+" alone"
	case Logs:
		valid = logGroupName.MatchString(name) || logGroupARN.MatchString(name)
		form = "logs:GROUP, with a log group's name or ARN"
	case SQS:
		_, valid = parseQueue(name)
		form = "sqs:QUEUE_URL, such as sqs:https://sqs.us-east-1.amazonaws.com/111122223333/headroom"
	case S3:
		s.Name, valid = strings.CutPrefix(name, "//")
		bucket, _ := s.bucket()
		valid, form = valid && bucketName.MatchString(bucket), "s3://BUCKET/PREFIX"
	case Athena:
		database, table := s.table()
		valid, form = database != "" && table != "" && !strings.Contains(table, "."), "athena:DATABASE.TABLE"
	case CSM:
		port, err := strconv.ParseUint(name, 10, 16)
		valid, form = !hasName || (err == nil && port > 0), "csm or csm:PORT, with a port from 1 to 65535"
	default:
		return Source{}, fmt.Errorf("unknown source %q: use cloudtrail, cloudwatch, logs:GROUP, sqs:QUEUE_URL, "+
			"s3://BUCKET/PREFIX, athena:DATABASE.TABLE or csm[:PORT]", text)
	}
	if !valid {
		return Source{}, fmt.Errorf("source %q should be %s", text, form)
	}
	return s, nil
}

// String returns the form that ParseSource reads.
func (s Source) String() string {
	switch {
	case s.Name == "":
		return string(s.Kind)
	case s.Kind == S3:
		return "s3://" + s.Name
	}
	return string(s.Kind) + ":" + s.Name
}

func (s Source) bucket() (bucket, prefix string) {
	bucket, prefix, _ = strings.Cut(s.Name, "/")
	return bucket, prefix
}

func (s Source) table() (database, table string) {
	database, table, _ = strings.Cut(s.Name, ".")
	return database, table
}

// resource is where a queue or log group lives. Fields that its name does not give are empty.
type resource struct{ account, region, name string }

func (s Source) resource() resource {
	if s.Kind == SQS {
		queue, _ := parseQueue(s.Name)
		return queue
	}
	if m := logGroupARN.FindStringSubmatch(s.Name); m != nil && s.Kind == Logs {
		return resource{account: m[2], region: m[1], name: m[3]}
	}
	return resource{name: s.Name}
}

func parseQueue(text string) (queue resource, ok bool) {
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" || u.User != nil {
		return resource{}, false
	}
	for label := range strings.SplitSeq(u.Hostname(), ".") {
		if regionName.MatchString(label) {
			queue.region = label
		}
	}
	for part := range strings.SplitSeq(strings.Trim(u.Path, "/"), "/") {
		if accountID.MatchString(part) {
			queue.account = part
		}
		queue.name = part
	}
	return queue, queue.name != ""
}
