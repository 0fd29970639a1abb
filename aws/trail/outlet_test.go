package trail

import (
	"errors"
	"slices"
	"testing"

	"github.com/headroom/headroom/model"
)

func TestProgressNeitherWaitsForEmitNorOverlapsIt(t *testing.T) {
	var reports []int64
	var out *outlet
	out = newOutlet(t.Context(), func(model.Batch) error {
		out.advance(10)
		return nil
	}, func(done int64) { reports = append(reports, done) })
	for range 2 {
		if err := out.send(model.Batch{}); err != nil {
			t.Fatal(err)
		}
		out.advance(5)
	}
	if err := errors.Join(out.send(model.Batch{}), out.close()); err != nil || !slices.Equal(reports, []int64{15, 30, 40}) {
		t.Errorf("got %d, %v", reports, err)
	}
}
