package ui

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestNoticesStandOnTheMainScreenOnceTheyApply(t *testing.T) {
	var notices []string
	d := open(t, quiet, Options{Notices: func() []string { return notices }, View: model.View{Privacy: model.Redact}}, 80, 24)
	verdict := strings.Split(d.screen(), "\n")[3]
	notices = append(notices, "Reading the queue of 111122223333 consumes its ECS events, so nobody else will get them. The history keeps them.")
	d.wait(time.Hour).shows("consumes its ECS events", "history keeps them.", verdict).lacks("111122223333")
	notices = append(notices, "one", "two", "three", "Athena scanned 3 GB.")
	d.wait(time.Second).inOrder("Athena scanned", "three", "+1 more")
	d.press("d").shows("consumes its ECS events")
}
