package cloudtrail_test

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const halfHour = 30 * time.Minute

func agentNoise() []awstest.Record { return evenly("SubmitTaskStateChange", 25, halfHour, halfHour) }

func burst(action string, back time.Duration) []awstest.Record {
	return evenly(action, 20, back, 3*time.Second)
}

func TestQuietAccountIsReadForAllOfECSAtOnce(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		happen(w, sourcetest.Calls(400, halfHour, 4*time.Second), evenly("ListServices", 0.1, halfHour, halfHour))
		w.MustRead(w.Config())
		var filters []string
		for _, l := range w.Lookups() {
			filters = append(filters, l.Value)
		}
		slices.Sort(filters)
		if want := append([]string{"CreateNetworkInterface"}, slices.Repeat([]string{source.ECSEventSource}, 12)...); !slices.Equal(filters, want) {
			t.Errorf("asked for %v", filters)
		}
		w.Feed("cloudtrail").WantCalls(t, 580)
		if hasRead(w, "ssm:GetParameters", sourcetest.Ago(20*time.Minute), sourcetest.Ago(19*time.Minute)) {
			t.Error("a page of ECS calls vouches for SSM")
		}
	})
}

func TestReportReadsRoundNoiseAndNamesWhatItLeft(t *testing.T) {
	for name, test := range map[string]struct {
		totals bool
		found  time.Duration
	}{"with totals": {true, 3 * time.Second}, "without": {false, 10 * time.Second}} {
		t.Run(name, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				start := time.Now()
				happen(w, agentNoise(), burst("RegisterTaskDefinition", 20*time.Minute))
				if !test.totals {
					denyTotals(w)
				}
				time.AfterFunc(test.found, func() {
					if n := callsSent(w, "RegisterTaskDefinition"); n != 60 {
						t.Errorf("%d calls of the burst after %v", n, test.found)
					}
				})
				if err := w.Once(w.Config()); (err == nil) != test.totals {
					t.Errorf("got %v", err)
				}
				got := w.Feed("cloudtrail")
				got.WantStatus(t, model.Done, "all the calls of Agent modify. That would take")
				if took := time.Since(start); took > 50*time.Second {
					t.Errorf("it went on for %v", took)
				}
				for _, b := range (quotas.Rules{}).Buckets("", "", nil) {
					unread := slices.ContainsFunc(b.Actions, func(action string) bool { return !hasRead(w, action, start.Add(-halfHour), got.Feed.Watermark) })
					if unread != (b.ID == "agent-modify") {
						t.Errorf("%s is unread: %v", b.Name, unread)
					}
				}
				w.WantLookupsWithinLimit()
			})
		})
	}
}

func TestOnlyTheBucketsAskedForAreRead(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		happen(w, agentNoise(), burst("RegisterTaskDefinition", 20*time.Minute), evenly("DescribeServices", 0.1, halfHour, halfHour))
		c := w.Config()
		c.Only = []quotas.ID{"service-read"}
		w.MustRead(c)
		if n := len(w.Lookups()); n > 6 || callsSent(w, "DescribeServices") != 180 || callsSent(w, "RegisterTaskDefinition") > 0 {
			t.Errorf("asked for %v", w.Lookups())
		}
		if got := w.Feed("cloudtrail").Feed; got.Detail != "" {
			t.Errorf("it says %q", got.Detail)
		}
	})
}

func TestWhatTheUserPointsAtGoesFirst(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		happen(w, awstest.BusyAccount(sourcetest.Ago(halfHour), halfHour, rand.New(rand.NewPCG(1, 2))), evenly("DescribeServices", 30, 20*time.Minute, 7*time.Minute))
		var first atomic.Value
		first.Store("tag-read")
		c := w.Config()
		c.First = func(model.Target) []string { return []string{first.Load().(string)} }
		w.Follow(c)
		for _, step := range []struct{ name, action, reading string }{
			{"tag-read", "ListTagsForResource", "Tag read"}, {"ListTasks", "ListTasks", "Cluster resource read"},
		} {
			first.Store(step.name)
			time.Sleep(time.Second)
			before := len(w.Lookups())
			time.Sleep(5 * time.Second)
			for _, l := range w.Lookups()[before:] {
				if l.Value != step.action {
					t.Errorf("pointing at %s, it asked for %v", step.name, l)
				}
			}
			if got := w.Feed("cloudtrail").Feed; got.Reading != step.reading || got.Remaining < 25*time.Minute || got.Remaining > 50*time.Minute {
				t.Errorf("it is reading %q, with %v to go", got.Reading, got.Remaining)
			}
		}
	})
}

func TestStormIsSampledAtItsStartAndItsWorst(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		onset, worst := sourcetest.Ago(20*time.Minute+20*time.Second), sourcetest.Ago(14*time.Minute)
		happen(w, evenly("DescribeServices", 70, 20*time.Minute+20*time.Second, 10*time.Minute), evenly("DescribeServices", 10, 14*time.Minute, time.Minute))
		w.MustRead(w.Config())
		if !hasRead(w, "DescribeServices", onset.Add(-5*time.Second), onset.Add(10*time.Second)) || !hasRead(w, "DescribeServices", worst, worst.Add(time.Minute)) ||
			hasRead(w, "DescribeServices", worst.Add(2*time.Minute), worst.Add(2*time.Minute+time.Second)) {
			t.Errorf("read %v", readFor(w, "DescribeServices"))
		}
		w.Feed("cloudtrail").WantStatus(t, model.Done, "no time to read all the calls of ")
		w.Feed("cloudtrail").WantStatus(t, model.Done, "In Service read, the culprit was found from the start of the incident and its worst minute")
	})
}

