package awstest

// SelectEvents gives the trail an event selector for "ReadOnly", "WriteOnly" or "All" management events.
// It changes only what the trail is said to log.
func (s *Server) SelectEvents(readWriteType string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readWriteType = readWriteType
}

func (s *Server) describeTrailSettings(r Request) any {
	answer := s.describeTrails(r)
	answer.(fields)["trailList"].([]fields)[0]["HasCustomEventSelectors"] = s.readWriteType != ""
	return answer
}

func (s *Server) getEventSelectors(Request) any {
	return fields{"EventSelectors": []fields{{"ReadWriteType": s.readWriteType, "IncludeManagementEvents": true}}}
}
