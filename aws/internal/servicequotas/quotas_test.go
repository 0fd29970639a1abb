package servicequotas_test

import (
	"maps"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func TestAppliedQuotasOverlayDefaultsAndAreRefreshed(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		for _, code := range []string{"L-1", "L-2", "L-3"} {
			w.SetQuota("ecs", code, 20, false)
		}
		w.SetQuota("ecs", "L-3", 40, true)
		w.SetQuota("fargate", quotas.OnDemandVCPUCode, 64, true)
		w.Fail("ListServiceQuotas", 1, awstest.Throttle)
		want := quotas.Values{
			"L-1": {Amount: 20}, "L-2": {Amount: 20}, "L-3": {Amount: 40, Applied: true},
			quotas.OnDemandVCPUCode: {Amount: 64, Applied: true},
		}
		if target, got, err := aws.Quotas(t.Context(), w.Config()); err != nil || target != sourcetest.Home || !maps.Equal(got, want) {
			t.Errorf("got %v for %v: %v", got, target, err)
		}
		w.Follow(w.Config("cloudwatch"))
		time.Sleep(time.Minute)
		w.SetQuota("fargate", quotas.OnDemandVCPUCode, 128, true)
		time.Sleep(15 * time.Minute)
		if got := w.Feed("quotas").Quotas; got[quotas.OnDemandVCPUCode].Amount != 128 || len(got) != len(want) {
			t.Errorf("after a refresh got %v", got)
		}
	})
}

func TestFailingQuotasAreOnlyADetail(t *testing.T) {
	for _, fault := range []awstest.Fault{awstest.Denial, awstest.Unavailable, awstest.Hang} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			start := time.Now()
			w.Fail("ListServiceQuotas", awstest.Always, fault)
			w.Fail("ListAWSDefaultServiceQuotas", awstest.Always, fault)
			w.MustRead(w.Config())
			w.Feed("quotas").WantStatus(t, model.Done, "AWS's default")
			if time.Since(start) > 8*time.Second {
				t.Errorf("%v took %v", fault, time.Since(start))
			}
			_, _, err := aws.Quotas(t.Context(), w.Config())
			sourcetest.WantError(t, err, "servicequotas:ListServiceQuotas")
		})
	}
}

func TestAServicesLaunchRateIsKeptPerMinute(t *testing.T) {
	const byDefault = 125
	for _, test := range []struct {
		value  float64
		period int
		unit   string
		want   float64
	}{
		{250, 0, "", 250}, {250, 1, "MINUTE", 250}, {250, 0, "MINUTE", 250}, {1000, 5, "MINUTE", 200}, {250, 60, "SECOND", 250},
		{10, 1, "SECOND", 600}, {6000, 1, "HOUR", 100}, {500, 1, "SECOND", 500}, {9000, 1, "MINUTE", 9000},
		{250, 1, "FORTNIGHT", byDefault}, {0, 1, "MINUTE", byDefault},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			codes := []string{quotas.FargateServiceRateCode, quotas.EC2ServiceRateCode}
			for _, code := range codes {
				w.SetQuota("ecs", code, byDefault, false)
				w.SetRateQuota("ecs", code, test.value, test.period, test.unit, true)
			}
			w.SetRateQuota("ecs", "L-1", 20, 1, "SECOND", true)
			_, got, err := aws.Quotas(t.Context(), w.Config())
			want := quotas.Value{Amount: test.want, Applied: test.want != byDefault}
			if err != nil || got[codes[0]] != want || got[codes[1]] != want || got["L-1"].Amount != 20 {
				t.Errorf("%+v: got %v, %v", test, got, err)
			}
		})
	}
}
