package history

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
)

// queueReader is a run on the fake's queue.
type queueReader struct {
	*loop.Loop
	window model.Span
	stop   context.CancelFunc
	done   sync.WaitGroup
	warned atomic.Bool // that it consumes the queue
}

func (c *cron) readQueue(follow bool) *queueReader {
	ctx, stop := context.WithCancel(c.t.Context())
	if !follow {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*time.Minute)
		c.t.Cleanup(cancel)
	}
	r := &queueReader{window: model.Span{From: time.Now().Add(-10 * time.Minute)}, stop: stop}
	config := must(aws.SignIn(ctx, aws.Config{HTTPClient: c.fake, Window: r.window, Follow: follow, Sources: []aws.Source{must(aws.ParseSource("sqs:" + awstest.QueueURL))}}))
	r.Loop = loop.New(model.New(model.Options{Window: r.window}), loop.Options{Clock: time.Now, Follow: follow})
	run := must(Open(Options{Dir: c.dir, Now: time.Now})).Begin(ctx, RunOptions{Scope: Scope{Targets: config.Targets()}, Window: r.window, Add: r.Add})
	config.Held, config.Notice = run.Held, func(string) { r.warned.Store(true) }
	feeds := run.Keep(must(aws.Feeds(ctx, config)))
	r.done.Go(func() { _ = r.Run(ctx, feeds...) }) // failures show in the snapshots
	c.t.Cleanup(r.done.Wait)
	return r
}

// sees returns the state, the throttles counted, and whether the queue is said to be taken.
func (r *queueReader) sees() (state model.State, throttles int, taken bool) {
	s := r.Snapshot(model.View{Window: r.window})
	for _, in := range s.Timeline {
		throttles += in.Throttled
	}
	return s.State, throttles, slices.ContainsFunc(s.Feeds, func(f model.Feed) bool { return f.Detail == takenDetail })
}

// fillQueue sends a call every two seconds from before the window on, and 40 throttles over as many seconds from one.
func (c *cron) fillQueue(throttledAt int) {
	calm := awstest.Series(awstest.Record{Time: at(-700), Action: "DescribeTasks"}, 600, 2*time.Second)
	refused := awstest.Series(awstest.Record{Time: at(throttledAt), Action: "ListClusters", ErrorCode: "ThrottlingException"}, 40, time.Second)
	for _, r := range append(calm, refused...) {
		c.fake.SendAt(r.Time, r.Event())
	}
}

func TestACheckLeavesAQueueToTheConsoleThatReadsIt(t *testing.T) {
	simulateCron(t, func(c *cron) {
		c.fillQueue(100)
		console := c.readQueue(true)
		time.Sleep(time.Minute)
		for _, want := range []model.State{model.StateUnknown, model.StateThrottled} {
			check := c.readQueue(false)
			check.done.Wait()
			if state, _, taken := check.sees(); state != want || !taken {
				c.t.Errorf("a check is %s, want %s; says that the queue is taken: %v", state, want, taken)
			}
		}
		time.Sleep(time.Minute)
		if _, throttles, _ := console.sees(); throttles != 40 {
			c.t.Errorf("the console counted %d throttles", throttles)
		}
	})
}

func TestChecksThatBeginTogetherTakeTurnsAtAQueue(t *testing.T) {
	simulateCron(t, func(c *cron) {
		c.fillQueue(-300)
		for _, check := range []*queueReader{c.readQueue(false), c.readQueue(false)} {
			check.done.Wait()
			if _, throttles, _ := check.sees(); throttles != 40 {
				c.t.Errorf("a check counted %d throttles", throttles)
			}
		}
	})
}

func TestAConsoleTakesOverAQueueWithAllThatTheLastOneRead(t *testing.T) {
	simulateCron(t, func(c *cron) {
		c.fillQueue(30)
		first := c.readQueue(true)
		time.Sleep(20 * time.Second)
		second := c.readQueue(true)
		time.Sleep(time.Minute)
		if state, _, taken := second.sees(); state != model.StateUnknown || !taken {
			c.t.Errorf("the second is %s; says that the queue is taken: %v", state, taken)
		}
		first.stop()
		time.Sleep(time.Minute)
		if _, throttles, taken := second.sees(); throttles != 40 || taken {
			c.t.Errorf("then it counted %d throttles; says that the queue is taken: %v", throttles, taken)
		}
	})
}

func TestOnlyTheRunThatHasAQueueSaysThatItConsumesIt(t *testing.T) {
	simulateCron(t, func(c *cron) {
		console := c.readQueue(true)
		time.Sleep(time.Second)
		check := c.readQueue(false)
		if check.done.Wait(); !console.warned.Load() || check.warned.Load() {
			c.t.Errorf("the console says so: %v; the check: %v", console.warned.Load(), check.warned.Load())
		}
	})
}

func (c *cron) checkQueueAt(second int) model.State {
	time.Sleep(time.Until(at(second)))
	check := c.readQueue(false)
	check.done.Wait()
	state, _, _ := check.sees()
	return state
}

