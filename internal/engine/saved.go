package engine

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/garbage"
	"github.com/headroom/headroom/model"
)

// Inputs are saved data.
type Inputs struct {
	Names []string // files, folders, s3:// prefixes, and - for Stdin
	Stdin io.Reader
	AWS   aws.Config // for the prefixes
}

// IsS3 reports whether an input is a prefix in S3.
func IsS3(input string) bool { return strings.HasPrefix(input, "s3://") }

// Repeatable reports whether the inputs can be read again, as standard input and other pipes cannot.
func (in Inputs) Repeatable() bool {
	return !slices.ContainsFunc(in.Names, func(name string) bool {
		info, err := os.Stat(name)
		return !IsS3(name) && (name == "-" || err != nil || !info.IsDir() && !info.Mode().IsRegular())
	})
}

// Stream reads the inputs to their end. The span only narrows what is listed in S3.
func (in Inputs) Stream(ctx context.Context, span model.Span, meter *Meter, add func(model.Batch) error) error {
	emit := func(b model.Batch) error {
		meter.addRecords(b.Input.Records)
		return add(b)
	}
	if paths := slices.DeleteFunc(slices.Clone(in.Names), IsS3); len(paths) > 0 {
		if err := trail.ReadFiles(ctx, paths, trail.Options{Stdin: in.Stdin, Progress: meter.setBytes}, emit); err != nil {
			return err
		}
	}
	meter.setBytes(0, 0)
	in.AWS.Window = span
	for _, name := range in.Names {
		if IsS3(name) {
			if err := aws.ReadS3(ctx, in.AWS, name, emit); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// ReadSaved counts all that the inputs hold of the window.
func ReadSaved(ctx context.Context, r Request, in Inputs, meter *Meter) (t *Traffic, err error) {
	now := time.Now()
	// A time of day waits for the data to give it a date, except on S3, which is listed by date.
	dateLater := r.Window.NeedsDate() && !slices.ContainsFunc(in.Names, IsS3)
	var span model.Span
	if dateLater {
		err = r.Window.Check(now)
	} else {
		span, err = r.Window.Within(model.Span{To: now}, now)
	}
	if err != nil {
		return nil, err
	}
	garbage.Hurry()
	t = NewTraffic(r, span, loop.Options{})
	absent := newAbsentRegions(r.Mirror.Regions)
	if err := in.Stream(ctx, span, meter, func(b model.Batch) error { absent.note(b); return t.Loop.Add(b) }); err != nil {
		return nil, err
	}
	held := func() model.Span { return t.Loop.Snapshot(model.View{Window: model.Span{From: now, To: now}}).Held }
	for _, gap := range absent.gaps(held) {
		if err := t.Loop.Add(gap); err != nil {
			return nil, err
		}
	}
	if dateLater {
		t.View.Window, err = r.Window.Within(held(), now)
	}
	return t, err
}
