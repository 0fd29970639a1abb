package servicequotas

import (
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas/types"

	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/quotas"
)

// fastestServiceRate is past belief, in tasks a minute, for a rate that AWS says cannot be raised.
const fastestServiceRate = 10 * quotas.FullServiceRate

var periodUnits = map[types.PeriodUnit]time.Duration{
	types.PeriodUnitMicrosecond: time.Microsecond, types.PeriodUnitMillisecond: time.Millisecond, types.PeriodUnitSecond: time.Second,
	types.PeriodUnitMinute: time.Minute, types.PeriodUnitHour: time.Hour, types.PeriodUnitDay: times.Day, types.PeriodUnitWeek: 7 * times.Day,
}

// amountOf returns a quota's figure in the unit that [quotas.Values] has it in, or false if it has none that can be understood.
func amountOf(q types.ServiceQuota) (float64, bool) {
	if q.Value == nil {
		return 0, false
	}
	if code := sdk.ToString(q.QuotaCode); code == quotas.FargateServiceRateCode || code == quotas.EC2ServiceRateCode {
		return perMinute(*q.Value, q.Period)
	}
	return *q.Value, true
}

// perMinute converts a service's launch rate. AWS documents it per minute, but not what Period it gives. So it is
// taken as that if there is none, or if the Period would make it too fast to believe, as 500 a second is.
func perMinute(amount float64, period *types.QuotaPeriod) (float64, bool) {
	if period == nil || period.PeriodUnit == "" {
		return amount, amount > 0
	}
	unit, known := periodUnits[period.PeriodUnit]
	if !known {
		return 0, false
	}
	rate := amount * time.Minute.Seconds() / (unit.Seconds() * float64(max(1, sdk.ToInt32(period.PeriodValue))))
	if rate > fastestServiceRate {
		rate = min(rate, amount)
	}
	return rate, rate > 0
}
