package aws

import (
	"context"

	"github.com/headroom/headroom/aws/internal/servicequotas"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Quotas asks Service Quotas for the limits of the first profile and Region.
func Quotas(ctx context.Context, c Config) (model.Target, quotas.Values, error) {
	c, err := SignIn(ctx, c)
	if err != nil {
		return model.Target{}, nil, err
	}
	s := c.sessions[0]
	if err := unusable(s, Source{Kind: CloudTrail}); err != nil {
		return s.Target(), nil, err
	}
	values := quotas.Values{}
	return s.Target(), values, servicequotas.List(ctx, s, values)
}
