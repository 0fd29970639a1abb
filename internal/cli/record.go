package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
)

// errRecording marks the one error that ends a long run: going on would lose what a queue delivers.
var errRecording = errors.New("--record")

// openRecording returns nil if none was asked for.
func (inv *invocation) openRecording() (func(model.Batch) error, error) {
	if inv.recordFile == "" {
		return nil, nil
	}
	file, err := trail.OpenRecording(inv.recordFile)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errRecording, err)
	}
	inv.atExit = append(inv.atExit, file.Close)
	writer := trail.NewWriter(file)
	return func(b model.Batch) error {
		if inv.Redact {
			b = redacted(b)
		}
		if err := writer.Write(b); err != nil {
			return fmt.Errorf("%w: %w", errRecording, err)
		}
		return nil
	}, nil
}

// recordGaps notes what a run did not get to see, so that its recording does not read back as whole.
func recordGaps(s *model.Snapshot, record func(model.Batch) error) error {
	for _, board := range s.Boards {
		gaps := board.Gaps
		if board.Watermark.IsZero() {
			gaps = []model.Span{s.Window}
		} else if board.State == model.StateUnknown && len(gaps) == 0 && board.Watermark.Before(s.Window.To) {
			gaps = []model.Span{{From: board.Watermark, To: s.Window.To}}
		}
		if err := record(model.Batch{Feed: model.Feed{Target: board.Target}, Gaps: gaps}); err != nil {
			return err
		}
	}
	return nil
}

// redacted returns a copy of the batch with stand-ins for accounts, people and addresses.
func redacted(b model.Batch) model.Batch {
	mask := func(texts ...*string) {
		for _, text := range texts {
			*text = model.Redact.Text(*text)
		}
	}
	mask(&b.Feed.Name, &b.Feed.Detail, &b.Feed.Profile, &b.Feed.Target.Account)
	b.Calls = edited(b.Calls, func(c *model.Call) {
		mask(&c.Target.Account, &c.Session, &c.Cluster)
		c.Caller = model.Redact.Caller(c.Caller)
		c.Launch.Tasks = edited(c.Launch.Tasks, func(t *model.Task) { mask(&t.ARN) })
	})
	b.Usage = edited(b.Usage, func(u *model.Usage) { mask(&u.Target.Account) })
	b.VCPUs = edited(b.VCPUs, func(u *model.VCPUUsage) { mask(&u.Target.Account) })
	b.Owns = edited(b.Owns, func(t *model.Target) { mask(&t.Account) })
	b.Warnings = edited(b.Warnings, func(warning *string) { mask(warning) })
	return b
}

func edited[T any](values []T, edit func(*T)) []T {
	values = slices.Clone(values)
	for i := range values {
		edit(&values[i])
	}
	return values
}
