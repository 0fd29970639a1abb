package report

import (
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// The fields of the JSON report. Scripts depend on them: add freely, but never rename or remove one.
// A pointer is a value that can be null.

type reportJSON struct {
	Schema            int              `json:"schema"`
	From              *string          `json:"from"`
	To                *string          `json:"to"`
	HorizonSeconds    float64          `json:"horizon_seconds"`
	State             string           `json:"state"`
	Verdict           string           `json:"verdict"`
	Input             inputJSON        `json:"input"`
	Targets           []targetJSON     `json:"targets"`
	Buckets           []bucketJSON     `json:"buckets"`
	Incidents         []incidentJSON   `json:"incidents"`
	OtherLimits       []otherLimitJSON `json:"other_limits"`
	UnmappedActions   map[string]int   `json:"unmapped_actions"`
	UnmappedThrottled map[string]int   `json:"unmapped_throttled"`
	Feeds             []feedJSON       `json:"feeds"`
	Warnings          []string         `json:"warnings"`
}

type inputJSON struct {
	Records    int `json:"records"`
	Duplicates int `json:"duplicates"`
	Malformed  int `json:"malformed"`
	TooLate    int `json:"too_late"`
}

type placeJSON struct {
	Account *string `json:"account"`
	Region  *string `json:"region"`
}

type spanJSON struct {
	From *string `json:"from"`
	To   *string `json:"to"`
}

type targetJSON struct {
	placeJSON
	Profile       *string    `json:"profile"`
	State         string     `json:"state"`
	Verdict       string     `json:"verdict"`
	CompleteUntil *string    `json:"complete_until"`
	Gaps          []spanJSON `json:"gaps"`
	SeesLaunches  bool       `json:"sees_scheduler_launches"`
	Coverage      *float64   `json:"coverage"`
	OnDemandVCPU  vcpuJSON   `json:"on_demand_vcpu"`
	SpotVCPU      vcpuJSON   `json:"spot_vcpu"`
}

type vcpuJSON struct {
	InUse *float64 `json:"in_use"`
	Quota *float64 `json:"quota"`
}

type limitJSON struct {
	Capacity float64 `json:"capacity"`
	Refill   float64 `json:"refill_per_second"`
}

type quotaJSON struct {
	ID   quotas.ID `json:"id"`
	Name string    `json:"name"`
	limitJSON
	Origin  quotas.Origin `json:"origin"`
	Confirm bool          `json:"confirm"`
	Actions []string      `json:"actions"`
}

type bucketJSON struct {
	placeJSON
	quotaJSON
	State             string       `json:"state"`
	Note              *string      `json:"note"`
	Demand            int          `json:"demand"`
	DemandBasis       *string      `json:"demand_basis"`
	ThrottledObserved *float64     `json:"throttled_observed"`
	ThrottledModelled *float64     `json:"throttled_modelled"`
	ThrottledInferred int          `json:"throttled_inferred"`
	LastThrottle      *string      `json:"last_throttle"`
	LowestTokens      *float64     `json:"lowest_tokens"`
	Tokens            *levelJSON   `json:"tokens"`
	Peak              *float64     `json:"peak_per_second"`
	Mean              *float64     `json:"mean_per_second"`
	Trend             *float64     `json:"trend_per_minute"`
	Headroom          *float64     `json:"headroom"`
	Fit               model.Fit    `json:"fit"`
	FitNote           *string      `json:"fit_note"`
	FittedLimit       *limitJSON   `json:"fitted_limit"`
	Callers           []callerJSON `json:"callers"`
	Forecast          forecastJSON `json:"forecast"`
}

type levelJSON struct {
	Estimate float64 `json:"estimate"`
	Min      float64 `json:"min"`
	Max      float64 `json:"max"`
	Basis    *string `json:"basis"`
}

type partJSON struct {
	Name      string `json:"name"`
	Admitted  int    `json:"admitted"`
	Throttled *int   `json:"throttled"`
}

type callerJSON struct {
	partJSON
	Share         float64    `json:"share"`
	PeriodSeconds *float64   `json:"period_seconds"`
	Pattern       *string    `json:"pattern"`
	SessionCount  int        `json:"session_count"`
	Actions       []partJSON `json:"actions"`
	Sessions      []partJSON `json:"sessions"`
	Clusters      []partJSON `json:"clusters"`
}

type forecastJSON struct {
	Known      bool     `json:"known"`
	ThrottleAt *string  `json:"throttle_at"`
	Earliest   *string  `json:"earliest"`
	Latest     *string  `json:"latest"`
	Chance     *float64 `json:"chance"`
	Reason     *string  `json:"reason"`
}

type incidentJSON struct {
	placeJSON
	Bucket       quotas.ID      `json:"bucket"`
	Start        *string        `json:"start"`
	End          *string        `json:"end"`
	Throttled    int            `json:"throttled"`
	Modelled     bool           `json:"modelled"`
	Pattern      *model.Pattern `json:"pattern"`
	Summary      string         `json:"summary"`
	Culprit      *string        `json:"culprit"`
	CulpritShare *float64       `json:"culprit_share"`
	Victims      []string       `json:"victims"`
	VictimCalls  map[string]int `json:"victim_calls"`
	Fix          *string        `json:"fix"`
	Alternatives []string       `json:"alternatives"`
	NeedsQuota   bool           `json:"needs_quota"`
	WantedLimit  *limitJSON     `json:"wanted_limit"`
	Peak         *float64       `json:"peak_per_second"`
	Sustained    *float64       `json:"sustained_per_second"`
	RequestIDs   []string       `json:"request_ids"`
}

type otherLimitJSON struct {
	Kind   model.OtherLimit `json:"kind"`
	Count  int              `json:"count"`
	Advice string           `json:"advice"`
}

type feedJSON struct {
	Source string `json:"source"`
	placeJSON
	Health     string   `json:"health"`
	LagSeconds *float64 `json:"lag_seconds"`
	Detail     *string  `json:"detail"`
}
