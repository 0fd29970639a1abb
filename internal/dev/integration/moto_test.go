//go:build integration

package integration

import (
	"bytes"
	"slices"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	logtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

func TestMoto(t *testing.T) {
	awstest.Setenv(t, serve(t, `Running on http://127\.0\.0\.1:(\d+)\D`, program(t, "python", "moto_server"), "-H", "127.0.0.1", "-p", "0"))
	cfg, err := config.LoadDefaultConfig(t.Context())
	check(t, err)
	_, err = sts.NewFromConfig(cfg).GetCallerIdentity(t.Context(), nil) // the first answer loads much of moto, and feeds do not wait long for it
	check(t, err)

	start := time.Now().Add(-10 * time.Minute).Truncate(time.Second)
	window, records := model.Span{From: start, To: start.Add(time.Minute)}, traffic(start)
	for _, service := range []struct {
		name string
		open func(*testing.T, sdk.Config) (source string, deliver func([]awstest.Record))
	}{{"s3", openBucket}, {"logs", openGroup}, {"sqs", openQueue}} {
		t.Run(service.name, func(t *testing.T) {
			source, deliver := service.open(t, cfg)
			deliver(records)
			wantFiguresOfFiles(t, report(t, window, source), window, records)

			e := watch(t, source)
			e.await(t, "the feed to load", func(s *model.Snapshot) bool {
				return slices.ContainsFunc(s.Feeds, func(f model.Feed) bool { return f.Name == source && f.Health == model.Live })
			})
			before, _ := demand(e.snapshot())
			deliver(awstest.Series(awstest.Record{Time: start.Add(-time.Minute), Action: "ListTasks"}, 3, time.Second))
			e.await(t, "three late calls", func(s *model.Snapshot) bool {
				calls, _ := demand(s)
				return calls == before+3
			})
		})
	}
}

func openBucket(t *testing.T, cfg sdk.Config) (string, func([]awstest.Record)) {
	client, name := s3.NewFromConfig(cfg, func(o *s3.Options) { o.UsePathStyle = true }), "trail"
	_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name})
	check(t, err)
	return "s3://trail/audit", func(records []awstest.Record) {
		for file := range slices.Chunk(records, 12) {
			key, body := awstest.TrailFile("audit/AWSLogs/o-abc1234567/", time.Now(), file...)
			_, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &name, Key: &key, Body: bytes.NewReader(body)})
			check(t, err)
		}
	}
}

func openGroup(t *testing.T, cfg sdk.Config) (string, func([]awstest.Record)) {
	client, name := cloudwatchlogs.NewFromConfig(cfg), "trail"
	_, err := client.CreateLogGroup(t.Context(), &cloudwatchlogs.CreateLogGroupInput{LogGroupName: &name})
	check(t, err)
	_, err = client.CreateLogStream(t.Context(), &cloudwatchlogs.CreateLogStreamInput{LogGroupName: &name, LogStreamName: &name})
	check(t, err)
	return "logs:trail", func(records []awstest.Record) {
		in := &cloudwatchlogs.PutLogEventsInput{LogGroupName: &name, LogStreamName: &name}
		for _, r := range records {
			in.LogEvents = append(in.LogEvents, logtypes.InputLogEvent{Message: new(r.JSON()), Timestamp: new(time.Now().UnixMilli())})
		}
		_, err := client.PutLogEvents(t.Context(), in)
		check(t, err)
	}
}

func openQueue(t *testing.T, cfg sdk.Config) (string, func([]awstest.Record)) {
	client := sqs.NewFromConfig(cfg)
	queue, err := client.CreateQueue(t.Context(), &sqs.CreateQueueInput{
		QueueName: new("headroom"), Attributes: map[string]string{"VisibilityTimeout": "1"},
	})
	check(t, err)
	send := func(body string) {
		_, err := client.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: queue.QueueUrl, MessageBody: &body})
		check(t, err)
	}
	send("not ours, and back every second")
	return "sqs:" + *queue.QueueUrl, func(records []awstest.Record) {
		for _, r := range records {
			send(r.Event())
		}
	}
}
