package present

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestAnAccountHadNoThrottlesOnlyIfEveryBucketSaysSo(t *testing.T) {
	for _, c := range []struct {
		first, second model.Figure
		want          string
	}{{observed(0), observed(0), "0"}, {observed(0), model.Figure{}, "?"}, {observed(3), model.Figure{}, "3"}} {
		if got := BoardThrottled(&model.Board{Buckets: []model.Bucket{{Observed: c.first}, {Observed: c.second}}}).String(); got != c.want {
			t.Errorf("%v and %v make %s", c.first, c.second, got)
		}
	}
}
