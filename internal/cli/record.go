package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/feed"
	"github.com/headroom/headroom/model"
)

// errRecording marks the one error that ends a long run: going on would lose what a queue delivers.
var errRecording = errors.New("--record")

// openRecording returns nil if none was asked for.
func (inv *invocation) openRecording(window model.Span, now func() time.Time) (func(model.Batch) error, error) {
	if inv.recordFile == "" {
		return nil, nil
	}
	file, err := inv.openOutput(inv.recordFile, trail.OpenRecording)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errRecording, err)
	}
	writer := trail.NewMaskingWriter(file, inv.exportPrivacy())
	asker := feed.NewAsker(window, now)
	return func(b model.Batch) error {
		for _, part := range asker.WithNotes(b) {
			if err := writer.Write(part); err != nil {
				return fmt.Errorf("%w: %w", errRecording, err)
			}
		}
		return nil
	}, nil
}
