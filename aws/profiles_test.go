package aws_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// withKey returns the settings of a profile that has an access key.
func withKey(profile, key string) string {
	return fmt.Sprintf("[profile %s]\naws_access_key_id = %s\naws_secret_access_key = secret\n", profile, key)
}

const signedOut = "[profile other]\nlogin_session = arn:aws:iam::444455556666:user/ana\n"

func TestAProfileThatCannotSignInIsUnknownWhateverTheSource(t *testing.T) {
	ownRegion, named := "region = "+awstest.Region+"\n", []string{awstest.Region}
	for name, test := range map[string]struct {
		other   string
		regions []string
		want    model.State
	}{
		"working":                       {withKey("other", awstest.AccessKey) + ownRegion, nil, model.StateOK},
		"working, in a named Region":    {withKey("other", awstest.AccessKey), named, model.StateOK},
		"expired":                       {withKey("other", "EXPIRED") + ownRegion, nil, model.StateUnknown},
		"signed out":                    {signedOut + ownRegion, nil, model.StateUnknown},
		"signed out, in a named Region": {signedOut, named, model.StateUnknown},
		"signed out, with no Region":    {signedOut, nil, model.StateUnknown},
	} {
		for _, source := range []string{groupSource, bucketSource, queueSource, sourcetest.AthenaSource} {
			t.Run(name+"/"+source[:2], func(t *testing.T) {
				sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
					useConfig(t, withKey("prod", awstest.AccessKey)+ownRegion+test.other)
					t.Setenv("AWS_REGION", "")
					records := sourcetest.Minutely("", "ListTasks", 40, 0)
					deliver(w.Server, records)
					sourcetest.Stores[sourcetest.AthenaSource](w, records[10:])
					config := signIn(t.Context(), t, aws.Config{HTTPClient: w.Server, Profiles: []string{"prod", "other"}, Regions: test.regions}, 30*time.Minute, source)
					loop := loopFor(config)
					err := loop.Run(t.Context(), mustFeed(t.Context(), t, config)...)
					if s := loop.Snapshot(model.View{Window: config.Window}); s.State != test.want {
						t.Errorf("it is %s: %s %q", s.State, s.Verdict, s.Warnings)
					}
					if test.want == model.StateUnknown {
						sourcetest.WantError(t, err, "profile other")
					}
				})
			})
		}
	}
}

func TestATailTakesUpAProfileThatSignsInLate(t *testing.T) {
	for source, readsIt := range map[string]bool{groupSource: true, bucketSource: false} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			useConfig(t, withKey("prod", awstest.AccessKey)+signedOut)
			w.SetKey("OTHER", "444455556666")
			deliver(w.Server, sourcetest.Minutely("", "ListTasks", 40, 0))
			w.Deliver("AWSLogs/", time.Now(), awstest.Record{Time: sourcetest.Ago(5 * time.Minute), Service: "kms", Action: "Decrypt", Account: "444455556666"})
			ctx, stop := context.WithCancel(t.Context())
			config := signIn(ctx, t, aws.Config{HTTPClient: w.Server, Follow: true, Profiles: []string{"prod", "other"}}, 30*time.Minute, source)
			loop, feeds := loopFor(config), mustFeed(ctx, t, config)
			var running sync.WaitGroup
			running.Go(func() { _ = loop.Run(ctx, feeds...) }) // failures show in the snapshots
			defer running.Wait()
			defer stop()
			time.Sleep(time.Minute)
			if s := loop.Snapshot(model.View{Window: config.Window}); s.State != model.StateUnknown {
				t.Errorf("%s: at first it is %s", source, s.State)
			}

			if err := os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), []byte(withKey("prod", awstest.AccessKey)+withKey("other", "OTHER")), 0o600); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Minute)
			s := loop.Snapshot(model.View{Window: config.Window})
			reads := slices.ContainsFunc(s.Feeds, func(f model.Feed) bool { return f.Name == source && f.Profile == "other" })
			if s.State != model.StateOK || reads != readsIt {
				t.Errorf("%s: then it is %s, with %+v", source, s.State, s.Feeds)
			}
			if !slices.Contains(config.Targets(), model.Target{Account: "444455556666", Region: awstest.Region}) {
				t.Errorf("%s: its account is not among %v", source, config.Targets())
			}
		})
	}
}

// withRole returns the settings of a profile that assumes a role as the profile "user".
func withRole(profile string) string {
	return fmt.Sprintf("[profile %s]\nrole_arn = arn:aws:iam::%s:role/%[1]s\nsource_profile = user\n", profile, awstest.Account)
}

func TestARegionThatIsNotEnabledStopsNoOther(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		useConfig(t, withKey("user", awstest.AccessKey)+withRole("prod"))
		w.DisableRegion("af-south-1")
		w.Log(sourcetest.Calls(3, time.Minute, 0)...)
		c := w.Config("cloudtrail")
		c.Profiles, c.Regions = []string{"prod"}, []string{"af-south-1", awstest.Region}
		sourcetest.WantError(t, w.Once(c), "enable-region --region-name af-south-1")
		w.Feed("cloudtrail").WantCalls(t, 3)

		c.Regions = c.Regions[:1]
		_, err := aws.Feeds(t.Context(), c)
		sourcetest.WantError(t, err, "enable-region --region-name af-south-1")
	})
}
