package screen

import "github.com/headroom/headroom/model"

// blindSpot is something that the present sources cannot show.
type blindSpot struct {
	what, remedy string
	launchPath   bool
}

// blindSpots goes by the sources that answer. Saved data has none, and tells only by what it holds.
func blindSpots(s Scene) (spots []blindSpot) {
	var shown model.Shows
	reads := false
	for _, f := range s.SourcesOf(s.Board) {
		if f.Health != model.Denied {
			shown, reads = shown|f.Shows, reads || f.Shows&(model.ShowsCalls|model.NoReads|model.OptIn) == model.ShowsCalls
		}
	}
	live := len(s.Snapshot.Feeds) > 0
	for _, check := range []struct {
		blind bool
		blindSpot
	}{
		{live && shown&model.ShowsCalls == 0, blindSpot{
			"Bursts, throttled calls and callers are not shown.", "To add them, read the calls themselves, as with --source cloudtrail.", false,
		}},
		{shown&model.ShowsCalls != 0 && !reads, blindSpot{"Some Describe and List calls are not shown.", "To add them, use --source cloudtrail.", false}},
		{!s.Board.SeesLaunches, blindSpot{
			"Launches by services, start times and the reasons why tasks fail to start are not shown.",
			"To add them, send ECS's events to a queue (`headroom setup` prints a template) and use --source sqs:QUEUE_URL.", true,
		}},
		{live && shown&model.ShowsOtherServices == 0, blindSpot{
			"Calls to SSM, EC2, ECR and the other services that a launch needs are not shown.",
			"To add them, use a source that has their records, such as cloudtrail or a whole trail.", true,
		}},
	} {
		if check.blind && len(s.Snapshot.Boards) > 0 {
			spots = append(spots, check.blindSpot)
		}
	}
	return spots
}
