package present

import (
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// PlanRow is what a job asks of one limit.
type PlanRow struct {
	Needs Number
	// Allows is the whole limit, and Spare what present traffic leaves of it: a bucket as 100/20, a rate as 50/s, a count as 4000.
	Allows, Spare string
	Takes         Text // a time, or "never"
}

// PlanRowOf rounds what is spare down.
func PlanRowOf(d model.Draw) PlanRow {
	limit := d.Bucket.Limit
	row := PlanRow{Count(d.Tokens), allowance(limit, limit), allowance(d.Spare, limit), say(Bad, "never")}
	if d.Seconds.Known() {
		row.Takes = say(Plain, Decimal(d.Seconds.Value, 2)+"s")
	}
	return row
}

// allowance writes some of a limit in the limit's own shape.
func allowance(some, of quotas.Limit) string {
	burst, refill := Decimal(roundDown(some.Capacity, 2), 2), Decimal(roundDown(some.Refill, 2), 2)
	switch {
	case of.Capacity == 0:
		return refill + "/s"
	case of.Refill == 0:
		return burst
	}
	return burst + "/" + refill
}
