package forecast_test

import (
	"testing"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/forecast"
)

func TestIncidentsOnABeat(t *testing.T) {
	const hour, day, none = 3600, 86400, 0
	nightly := []int64{day, 2*day + 20, 3*day + 40}
	var manyHours []int64
	for i := range int64(2000) {
		manyHours = append(manyHours, i*hour)
	}
	for name, tt := range map[string]struct {
		starts []int64
		read   span.Interval
		due    int64
	}{
		"nightly":                    {nightly, span.New(0, 4*day-300), 4*day + 60},
		"only twice":                 {nightly[1:], span.New(0, 4*day-300), none},
		"with another between":       {[]int64{day, 2 * day, 2*day + 7*hour, 3 * day}, span.New(0, 4*day-300), 4 * day},
		"one was missed":             {nightly, span.New(0, 5*day-300), none},
		"one fell in time not read":  {nightly, span.New(4*day+hour, 5*day-300), 5*day + 80},
		"too many fell in such time": {nightly, span.New(8*day+hour, 9*day-300), none},
		"at odd times":               {[]int64{0, 3 * hour, 11 * hour, 12 * hour, 30 * hour}, span.New(0, 31*hour), none},
		"hourly for months":          {manyHours, span.New(0, 2000*hour-300), 2000 * hour},
		"hourly until it was fixed":  {manyHours[:12], span.New(0, 13*hour-300), none},
		"minutes apart":              {[]int64{0, 400, 800}, span.New(0, 1000), none},
	} {
		r, ok := forecast.RecurrenceOf(tt.starts, []span.Interval{tt.read})
		if ok != (tt.due != none) || r.Due != tt.due {
			t.Errorf("%s: got %+v, %v; want one due at %d", name, r, ok, tt.due)
		}
	}
}
