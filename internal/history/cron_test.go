package history

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const cronWindow, cronEvery = 30 * time.Minute, 5 * time.Minute

// cron runs check's read every five minutes of a simulated clock, against the fake and with one history.
type cron struct {
	t      *testing.T
	fake   *awstest.Server
	dir    string
	bucket string // of --bucket
	// sources are those of --source.
	sources []string
	regions []string      // of --region
	timeout time.Duration // of --timeout

	lookups []int // of each run
	states  []model.State
	last    *model.Snapshot
}

func simulateCron(t *testing.T, test func(*cron)) {
	t.Helper()
	awstest.Setenv(t, "http://127.0.0.1:1") // never dialled: the fake is the HTTP client
	cryptotest.SetGlobalRandom(t, 1)        // the SDK draws its jitter from crypto/rand
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(noon))
		c := &cron{t: t, fake: awstest.New(), dir: t.TempDir()}
		test(c)
		if len(c.states) > 0 {
			t.Logf("%v look-ups gave %v", c.lookups, c.states)
		}
	})
}

// account gives the fake one of its accounts for so many runs, and other calls besides.
func (c *cron) account(name string, runs int, more ...awstest.Record) {
	calls := awstest.Accounts[name](noon.Add(-cronWindow), cronWindow+time.Duration(runs)*cronEvery, rand.New(rand.NewPCG(1, 2)))
	calls = awstest.Metered(append(calls, more...))
	c.fake.Log(calls...)
	c.fake.Count(calls...)
}

func (c *cron) run(times int) {
	c.t.Helper()
	for range times {
		before := len(c.fake.Lookups())
		c.last = c.check()
		c.lookups, c.states = append(c.lookups, len(c.fake.Lookups())-before), append(c.states, c.last.State)
		time.Sleep(time.Until(time.Now().Truncate(cronEvery).Add(cronEvery)))
	}
}

func (c *cron) check() *model.Snapshot {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), cmp.Or(c.timeout, 2*time.Minute))
	defer cancel()
	window := model.Span{From: time.Now().Add(-cronWindow)}
	config := aws.Config{HTTPClient: c.fake, Window: window, Regions: c.regions, Routine: true}
	if c.bucket != "" {
		config.Only, config.First = []quotas.ID{quotas.ID(c.bucket)}, func(model.Target) []string { return []string{c.bucket} }
	}
	for _, source := range c.sources {
		config.Sources = append(config.Sources, must(aws.ParseSource(source)))
	}
	config, err := aws.SignIn(ctx, config)
	if err != nil {
		c.t.Fatal(err)
	}
	store, err := Open(Options{Dir: c.dir, Now: time.Now})
	if err != nil {
		c.t.Fatal(err)
	}
	counted := loop.New(model.New(model.Options{Only: config.Only, Window: window}), loop.Options{Clock: time.Now})
	run := store.Begin(ctx, RunOptions{Scope: Scope{Targets: config.Targets(), Regions: c.regions}, Window: window, Add: counted.Add})
	config.Held = run.Held
	feeds, err := aws.Feeds(ctx, config)
	if err != nil {
		c.t.Fatal(err)
	}
	if err := counted.Run(ctx, run.Keep(feeds)...); err != nil {
		c.t.Fatal(err)
	}
	return counted.Snapshot(model.View{Window: window})
}

func (c *cron) always(want model.State) bool {
	return !slices.ContainsFunc(c.states, func(s model.State) bool { return s != want })
}

func TestCronOnAQuietAccountCostsAFewLookUps(t *testing.T) {
	simulateCron(t, func(c *cron) {
		c.account("quiet", 9)
		if c.run(9); slices.Max(c.lookups[1:]) > 5 || !c.always(model.StateOK) {
			c.t.Fail()
		}
	})
}

func TestCronOnABusyAccountCostsAFewLookUpsAndSaysSo(t *testing.T) {
	simulateCron(t, func(c *cron) {
		c.account("busy", 9)
		c.run(9)
		later := slices.Sorted(slices.Values(c.lookups[1:]))
		if later[len(later)/2] > 8 || slices.Max(later) > 20 || !c.always(model.StateUnknown) {
			c.t.Fail()
		}
		if i := slices.IndexFunc(c.last.Feeds, func(f model.Feed) bool { return f.Name == "cloudtrail" }); !strings.Contains(c.last.Feeds[i].Detail, "headroom report") {
			c.t.Errorf("the feed says %q", c.last.Feeds[i].Detail)
		}
	})
}

func TestCronFindsABurstInItsNextRun(t *testing.T) {
	simulateCron(t, func(c *cron) {
		c.account("busy", 3, awstest.Series(awstest.Record{Time: at(9*60 + 20), Action: "DescribeTaskDefinition"}, 160, 12*time.Millisecond)...)
		if c.run(3); c.states[1] != model.StateUnknown || c.states[2] != model.StateThrottled || c.lookups[2] > 15 {
			c.t.Fail()
		}
	})
}

// Such a burst is the bucket's usual, so no minute stands out.
func TestCronKeepsSeeingABurstThatComesEveryMinute(t *testing.T) {
	simulateCron(t, func(c *cron) {
		const runs = 9
		var bursts []awstest.Record
		for second := -1780; second < runs*300; second += 60 {
			bursts = append(bursts, awstest.Series(awstest.Record{Time: at(second), Action: "DescribeServices"}, 250, 4*time.Millisecond)...)
		}
		c.account("busy", runs, bursts...)
		if c.run(runs); !c.always(model.StateThrottled) {
			c.t.Fail()
		}
	})
}

