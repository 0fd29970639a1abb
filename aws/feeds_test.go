package aws_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// callFeeds are the sources that fetch records one by one, each with its main operation and a way to deliver.
var callFeeds = []struct {
	source, operation, action string
	deliver                   func(*sourcetest.World, []awstest.Record)
}{
	{"cloudtrail", "LookupEvents", "cloudtrail:LookupEvents", func(w *sourcetest.World, records []awstest.Record) { w.Log(records...) }},
	{"logs:" + awstest.LogGroup, "FilterLogEvents", "logs:FilterLogEvents", func(w *sourcetest.World, records []awstest.Record) {
		for _, r := range records {
			w.PutLog(r.JSON(), r.Time, w.Now())
		}
	}},
	{"sqs:" + awstest.QueueURL, "ReceiveMessage", "sqs:ReceiveMessage", func(w *sourcetest.World, records []awstest.Record) {
		for _, r := range records {
			w.Send(r.Event())
		}
	}},
	{"s3://" + awstest.S3Bucket, "GetObject", "s3:GetObject", func(w *sourcetest.World, records []awstest.Record) {
		for file := range slices.Chunk(records, 100) {
			w.Deliver("AWSLogs/", w.Now(), file...)
		}
	}},
}

func TestOneOffReadIsExactThroughPassingFaults(t *testing.T) {
	for _, f := range callFeeds {
		t.Run(f.operation, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				start := time.Now()
				f.deliver(w, sourcetest.Calls(450, 30*time.Minute, 4*time.Second))
				w.EmptyPages()
				for _, fault := range []awstest.Fault{awstest.Throttle, awstest.Unavailable, awstest.Hang, awstest.Unavailable} {
					w.Fail(f.operation, 1, fault)
				}
				w.MustRead(w.Config(f.source))
				got := w.Feed(f.source)
				got.WantCalls(t, 450)
				got.WantStatus(t, model.Done, "")
				if got.Healths[0] != model.Loading || got.Feed.Watermark.Before(start.Add(-delivery.TrailDelay)) ||
					!got.Covers(start.Add(-30*time.Minute), got.Feed.Watermark) || got.Covers(start.Add(-time.Second), start) && f.operation != "ReceiveMessage" {
					t.Errorf("went through %q and covered %v", got.Healths, got.Covered)
				}
				w.WantLookupsWithinLimit()
			})
		})
	}
}

func TestDenialEndsOneOffReadAtOnceAndNamesTheAction(t *testing.T) {
	for _, f := range callFeeds {
		t.Run(f.operation, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				start := time.Now()
				f.deliver(w, sourcetest.Calls(5, time.Minute, time.Second))
				w.Fail(f.operation, awstest.Always, awstest.Denial)
				sourcetest.WantError(t, w.Once(w.Config(f.source, "cloudwatch")), f.action)
				w.Feed(f.source).WantStatus(t, model.Denied, f.action)
				w.Feed("cloudwatch").WantStatus(t, model.Done, "")
				if time.Since(start) > time.Second || w.Feed(f.source).Covers(sourcetest.Ago(time.Minute), sourcetest.Ago(50*time.Second)) {
					t.Errorf("took %v and covered %v", time.Since(start), w.Feed(f.source).Covered)
				}
			})
		})
	}
}

