package screen

import "github.com/headroom/headroom/model"

// blindSpot is something that the present feeds cannot show.
type blindSpot struct {
	what, remedy string
	launchPath   bool
}

// blindSpots goes by the feeds that answer. Saved data has none, and tells only by what it holds.
func blindSpots(s Scene) (spots []blindSpot) {
	var shown model.Shows
	reads := false
	for _, f := range s.FeedsOf(s.Board) {
		if f.Health != model.Denied {
			shown, reads = shown|f.Shows, reads || f.Shows&(model.ShowsCalls|model.NoReads|model.OptIn) == model.ShowsCalls
		}
	}
	live := len(s.Snapshot.Feeds) > 0
	for _, check := range []struct {
		blind bool
		blindSpot
	}{
		{live && shown&model.ShowsCalls == 0, blindSpot{"Bursts, throttles and callers are not shown.", "They need a source of calls, such as cloudtrail.", false}},
		{shown&model.ShowsCalls != 0 && !reads, blindSpot{"Not all Describe and List calls are shown.", "Add --source cloudtrail.", false}},
		{!s.Board.SeesLaunches, blindSpot{
			"Why tasks fail to start, how long they take and the scheduler's own events are not shown.",
			"They need ECS's events, from --source sqs:QUEUE_URL; `headroom setup` prints the template.", true,
		}},
		{live && shown&model.ShowsOtherServices == 0, blindSpot{
			"The calls and throttles of SSM, EC2, ECR and the other services on a launch's path are not shown.",
			"They need a source with those services' records, such as cloudtrail or a whole trail.", true,
		}},
	} {
		if check.blind && len(s.Snapshot.Boards) > 0 {
			spots = append(spots, check.blindSpot)
		}
	}
	return spots
}
