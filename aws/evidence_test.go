package aws_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

func TestAStoreProvesOnlyTheTimeInWhichItWasAlive(t *testing.T) {
	type records = []awstest.Record
	for name, test := range map[string]struct {
		records          func() records
		proven, unproven span.Set
		noReads          bool
	}{
		"busy":  {records: func() records { return sourcetest.Minutely("", "ListTasks", 60, 1) }, proven: span.Of(sourcetest.MinutesAgo(60, 5))},
		"empty": {records: func() records { return nil }, unproven: span.Of(sourcetest.MinutesAgo(60, 0))},
		"fell silent": {
			records: func() records { return sourcetest.Minutely("", "ListTasks", 60, 25) },
			proven:  span.Of(sourcetest.MinutesAgo(60, 25)), unproven: span.Of(sourcetest.MinutesAgo(24, 0)),
		},
		"began late": {
			records: func() records { return sourcetest.Minutely("", "ListTasks", 30, 1) },
			proven:  span.Of(sourcetest.MinutesAgo(30, 5)), unproven: span.Of(sourcetest.MinutesAgo(60, 30)),
		},
		"stopped for a while": {
			records: func() records {
				return append(sourcetest.Minutely("", "ListTasks", 60, 45), sourcetest.Minutely("", "ListTasks", 20, 1)...)
			},
			proven: span.Of(sourcetest.MinutesAgo(60, 45), sourcetest.MinutesAgo(20, 5)), unproven: span.Of(sourcetest.MinutesAgo(44, 20)),
		},
		"ECS idle, others busy": {
			records: func() records {
				return slices.Concat(sourcetest.Minutely("iam", "ListRoles", 60, 1), sourcetest.Minutely("iam", "GetRole", 60, 1))
			},
			proven: span.Of(sourcetest.MinutesAgo(60, 5)),
		},
		"ECS fell idle, others busy": {
			records: func() records {
				return append(sourcetest.Minutely("", "ListTasks", 60, 40), sourcetest.Minutely("iam", "ListRoles", 60, 1)...)
			},
			proven: span.Of(sourcetest.MinutesAgo(60, 5)),
		},
		"only writes": {
			records: func() records {
				return append(sourcetest.Minutely("", "StopTask", 60, 1), sourcetest.Minutely("iam", "CreateRole", 60, 1)...)
			},
			proven: span.Of(sourcetest.MinutesAgo(60, 5)), noReads: true,
		},
		"ECS only writes, another service reads once": {
			records: func() records {
				return append(sourcetest.Minutely("", "StopTask", 60, 1), sourcetest.Minutely("iam", "ListRoles", 2, 2)...)
			},
			proven: span.Of(sourcetest.MinutesAgo(60, 5)),
		},
	} {
		for source, deliver := range sourcetest.Stores {
			t.Run(name+"/"+source[:2], func(t *testing.T) {
				sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
					records := test.records()
					deliver(w, records)
					c := w.Config(source)
					c.Window.From = sourcetest.Ago(time.Hour)
					if err := w.Once(c); err != nil && len(records) > 0 {
						t.Fatal(err)
					}
					got := w.Feed(source)
					if missing, wrong := test.proven.Minus(got.Covered), got.Covered.Within(test.unproven); len(missing)+len(wrong) > 0 {
						t.Errorf("it leaves %v unproven, and claims %v", missing, wrong)
					}
					if noReads := got.Feed.Shows&model.NoReads != 0; noReads != test.noReads {
						t.Errorf("it shows %b", got.Feed.Shows)
					}
				})
			})
		}
	}
}

func TestATailClaimsNoSilenceUntilItEnds(t *testing.T) {
	for _, source := range []string{sourcetest.GroupSource, sourcetest.S3Source} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			start := time.Now()
			sourcetest.Stores[source](w, sourcetest.Minutely("", "ListTasks", 30, 0))
			w.Follow(w.Config(source))
			time.Sleep(10 * time.Minute)
			if got := w.Feed(source); got.Covered.Extent().To != start.Unix()+1 || !got.Feed.Watermark.Equal(start.Add(time.Second)) {
				t.Errorf("%s: in a short silence it covers %v, up to %v", source, got.Covered, got.Feed.Watermark)
			}
			sourcetest.Stores[source](w, sourcetest.Minutely("iam", "ListRoles", 0, 0))
			time.Sleep(30 * time.Minute)
			if got := w.Feed(source); got.Covered.Extent().To != start.Unix()+601 || len(got.Covered) != 1 || got.Feed.Watermark.Before(sourcetest.Ago(6*time.Minute)) {
				t.Errorf("%s: in a long silence it covers %v, up to %v", source, got.Covered, got.Feed.Watermark)
			}
		})
	}
}