func TestTailRecoversWithExactTotals(t *testing.T) {
	troubles := map[string]struct {
		fault  awstest.Fault
		health model.Health
	}{
		"outage": {awstest.Unavailable, model.Stale}, "hang": {awstest.Hang, model.Stale},
		"expiry": {awstest.Expired, model.Stale}, "denial": {awstest.Denial, model.Denied},
	}
	for _, f := range callFeeds {
		for name, trouble := range troubles {
			t.Run(f.operation+"/"+name, func(t *testing.T) {
				sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
					start := time.Now()
					f.deliver(w, sourcetest.Calls(60, 10*time.Minute, 10*time.Second))
					w.Follow(w.Config(f.source))
					time.Sleep(30 * time.Second)
					w.Feed(f.source).WantStatus(t, model.Live, "")

					w.Fail("*", awstest.Always, trouble.fault)
					time.Sleep(20 * time.Minute)
					w.Feed(f.source).WantStatus(t, trouble.health, "")
					if w.Feed(f.source).Covers(start, start.Add(time.Minute)) {
						t.Error("the feed vouches for the time of its failure")
					}
					f.deliver(w, sourcetest.Calls(110, 19*time.Minute, 10*time.Second))

					w.Heal()
					time.Sleep(2 * time.Minute)
					got := w.Feed(f.source)
					got.WantCalls(t, 170)
					got.WantStatus(t, model.Live, "")
					if !got.Covers(start.Add(-10*time.Minute), got.Feed.Watermark) || got.Feed.Watermark.Before(sourcetest.Ago(16*time.Minute)) {
						t.Errorf("the watermark is %v; covered %v", got.Feed.Watermark, got.Covered)
					}
					w.WantLookupsWithinLimit()
				})
			})
		}
	}
}

func TestTailFindsLateRecordsOnce(t *testing.T) {
	for _, f := range callFeeds {
		t.Run(f.operation, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				f.deliver(w, sourcetest.Calls(20, 20*time.Minute, time.Minute))
				w.Follow(w.Config(f.source))
				for i, late := range []time.Duration{time.Second, 4 * time.Minute, 15 * time.Minute} {
					time.Sleep(37 * time.Second)
					f.deliver(w, sourcetest.Calls(1, late, 0))
					time.Sleep(30 * time.Second)
					w.Feed(f.source).WantCalls(t, 21+i)
				}
			})
		})
	}
}

func TestFailedEmitEndsATail(t *testing.T) {
	for _, f := range callFeeds {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			f.deliver(w, sourcetest.Calls(5, time.Minute, time.Second))
			c := w.Config(f.source)
			c.Follow = true
			feeds, err := aws.Feeds(t.Context(), c)
			if err != nil {
				t.Fatal(err)
			}
			full := errors.New("the disk is full")
			err = feeds[0](t.Context(), func(b model.Batch) error {
				if len(b.Calls) > 0 {
					return full
				}
				return nil
			})
			if !errors.Is(err, full) || len(w.Requests("DeleteMessageBatch")) > 0 {
				t.Errorf("%s: got %v after %d deletions", f.source, err, len(w.Requests("DeleteMessageBatch")))
			}
		})
	}
}

// useProfiles replaces the environment's credentials with a shared file of these profiles and access keys.
func useProfiles(t *testing.T, path string, keys map[string]string) {
	t.Helper()
	var text strings.Builder
	for profile, key := range keys {
		fmt.Fprintf(&text, "[%s]\naws_access_key_id = %s\naws_secret_access_key = secret\n", profile, key)
	}
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", path)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
}

func TestRewrittenCredentialsAreTakenUp(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		path := filepath.Join(t.TempDir(), "credentials")
		useProfiles(t, path, map[string]string{"default": "EXPIRED"})
		w.Log(sourcetest.Calls(3, time.Minute, time.Second)...)
		w.Follow(w.Config())
		time.Sleep(time.Minute)
		w.Feed("cloudtrail").WantStatus(t, model.Stale, "expired")

		useProfiles(t, path, map[string]string{"default": awstest.AccessKey})
		time.Sleep(20 * time.Second)
		w.Feed("cloudtrail").WantCalls(t, 3)
		if got := w.Feed("cloudwatch").Feed; got.Health != model.Live || got.Target != sourcetest.Home {
			t.Errorf("cloudwatch is %+v", got)
		}

		w.SetKey(awstest.AccessKey, "")
		w.SetKey("OTHER", "444455556666")
		useProfiles(t, path, map[string]string{"default": "OTHER"})
		time.Sleep(time.Minute)
		w.Feed("cloudtrail").WantStatus(t, model.Stale, "444455556666")
	})
}

