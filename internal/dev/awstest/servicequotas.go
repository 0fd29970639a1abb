package awstest

import (
	"maps"
	"slices"
)

type quotaList struct{ operation, service string }

type quotaLists map[quotaList]map[string]float64

// SetQuota sets an applied or a default value of a quota of the service "ecs" or "fargate".
func (s *Server) SetQuota(service, code string, value float64, applied bool) {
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
		s.quotas[list] = map[string]float64{}
	}
	s.quotas[list][code] = value
}

// listQuotas gives pages of two, as a short page may still have a token.
func (s *Server) listQuotas(r Request) any {
	in := input[struct{ ServiceCode, NextToken string }](r)
	values := s.quotas[quotaList{r.Operation, in.ServiceCode}]
	codes, next := page(slices.Sorted(maps.Keys(values)), in.NextToken, 0, 2)
	listed := []fields{}
	for _, code := range codes {
		listed = append(listed, fields{"ServiceCode": in.ServiceCode, "QuotaCode": code, "Value": values[code]})
	}
	return fields{"Quotas": listed, "NextToken": next}
}
