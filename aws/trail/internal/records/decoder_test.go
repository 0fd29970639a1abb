package records

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/model"
)

func TestCallsGatherOnlySoLongWhileEmitIsOccupied(t *testing.T) {
	for occupied, want := range map[bool][]int{false: {batchSize, batchSize, 1}, true: {longestBatch, 1}} {
		var sizes []int
		d := NewDecoder("", func(b model.Batch) error {
			if len(b.Calls) > 0 {
				sizes = append(sizes, len(b.Calls))
			}
			return nil
		})
		d.Occupied = func() bool { return occupied }
		for range longestBatch + 1 {
			if err := d.Object(asWritten); err != nil {
				t.Fatal(err)
			}
		}
		if d.Finish(); !slices.Equal(sizes, want) {
			t.Errorf("occupied %t: batches of %d, want %d", occupied, sizes, want)
		}
	}
}

func TestAPanicLeavesNoHalfMadeCall(t *testing.T) {
	d := &Decoder{cache: new(cache)}
	if err := d.Object(ecsRecord("ListTasks", `"userIdentity":{"type":"Root"},"awsRegion":"r"`)); err != nil {
		t.Fatal(err)
	}
	d.names.slots = nil // so the next new name panics, which is the cluster's
	defer func() {
		if recovered := recover(); recovered == nil || len(d.batch.Calls) != 1 || d.batch.Input.Records != 1 {
			t.Errorf("after %v: %d calls of %d records", recovered, len(d.batch.Calls), d.batch.Input.Records)
		}
	}()
	_ = d.Object(ecsRecord("ListTasks", `"userIdentity":{"type":"Root"},"awsRegion":"r","requestParameters":{"cluster":"c"}`))
}
