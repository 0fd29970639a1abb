package engine

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// follow runs work beside a tail of some Regions. The function that work gets waits, and then gives the state of each Region.
func follow(t *testing.T, fake *awstest.Server, config aws.Config, work func(after func(time.Duration) string)) {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	config.HTTPClient, config.Follow = fake, true
	config, err := aws.SignIn(t.Context(), config)
	if err == nil {
		config, err = aws.FindRegions(t.Context(), config)
	}
	if err != nil {
		t.Fatal(err)
	}
	live, err := OpenLive(t.Context(), Request{Interest: &Interest{}}, LiveOptions{AWS: config, History: &History{}})
	if err != nil {
		t.Fatal(err)
	}
	defer live.Close()
	if err := live.Follow(t.Context(), func(context.Context) error {
		work(func(wait time.Duration) string {
			time.Sleep(wait)
			var states []string
			for _, b := range live.Traffic.Loop.Snapshot(live.Trailing(model.LiveWindow)).Boards {
				states = append(states, b.Target.Region+"="+b.State.String())
			}
			if live.Loading() {
				states = append(states, "loading")
			}
			return strings.Join(states, " ")
		})
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}

func TestATailOfAllRegionsTakesUpOneThatComesIntoUse(t *testing.T) {
	awstest.Simulate(t, func(t *testing.T) {
		fake := awstest.New()
		fake.Log(awstest.Record{Time: time.Now().Add(-2 * time.Hour), Action: "ListTasks", Region: "us-west-2"})
		fake.FailRegion("sa-east-1", awstest.Forbidden)
		fake.DisableRegion("af-south-1")
		var notices sync.Map
		config := aws.Config{Regions: []string{aws.AllRegions}, Notice: func(text string) { notices.Store(text, nil) }}
		follow(t, fake, config, func(after func(time.Duration) string) {
			if got := after(time.Minute); got != "us-west-2=idle" {
				t.Errorf("at first: %s", got)
			}
			fake.Log(awstest.Record{Time: time.Now(), Action: "DescribeTasks", Region: "eu-west-1", ErrorCode: "ThrottlingException", Delay: 7 * time.Minute})
			fake.FailRegion("ap-south-1", awstest.Forbidden)
			fake.FailRegion("eu-west-3", awstest.Unavailable)
			if got := after(11 * time.Minute); got != "eu-west-1=throttled us-west-2=idle" {
				t.Errorf("after a throttle elsewhere: %s", got)
			}
			if got := after(5 * time.Minute); !strings.Contains(got, "eu-west-3=unknown") {
				t.Errorf("after a Region has long failed: %s", got)
			}
		})
		for region, want := range map[string]int{"sa-east-1": 1, "af-south-1": 1, "ap-south-1": 2, "eu-north-1": 4} {
			if asked := slices.DeleteFunc(fake.Requests("*"), func(r awstest.Request) bool { return r.Region != region }); len(asked) != want {
				t.Errorf("%s had %d requests", region, len(asked))
			}
		}
		if _, told := notices.Load("ap-south-1 is now unchecked: denied by service control policy. headroom will not look there again."); !told {
			t.Error("nothing was said of the Region that came to be denied")
		}
	})
}

func TestAPlainTailAsksNoOtherRegion(t *testing.T) {
	awstest.Simulate(t, func(t *testing.T) {
		fake := awstest.New()
		follow(t, fake, aws.Config{}, func(after func(time.Duration) string) { after(11 * time.Minute) })
		if asked := fake.RegionsAsked(); !slices.Equal(asked, []string{awstest.Region}) {
			t.Errorf("it asked %v", asked)
		}
	})
}
