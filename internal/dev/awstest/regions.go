package awstest

import (
	"slices"
	"strings"
)

// regionFault is what a Region answers to every request.
type regionFault struct {
	Fault
	disabled bool
}

// DisableRegion makes a Region one that the account has not enabled.
func (s *Server) DisableRegion(region string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.regions[region] = regionFault{disabled: true}
}

// DisableOptInRegions leaves only the Regions that every account has.
func (s *Server) DisableOptInRegions() {
	for _, region := range strings.Fields(`af-south-1 ap-east-1 ap-east-2 ap-south-2 ap-southeast-3 ap-southeast-4 ap-southeast-5 ap-southeast-6
		ap-southeast-7 ca-west-1 eu-central-2 eu-south-1 eu-south-2 il-central-1 me-central-1 me-south-1 me-west-1 mx-central-1 sa-west-1`) {
		s.DisableRegion(region)
	}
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
