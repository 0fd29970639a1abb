package sqs

import (
	"bytes"
	"context"
	_ "embed"
	"net/url"
	"regexp"
	"strings"
	"text/template"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

var accountID = regexp.MustCompile(`^\d{12}$`)

// Valid reports whether name is a queue's URL.
func Valid(name string) bool { return Locate(name).Name != "" }

// Locate returns the zero resource for what is no queue's URL.
func Locate(text string) (queue source.Resource) {
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" || u.User != nil {
		return source.Resource{}
	}
	for label := range strings.SplitSeq(u.Hostname(), ".") {
		if quotas.IsRegion(label) {
			queue.Partition, queue.Region = conn.PartitionOf(label), label
		}
	}
	for part := range strings.SplitSeq(strings.Trim(u.Path, "/"), "/") {
		if accountID.MatchString(part) {
			queue.Account = part
		}
		queue.Name = part
	}
	return queue
}

func isFIFO(url string) bool { return strings.HasSuffix(Locate(url).Name, ".fifo") }

// Permit returns the IAM statements that reading the queue takes.
func Permit(name, partition string) []source.Statement {
	queue := []string{Locate(name).ARN(partition, "sqs", "%s")}
	return []source.Statement{source.Allow("Queue", queue, receiveAction, deleteAction, releaseAction, attributesAction)}
}

//go:embed queue.yaml.tmpl
var queueTemplate string

// Template returns the CloudFormation template of the rule and the queue.
func Template() []byte {
	stack := template.Must(template.New("queue").Funcs(template.FuncMap{"join": strings.Join}).Parse(queueTemplate))
	var text bytes.Buffer
	if err := stack.Execute(&text, map[string]any{
		"EventTypes": eventTypes, "CommonCodes": services.CommonCodes, "Services": services.All, "LaunchPath": source.LaunchPath(),
	}); err != nil {
		panic(err) // the template and its data are fixed
	}
	return text.Bytes()
}

// Probe says how many messages wait. It receives none.
func Probe(ctx context.Context, j source.Job) (source.Finding, error) {
	settings, err := newClient(j.Session, Locate(j.Name).Region, j.Name).settings(ctx)
	detail := "The queue holds about " + words.Count(settings.waiting, "message") + ". None was received, because that would take it from the queue."
	const stops = ", so reading stops at the first message that headroom does not count. Give headroom its own queue with `headroom setup template`."
	switch {
	case settings.mostReceives > 0:
		detail += " It has a dead-letter queue" + stops
	case isFIFO(j.Name):
		detail += " It is a FIFO queue" + stops
	}
	return source.Finding{Detail: detail}, err
}

// Endpoint returns the endpoint that is set for SQS, if any.
func Endpoint(cfg sdk.Config) *string { return sqs.NewFromConfig(cfg).Options().BaseEndpoint }
