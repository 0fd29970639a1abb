package aws

import (
	"context"
	"slices"

	"github.com/headroom/headroom/aws/internal/athenafeed"
	"github.com/headroom/headroom/aws/internal/link"
)

// FullScan is an Athena query that no date partition narrows. Its feed refuses to run it unless [Config.MayScan] allows.
type FullScan struct {
	Source Source
	// Reason says which table it is, and why all of it would be scanned.
	Reason string
}

// Refusal is the error to give if nobody allows it.
func (f FullScan) Refusal() error { return athenafeed.ScanRefusal(f.Reason) }

// FullScans returns those that c's feeds would need leave for, so that the user can be asked before anything is read.
// It scans no table. One that cannot be looked at now is left to its feed.
func FullScans(ctx context.Context, c Config) (scans []FullScan, err error) {
	if c, err = SignIn(ctx, c); err != nil {
		return nil, err
	}
	c = c.withDefaults()
	for _, source := range c.Sources {
		if source.Kind != Athena || slices.Contains(c.MayScan, source) {
			continue
		}
		if s := c.readersOf(ctx, source)[0]; unusable(s, source) == nil {
			if reason := athenafeed.WhyFullScan(ctx, c.job(source), link.Quiet(s, link.ProbeTimeout)); reason != "" {
				scans = append(scans, FullScan{source, reason})
			}
		}
	}
	return scans, ctx.Err()
}