func TestNoisyBucketDoesNotStarveTheTail(t *testing.T) {
	for _, totals := range []bool{true, false} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			happen(w, evenly("SubmitTaskStateChange", 110, 2*time.Minute, 8*time.Minute), burst("DeleteTaskDefinitions", -3*time.Minute))
			if !totals {
				denyTotals(w)
			}
			c := w.Config()
			c.Window.From = sourcetest.Ago(2 * time.Minute)
			w.Follow(c)
			time.Sleep(4*time.Minute + 30*time.Second)
			got := w.Feed("cloudtrail")
			got.WantStatus(t, model.Behind, "busiest buckets")
			if n := callsSent(w, "DeleteTaskDefinitions"); n != 60 || got.Feed.Watermark.Before(sourcetest.Ago(100*time.Second)) {
				t.Errorf("with totals %v: %d calls of the burst, up to %v", totals, n, got.Feed.Watermark)
			}
			for _, action := range []string{"DeleteTaskDefinitions", "DescribeTasks", "PutAccountSetting"} {
				if !hasRead(w, action, c.Window.From, got.Feed.Watermark) {
					t.Errorf("with totals %v: %s is read for %v", totals, action, readFor(w, action))
				}
			}
			w.WantLookupsWithinLimit()
		})
	}
}

func TestLateRecordIsFoundInABusyAccount(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		late := burst("RegisterTaskDefinition", 2*time.Minute)
		late[59].Delay = 6 * time.Minute
		happen(w, evenly("SubmitTaskStateChange", 25, 5*time.Minute, 15*time.Minute), late)
		c := w.Config()
		c.Window.From = sourcetest.Ago(5 * time.Minute)
		w.Follow(c)
		time.Sleep(5 * time.Minute)
		if n := callsSent(w, "RegisterTaskDefinition"); n != 60 {
			t.Errorf("got %d calls", n)
		}
	})
}

func TestRevisedTotalsTakeBackASilence(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		happen(w, agentNoise())
		when := sourcetest.Ago(6 * time.Minute)
		w.Follow(w.Config())
		time.Sleep(2 * time.Second)
		if !hasRead(w, "DeleteCluster", when, when.Add(time.Minute)) || slices.ContainsFunc(w.Lookups(), func(l awstest.Lookup) bool { return l.Value == "DeleteCluster" }) {
			t.Fatalf("the totals alone should vouch for it; got %v", readFor(w, "DeleteCluster"))
		}
		w.Fail("LookupEvents", awstest.Always, awstest.Unavailable)
		happen(w, evenly("DeleteCluster", 100, time.Since(when), time.Second))
		time.Sleep(time.Minute)
		w.Heal()
		time.Sleep(20 * time.Second)
		lost := func(gap model.Span) bool { return gap.From.Equal(when) && times.Length(gap) == time.Minute }
		if !slices.ContainsFunc(w.Feed("cloudtrail").Gaps, lost) || callsSent(w, "DeleteCluster") < 100 || !hasRead(w, "DeleteCluster", when, when.Add(time.Minute)) {
			t.Errorf("gaps %v, then %d calls", w.Feed("cloudtrail").Gaps, callsSent(w, "DeleteCluster"))
		}
	})
}

func TestTotalsThatOmitAnActionProveNoSilence(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		happen(w, evenly("DescribeClusters", 0.1, halfHour, halfHour))
		w.Log(evenly("SubmitTaskStateChange", 25, halfHour, 25*time.Minute)...)
		w.Log(burst("RegisterTaskDefinition", 20*time.Minute)...)
		w.MustRead(w.Config())
		if n := callsSent(w, "RegisterTaskDefinition"); n != 60 {
			t.Errorf("got %d calls of a burst that CloudWatch does not have", n)
		}
	})
}

func TestQuietAccountDoesNotRestOnTotalsAlone(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		happen(w, sourcetest.Calls(120, 2*time.Minute, time.Second))
		w.Log(sourcetest.Calls(70, 20*time.Minute, time.Second)...)
		w.MustRead(w.Config())
		w.Feed("cloudtrail").WantCalls(t, 190)
	})
}

// heldAfter is what a history would hold of the batches so far, which it then forgets.
func heldAfter(w *sourcetest.World) (held aws.Held) {
	counts := map[model.Usage]int{}
	for _, b := range w.Sent() {
		if b.Feed.Name == "cloudtrail" && times.Length(b.Covered) > 0 {
			held.Read = append(held.Read, aws.HeldSpan{Span: b.Covered, Actions: b.Actions, At: time.Now()})
		}
		for _, call := range b.Calls {
			counts[model.Usage{Action: call.Action, Minute: call.Time.Truncate(time.Minute)}]++
		}
	}
	for usage, n := range counts {
		usage.Calls = n
		held.Calls = append(held.Calls, usage)
	}
	w.Forget()
	return held
}

