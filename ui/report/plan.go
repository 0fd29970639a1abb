package report

import (
	"io"
	"strconv"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// PlanText writes how long a job takes in an account and Region, and what it draws from each bucket.
// The Label of the options names the traffic that it runs on top of.
func PlanText(w io.Writer, target model.Target, plan model.Plan, o Options) error {
	p := &textPage{width: o.Width}
	p.paragraph(plan.Summary)
	p.fields([]field{{"Where", shortPlace(target)}, {"Traffic", o.Label}})
	p.table([]string{"Bucket", "Tokens", "Limit", "Spare", "Seconds"}, each(plan.Draws, func(d model.Draw) []string {
		took := "never"
		if d.Seconds.Known() {
			took = decimal(d.Seconds.Value, 2)
		}
		spare := decimal(d.Spare.Capacity, 1) + "/" + decimal(d.Spare.Refill, 2)
		return []string{string(d.Bucket.ID), strconv.Itoa(d.Tokens), d.Bucket.Limit.String(), spare, took}
	}))
	p.list(plan.Notes)
	return p.flush(w)
}

// PlanJSON writes a plan for scripts.
func PlanJSON(w io.Writer, target model.Target, plan model.Plan) error {
	type drawJSON struct {
		ID     quotas.ID `json:"id"`
		Tokens int       `json:"tokens"`
		limitJSON
		Spare   limitJSON `json:"spare"`
		Seconds *float64  `json:"seconds"`
	}
	return writeJSON(w, struct {
		Schema    int        `json:"schema"`
		Seconds   *float64   `json:"seconds"`
		LimitedBy *quotas.ID `json:"limited_by"`
		placeJSON
		Summary string     `json:"summary"`
		Buckets []drawJSON `json:"buckets"`
		Notes   []string   `json:"notes"`
	}{
		schema, known(plan.Seconds, 3), unlessZero(plan.LimitedBy), encodePlace(target), plan.Summary,
		each(plan.Draws, func(d model.Draw) drawJSON {
			spare := limitJSON{rounded(d.Spare.Capacity, 2), rounded(d.Spare.Refill, 3)}
			return drawJSON{d.Bucket.ID, d.Tokens, limitJSON(d.Bucket.Limit), spare, known(d.Seconds, 3)}
		}),
		list(plan.Notes),
	})
}
