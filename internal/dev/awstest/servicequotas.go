package awstest

import (
	"maps"
	"slices"
)

type quotaList struct{ operation, service string }

type quotaLists map[quotaList]map[string]fields

// SetQuota sets an applied or a default value of a quota of the service "ecs" or "fargate".
func (s *Server) SetQuota(service, code string, value float64, applied bool) {
	s.setQuota(service, code, fields{"Value": value}, applied)
}

// SetRateQuota is SetQuota for a quota with a Period, such as 1 "MINUTE".
func (s *Server) SetRateQuota(service, code string, value float64, period int, unit string, applied bool) {
	s.setQuota(service, code, fields{"Value": value, "Period": fields{"PeriodValue": period, "PeriodUnit": unit}}, applied)
}

func (s *Server) setQuota(service, code string, quota fields, applied bool) {
	quota["ServiceCode"], quota["QuotaCode"] = service, code
	s.mu.Lock()
	defer s.mu.Unlock()
	list := quotaList{"ListAWSDefaultServiceQuotas", service}
	if applied {
		list.operation = "ListServiceQuotas"
	}
	if s.quotas == nil {
		s.quotas = quotaLists{}
	}
	if s.quotas[list] == nil {
		s.quotas[list] = map[string]fields{}
	}
	s.quotas[list][code] = quota
}

// listQuotas gives pages of two, as a short page may still have a token.
func (s *Server) listQuotas(r Request) any {
	in := input[struct{ ServiceCode, NextToken string }](r)
	values := s.quotas[quotaList{r.Operation, in.ServiceCode}]
	codes, next := page(slices.Sorted(maps.Keys(values)), in.NextToken, 0, 2)
	listed := []fields{}
	for _, code := range codes {
		listed = append(listed, values[code])
	}
	return fields{"Quotas": listed, "NextToken": next}
}
