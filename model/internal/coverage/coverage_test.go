package coverage

import (
	"fmt"
	"testing"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/quotas"
)

var (
	reads  = quotas.Bucket{ID: "service-read", Actions: []string{"DescribeServices", "ListServices"}}
	writes = quotas.Bucket{ID: "service-modify", Actions: []string{"UpdateService"}}
	window = span.New(1000, 2000)
)

func feed(shows Shows, from, to int64, actions ...string) Feed {
	f := Feed{Shows: shows, Proof: new(Proof), Current: true}
	f.Proof.Add(span.New(from, to), actions...)
	return f
}

func TestOnlyEvidenceCovers(t *testing.T) {
	failing, holed, promising := feed(Calls, 1000, 1900), feed(Calls, 1000, 2000), feed(Calls, 1000, 1500)
	failing.Current, promising.Watermark = false, 1900
	holed.Proof.Remove(span.New(1200, 1300), "ListServices")
	for name, c := range map[string]struct {
		feeds  []Feed
		bucket quotas.Bucket
		unseen string
	}{
		"no feed":                        {nil, reads, "[{1000 2000}]"},
		"a usual delay":                  {[]Feed{feed(Calls, 1000, 1900)}, reads, "[]"},
		"a feed that fails":              {[]Feed{failing}, reads, "[{1900 2000}]"},
		"a watermark with no read":       {[]Feed{promising}, reads, "[{1500 1900}]"},
		"a late start":                   {[]Feed{feed(Calls|NoLookBack, 1800, 2000)}, reads, "[{1000 1800}]"},
		"a late start, by choice":        {[]Feed{feed(Calls|OptIn, 1800, 2000)}, reads, "[]"},
		"some clients beside a trail":    {[]Feed{feed(Calls|OptIn, 1000, 2000), feed(Calls, 1500, 2000)}, reads, "[{1000 1500}]"},
		"one action of two":              {[]Feed{feed(Calls, 1000, 2000, "ListServices")}, reads, "[{1000 2000}]"},
		"an action from each feed":       {[]Feed{feed(Calls, 1000, 2000, "ListServices"), feed(Calls, 1100, 2000, "DescribeServices")}, reads, "[{1000 1100}]"},
		"a read taken back":              {[]Feed{holed}, reads, "[{1200 1300}]"},
		"only writes, for a read":        {[]Feed{feed(Calls|NoReads, 1000, 2000)}, reads, "[{1000 2000}]"},
		"only writes, for a write":       {[]Feed{feed(Calls|NoReads, 1000, 2000)}, writes, "[]"},
		"totals and events are no calls": {[]Feed{feed(Totals|Launches, 1000, 2000)}, writes, "[{1000 2000}]"},
	} {
		if got := fmt.Sprint(OfCalls(c.feeds, c.bucket, window).Unseen(window)); got != c.unseen {
			t.Errorf("%s: unseen %s, want %s", name, got, c.unseen)
		}
	}
}

func TestSavedDataCoversItsOwnTarget(t *testing.T) {
	a, b := call.Target{Account: "a", Region: "r"}, call.Target{Account: "b", Region: "r"}
	for name, c := range map[string]struct {
		fill    func(*Saved)
		covered string
	}{
		"a whole file":      {func(s *Saved) { s.Call(a, 1100, true, false); s.Call(a, 1499, true, false) }, "[{1100 1500}]"},
		"another account's": {func(s *Saved) { s.Whole(b, window, 9) }, "[]"},
		"a recording's calls": {func(s *Saved) {
			s.Call(a, 1100, false, false)
			s.Call(a, 1499, false, false)
		}, "[]"},
		"two runs": {func(s *Saved) {
			s.Note(a, "", Calls, span.New(1000, 1100))
			s.Note(a, "", Calls, span.New(1900, 2000))
		}, "[{1000 1100} {1900 2000}]"},
		"a gap that was read later": {func(s *Saved) {
			s.Note(a, "", Calls, window)
			s.Gap(a, "", Calls, span.New(1200, 1400))
			s.Note(a, "", Calls, span.New(1200, 1300))
		}, "[{1000 1300} {1400 2000}]"},
	} {
		var s Saved
		c.fill(&s)
		if got := fmt.Sprint(OfCalls(s.Of(a, nil).Finished(0), reads, window).Covered); got != c.covered {
			t.Errorf("%s: covered %s, want %s", name, got, c.covered)
		}
	}
}

func TestRiskOf(t *testing.T) {
	limit := quotas.Limit{Capacity: 100, Refill: 20}
	for name, c := range map[string]struct {
		tokens map[int64]int
		want   Risk
	}{
		"under the burst":               {map[int64]int{5: 99}, Safe},
		"the burst":                     {map[int64]int{5: 100}, BurstNotRuledOut},
		"across two minutes":            {map[int64]int{4: 60, 5: 60}, BurstNotRuledOut},
		"with a minute between":         {map[int64]int{3: 60, 5: 60}, Safe},
		"the burst and a minute's fill": {map[int64]int{5: 1300}, BurstNotRuledOut},
		"one more":                      {map[int64]int{5: 1301}, OverLimit},
		"a minute that is not in doubt": {map[int64]int{1: 1400, 5: 1}, Safe},
	} {
		if got := RiskOf(limit, map[int64]int{5: 1}, c.tokens); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestAnActionCanBeReadInItsBucketsGap(t *testing.T) {
	c := OfCalls([]Feed{feed(Calls, 1200, 2000, "ListServices"), feed(Calls, 1800, 2000)}, reads, window)
	c = c.Without(span.Of(span.New(1300, 1400), span.New(1850, 1900)))
	if got := fmt.Sprint(c.InPart); got != "map[ListServices:[{1200 1300} {1400 1800}]]" {
		t.Errorf("got %s", got)
	}
}