func TestCronCatchesUpWithABucketThatOneRunCannotRead(t *testing.T) {
	simulateCron(t, func(c *cron) {
		const newPages = 7 * 300 / 50
		c.bucket = "cluster-resource-read"
		c.account("busy", 4)
		c.run(4)
		if want := []model.State{model.StateUnknown, model.StateUnknown, model.StateOK, model.StateOK}; !slices.Equal(c.states, want) || c.lookups[3] > newPages+15 {
			c.t.Fail()
		}
	})
}

func TestCronReadsAgainAHeldMinuteThatTheTotalsContradict(t *testing.T) {
	simulateCron(t, func(c *cron) {
		c.account("quiet", 3)
		c.run(1)
		burst := awstest.Metered(awstest.Series(awstest.Record{Time: at(-18 * 60), Action: "RegisterTaskDefinition"}, 60, 0))
		c.fake.Log(burst...)
		c.fake.Count(burst...)
		c.fake.Fail("ListMetrics", 2, awstest.Hang) // so the totals come after the last look-up
		c.run(1)
		c.fake.Heal()
		if c.run(1); !slices.Equal(c.states, []model.State{model.StateOK, model.StateThrottled, model.StateThrottled}) || c.lookups[2] > 5 {
			c.t.Fail()
		}
	})
}

// deliver gives records to the log group and the bucket as soon as they were made.
func (c *cron) deliver(records []awstest.Record) {
	for _, r := range records {
		c.fake.PutLog(r.JSON(), r.Time, r.Time)
		c.fake.Deliver("AWSLogs/", r.Time, r)
	}
}

// calmCalls are one every 30 s, from before the first window until after the last.
func calmCalls() []awstest.Record {
	return awstest.Series(awstest.Record{Time: at(-2000), Action: "DescribeTasks"}, 100, 30*time.Second)
}

func TestASourceIsReadAgainOnceTheHistoryHasLostOneOfItsAccounts(t *testing.T) {
	for _, source := range []string{"logs:" + awstest.LogGroup, "s3://" + awstest.S3Bucket} {
		simulateCron(t, func(c *cron) {
			c.sources = []string{source}
			c.deliver(append(calmCalls(), awstest.Record{Time: at(-29 * 60), Action: "ListTasks", Account: other.Account, ErrorCode: "ThrottlingException"}))
			first := c.check()
			if err := os.RemoveAll(must(filepath.Glob(filepath.Join(c.dir, "*", other.Account)))[0]); err != nil {
				c.t.Fatal(err)
			}
			if second := c.check(); first.State != model.StateThrottled || second.State != model.StateThrottled {
				c.t.Errorf("%s is %s, and then %s", source, first.State, second.State)
			}
			before := len(c.fake.Requests("GetObject"))
			if c.check(); len(c.fake.Requests("GetObject"))-before >= first.Input.Records {
				c.t.Error("the next run skips nothing either")
			}
		})
	}
}

func TestALogGroupIsReadAgainWhereTheTotalsContradictTheHistory(t *testing.T) {
	simulateCron(t, func(c *cron) {
		c.sources = []string{"logs:" + awstest.LogGroup, "cloudwatch"}
		c.deliver(calmCalls())
		c.fake.Count(calmCalls()...)
		c.run(1)
		burst := awstest.Metered(awstest.Series(awstest.Record{Time: at(-18 * 60), Action: "RegisterTaskDefinition"}, 60, 0))
		c.deliver(burst)
		c.fake.Count(burst...)
		c.fake.Fail("ListMetrics", 1, awstest.Hang) // so the totals come after the last page
		pages := func() int {
			before := len(c.fake.Requests("FilterLogEvents"))
			c.run(1)
			return len(c.fake.Requests("FilterLogEvents")) - before
		}
		if contradicted, agreed := pages(), pages(); agreed >= contradicted {
			c.t.Errorf("%d pages, and %d once the history agrees", contradicted, agreed)
		}
		if !slices.Equal(c.states, []model.State{model.StateOK, model.StateThrottled, model.StateThrottled}) {
			c.t.Fail()
		}
	})
}

func TestATrailVouchesForAnAccountThatItDeliveredToAnEarlierRun(t *testing.T) {
	for _, source := range []string{"logs:" + awstest.LogGroup, "s3://" + awstest.S3Bucket} {
		simulateCron(t, func(c *cron) {
			c.sources = []string{source, "sqs:" + awstest.QueueURL}
			c.deliver(append(calmCalls(), awstest.Record{Time: at(-29 * 60), Action: "ListTasks", Account: other.Account}))
			for second := -60; second < 600; second += 60 {
				c.fake.SendAt(at(second), strings.ReplaceAll(awstest.TaskEvent(strconv.Itoa(second), at(second)), awstest.Account, other.Account))
			}
			if c.run(3); !c.always(model.StateOK) {
				c.t.Error(source)
			}
		})
	}
}

func TestABucketVouchesForAnIdleRegionThatItServedToAnEarlierRun(t *testing.T) {
	const idle = "eu-west-1"
	simulateCron(t, func(c *cron) {
		c.sources, c.regions = []string{"s3://" + awstest.S3Bucket}, []string{awstest.Region, idle}
		c.deliver(append(calmCalls(), awstest.Record{Time: at(-29 * 60), Service: "kms", Action: "Decrypt", Region: idle}))
		if c.run(3); !c.always(model.StateOK) {
			c.t.Fail()
		}
	})
}

func TestALogGroupDoesNotWaitForTheTotalsUntilTheRunIsOver(t *testing.T) {
	simulateCron(t, func(c *cron) {
		c.sources, c.timeout = []string{"logs:" + awstest.LogGroup, "cloudwatch"}, 5*time.Second
		c.deliver(calmCalls())
		c.fake.Fail("ListMetrics", awstest.Always, awstest.Hang)
		if c.run(2); !c.always(model.StateOK) {
			c.t.Fail()
		}
	})
}
