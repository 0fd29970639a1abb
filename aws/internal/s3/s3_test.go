package s3_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

func TestOrganisationTrailIsListedOnlyWhereNeeded(t *testing.T) {
	const folder = "audit/" + sourcetest.OrganisationFolder
	for prefix, want := range map[string]int{
		"": 4, "/audit": 4, "/" + folder: 4, "/" + folder + awstest.Account: 2,
		"/" + folder + awstest.Account + "/CloudTrail/us-east-1/": 2,
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			midnight := time.Now().Truncate(times.Day)
			for _, account := range []string{awstest.Account, "444455556666"} {
				for _, region := range []string{"us-east-1", "eu-west-1"} {
					for _, before := range []time.Duration{2 * time.Minute, 20 * time.Minute, 3 * times.Day} {
						r := awstest.Record{Time: midnight.Add(-before), Action: "ListTasks", Account: account, Region: region}
						w.Deliver(folder, r.Time.Add(5*time.Minute), r)
					}
				}
			}
			w.PutObject(folder+awstest.Account+"/CloudTrail-Digest/us-east-1/1999/12/31/digest.json.gz", []byte("{}"), midnight)
			w.PutObject(folder+awstest.Account+"/elasticloadbalancing/log.gz", []byte("x"), midnight)
			c := w.Config(sourcetest.S3Source + prefix)
			c.Regions, c.Window = []string{"us-east-1"}, model.Span{From: midnight.Add(-time.Hour), To: midnight}
			w.MustRead(c)
			w.Feed("s3").WantCalls(t, want)
			for _, r := range w.Requests("*") {
				for _, needless := range []string{"eu-west-1", "Digest", "elasticloadbalancing", "%2F29%2F", "/29/"} {
					if strings.Contains(r.Body, needless) {
						t.Errorf("under %q asked for %s", prefix, r.Body)
					}
				}
			}
		})
	}
}

func TestBucketTailFindsAFileWithAnOldStamp(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Deliver("AWSLogs/", time.Now(), sourcetest.Calls(1, time.Minute, 0)...)
		w.Follow(w.Config(sourcetest.S3Source))
		time.Sleep(time.Minute)
		key, body := awstest.TrailFile("AWSLogs/", sourcetest.Ago(25*time.Minute), sourcetest.Calls(2, 28*time.Minute, time.Second)...)
		w.PutObject(key, body, time.Now())
		time.Sleep(time.Minute)
		w.Feed("s3").WantCalls(t, 3)
		if fetched := len(w.Requests("GetObject")); fetched != 2 {
			t.Errorf("%d downloads of 2 files", fetched)
		}
	})
}

func TestBucketWithNoTrailIsNotAnIdleAccount(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		sourcetest.WantError(t, w.Once(w.Config(sourcetest.S3Source+"/mistyped")), "no trail files")
		sourcetest.WantError(t, aws.ReadS3(t.Context(), w.Config(), sourcetest.S3Source+"/mistyped", w.Emit), "mistyped", "no trail files")
		sourcetest.WantError(t, aws.ReadS3(t.Context(), w.Config(), "s3://other", w.Emit), "NoSuchBucket")
	})
}

func TestReadS3IsSavedDataAndNamesWhatItLost(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		t.Setenv("AWS_REGION", "")
		for _, age := range []time.Duration{time.Hour, 40 * times.Day, 400 * times.Day} {
			w.Deliver("AWSLogs/", sourcetest.Ago(age), sourcetest.Calls(3, age, 0)...)
		}
		key, body := awstest.TrailFile("AWSLogs/", time.Now(), sourcetest.Calls(1, time.Minute, 0)...)
		w.PutObject(key, body[:40], time.Now())
		w.PutObject("notes.txt", []byte("Kept for the review."), time.Now())
		if err := aws.ReadS3(t.Context(), w.Config(), sourcetest.S3Source, w.Emit); err != nil {
			t.Fatal(err)
		}
		got := w.Feed("")
		got.WantCalls(t, 9)
		sourcetest.WantText(t, got.Warnings, key)
		if got.Feed != (model.Feed{}) || got.Input.Malformed != 1 {
			t.Errorf("got %+v with %+v", got.Feed, got.Input)
		}
		sourcetest.WantError(t, aws.ReadS3(t.Context(), w.Config(), sourcetest.S3Source+"/"+key, w.Emit), key)
	})
}

