package decode

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/headroom/headroom/model"
)

func timesOf(target model.Target, seconds ...int64) *Times {
	x := new(Times)
	for _, second := range seconds {
		x.add(target, second)
	}
	return x
}

func TestExtentsAreByTargetAndDay(t *testing.T) {
	a, b := model.Target{Account: "a"}, model.Target{Account: "b"}
	x := timesOf(b, 5)
	for _, second := range []int64{secondsPerDay, 9, 3} {
		x.add(a, second)
	}
	want := []model.Batch{{Extents: []model.Extent{
		{Target: a, Span: spanOf(3, 9), Records: 2},
		{Target: a, Span: spanOf(secondsPerDay, secondsPerDay), Records: 1},
		{Target: b, Span: spanOf(5, 5), Records: 1},
	}}}
	if got := x.Batches(false); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := new(Times).Batches(true); got != nil {
		t.Errorf("no records give %+v", got)
	}
}

func TestACutOffFileDoubtsAsMuchTimeAsItIsOutOfOrder(t *testing.T) {
	for name, test := range map[string]struct {
		seconds []int64
		want    []model.Span
	}{
		"oldest first":        {[]int64{0, 20, 40, 60}, nil},
		"newest first":        {[]int64{60, 40, 20, 0}, nil},
		"a little late":       {[]int64{0, 25, 20, 60}, []model.Span{spanOf(55, 60)}},
		"newest first, early": {[]int64{60, 20, 25, 0}, []model.Span{spanOf(0, 5)}},
		"in no order":         {[]int64{60, 0, 60, 20}, []model.Span{spanOf(0, 60)}},
	} {
		var got []model.Span
		for _, b := range timesOf(model.Target{}, test.seconds...).Batches(true) {
			got = append(got, b.Gaps...)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestJoiningPartsEqualsReadingTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seconds := rapid.SliceOf(rapid.Int64Range(0, 3*secondsPerDay)).Draw(t, "seconds")
		cut := rapid.IntRange(0, len(seconds)).Draw(t, "cut")
		parts := timesOf(model.Target{}, seconds[:cut]...)
		parts.join(timesOf(model.Target{}, seconds[cut:]...))
		if got, want := parts.Batches(true), timesOf(model.Target{}, seconds...).Batches(true); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
