package screen

import (
	"slices"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

func vCPUsOf(board *model.Board, id quotas.ID) model.VCPU {
	if id == quotas.FargateSpot {
		return board.SpotVCPU
	}
	return board.OnDemandVCPU
}

// vCPUsInUse is the number in use, of the quota if that is known, and the words after them. It is empty if the use is not known.
func vCPUsInUse(v model.VCPU, label string) draw.Line {
	if v.Quota.Known() {
		label = "of " + present.VCPUQuota(v).String() + " " + label
	}
	return labelled(present.VCPUsInUse(v), "", label)
}

// launchesLacking is present.LaunchesNotShown in a few words.
func launchesLacking(board *model.Board) draw.Line {
	switch {
	case present.EstimatedLaunches(board) > 0:
		return draw.Text(draw.Estimated, "Service launches are estimated")
	case !board.SeesLaunches:
		return muted("Service launches are not shown")
	}
	return nil
}

// fargateNotes go under the gauges when there is no room beside them. The most pressing comes first.
func fargateNotes(board *model.Board) (notes []draw.Line) {
	if slices.ContainsFunc(board.Buckets, func(b model.Bucket) bool { return b.Confirm }) {
		notes = append(notes, draw.Text(draw.Warning, "Confirm Fargate's limits"))
	}
	notes = append(notes, launchesLacking(board))
	for _, kind := range []struct {
		use   model.VCPU
		label string
	}{{board.OnDemandVCPU, "vCPUs used"}, {board.SpotVCPU, "Spot vCPUs used"}} {
		if note := vCPUsInUse(kind.use, kind.label); present.VCPUsInUse(kind.use).Tone == present.Warning {
			notes = slices.Insert(notes, 0, note)
		} else {
			notes = append(notes, note)
		}
	}
	return slices.DeleteFunc(notes, func(note draw.Line) bool { return note == nil })
}

func fargateFact(board *model.Board, b *model.Bucket) draw.Line {
	if !b.ID.CountsTasks() {
		return nil
	}
	return draw.Joined(" ", inked(present.VCPUs(vCPUsOf(board, b.ID))), inked(present.LaunchesNotShown(board)))
}
