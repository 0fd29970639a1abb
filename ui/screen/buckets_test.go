package screen

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestHeadroomUnderOneIsNeverRoundedUpToIt(t *testing.T) {
	for value, want := range map[float64]string{0.999: "0.99×", 0.29: "0.29×", 1: "1×", 2.26: "2.3×"} {
		if got := headroomText(seen(value)).String(); got != want {
			t.Errorf("%v is %s, want %s", value, got, want)
		}
	}
}

func TestWithoutErrorCodesTheThrottlesAreTheMirrors(t *testing.T) {
	if got := throttled(&model.Bucket{Modelled: seen(40)}).String(); got != "~40" {
		t.Errorf("got %s", got)
	}
}
