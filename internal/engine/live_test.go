package engine

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestWhenNothingCanBeReadEachCauseIsGivenOnce(t *testing.T) {
	m := model.New(model.Options{})
	causes := map[string]string{"prod": "Sign in to prod.", "staging": "Sign in to staging."}
	for profile, cause := range causes {
		for _, region := range []string{"us-east-1", "eu-west-1"} {
			for name, shows := range map[string]model.Shows{"cloudtrail": model.ShowsCalls, "cloudwatch": model.ShowsTotals, "quotas": 0} {
				f := model.Feed{Name: name, Shows: shows, Profile: profile, Target: model.Target{Region: region}, Health: model.Stale, Detail: cause}
				if shows == 0 {
					f.Detail = "The catalogue's limits stand. " + cause
				}
				m.Add(model.Batch{Feed: f})
			}
		}
	}
	said := nothingRead(m.Snapshot(model.View{Now: time.Now()}), nil).Error()
	for _, cause := range causes {
		if strings.Count(said, cause) != 1 {
			t.Errorf("want %q once in:\n%s", cause, said)
		}
	}
}
