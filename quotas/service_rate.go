package quotas

import "slices"

// Service Quotas codes of the rate at which the service scheduler starts one service's tasks. [Values] has them per minute.
const (
	FargateServiceRateCode = "L-0314F8C9"
	EC2ServiceRateCode     = "L-D3FB61D9"
)

// AWS's published rates, per minute. The lower is Fargate's in the Regions with the lower launch limits.
const (
	FullServiceRate    = 500
	reducedServiceRate = 125
)

// ServiceRate is how many tasks the service scheduler starts for each service.
type ServiceRate struct {
	PerMinute float64
	Origin    Origin
	// Read says that it comes from Service Quotas, and not from AWS's documentation.
	Read bool
}

// ServiceRate returns the rate with that code. The Region may be empty when it is not known.
func (v Values) ServiceRate(code, region string) ServiceRate {
	switch read := v[code]; {
	case read.Amount > 0 && read.Applied:
		return ServiceRate{read.Amount, Applied, true}
	case read.Amount > 0:
		return ServiceRate{read.Amount, Default, true}
	case code == FargateServiceRateCode && region != "" && !slices.Contains(fullRateRegions, region):
		return ServiceRate{reducedServiceRate, Default, false}
	}
	return ServiceRate{FullServiceRate, Default, false}
}
