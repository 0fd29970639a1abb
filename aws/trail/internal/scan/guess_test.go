package scan

import (
	"strings"
	"testing"
)

func TestAGuessIsOneRecordUnlessThatIsFarShorterThanAnyBefore(t *testing.T) {
	short := record(1)
	for _, test := range []struct {
		before []int
		want   string
	}{
		{[]int{len(short)}, short},
		{[]int{len(short) + 10}, short},
		{[]int{2 * len(short)}, short + "," + short},
		{[]int{2 * len(short), len(short), 2 * len(short)}, short},
		{[]int{100 * len(short)}, ""},
	} {
		var like likeness
		for _, length := range test.before {
			like.note(`{"eventVersion"`, length)
		}
		if got := like.guess(strings.Repeat(short+",", 3), true); got != test.want {
			t.Errorf("after records of %d bytes: got %q", test.before, got)
		}
	}
}

func TestShortRecordsAfterALongOneAreAllFound(t *testing.T) {
	long := strings.Replace(record(0), `"eventID"`, `"userAgent":"`+strings.Repeat("a", 200)+`","eventID"`, 1)
	if got := scanText(`{"Records":[` + long + `,%1,%2,%3,%1]}`); got.ids != "01231" || got.Malformed != 0 {
		t.Errorf("got %+v", got)
	}
}
