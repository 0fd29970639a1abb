package record

import (
	"testing"
)

func TestASourceWithNoDomainNamesTheSameService(t *testing.T) {
	for source, want := range map[string]string{"ecs": "", "ECS": "", "ssm": "ssm", "ecs.application-autoscaling": "ecs.application-autoscaling"} {
		short := Invocation{EventSource: source, EventName: "GetParameters"}
		long := Invocation{EventSource: source + Domain, EventName: "GetParameters"}
		if got := short.Operation(); got.Service != want || got.Matters != long.Operation().Matters {
			t.Errorf("%s: got %+v", source, got)
		}
	}
}
