package aws

import (
	"context"
	"slices"

	"github.com/headroom/headroom/aws/internal/athena"
)

// FullScan is an Athena query that no date partition narrows. Its feed refuses to run it unless [Config.MayScan] allows.
type FullScan struct {
	Source Source
	// Reason says which table it is, and why all of it would be scanned.
	Reason string
}

// Refusal is the error to give if nobody allows it.
func (f FullScan) Refusal() error { return athena.ScanRefusal(f.Reason) }

// FullScans returns those that c's feeds would need leave for, so that the user can be asked before anything is read.
// It scans no table. One that cannot be looked at now is left to its feed.
func FullScans(ctx context.Context, c Config) (scans []FullScan, err error) {
	if c, err = SignIn(ctx, c); err != nil {
		return nil, err
	}
	c = c.withWindow()
	for _, src := range c.sources() {
		if src.Kind != Athena || slices.Contains(c.MayScan, src) {
			continue
		}
		if s := c.readersOf(ctx, src)[0]; unusable(s, src) == nil {
			if reason := athena.WhyFullScan(ctx, c.sideJob(src, s)); reason != "" {
				scans = append(scans, FullScan{src, reason})
			}
		}
	}
	return scans, ctx.Err()
}
