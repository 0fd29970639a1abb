package s3_test

import (
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

func TestAPrefixProvesOnlyTheTimeWhoseFilesItHasAll(t *testing.T) {
	const region, midnight = "AWSLogs/" + awstest.Account + "/CloudTrail/us-east-1/", 12 * 60
	whole := span.Of(sourcetest.MinutesAgo(midnight+20, midnight-10))
	for prefix, want := range map[string]span.Set{
		"AWSL":                 whole,
		region:                 whole,
		region + "2027/01/01/": span.Of(sourcetest.MinutesAgo(midnight, midnight-10)),
		region + "2026/12/31":  span.Of(sourcetest.MinutesAgo(midnight+20, midnight+15)),
		region + "2026/":       span.Of(sourcetest.MinutesAgo(midnight+20, midnight+15)),
		region + "2026/12/3":   nil,
		region + "2026/12/31/" + awstest.Account + "_CloudTrail_us-east-1_20261231T235": nil,
		"copies/":  whole,
		"copies/1": nil,
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			for _, r := range sourcetest.Minutely("", "ListTasks", midnight+20, midnight-10) {
				key, body := awstest.TrailFile("AWSLogs/", r.Time, r)
				w.PutObject(key, body, r.Time)
				w.PutObject("copies/"+path.Base(key), body, r.Time)
			}
			c := w.Config(sourcetest.S3Source + "/" + prefix)
			c.Window = model.Span{From: sourcetest.Ago((midnight + 20) * time.Minute), To: sourcetest.Ago((midnight - 10) * time.Minute)}
			w.MustRead(c)
			got := w.Feed("s3")
			saysSo := strings.Contains(got.Feed.Detail, "only some of the trail's files")
			if !slices.Equal(got.Covered, want) || len(got.Calls) == 0 || len(got.Gaps) > 0 || saysSo == slices.Equal(want, whole) {
				t.Errorf("%s claims %v with %d calls, and says %q; want %v", prefix, got.Covered, len(got.Calls), got.Feed.Detail, want)
			}
		})
	}
}
