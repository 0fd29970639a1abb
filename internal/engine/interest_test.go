package engine

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/quotas"
)

func TestWhatWasPointedAtLastIsReadFirst(t *testing.T) {
	const pasted = "An error occurred (ThrottlingException) when calling the RunTask operation"
	var i Interest
	for _, step := range []struct {
		bucket quotas.ID
		text   string
		want   []string
	}{
		{"", "", []string{"tag-read"}},
		{"service-read", "", []string{"service-read", "tag-read"}},
		{"service-read", pasted, []string{"RunTask", "service-read", "tag-read"}},
		{"cluster-read", pasted, []string{"cluster-read", "RunTask", "tag-read"}},
		{"", "operation error SSM: GetParameters, Rate exceeded", []string{"GetParameters", "tag-read"}},
	} {
		i.Point(quotas.Rules{}, step.bucket, step.text)
		if got := i.first([]quotas.ID{"tag-read"}); !slices.Equal(got, step.want) {
			t.Errorf("after %+v: got %q", step, got)
		}
	}
}