func TestEarlierTimeIsClaimedForReadsOnceOneComes(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		sourcetest.Stores[sourcetest.GroupSource](w, sourcetest.Minutely("", "StopTask", 30, 0))
		w.Follow(w.Config(sourcetest.GroupSource))
		time.Sleep(time.Minute)
		sourcetest.Stores[sourcetest.GroupSource](w, sourcetest.Minutely("", "ListTasks", 0, 0))
		time.Sleep(time.Minute)
		var withReads span.Set
		for _, b := range w.Sent() {
			if b.Feed.Shows&model.NoReads == 0 {
				withReads = withReads.Plus(times.SecondsOf(b.Covered))
			}
		}
		if missing := span.Of(sourcetest.MinutesAgo(30, 0)).Minus(withReads); len(missing) > 0 {
			t.Errorf("the read buckets still lack %v", missing)
		}
	})
}

func TestADamagedRecordLeavesAGap(t *testing.T) {
	for source, damage := range map[string]func(*sourcetest.World, awstest.Record){
		sourcetest.GroupSource: func(w *sourcetest.World, r awstest.Record) {
			w.PutLog(strings.Replace(r.JSON(), `"eventTime":"2`, `"eventTime":"x`, 1), r.Time, r.Time)
		},
		sourcetest.S3Source: func(w *sourcetest.World, r awstest.Record) {
			key, body := awstest.TrailFile("AWSLogs/", r.Time, r)
			w.PutObject(key, body[:40], r.Time)
		},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			sourcetest.Stores[source](w, sourcetest.Minutely("", "ListTasks", 30, 0))
			lost := sourcetest.Calls(1, 12*time.Minute, 0)[0]
			damage(w, lost)
			w.MustRead(w.Config(source))
			if got := w.Feed(source); got.Covered.Overlaps(times.SecondOf(lost.Time)) || !got.Covered.Overlaps(sourcetest.MinutesAgo(30, 29)) {
				t.Errorf("%s covers %v", source, got.Covered)
			}
		})
	}
}

func TestStoresSkipWhatTheHistoryHoldsOfThem(t *testing.T) {
	for _, source := range []string{sourcetest.GroupSource, sourcetest.S3Source} {
		for holder, skips := range map[string]bool{source: true, "logs:another": false} {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				sourcetest.Stores[source](w, sourcetest.Minutely("", "ListTasks", 120, 1))
				c := w.Config(source)
				c.Window.From = sourcetest.Ago(2 * time.Hour)
				c.Held = func(model.Target) aws.Held {
					return aws.Held{Read: []aws.HeldSpan{{Span: times.SpanOf(sourcetest.MinutesAgo(130, 10)), Source: holder}}}
				}
				w.MustRead(c)
				got := w.Feed(source)
				if len(got.Calls) < 25 || (len(got.Calls) <= 35) != skips || len(span.Of(sourcetest.MinutesAgo(25, 5)).Minus(got.Covered)) > 0 {
					t.Errorf("%s beside the history of %s: %d calls, covering %v", source, holder, len(got.Calls), got.Covered)
				}
			})
		}
	}
}

func TestStoresPassTheLaunchPathAndAnyThrottle(t *testing.T) {
	launchPath := source.LaunchPath()
	for _, source := range []string{sourcetest.GroupSource, sourcetest.S3Source} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			var wanted []awstest.Record
			for _, service := range launchPath {
				for _, action := range service.Actions {
					wanted = append(wanted, sourcetest.Minutely(service.ID, action, 3, 3)...)
				}
			}
			for service, code := range map[string]string{"iam": "Throttling", "ec2": "Client.RequestLimitExceeded", "ecr": "ThrottleException"} {
				wanted = append(wanted, awstest.Record{Time: sourcetest.Ago(time.Minute), Service: service, Action: "Other", ErrorCode: code})
			}
			sourcetest.Stores[source](w, append(sourcetest.Minutely("ssm", "PutParameter", 9, 1), wanted...))
			w.MustRead(w.Config(source))
			if got := w.Feed(source); len(got.Calls) != len(wanted) || got.Feed.Shows&model.ShowsOtherServices == 0 {
				t.Errorf("%s gave %d of %d calls, and shows %b", source, len(got.Calls), len(wanted), got.Feed.Shows)
			}
		})
	}
}

func TestRecordsOfOneRegionProveNothingOfAnother(t *testing.T) {
	for _, source := range []string{"logs:arn:aws:logs:us-east-1:111122223333:log-group:" + awstest.LogGroup, sourcetest.QueueSource} {
		for region, proven := range map[string]bool{awstest.Region: true, "eu-west-1": false} {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				deliver(w.Server, sourcetest.Minutely("", "ListTasks", 40, 0))
				c := w.Config(source)
				c.Regions = []string{region}
				w.MustRead(c)
				if covered := w.Feed(source).Covered; (len(covered) > 0) != proven {
					t.Errorf("%s in %s covers %v", source, region, covered)
				}
			})
		}
	}
}
