package conn

import (
	"testing"
	"time"
)

func TestOnlyAnAnswerThatContradictsTheClockMovesIt(t *testing.T) {
	var c clock
	sent := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, step := range []struct {
		about            string
		date, took, want time.Duration
	}{
		{"within the tolerance", 3 * time.Second, 0, 0},
		{"an answer that was long on its way", 0, time.Minute, 0},
		{"a slow clock", 4 * time.Minute, 0, 4*time.Minute + time.Second/2},
		{"a long poll", 4*time.Minute + 20*time.Second, 20 * time.Second, 4*time.Minute + time.Second/2},
		{"the clock has been set", time.Second, 0, 0},
	} {
		if c.observe(sent.Add(step.date), sent, sent.Add(step.took)); c.offset() != step.want {
			t.Errorf("%s: the offset is %v, want %v", step.about, c.offset(), step.want)
		}
	}
}
