package loop

import (
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

func TestABucketVouchesOnlyForTheRegionsThatItHolds(t *testing.T) {
	const spare = "eu-west-1"
	for logged, want := range map[string]model.State{awstest.Region: model.StateUnknown, spare: model.StateOK} {
		awstest.Simulate(t, func(t *testing.T) {
			fake, window := awstest.New(), model.Span{From: time.Now().Add(-30 * time.Minute)}
			for _, first := range []awstest.Record{{Action: "DescribeTasks"}, {Service: "kms", Action: "Decrypt", Region: logged}} {
				first.Time = window.From
				for _, r := range awstest.Series(first, 30, time.Minute) {
					fake.Deliver("AWSLogs/", r.Time.Add(time.Minute), r)
				}
			}
			source, _ := aws.ParseSource("s3://" + awstest.S3Bucket)
			feeds, err := aws.Feeds(t.Context(), aws.Config{HTTPClient: fake, Window: window, Sources: []aws.Source{source}, Regions: []string{awstest.Region, spare}})
			if err != nil {
				t.Fatal(err)
			}
			loop := New(model.New(model.Options{Window: window}), Options{Clock: time.Now})
			if err := loop.Run(t.Context(), feeds...); err != nil {
				t.Fatal(err)
			}
			if s := loop.Snapshot(model.View{Window: window}); s.State != want {
				t.Errorf("with another service's records in %s: %v (%s); want %v", logged, s.State, s.Verdict, want)
			}
		})
	}
}
