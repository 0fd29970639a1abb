package recorder

import (
	"bytes"
	"context"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
)

const groupSource, queueSource, bucketSource = "logs:" + awstest.LogGroup, "sqs:" + awstest.QueueURL, "s3://" + awstest.S3Bucket

// recordTail tails a calm account, whose trail logs for so long, while a story unfolds.
// It returns what the recording says if the run is killed as the story ends.
func recordTail(t *testing.T, sources []string, logging time.Duration, story func(*awstest.Server)) *model.Snapshot {
	t.Helper()
	fake, window := awstest.New(), model.Span{From: time.Now().Add(-30 * time.Minute)}
	const every, delay, queueDelay = 10 * time.Second, 90 * time.Second, 5 * time.Second
	for _, r := range awstest.Series(awstest.Record{Time: window.From, Action: "DescribeTasks", Delay: delay}, int((30*time.Minute+logging)/every), every) {
		fake.Log(r)
		fake.Count(r)
		fake.PutLog(r.JSON(), r.Time, r.Time.Add(delay))
		fake.SendAt(r.Time.Add(queueDelay), r.Event())
		fake.Deliver("AWSLogs/", r.Time.Add(delay), r)
	}
	_, replay := record(t, aws.Config{HTTPClient: fake, Window: window, Follow: true}, sources, func() {
		time.Sleep(4 * time.Minute)
		story(fake)
	})
	return replay
}

// record returns what a run says once meanwhile has returned, and what its recording says if it is killed then.
func record(t *testing.T, config aws.Config, sources []string, meanwhile func()) (live, replay *model.Snapshot) {
	t.Helper()
	window := config.Window
	for _, text := range sources {
		source, _ := aws.ParseSource(text)
		config.Sources = append(config.Sources, source)
	}
	ctx, stop := context.WithCancel(t.Context())
	feeds, err := aws.Feeds(ctx, config)
	if err != nil {
		t.Fatal(err)
	}
	var recording bytes.Buffer
	var writing sync.Mutex
	recorder := New(&recording, model.MaskPeople, window, time.Now)
	run := loop.New(model.New(model.Options{Window: window}), loop.Options{Clock: time.Now, Follow: true, Record: func(b model.Batch) error {
		writing.Lock()
		defer writing.Unlock()
		return recorder.Write(b)
	}})
	var running sync.WaitGroup
	running.Go(func() { _ = run.Run(ctx, feeds...) })
	meanwhile()
	writing.Lock()
	killed := bytes.Clone(recording.Bytes())
	writing.Unlock()
	live = run.Snapshot(model.View{Window: window})
	stop()
	running.Wait()
	return live, replayOf(t, killed)
}

func replayOf(t *testing.T, recording []byte) *model.Snapshot {
	t.Helper()
	saved := loop.New(model.New(model.Options{}), loop.Options{})
	if err := trail.Read(t.Context(), "recording", bytes.NewReader(recording), saved.Add); err != nil {
		t.Fatal(err)
	}
	return saved.Snapshot(model.View{})
}

func TestARecordingEndsInAGapOnlyIfNoFeedWasReading(t *testing.T) {
	fails := func(operation string, f awstest.Fault, lasting time.Duration) func(*awstest.Server) {
		return func(fake *awstest.Server) {
			fake.Fail(operation, awstest.Always, f)
			time.Sleep(lasting)
		}
	}
	recovers := func(fake *awstest.Server) {
		fails("*", awstest.Expired, time.Minute)(fake)
		fake.Heal()
		time.Sleep(30 * time.Second)
	}
	each := [][]string{{"cloudtrail"}, {groupSource}, {queueSource}, {bucketSource}, {queueSource, "cloudtrail"}}
	for name, c := range map[string]struct {
		mixes   [][]string
		logging time.Duration
		story   func(*awstest.Server)
		want    model.State
	}{
		"healthy":               {each, time.Hour, func(*awstest.Server) { time.Sleep(7 * time.Second) }, model.StateOK},
		"expired":               {each, time.Hour, fails("*", awstest.Expired, time.Minute), model.StateUnknown},
		"hung":                  {each, time.Hour, fails("*", awstest.Hang, time.Minute), model.StateUnknown},
		"recovered":             {each, time.Hour, recovers, model.StateOK},
		"trail stopped":         {each[1:4], 0, func(*awstest.Server) { time.Sleep(12 * time.Minute) }, model.StateUnknown},
		"queue denied":          {each[4:], time.Hour, fails("ReceiveMessage", awstest.Denial, 3*time.Minute), model.StateOK},
		"look-ups denied":       {each[4:], time.Hour, fails("LookupEvents", awstest.Denial, 3*time.Minute), model.StateOK},
		"totals down":           {[][]string{{"cloudtrail", "cloudwatch"}}, time.Hour, fails("GetMetricStatistics", awstest.Unavailable, 5*time.Minute), model.StateOK},
		"totals alone, expired": {[][]string{{"cloudwatch"}}, time.Hour, fails("*", awstest.Expired, 30*time.Minute), model.StateUnknown},
	} {
		for _, sources := range c.mixes {
			var s *model.Snapshot
			awstest.Simulate(t, func(t *testing.T) { s = recordTail(t, sources, c.logging, c.story) })
			if s.State != c.want {
				t.Errorf("%s, %q: it reads back as %s: %s %q", name, sources, s.State, s.Verdict, s.Warnings)
			}
		}
	}
}

func TestARecordingOfAQuietLogGroupThatWasReadWholeHasNoGap(t *testing.T) {
	for _, silence := range []time.Duration{20 * time.Second, 10 * time.Minute} {
		awstest.Simulate(t, func(t *testing.T) {
			fake, window := awstest.New(), model.Span{From: time.Now().Add(-30 * time.Minute)}
			for _, r := range awstest.Series(awstest.Record{Time: window.From, Action: "DescribeTasks"}, int((30*time.Minute-silence)/time.Second), time.Second) {
				fake.PutLog(r.JSON(), r.Time, r.Time)
			}
			_, s := record(t, aws.Config{HTTPClient: fake, Window: window}, []string{groupSource}, func() { time.Sleep(time.Minute) })
			if s.State != model.StateOK {
				t.Errorf("after a silence of %s it reads back as %s: %q", silence, s.State, s.Warnings)
			}
		})
	}
}
