package aws

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/awstest"
	"github.com/headroom/headroom/model"
)

const bucketSource = "s3://" + awstest.Bucket

func TestOrganisationTrailIsListedOnlyWhereNeeded(t *testing.T) {
	const folder = "audit/AWSLogs/o-abc1234567/"
	for prefix, want := range map[string]int{
		"": 4, "/audit": 4, "/" + folder: 4, "/" + folder + awstest.Account: 2,
		"/" + folder + awstest.Account + "/CloudTrail/us-east-1/": 2,
	} {
		simulate(t, func(t *testing.T, w *world) {
			midnight := time.Now().Truncate(day)
			for _, account := range []string{awstest.Account, "444455556666"} {
				for _, region := range []string{"us-east-1", "eu-west-1"} {
					for _, before := range []time.Duration{2 * time.Minute, 20 * time.Minute, 3 * day} {
						r := awstest.Record{Time: midnight.Add(-before), Action: "ListTasks", Account: account, Region: region}
						w.Deliver(folder, r.Time.Add(5*time.Minute), r)
					}
				}
			}
			w.PutObject(folder+awstest.Account+"/CloudTrail-Digest/us-east-1/1999/12/31/digest.json.gz", []byte("{}"), midnight)
			w.PutObject(folder+awstest.Account+"/elasticloadbalancing/log.gz", []byte("x"), midnight)
			c := w.config(bucketSource + prefix)
			c.Regions, c.Window = []string{"us-east-1"}, model.Span{From: midnight.Add(-time.Hour), To: midnight}
			w.mustRead(c)
			w.feed("s3").wantCalls(t, want)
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
	simulate(t, func(t *testing.T, w *world) {
		w.Deliver("AWSLogs/", time.Now(), calls(1, time.Minute, 0)...)
		w.follow(w.config(bucketSource))
		time.Sleep(time.Minute)
		key, body := awstest.TrailFile("AWSLogs/", ago(25*time.Minute), calls(2, 28*time.Minute, time.Second)...)
		w.PutObject(key, body, time.Now())
		time.Sleep(time.Minute)
		w.feed("s3").wantCalls(t, 3)
		if fetched := len(w.Requests("GetObject")); fetched != 2 {
			t.Errorf("%d downloads of 2 files", fetched)
		}
	})
}

func TestBucketWithNoTrailIsNotAnIdleAccount(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		wantError(t, w.once(w.config(bucketSource+"/mistyped")), "no trail files")
		wantError(t, ReadS3(t.Context(), w.config(), bucketSource+"/mistyped", w.emit), "mistyped", "no trail files")
		wantError(t, ReadS3(t.Context(), w.config(), "s3://other", w.emit), "NoSuchBucket")
	})
}

func TestReadS3IsSavedDataAndNamesWhatItLost(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		t.Setenv("AWS_REGION", "")
		for _, age := range []time.Duration{time.Hour, 40 * day, 400 * day} {
			w.Deliver("AWSLogs/", ago(age), calls(3, age, 0)...)
		}
		key, body := awstest.TrailFile("AWSLogs/", time.Now(), calls(1, time.Minute, 0)...)
		w.PutObject(key, body[:40], time.Now())
		w.PutObject("notes.txt", []byte("Kept for the review."), time.Now())
		if err := ReadS3(t.Context(), w.config(), bucketSource, w.emit); err != nil {
			t.Fatal(err)
		}
		got := w.feed("")
		got.wantCalls(t, 9)
		wantText(t, got.Warnings, key)
		if got.Feed != (model.Feed{}) || got.Input.Malformed != 1 {
			t.Errorf("got %+v with %+v", got.Feed, got.Input)
		}
		wantError(t, ReadS3(t.Context(), w.config(), bucketSource+"/"+key, w.emit), key)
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
	simulate(t, func(t *testing.T, w *world) {
		w.Deliver("AWSLogs/", time.Now(), calls(2, time.Minute, 0)...)
		c := w.config(bucketSource)
		c.client = abroad{w.Server}
		w.mustRead(c)
		w.feed("s3").wantCalls(t, 2)
	})
}

func TestATrailThatStopsDeliveringFallsBehind(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		delivered := time.Now()
		w.Deliver("AWSLogs/", delivered, calls(1, time.Minute, 0)...)
		w.follow(w.config(bucketSource))
		time.Sleep(longestSilence + time.Minute)
		got := w.feed("s3")
		if got.wantStatus(t, model.Live, "still logging"); !got.Feed.Watermark.Equal(delivered) {
			t.Errorf("complete up to %v", got.Feed.Watermark)
		}
	})
}
