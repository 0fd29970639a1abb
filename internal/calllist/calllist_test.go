package calllist

import (
	"maps"
	"testing"

	"github.com/headroom/headroom/model"
)

func TestParse(t *testing.T) {
	board := model.New(model.Options{}).IdleBoard(model.Target{})
	for text, want := range map[string]map[string]int{
		"": {}, "ECS:runtask=010": {"RunTask": 10}, "ec2:RunTask=1": nil,
		" listtasks = 2, ListTasks=3 StopTask=1,": {"ListTasks": 5, "StopTask": 1},
		"ListTasks": nil, "ListTasks=-1": nil, "ListTasks=1.5": nil, "ListTask=1": nil, "ListTasks=1 StopTask": nil,
	} {
		if got, err := Parse(text, &board); !maps.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
