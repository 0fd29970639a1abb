package report

import (
	"io"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/present"
)

// The fields of a trend in JSON. Scripts depend on them: add freely, but never rename or remove one.

type trendReportJSON struct {
	Schema   int            `json:"schema"`
	From     *string        `json:"from"`
	To       *string        `json:"to"`
	Split    *string        `json:"split"`
	Sampled  bool           `json:"sampled"`
	Outlook  trend.Outlook  `json:"outlook"`
	Verdict  string         `json:"verdict"`
	Input    inputJSON      `json:"input"`
	Rows     []trendRowJSON `json:"rows"`
	Warnings []string       `json:"warnings"`
}

type trendRowJSON struct {
	placeJSON
	AccountName *string   `json:"account_name"`
	Bucket      quotas.ID `json:"bucket"`
	limitJSON
	Outlook        trend.Outlook     `json:"outlook"`
	Summary        string            `json:"summary"`
	HeadroomNow    *float64          `json:"headroom_now"`
	HeadroomBefore *float64          `json:"headroom_before"`
	FullAt         *string           `json:"full_at"`
	Earliest       *string           `json:"earliest"`
	Latest         *string           `json:"latest"`
	GrowingCaller  *string           `json:"growing_caller"`
	Now            periodJSON        `json:"now"`
	Before         periodJSON        `json:"before"`
	Callers        []trendCallerJSON `json:"callers"`
	Days           []dayJSON         `json:"days"`
}

type periodJSON struct {
	spanJSON
	PerDay    *float64 `json:"demand_per_day"`
	Throttled *float64 `json:"throttled"`
}

type trendCallerJSON struct {
	Name   string   `json:"name"`
	Now    *useJSON `json:"now"`
	Before *useJSON `json:"before"`
}

type useJSON struct {
	PerDay    float64 `json:"demand_per_day"`
	Throttled *int    `json:"throttled"`
	Load      float64 `json:"load"`
}

type dayJSON struct {
	Date        string        `json:"date"`
	Headroom    *float64      `json:"headroom"`
	Demand      *float64      `json:"demand"`
	DemandBasis *string       `json:"demand_basis"`
	Throttled   *float64      `json:"throttled"`
	Read        float64       `json:"read"`
	LeftOut     *trend.Reason `json:"left_out"`
}

// readDecimals keeps a single second of a day from rounding to nothing.
const readDecimals = 5

// trendJSON writes a trend for scripts. What is not known is null, and no list is.
func trendJSON(w io.Writer, r *trend.Report, _ Options) error {
	return writeJSON(w, trendReportJSON{
		Schema: schema, From: instant(r.Span.From), To: instant(r.Span.To), Split: instant(r.Split), Sampled: r.Sampled,
		Outlook: r.Outlook, Verdict: r.Verdict, Input: inputJSON(r.Input), Rows: lists.Map(r.Rows, encodeTrendRow), Warnings: list(r.Warnings),
	})
}

func encodeTrendRow(row trend.Row) trendRowJSON {
	period := func(p trend.Period) periodJSON {
		return periodJSON{encodeSpan(p.Span), known(p.PerDay, 0), known(p.Throttled, 0)}
	}
	use := func(p trend.Period, u trend.Use) *useJSON {
		if !p.PerDay.Known() {
			return nil
		}
		out := &useJSON{PerDay: present.Round(u.PerDay, 1), Load: present.Round(u.Load, 3)}
		if p.Throttled.Known() {
			out.Throttled = &u.Throttled
		}
		return out
	}
	return trendRowJSON{
		placeJSON: encodePlace(row.Target), AccountName: unlessZero(row.Name), Bucket: row.Bucket.ID, limitJSON: limitJSON(row.Bucket.Limit),
		Outlook: row.Outlook, Summary: row.Summary, HeadroomNow: exactly(row.Now.Headroom, present.ExactHeadroom), HeadroomBefore: exactly(row.Before.Headroom, present.ExactHeadroom),
		FullAt: instant(row.FullAt.At), Earliest: instant(row.FullAt.Earliest), Latest: instant(row.FullAt.Latest),
		GrowingCaller: unlessZero(row.GrowingCaller), Now: period(row.Now), Before: period(row.Before),
		Callers: lists.Map(row.Callers, func(c trend.Caller) trendCallerJSON {
			return trendCallerJSON{c.Name, use(row.Now, c.Now), use(row.Before, c.Before)}
		}),
		Days: lists.Map(row.Days, func(d trend.Day) dayJSON {
			return dayJSON{
				d.Date.Format(time.DateOnly), exactly(d.Headroom, present.ExactHeadroom), known(d.Demand, 0), basis(d.Demand.Basis), known(d.Throttled, 0),
				present.Round(d.Read, readDecimals), unlessZero(d.LeftOut),
			}
		}),
	}
}
