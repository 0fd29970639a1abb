package cli

import (
	"fmt"
	"time"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/engine/recorder"
	"github.com/headroom/headroom/model"
)

// openRecording returns nil if none was asked for.
func (inv *invocation) openRecording(window model.Span, now func() time.Time) (func(model.Batch) error, error) {
	if inv.recordFile == "" {
		return nil, nil
	}
	file, err := inv.openOutput(inv.recordFile, trail.OpenRecording)
	if err != nil {
		return nil, fmt.Errorf("--record: %w", err)
	}
	return recorder.New(file, inv.exportPrivacy(), window, now).Write, nil
}
