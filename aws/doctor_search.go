package aws

import (
	"context"
	"slices"

	"github.com/headroom/headroom/aws/internal/cloudtrail"
	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/logs"
	"github.com/headroom/headroom/aws/internal/source"
)

// search is a way in which doctor finds sources that the user did not name.
type search struct {
	name string // of its check
	adds string // for the line that says that it is not allowed
	// run adds to what the earlier searches found, and sums that up.
	run func(Config, context.Context, *conn.Session, *discovery) (summary string, err error)
	// permit is the IAM statement that it takes, and finds are the kinds of source that doctor may then try.
	permit source.Statement
	finds  []Kind
}

// searches is the table from which doctor looks for sources, and from which the IAM policy allows that.
var searches = []search{{
	name: "trails", adds: "a search for your trail's log group and S3 bucket",
	run: Config.findTrails, permit: cloudtrail.PermitSearch(), finds: []Kind{Logs, S3},
}, {
	name: "log groups", adds: "a search for log groups that no trail names",
	run: Config.findLogGroups, permit: logs.PermitSearch(), finds: []Kind{Logs},
}}

// discovery is the sources that the searches found in an account and Region.
type discovery struct {
	sources []Source
	lacks   map[Source]string // what a source's trail is set to leave out
	guessed []Source          // those that only their names suggest
}

// discover runs the searches, and returns a check of each.
func (c Config) discover(ctx context.Context, s *conn.Session) (d discovery, checks []result) {
	d.lacks = map[Source]string{}
	for _, search := range searches {
		summary, err := search.run(c, ctx, s, &d)
		checks = append(checks, result{Check: checkOf(s, search.name, source.Finding{Detail: summary}, err).optional(err, search.adds)})
	}
	return d, checks
}

// probeFound probes a source with what the searches learned of it.
func (c Config) probeFound(ctx context.Context, s *conn.Session, src Source, d discovery) (source.Finding, error) {
	if p, ok := c.probed[s]; ok && src.Kind == CloudTrail {
		return p.found, p.err
	}
	j, turn := c.sideJob(src, s), slices.Index(d.guessed, src)
	if j.Guessed = turn >= 0; j.Guessed {
		if err := logs.AwaitTurn(ctx, turn); err != nil {
			return source.Finding{}, err
		}
	}
	found, err := probe(ctx, src, j)
	if lack := d.lacks[src]; lack != "" {
		found.Detail, found.Partial = lack, true
	}
	return found, err
}
