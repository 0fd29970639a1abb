package screen

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestACulpritThatIsStillAtItLeadsALargerOneThatIsDone(t *testing.T) {
	board := &model.Board{Incidents: []model.Incident{
		{Culprit: "done", CulpritShare: 1, Throttled: 900}, {Culprit: "at it", CulpritShare: 1, Throttled: 9, Ongoing: true},
	}}
	if first := callersOf(board)[0].name; first != "at it" {
		t.Errorf("%q leads", first)
	}
}