func TestRestartAsksOnlyForWhatTheHistoryLacks(t *testing.T) {
	for name, test := range map[string]struct {
		totals  bool
		lookups int
	}{"with totals": {true, 8}, "without": {false, 15}} {
		t.Run(name, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				late := awstest.Record{Time: sourcetest.Ago(9 * time.Minute), Action: "UpdateCluster", Delay: 11 * time.Minute}
				happen(w, evenly("DescribeTasks", 0.5, halfHour, time.Hour), []awstest.Record{late})
				if !test.totals {
					denyTotals(w)
				}
				_ = w.Once(w.Config()) // without totals it names the denial
				held, before := heldAfter(w), len(w.Lookups())
				time.Sleep(5 * time.Minute)
				c := w.Config()
				c.Held = func(model.Target) aws.Held { return held }
				start := time.Now()
				_ = w.Once(c)
				if n := len(w.Lookups()) - before; n > test.lookups || callsSent(w, "UpdateCluster") != 1 {
					t.Errorf("found %d late records with %d look-ups: %v", callsSent(w, "UpdateCluster"), n, w.Lookups()[before:])
				}
				if !hasRead(w, "DescribeTasks", start.Add(-6*time.Minute), w.Feed("cloudtrail").Feed.Watermark) {
					t.Errorf("read %v", readFor(w, "DescribeTasks"))
				}
			})
		})
	}
}

func TestLaunchPathIsReadAroundLaunchesEvenBehindABacklog(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		happen(w, agentNoise(), awstest.ScaleOut(sourcetest.Ago(10*time.Minute), 300, 100*time.Millisecond))
		w.Log(awstest.Series(awstest.Record{Time: sourcetest.Ago(halfHour), Service: "ssm", Action: "UpdateInstanceInformation"}, 18000, 100*time.Millisecond)...)
		start := time.Now()
		w.Follow(w.Config())
		time.Sleep(100 * time.Second)
		if interfaces, parameters := callsSent(w, "CreateNetworkInterface"), callsSent(w, "GetParameters"); interfaces != 300 || parameters != 900 {
			t.Errorf("got %d interfaces and %d GetParameters", interfaces, parameters)
		}
		if !hasRead(w, "ec2:CreateNetworkInterface", start.Add(-halfHour), start.Add(-time.Minute)) || hasRead(w, "SubmitTaskStateChange", start.Add(-halfHour), start) {
			t.Errorf("interfaces are read for %v", readFor(w, "ec2:CreateNetworkInterface"))
		}
	})
}

func TestAFeedAwaitsLaunchesUntilTheInterfacesHaveHadTheirTurn(t *testing.T) {
	for name, test := range map[string]struct {
		tasks int
		over  time.Duration
	}{"all are read": {600, 25 * time.Second}, "more than the allowance": {20000, 2 * time.Minute}} {
		t.Run(name, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				w.Log(slices.DeleteFunc(awstest.ScaleOut(sourcetest.Ago(20*time.Minute), test.tasks, 50*time.Millisecond), func(r awstest.Record) bool { return r.Service != "ec2" })...)
				start := time.Now()
				w.Follow(w.Config())
				for _, after := range []time.Duration{0, 5 * time.Second, test.over, 5*time.Minute + 10*time.Second} {
					time.Sleep(time.Until(start.Add(after + 10*time.Millisecond)))
					if got := w.Feed("cloudtrail").Feed.AwaitsLaunches; got != (after < test.over) {
						t.Errorf("after %v: %v", after, got)
					}
				}
			})
		})
	}
}

func TestSampleReadsEachDaysBusiestMinutes(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		const days = 14
		for back := times.Day; back <= days*times.Day; back += times.Day {
			for i, n := range []int{30, 120, 60} {
				happen(w, evenly("DescribeServices", float64(n), back+time.Duration(i)*time.Hour, time.Second))
			}
			happen(w, evenly("ListClusters", 5, back, time.Second))
		}
		feeds, err := aws.Sample(t.Context(), w.Config())
		if err != nil {
			t.Fatal(err)
		}
		if err := feeds[0](t.Context(), w.Emit); err != nil {
			t.Fatal(err)
		}
		if n := callsSent(w, "DescribeServices"); n != days*(120+60) || callsSent(w, "ListClusters") > 0 || len(w.Feed("cloudwatch").Usage) != days*4 {
			t.Errorf("got %d calls with %d look-ups", n, len(w.Lookups()))
		}
		busiest := sourcetest.Ago(3*times.Day + time.Hour).Truncate(time.Hour)
		if !hasRead(w, "DescribeServices", busiest, busiest.Add(time.Minute)) || !hasRead(w, "ListServices", busiest, busiest.Add(time.Minute)) {
			t.Errorf("read %v", readFor(w, "DescribeServices"))
		}
		w.Feed("cloudtrail").WantStatus(t, model.Done, "28 minutes of calls")
	})
}
