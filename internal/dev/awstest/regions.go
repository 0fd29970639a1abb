package awstest

import "slices"

// regionFault is what a Region answers to every request.
type regionFault struct {
	Fault
	evenSTS bool
}

// DisableRegion makes a Region one that the account has not enabled.
func (s *Server) DisableRegion(region string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.regions[region] = regionFault{UnknownKey, true}
}

// FailRegion makes every request to a Region fail, but for signing in. With Forbidden it is a Region that an organisation denies.
func (s *Server) FailRegion(region string, f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.regions[region] = regionFault{Fault: f}
}

// HealRegion undoes DisableRegion and FailRegion.
func (s *Server) HealRegion(region string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.regions, region)
}

// RegionsAsked returns the Regions that have had a request, in order of name.
func (s *Server) RegionsAsked() (regions []string) {
	for _, r := range s.Requests("*") {
		regions = append(regions, r.Region)
	}
	slices.Sort(regions)
	return slices.Compact(regions)
}
