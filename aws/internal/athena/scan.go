package athena

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
)

// WhyFullScan says why the job's query would scan all of its table. It returns "" if it would not, or would not run at all.
func WhyFullScan(ctx context.Context, j source.Job) string {
	t := newAthenaTable(j, conn.Quick(j.Session))
	in := scopeOf(j, j.Session.Now())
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

func (t *athenaTable) whyUnpruned() string {
	if t.undescribed != nil {
		return "Athena may scan and bill all of " + t.fullName() + ", because headroom could not list its partitions. " +
			strings.TrimSuffix(fault.Sentence(t.undescribed.Error()), ".")
	}
	return "Athena would scan and bill all of " + t.fullName() + ", because it has no date partition that headroom recognises"
}

// ScanRefusal is the error of a full scan that nobody allowed.
func ScanRefusal(reason string) error {
	return fault.Refusal("%s. The query was not run. Pass --scan-all to allow it, or name a table that is partitioned by date", reason)
}

// query runs the counting query. Without the table's metadata only a refusal, which is free, shows that a partition is injected.
func (t *athenaTable) query(ctx context.Context, columns schema, in scope) (id string, scanned int64, err error) {
	for {
		sql, pruned, err := countingQuery(t.database, t.name, columns, in)
		if err != nil {
			return "", 0, err
		}
		switch {
		case pruned:
		case t.options.MayScan:
			t.notify("Athena scans all of %s, because no partition narrows the query. Ctrl+C stops a running query.", t.fullName())
		default:
			return "", 0, ScanRefusal(t.whyUnpruned())
		}
		if id, scanned, err = t.run(ctx, sql); err == nil {
			return id, scanned, nil
		}
		var named []string
		if f, ok := errors.AsType[*fault.Fault](err); ok && f.Code == queryFailed {
			named = needsValues.FindStringSubmatch(f.Cause.Error())
		}
		if named == nil || columns[strings.ToLower(named[1])].injected {
			return "", 0, err
		}
		c := columns[strings.ToLower(named[1])]
		c.partition, c.doubtful, c.injected = true, false, true
		columns[strings.ToLower(named[1])] = c
	}
}

// needsValues finds the column that Athena names when a query lacks the values of an injected partition.
var needsValues = regexp.MustCompile(`(?i)CONSTRAINT_VIOLATION.*?injected (?:projected )?partition column:? ['"]?(\w+)`)
