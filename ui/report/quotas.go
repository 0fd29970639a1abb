package report

import (
	"io"
	"slices"
	"strings"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// QuotasText writes the limits of an account and Region.
func QuotasText(w io.Writer, target model.Target, buckets []quotas.Bucket, o Options) error {
	p := &textPage{width: o.Width}
	p.paragraph("ECS and Fargate token buckets in " + sentences(target.Account, target.Region))
	p.table([]string{"Bucket", "Burst", "Refill/s", "Origin", "Drawn on by"}, each(buckets, func(b quotas.Bucket) []string {
		from, users := string(b.Origin), strings.Join(b.Actions, ", ")
		if b.Confirm {
			from += "*"
		}
		if users == "" {
			users = sharedBy(b)
		}
		return []string{string(b.ID), decimal(b.Limit.Capacity, 3), decimal(b.Limit.Refill, 3), from, users}
	}))
	if slices.ContainsFunc(buckets, func(b quotas.Bucket) bool { return b.Confirm }) {
		p.paragraph("* AWS's pages disagree about this Region: confirm the limit with `headroom quotas --applied`.")
	}
	p.paragraph("AWS names no bucket for the other ECS actions. Reports count them as unmapped, and the config file can assign them.")
	return p.flush(w)
}

// QuotasJSON writes the limits of an account and Region for scripts.
func QuotasJSON(w io.Writer, target model.Target, buckets []quotas.Bucket) error {
	return writeJSON(w, struct {
		Schema int `json:"schema"`
		placeJSON
		Buckets []quotaJSON `json:"buckets"`
	}{schema, encodePlace(target), each(buckets, encodeQuota)})
}
