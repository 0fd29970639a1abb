package screen

import (
	"slices"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

func vCPUOf(board *model.Board, id quotas.ID) model.VCPU {
	if id == quotas.FargateSpot {
		return board.SpotVCPU
	}
	return board.OnDemandVCPU
}

// vCPUs is the number in use against the quota, if that is known.
func vCPUs(v model.VCPU) draw.Line {
	l := figure(v.InUse, "")
	if !v.Quota.Known() {
		return l
	}
	if v.InUse.Known() && v.InUse.Value >= 0.9*v.Quota.Value {
		l[0].Ink = draw.Warning | draw.Bold
	}
	return l.Add(draw.Muted, "/"+chart.Number(v.Quota.Value))
}

func runTaskOnly(board *model.Board) draw.Line {
	if board.SeesLaunches {
		return nil
	}
	for _, b := range board.Buckets {
		if b.EstimatedLaunches > 0 {
			return draw.Text(draw.Estimated, "upper bound")
		}
	}
	return draw.Text(draw.Muted, "RunTask only")
}

func toConfirm(b model.Bucket) draw.Line {
	if !b.Confirm {
		return nil
	}
	return draw.Text(draw.Warning, "confirm "+b.Limit.String())
}

// fargateSummary goes under the gauges when there is no room beside them.
func fargateSummary(board *model.Board, brief bool) draw.Line {
	var confirm, inUse draw.Line
	if i := slices.IndexFunc(board.Buckets, func(b model.Bucket) bool { return b.Confirm }); i >= 0 {
		confirm = toConfirm(board.Buckets[i])
	}
	onDemand, spot := board.OnDemandVCPU, board.SpotVCPU
	switch {
	case !onDemand.InUse.Known() && !spot.InUse.Known():
		inUse = draw.Text(draw.Muted, "vCPUs ?")
	case brief:
		inUse = draw.Concat(draw.Text(draw.Muted, "vCPUs "), vCPUs(onDemand), draw.Text(draw.Muted, ", Spot "), figure(spot.InUse, ""))
	default:
		inUse = draw.Concat(draw.Text(draw.Muted, "vCPUs in use "), vCPUs(onDemand), draw.Text(draw.Muted, ", Spot "), vCPUs(spot))
	}
	return draw.Concat(draw.Text(draw.Muted, "Fargate: "), draw.Joined(" · ", runTaskOnly(board), confirm, inUse))
}

func fargateFact(board *model.Board, b *model.Bucket) draw.Line {
	if !b.ID.CountsTasks() {
		return nil
	}
	inUse := vCPUs(vCPUOf(board, b.ID)).Add(draw.Muted, " vCPUs in use")
	if b.EstimatedLaunches > 0 {
		return inUse.Add(draw.Muted, ". Up to "+count(b.EstimatedLaunches)+" of the launches are counted from network interfaces: an upper bound, from an undocumented field")
	}
	if board.SeesLaunches {
		return inUse
	}
	return inUse.Add(draw.Muted, ". RunTask only: no feed shows the service scheduler's launches")
}