func TestAFileBesideATrailCountsAsItDoesInAFolder(t *testing.T) {
	const calls = "time=2026-03-14T09:00:00Z source=ecs.amazonaws.com name=ListTasks\n"
	record := awstest.Record{Time: time.Unix(1773478800, 0), Action: "ListTasks"}.JSON()
	for _, test := range []struct {
		name, text string
		lost       int
	}{
		{"day.parquet", "PAR1\x15\x00", 1},
		{"calls.log", calls, 1},
		{"cut.json", `{"Records":[{"eventVersion":`, 1},
		{"page.json", `{"hits":{"total":{"value":2},"hits":[{"_source":` + record + `}]}}`, 1},
		{"fetch.py", calls, 0},
		{"notes.txt", "Kept for the review.", 0},
		{"notes.gz", "Kept for the review.", 0},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.Deliver("AWSLogs/", time.Now(), sourcetest.Calls(3, time.Minute, 0)...)
			w.PutObject("kept/"+test.name, []byte(test.text), time.Now())
			if err := aws.ReadS3(t.Context(), w.Config(), sourcetest.S3Source, w.Emit); err != nil {
				t.Fatal(err)
			}
			got := w.Feed("")
			if sourcetest.WantText(t, got.Warnings, test.name); got.Input.Malformed != test.lost {
				t.Errorf("%s: got %+v and %q", test.name, got.Input, got.Warnings)
			}
		})
	}
}

func TestAFeedLosesNothingToOtherFilesOutsideItsTrailsFolders(t *testing.T) {
	for folder, lost := range map[string]int{"inventory/": 0, "AWSLogs/" + awstest.Account + "/CloudTrail/us-east-1/": 1, "no trail/": 1} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			if folder != "no trail/" {
				w.Deliver("AWSLogs/", time.Now(), sourcetest.Calls(3, time.Minute, 0)...)
			}
			w.PutObject(folder+time.Now().UTC().Format("2006/01/02/")+"a.parquet", []byte("PAR1\x15\x00"), time.Now())
			w.MustRead(w.Config(sourcetest.S3Source))
			got := w.Feed("s3")
			if sourcetest.WantText(t, got.Warnings, "a.parquet"); got.Input.Malformed != lost {
				t.Errorf("%s: got %+v and %q", folder, got.Input, got.Warnings)
			}
		})
	}
}

func TestAFileThatWasNamedOrDeliveredIsNeverUnrelated(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		delivered, _ := awstest.TrailFile("AWSLogs/", time.Now(), sourcetest.Calls(1, time.Minute, 0)...)
		for _, key := range []string{delivered, "kept/hosts"} {
			w.PutObject(key, []byte(`{"host":"a"}`), time.Now())
		}
		for prefix, want := range map[string]string{"/AWSLogs/": "was not read", "/kept/hosts": "was not read", "/kept/": "Skipped"} {
			sourcetest.WantError(t, aws.ReadS3(t.Context(), w.Config(), sourcetest.S3Source+prefix, w.Emit), want, "keys such as host")
		}
	})
}

// abroad answers for a bucket in eu-west-1, as S3 does in the other Regions.
type abroad struct{ *awstest.Server }

func (a abroad) Do(r *http.Request) (*http.Response, error) {
	if !strings.Contains(r.Header.Get("Authorization"), "/us-east-1/s3/") {
		return a.Server.Do(r)
	}
	return &http.Response{StatusCode: http.StatusMovedPermanently, Header: http.Header{"X-Amz-Bucket-Region": {"eu-west-1"}}, Body: http.NoBody}, nil
}

func TestBucketIsFollowedToItsRegion(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Deliver("AWSLogs/", time.Now(), sourcetest.Calls(2, time.Minute, 0)...)
		c := w.Config(sourcetest.S3Source)
		c.HTTPClient = abroad{w.Server}
		w.MustRead(c)
		w.Feed("s3").WantCalls(t, 2)
	})
}