// Each case throttles one call of a second account, which has no other in the window, and may then lose it.
func TestWhatTheHistoryLostOfAQueuesAccountIsAGap(t *testing.T) {
	hourFile := func(s *Store, second int) string {
		return filepath.Join(s.folder(other), s.hourFile(hourOf(at(second).Unix()), 0))
	}
	for name, test := range map[string]struct {
		throttledAt int
		lose        func(s *Store, sizeAfterFirstRun int64) error
		want        model.State
	}{
		"nothing":         {120, func(*Store, int64) error { return nil }, model.StateThrottled},
		"its folder":      {120, func(s *Store, _ int64) error { return os.RemoveAll(s.folder(other)) }, model.StateUnknown},
		"the last run":    {120, func(s *Store, size int64) error { return os.Truncate(hourFile(s, 0), size) }, model.StateUnknown},
		"the last hour":   {120, func(s *Store, _ int64) error { return os.Remove(hourFile(s, 0)) }, model.StateUnknown},
		"the hour before": {-60, func(s *Store, _ int64) error { return os.Remove(hourFile(s, -1)) }, model.StateUnknown},
		"what another source has read again": {-60, func(s *Store, _ int64) error {
			read := model.Batch{Feed: model.Feed{Name: "cloudtrail", Target: other, Shows: model.ShowsCalls}, Covered: between(-3600, 0)}
			return errors.Join(os.Remove(hourFile(s, -1)), s.newWriter(scope).Write(read))
		}, model.StateOK},
	} {
		t.Run(name, func(t *testing.T) {
			simulateCron(t, func(c *cron) {
				for _, r := range append(calmCalls(), awstest.Record{Time: at(-1900), Action: "ListClusters", Account: other.Account},
					awstest.Record{Time: at(test.throttledAt), Action: "ListClusters", Account: other.Account, ErrorCode: "ThrottlingException"}) {
					c.fake.SendAt(r.Time, r.Event())
				}
				s := must(Open(Options{Dir: c.dir, Now: time.Now}))
				c.checkQueueAt(65)
				size := must(os.Stat(hourFile(s, 0))).Size()
				c.checkQueueAt(305)
				if err := test.lose(s, size); err != nil {
					t.Fatal(err)
				}
				// By the last, that time has left the window.
				got := []model.State{c.checkQueueAt(365), c.checkQueueAt(425), c.checkQueueAt(965)}
				if !slices.Equal(got, []model.State{test.want, test.want, model.StateOK}) {
					t.Errorf("checks are %v", got)
				}
			})
		})
	}
}

func TestAQueueDoesNotGoOnFromTheHourBeforeOneThatIsLost(t *testing.T) {
	simulateCron(t, func(c *cron) {
		for _, r := range append(calmCalls(), awstest.Record{Time: at(60), Action: "ListClusters", ErrorCode: "ThrottlingException"}) {
			c.fake.SendAt(r.Time, r.Event())
		}
		c.checkQueueAt(305)
		if err := os.Remove(must(filepath.Glob(filepath.Join(c.dir, "*", "*", "*", "*T12-*")))[0]); err != nil {
			c.t.Fatal(err)
		}
		if state := c.checkQueueAt(365); state != model.StateUnknown {
			c.t.Errorf("a check is %s", state)
		}
	})
}

func TestAQueueDoesNotGoOnFromTheRunBeforeOneThatIsLost(t *testing.T) {
	// A run at 100 s is too soon to prove any time, so it is the one after that must not go on.
	for _, later := range [][]int{{155}, {100, 155}} {
		simulateCron(t, func(c *cron) {
			calm := awstest.Series(awstest.Record{Time: at(-700), Action: "DescribeTasks"}, 300, 5*time.Second)
			for _, r := range append(calm, awstest.Record{Time: at(80), Action: "ListClusters", ErrorCode: "ThrottlingException"}) {
				c.fake.SendAt(r.Time, r.Event())
			}
			c.checkQueueAt(65)
			hour := must(filepath.Glob(filepath.Join(c.dir, "*", "*", "*", "*T12-*")))[0]
			before := must(os.ReadFile(hour))
			c.checkQueueAt(95)
			replaceFile(c.t, hour, before)
			var state model.State
			for _, second := range later {
				state = c.checkQueueAt(second)
			}
			// By the last, that time has left the window.
			if last := c.checkQueueAt(785); state != model.StateUnknown || last != model.StateOK {
				c.t.Errorf("after checks at %v s it is %s, and then %s", later, state, last)
			}
		})
	}
}

func TestAQueueGoesOnFromARunThatLastTookALateCall(t *testing.T) {
	simulateCron(t, func(c *cron) {
		for _, r := range awstest.Series(awstest.Record{Time: at(-700), Action: "DescribeTasks"}, 8, 2*time.Minute) {
			c.fake.SendAt(r.Time, r.Event())
		}
		c.fake.SendAt(at(245), awstest.Record{Time: at(10), Action: "DescribeTasks"}.Event())
		for _, r := range awstest.Series(awstest.Record{Time: at(255), Action: "DescribeTasks"}, 20, 5*time.Second) {
			c.fake.SendAt(r.Time, r.Event())
		}
		console := c.readQueue(true)
		time.Sleep(250 * time.Second)
		console.stop()
		if state := c.checkQueueAt(340); state != model.StateOK {
			c.t.Errorf("a check is %s", state)
		}
	})
}

func TestChecksOfAQueueWhoseWindowsJustMeetAreOK(t *testing.T) {
	simulateCron(t, func(c *cron) {
		for _, r := range awstest.Series(awstest.Record{Time: at(-700), Action: "DescribeTasks"}, 100, 25*time.Second) {
			c.fake.SendAt(r.Time, r.Event())
		}
		for _, second := range []int{60, 660, 1260} {
			if state := c.checkQueueAt(second); state != model.StateOK {
				c.t.Errorf("the check at %d s is %s", second, state)
			}
		}
	})
}

func TestAQueueGoesOnFromARunWhoseLastCallEndedAnHour(t *testing.T) {
	simulateCron(t, func(c *cron) {
		for _, r := range awstest.Series(awstest.Record{Time: at(-721), Action: "DescribeTasks"}, 30, time.Minute) {
			c.fake.SendAt(r.Time, r.Event())
		}
		for _, second := range []int{40, 340} {
			if state := c.checkQueueAt(second); state != model.StateOK {
				c.t.Errorf("the check at %d s is %s", second, state)
			}
		}
	})
}
