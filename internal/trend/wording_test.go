package trend

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestASentenceRoundsHeadroomDownAsTheTablesDo(t *testing.T) {
	if got := times(model.Figure{Value: 12.6, Basis: model.Observed}); got != "12x" {
		t.Errorf("got %s", got)
	}
}