func TestATrailThatStopsDeliveringFallsBehind(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		delivered := time.Now()
		w.Deliver("AWSLogs/", delivered, sourcetest.Calls(1, time.Minute, 0)...)
		w.Follow(w.Config(sourcetest.S3Source))
		time.Sleep(delivery.LongestSilence + time.Minute)
		got := w.Feed("s3")
		if got.WantStatus(t, model.Live, "still logging"); got.Covered.Overlaps(times.SecondsOf(times.Between(delivered, time.Now()))) {
			t.Errorf("covered %v", got.Covered)
		}
	})
}

// listingsASecond is the pace that the docs promise.
const listingsASecond = 4

func TestATailOfAnOrganisationKeepsItsPaceAndFavoursActiveFolders(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		idle := w.Organisation(20)
		active := awstest.Record{Time: sourcetest.Ago(time.Minute), Action: "ListTasks", Account: "900000000007", Region: "eu-west-1"}
		w.Deliver(sourcetest.OrganisationFolder, time.Now(), active)
		w.Follow(w.Config(sourcetest.S3Source))
		time.Sleep(time.Second)
		loaded := len(w.Requests("ListObjectsV2"))

		time.Sleep(20 * time.Second)
		active.Time, idle.Time, idle.Service, idle.Action = time.Now(), time.Now(), "", "ListTasks"
		w.Deliver(sourcetest.OrganisationFolder, time.Now(), active)
		w.Deliver(sourcetest.OrganisationFolder, time.Now(), idle)
		time.Sleep(3 * time.Minute)
		listings, ofActive := w.Requests("ListObjectsV2")[loaded:], 0
		for i, r := range listings {
			if i >= listingsASecond && r.Time.Sub(listings[i-listingsASecond].Time) < time.Second {
				t.Fatalf("more than %d listings in the second before %v", listingsASecond, r.Time)
			}
			if strings.Contains(r.Body, "900000000007%2FCloudTrail%2Feu-west-1") {
				ofActive++
			}
		}
		if mean := len(listings) / 240; len(w.Feed("s3").Calls) != 3 || ofActive < 4*mean {
			t.Errorf("%d calls; the active folder was listed %d times, and the others about %d", len(w.Feed("s3").Calls), ofActive, mean)
		}
	})
}

func TestSavedFilesOfATrailOfWritesLeaveTheReadBucketsUnread(t *testing.T) {
	for action, wantGap := range map[string]bool{"StopTask": true, "ListTasks": false} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.Deliver("AWSLogs/", time.Now(), sourcetest.Minutely("", action, 9, 1)...)
			if err := aws.ReadS3(t.Context(), w.Config(), sourcetest.S3Source, w.Emit); err != nil {
				t.Fatal(err)
			}
			gap := slices.ContainsFunc(w.Sent(), func(b model.Batch) bool {
				return len(b.Gaps) > 0 && slices.Contains(b.Actions, "DescribeTasks") && !slices.Contains(b.Actions, "StopTask")
			})
			if gap != wantGap {
				t.Errorf("with only %s, a gap in the reads: %v", action, gap)
			}
		})
	}
}

func TestAnArchivedFileCostsAOneOffReadOnlyItsOwnTime(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		for age := 60; age >= 0; age -= 5 {
			delivered := time.Duration(age) * time.Minute
			if key := w.Deliver("AWSLogs/", sourcetest.Ago(delivered), sourcetest.Calls(1, delivered, 0)...); age == 20 {
				w.Archive(key)
			}
		}
		c := w.Config(sourcetest.S3Source)
		c.Window.From = sourcetest.Ago(time.Hour)
		sourcetest.WantError(t, w.Once(c), "archived")
		if got := w.Feed("s3"); !got.Covers(sourcetest.Ago(59*time.Minute), sourcetest.Ago(40*time.Minute)) || got.Covers(sourcetest.Ago(21*time.Minute), sourcetest.Ago(20*time.Minute)) {
			t.Errorf("it claims %v", got.Covered)
		}
	})
}
