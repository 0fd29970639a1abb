package screen

import "github.com/headroom/headroom/model"

func lostLaunches(board *model.Board) (n int) {
	for _, g := range board.Launches {
		n += g.Failed + g.Refused
	}
	return n
}

func otherServiceThrottles(board *model.Board) (n int) {
	for _, u := range board.OtherServices {
		n += u.Throttled
	}
	return n
}