func TestManyTargets(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		const other = "444455556666"
		w.SetKey("OTHER", other)
		useProfiles(t, filepath.Join(t.TempDir(), "credentials"),
			map[string]string{"prod": awstest.AccessKey, "admin": awstest.AccessKey, "other": "OTHER", "broken": "EXPIRED"})
		w.Log(sourcetest.Calls(120, time.Minute, 0)...)
		w.Log(awstest.Record{Time: sourcetest.Ago(time.Minute), Action: "ListTasks", Account: other, Region: "eu-west-1"})
		c := w.Config("cloudtrail")
		c.Profiles, c.Regions = []string{"prod", "broken", "admin", "other"}, []string{"us-east-1", "eu-west-1"}
		sourcetest.WantError(t, w.Once(c), "profile broken", "expired")
		w.Feed("cloudtrail").WantCalls(t, 121)
		for _, b := range w.Sent() {
			if b.Feed.Profile == "admin" {
				t.Fatalf("a second profile of one account has the feed %+v", b.Feed)
			}
		}
	})
}

func TestAccountComesFromARecordWhenSTSFails(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Fail("GetCallerIdentity", awstest.Always, awstest.Unsupported)
		w.Log(sourcetest.Calls(120, time.Minute, 0)...)
		w.SetCallCount("DescribeTasks", sourcetest.Ago(5*time.Minute), 7)
		w.MustRead(w.Config())
		if got := w.Feed("cloudwatch"); got.Feed.Target != sourcetest.Home || got.Usage[0].Target != sourcetest.Home {
			t.Errorf("cloudwatch speaks for %v", got.Feed.Target)
		}
		w.WantLookupsWithinLimit()
	})
}

func TestStartUpErrorsSayWhatToSet(t *testing.T) {
	for name, test := range map[string]struct {
		unset, profile string
		want           []string
	}{
		"credentials": {unset: "AWS_ACCESS_KEY_ID", want: []string{"no AWS credentials", "AWS_PROFILE", "headroom demo"}},
		"region":      {unset: "AWS_REGION", want: []string{"--region", "headroom demo"}},
		"profile":     {profile: "nope", want: []string{`no AWS profile "nope"`}},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				if test.unset != "" {
					t.Setenv(test.unset, "")
				}
				c := w.Config()
				c.Profiles = []string{test.profile}
				_, err := aws.Feeds(t.Context(), c)
				sourcetest.WantError(t, err, test.want...)
			})
		})
	}
}

func TestDefaultRegion(t *testing.T) {
	awstest.Setenv(t, "http://127.0.0.1:1")
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte("[default]\nregion = eu-west-1\n[profile far]\nregion = ap-south-1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", path)
	for _, test := range []struct{ env, profile, want string }{
		{"us-west-2", "far", "us-west-2"}, {"", "far", "ap-south-1"}, {"", "", "eu-west-1"}, {"", "nope", ""},
	} {
		t.Setenv("AWS_REGION", test.env)
		if got := aws.DefaultRegion(context.Background(), test.profile); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestDebugLogAndStatusHoldNoSecrets(t *testing.T) {
	const token = "session-token-value"
	fake := awstest.Start(t) // over a real socket
	t.Setenv("AWS_SESSION_TOKEN", token)
	fake.Fail("LookupEvents", 1, awstest.Fault{Status: 403, Code: "InvalidSignatureException", Message: "x-amz-security-token:" + token})
	log, err := os.Create(filepath.Join(t.TempDir(), "debug.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	w := &sourcetest.World{Server: fake, T: t}
	w.MustRead(aws.Config{Debug: log})
	written, err := os.ReadFile(log.Name())
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"operation=LookupEvents", "status=403", "error=InvalidSignatureException", "status=200", "request_id="} {
		sourcetest.WantText(t, []string{string(written)}, want)
	}
	for _, secret := range []string{token, awstest.AccessKey, awstest.SecretKey} {
		if bytes.Contains(fmt.Append(written, w.Sent()), []byte(secret)) {
			t.Errorf("%s is in the log or a status", secret)
		}
	}
}
