package s3

import (
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestPlaceOf(t *testing.T) {
	account, region := model.Target{Account: "111122223333"}, model.Target{Account: "111122223333", Region: "eusc-de-east-1"}
	days := func(month time.Month, first, end int) model.Span {
		return model.Span{From: time.Date(2027, month, first, 0, 0, 0, 0, time.UTC), To: time.Date(2027, month, end, 0, 0, 0, 0, time.UTC)}
	}
	const folder = "AWSLogs/o-abc1234567/111122223333/"
	for key, want := range map[string]place{
		"audit/":                                      {},
		folder:                                        {Target: account},
		folder + "CloudTrail-Digest/":                 {Target: account, foreign: true},
		"AWSLogs/aws-account-id=111122223333/":        {foreign: true},
		folder + "vpcflowlogs/":                       {Target: account, foreign: true},
		folder + "CloudTrail/eusc-de-east-1/":         {Target: region, atRegion: true},
		folder + "CloudTrail/eusc-de-east-1/2027/02/": {Target: region, days: days(2, 1, 29)},
		folder + "CloudTrail/eusc-de-east-1/2027/02/03/x.json.gz": {Target: region, days: days(2, 3, 4)},
	} {
		if got := placeOf(key); got != want {
			t.Errorf("%s: got %+v; want %+v", key, got, want)
		}
	}
}
