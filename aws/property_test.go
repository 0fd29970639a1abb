package aws_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

var faultSeeds = flag.Uint64("fault-seeds", 12, "how many random stories of faults, kills and restarts to try")

const (
	groupSource, queueSource, bucketSource = sourcetest.GroupSource, sourcetest.QueueSource, sourcetest.S3Source
	// A story's account has been busy for storyPast when its first run starts, and goes on for storyFuture.
	storyPast, storyFuture = 70 * time.Minute, 60 * time.Minute
	// longestLag is how far behind the present a board may be and still be ok.
	longestLag = 20 * time.Minute
	// longestSilence is how long a trail may stop unnoticed.
	longestSilence = 15 * time.Minute
)

var sourceMixes = [][]string{
	{"cloudtrail", "cloudwatch"}, {groupSource}, {queueSource}, {bucketSource}, {"cloudtrail"},
	{queueSource, "cloudwatch"}, {groupSource, "cloudwatch"}, {queueSource, groupSource}, {bucketSource, "cloudtrail"},
}

var bucketOf = map[string]quotas.ID{"DescribeTasks": "cluster-resource-read", "UpdateService": "service-modify", "ListClusters": "cluster-read"}

// TestEveryThrottleIsCountedOrInAGap runs the real feeds, history and mirror through random faults, kills and restarts.
func TestEveryThrottleIsCountedOrInAGap(t *testing.T) {
	var counted int
	for seed := range *faultSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				time.Sleep(time.Until(time.Now().Truncate(24 * time.Hour).Add(24*time.Hour - 10*time.Minute))) // so that the story crosses midnight
				s := newStory(t, w.Server, seed)
				for range 4 {
					s.run()
					time.Sleep(s.upTo(6 * time.Minute))
				}
				counted += s.counted
			})
		})
	}
	if counted == 0 {
		t.Error("no snapshot counted a throttle, so gaps alone passed the test")
	}
}

// story is one account, and the runs of headroom that read it.
type story struct {
	*testing.T
	random    *rand.Rand
	fake      *awstest.Server
	sources   []string
	history   string                      // its folder
	throttles map[quotas.ID]map[int64]int // what really happened, by second
	stopped   model.Span                  // when the trail was not logging
	counted   int                         // throttles found in snapshots
}

func (s *story) upTo(most time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(most)))
}

