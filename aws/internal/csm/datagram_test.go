package csm

import (
	"fmt"
	"hash/maphash"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestADatagramWithAWrongClockCountsAtItsArrival(t *testing.T) {
	now := time.Date(2026, time.May, 4, 9, 0, 0, 0, time.UTC)
	const aheadAtAWS = time.Minute
	for name, tt := range map[string]struct {
		stamp           time.Time
		latency, waited time.Duration
		believed        bool
	}{
		"right":                     {now.Add(-40 * time.Millisecond), 30 * time.Millisecond, 0, true},
		"a slow request":            {now.Add(-20 * time.Second), 20 * time.Second, 0, true},
		"waited while suspended":    {now.Add(-20 * time.Second), 0, time.Minute, true},
		"half a minute behind":      {now.Add(-30 * time.Second), 0, 0, false},
		"half a minute ahead":       {now.Add(30 * time.Second), 0, 0, false},
		"a clock that was not set":  {time.UnixMilli(0), 0, 0, false},
		"a clock that is years off": {now.AddDate(80, 0, 0), 0, 0, false},
	} {
		text := fmt.Sprintf(`{"Type":"ApiCallAttempt","Service":"ECS","Api":"ListTasks","Timestamp": %d ,"AttemptLatency":%d,"HttpStatusCode":200}`,
			tt.stamp.UnixMilli(), tt.latency.Milliseconds())
		d, want := decoder{seed: maphash.MakeSeed()}, now
		if tt.believed {
			want = tt.stamp
		}
		got := d.decode([]byte(text), model.Span{From: now.Add(-tt.waited), To: now}, aheadAtAWS).Calls
		if len(got) != 1 || !got[0].Time.Equal(want.Add(aheadAtAWS)) {
			t.Errorf("%s: got %+v, want one at %v", name, got, want)
		}
	}
}

func TestOnlyCallsToAWSBelongToAnAccountAtAWS(t *testing.T) {
	a := accounts{own: []endpoint{{}}, signedIn: "mine"}
	for fqdn, want := range map[string]string{
		"":                                    "mine",
		"ecs.us-east-1.amazonaws.com":         "mine",
		"ECS.cn-north-1.amazonaws.com.cn:443": "mine",
		"ecs.us-east-1.api.aws":               "mine",
		"vpce-1.ecs.us-east-1.vpce.amazonaws.com": "mine",
		"127.0.0.1:4566":                "endpoint localhost:4566",
		"localhost.localstack.cloud":    "endpoint localhost.localstack.cloud",
		"ecs.amazonaws.com.example.org": "endpoint ecs.amazonaws.com.example.org",
	} {
		if got := a.of(fqdn); got != want {
			t.Errorf("%q: got %q, want %q", fqdn, got, want)
		}
	}
	named := map[string]bool{}
	for port := range 100 {
		named[a.of(fmt.Sprint("emulator:", port))] = true
	}
	if len(named) > mostEndpoints {
		t.Errorf("%d endpoints are shown", len(named))
	}
}
