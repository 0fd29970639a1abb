package athenafeed

import (
	"context"

	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/times"
)

// WhyFullScan says why the feed's query would scan all of its table. It returns "" if it would not, or would not run at all.
func WhyFullScan(ctx context.Context, j link.Job, l *link.Link) string {
	t := newTable(j, l)
	in := t.scope(l.Session.Now())
	if times.Length(in.span) == 0 {
		return ""
	}
	columns, err := t.schema(ctx)
	if err != nil {
		return ""
	}
	if _, pruned, err := countingQuery(t.database, t.name, columns, in); pruned || err != nil {
		return ""
	}
	return t.whyUnpruned()
}

func (t *table) whyUnpruned() string {
	if t.undescribed != nil {
		return "Athena may scan and bill all of " + t.job.Name + ", whose partitions could not be learned (" + t.undescribed.Error() + ")"
	}
	return "Athena would scan and bill all of " + t.job.Name + ", which has no date partition that headroom knows"
}

// ScanRefusal is the error of a full scan that nobody allowed.
func ScanRefusal(reason string) error {
	return fault.Refusal("%s. The query was not run: pass --scan-all to allow it, or name a table that is partitioned by date", reason)
}