func pick[T any](s *story, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func newStory(t *testing.T, fake *awstest.Server, seed uint64) *story {
	s := &story{
		T: t, random: rand.New(rand.NewPCG(seed, 0)), fake: fake, sources: sourceMixes[seed%uint64(len(sourceMixes))],
		history: t.TempDir(), throttles: map[quotas.ID]map[int64]int{},
	}
	s.fake.SetClock(pick(s, 0, 0, 4*time.Minute, -3*time.Minute))
	start, delay := s.fake.Now().Add(-storyPast), pick(s, 2*time.Second, 20*time.Second, 2*time.Minute)
	writesOnly, stopped := s.random.IntN(6) == 0, model.Span{}
	if s.random.IntN(3) == 0 {
		stopped.From = start.Add(s.upTo(storyPast + storyFuture/2))
		stopped.To = stopped.From.Add(longestSilence + time.Minute + s.upTo(20*time.Minute))
	}
	s.stopped = stopped
	t.Logf("%q, delay %v, only writes %v, trail stopped %v", s.sources, delay, writesOnly, stopped)
	for minute := start; minute.Before(start.Add(storyPast + storyFuture)); minute = minute.Add(time.Minute) {
		records := s.trafficOf(minute, delay)
		s.fake.Log(records...)
		s.fake.Count(records...)
		s.toTrail(minute.Add(time.Minute+delay), slices.DeleteFunc(records, func(r awstest.Record) bool {
			return (writesOnly && r.ReadOnly()) || (r.Time.After(stopped.From) && r.Time.Before(stopped.To))
		}))
	}
	return s
}

// trafficOf returns a minute's calls. Throttles come with a full bucket's worth of others, as totals would otherwise rule them out.
func (s *story) trafficOf(minute time.Time, delay time.Duration) (records []awstest.Record) {
	for second := 0; second < 60; second += 15 {
		r := awstest.Record{Time: minute.Add(time.Duration(second) * time.Second), Delay: delay, Action: pick(s, "DescribeTasks", "UpdateService")}
		records = append(records, awstest.Series(r, 1, 0)...)
	}
	if s.random.IntN(12) > 0 {
		return records
	}
	r := awstest.Record{Time: minute.Add(50 * time.Second), Delay: delay, Action: pick(s, "UpdateService", "ListClusters")}
	refused := 1 + s.random.IntN(5)
	records = append(records, awstest.Series(r, 50, 0)...)
	r.ErrorCode = "ThrottlingException"
	bucket := bucketOf[r.Action]
	if s.throttles[bucket] == nil {
		s.throttles[bucket] = map[int64]int{}
	}
	s.throttles[bucket][r.Time.Unix()] = refused
	return append(records, awstest.Series(r, refused, 0)...)
}

// toTrail delivers records to the log group, the queue and the bucket.
func (s *story) toTrail(filed time.Time, records []awstest.Record) {
	for _, r := range records {
		if slices.Contains(s.sources, groupSource) {
			s.fake.PutLog(r.JSON(), r.Time, r.Time.Add(r.Delay))
		}
		if slices.Contains(s.sources, queueSource) {
			s.fake.SendAt(r.Time.Add(r.Delay), r.Event())
		}
	}
	if len(records) > 0 && slices.Contains(s.sources, bucketSource) {
		s.fake.Deliver("AWSLogs/", filed, records...)
	}
}

// network is a run's way to the fake. It takes time, can lose an answer, and is cut when the run is killed.
type network struct {
	fake  *awstest.Server
	alive context.Context

	mu   sync.Mutex
	lose int // so many of the next answers
}

func (n *network) Do(r *http.Request) (*http.Response, error) {
	const oneWay = 40 * time.Millisecond
	if time.Sleep(oneWay); n.alive.Err() != nil {
		return nil, n.alive.Err()
	}
	answer, err := n.fake.Do(r)
	time.Sleep(oneWay)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.lose--; n.lose >= 0 || n.alive.Err() != nil {
		return nil, io.ErrUnexpectedEOF
	}
	return answer, err
}

// disturb starts a fault, or ends all of them.
func (s *story) disturb(n *network) {
	switch s.random.IntN(8) {
	case 0, 1:
		s.fake.Fail(pick(s, "*", "*", "LookupEvents", "FilterLogEvents", "ReceiveMessage", "DeleteMessageBatch", "ListObjectsV2", "GetObject",
			"GetMetricStatistics", "GetCallerIdentity"), pick(s, 1, 3, awstest.Always),
			pick(s, awstest.Throttle, awstest.Unavailable, awstest.Denial, awstest.Expired, awstest.Hang, awstest.NoBody))
	case 2:
		s.fake.RepeatTokens()
	case 3:
		n.mu.Lock()
		n.lose = 2
		n.mu.Unlock()
	default:
		s.fake.Heal()
	}
}

// run starts a console or a one-off command, checks its snapshots, and kills it.
func (s *story) run() {
	alive, kill := context.WithCancel(s.Context())
	defer kill()
	net := &network{fake: s.fake, alive: alive}
	s.disturb(net)
	counted, view, feeds := s.start(alive, net)
	var running sync.WaitGroup
	running.Go(func() { _ = counted.Run(alive, feeds...) }) // failures show in the snapshots
	for range 1 + s.random.IntN(8) {
		time.Sleep(s.upTo(pick(s, time.Second, 20*time.Second, 2*time.Minute)))
		synctest.Wait()
		s.check(counted, view)
		s.disturb(net)
	}
	// The next run gets the history as it is now, without what a tidy end would add.
	killed := s.TempDir()
	if err := os.CopyFS(killed, os.DirFS(s.history)); err != nil {
		s.Fatal(err)
	}
	s.history = killed
	kill()
	running.Wait()
}

// start joins feeds, history and mirror as the commands do.
func (s *story) start(ctx context.Context, net *network) (*loop.Loop, model.View, []aws.Feed) {
	config := signIn(ctx, s.T, aws.Config{Follow: s.random.IntN(3) > 0, HTTPClient: net}, pick(s, 12*time.Minute, 30*time.Minute, time.Hour), s.sources...)
	if left := s.stopped.To.Sub(config.Window.From); left > 0 && left <= longestSilence {
		config.Window.From = s.stopped.From.Add(-time.Minute).Truncate(time.Second) // the rest of the stop would pass for a pause
	}
	counted := loopFor(config)
	var kept *history.Run
	if s.random.IntN(4) > 0 {
		store, err := history.Open(history.Options{Dir: s.history, Now: config.Now})
		if err != nil {
			s.Fatal(err)
		}
		kept = store.Begin(ctx, history.RunOptions{Scope: history.Scope{Targets: config.Targets()}, Window: config.Window, Add: counted.Add})
		config.Held = kept.Held
	}
	s.Logf("run at %v from %v, follow %v, history %v", config.Now(), config.Window.From, config.Follow, kept != nil)
	return counted, model.View{Window: config.Window}, kept.Keep(mustFeed(ctx, s.T, config))
}

// check holds a snapshot against what really happened.
func (s *story) check(counted *loop.Loop, view model.View) {
	snapshot, now := counted.Snapshot(view), s.fake.Now()
	for _, board := range snapshot.Boards {
		for _, b := range board.Buckets {
			var due, possible int
			for second, refused := range s.throttles[b.ID] {
				at := time.Unix(second, 0)
				if at.Before(view.Window.From.Add(-time.Minute)) || at.After(now) {
					continue
				}
				possible += refused
				inGap := slices.ContainsFunc(b.Gaps, func(gap model.Span) bool { return !at.Before(gap.From) && at.Before(gap.To) })
				// After the watermark a snapshot claims nothing, unless it is green over more than a usual lag.
				claimed := at.Before(board.Watermark) || (b.State == model.StateOK && now.Sub(at) > longestLag)
				if claimed && !inGap && !at.Before(view.Window.From) {
					due += refused
				}
			}
			counted := int(b.Observed.Value)
			if s.counted += counted; counted < due || counted > possible {
				s.Errorf("at %v, %s of %v is %s with %d throttles, where %d to %d are right; its gaps are %v up to %v, from %+v",
					now, b.ID, board.Target, b.State, counted, due, possible, b.Gaps, board.Watermark, snapshot.Feeds)
			}
		}
	}
}
