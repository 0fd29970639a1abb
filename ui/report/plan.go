package report

import (
	"io"
	"slices"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

// writePlan writes how long a job takes, and what it asks of each limit. The Label of the options names the traffic that it runs on top of.
func writePlan(p page.Page, planned Plan, o Options) {
	plan := planned.Plan
	p.Paragraph(sentences(plan.Summary, plan.Advice))
	p.Fields([]page.Field{field("Where", present.FullPlace(planned.Board)), field("Traffic", o.Label)})
	p.Table([]string{"Limit", "Needs", "Allows", "Spare", "Takes"}, lists.Map(plan.Draws, func(d model.Draw) []string {
		row := present.PlanRowOf(d)
		return []string{string(d.Bucket.ID), row.Needs.String(), row.Allows, row.Spare, row.Takes.String()}
	}))
	p.Note("Needs is what the job asks of the limit. Allows is the limit, for a bucket as burst/refill rate. Spare is what other traffic leaves of it.")
	p.List(plan.Notes)
}

type drawJSON struct {
	ID     quotas.ID `json:"id"`
	Name   string    `json:"name"`
	Tokens int       `json:"tokens"`
	limitJSON
	Spare      limitJSON `json:"spare"`
	Seconds    *float64  `json:"seconds"`
	MaxRunning *float64  `json:"max_running"`
}

func encodeDraw(d model.Draw) drawJSON {
	round := func(l quotas.Limit) limitJSON {
		return limitJSON{present.Round(l.Capacity, 2), present.Round(l.Refill, 3)}
	}
	limit := limitJSON(d.Bucket.Limit)
	if d.Other {
		limit = round(d.Bucket.Limit)
	}
	return drawJSON{d.Bucket.ID, d.Bucket.Name, d.Tokens, limit, round(d.Spare), known(d.Seconds, 3), known(d.AtOnce, 0)}
}

func planJSON(w io.Writer, planned Plan, _ Options) error {
	plan := planned.Plan
	buckets := slices.DeleteFunc(slices.Clone(plan.Draws), func(d model.Draw) bool { return d.Other })
	return writeJSON(w, struct {
		Schema    int        `json:"schema"`
		Fits      bool       `json:"fits"`
		Seconds   *float64   `json:"seconds"`
		LimitedBy *quotas.ID `json:"limited_by"`
		placeJSON
		Summary    string     `json:"summary"`
		Advice     *string    `json:"advice"`
		Burst      *float64   `json:"tasks_at_once"`
		Pace       *float64   `json:"tasks_per_second"`
		MaxRunning *float64   `json:"max_running"`
		Limits     []drawJSON `json:"limits"`
		Buckets    []drawJSON `json:"buckets"`
		Notes      []string   `json:"notes"`
	}{
		schema, plan.Seconds.Known(), known(plan.Seconds, 3), unlessZero(plan.LimitedBy), encodePlace(planned.Board.Target),
		plan.Summary, unlessZero(plan.Advice), known(plan.Burst, 0), known(plan.Pace, 3), known(plan.Wave, 0),
		lists.Map(plan.Draws, encodeDraw), lists.Map(buckets, encodeDraw), list(plan.Notes),
	})
}
