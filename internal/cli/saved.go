package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/garbage"
	"github.com/headroom/headroom/model"
)

const inputHelp = `INPUT is a file, a folder (read recursively), an s3:// prefix, or - for standard input.
Its format is detected. Local files need no credentials and no network.`

func isS3(input string) bool { return strings.HasPrefix(input, "s3://") }

// canReadAgain is false for standard input and other pipes.
func canReadAgain(input string) bool {
	info, err := os.Stat(input)
	return isS3(input) || (input != "-" && err == nil && (info.IsDir() || info.Mode().IsRegular()))
}

// readSaved reads files, folders and S3 prefixes to their end.
func (inv *invocation) readSaved(ctx context.Context, inputs []string) (*traffic, error) {
	for _, flag := range []string{"source", "record"} {
		if inv.given(flag) {
			return nil, usagef("--%s is for live sources, so it cannot go with the INPUT %q", flag, inputs[0])
		}
	}
	now := time.Now()
	asked, err := inv.window(now)
	if err != nil {
		return nil, err
	}
	// A time of day waits for the data to give it a date, except on S3, which is listed by date.
	dateLater := asked.undated() && !slices.ContainsFunc(inputs, isS3)
	var span model.Span
	if !dateLater {
		if span, err = asked.within(model.Span{To: now}); err != nil {
			return nil, err
		}
	}
	// The config file's Regions say what to watch; only the flag hides part of a file.
	if !inv.given("region") {
		inv.Regions = nil
	}
	garbage.Hurry()
	counted := loop.New(inv.newMirror(inv.Regions, span), loop.Options{})
	roll := newRegionRoll(inv.Regions)
	if err := inv.readInputs(ctx, inputs, span, func(b model.Batch) error { roll.note(b); return counted.Add(b) }); err != nil {
		return nil, err
	}
	held := func() model.Span { return counted.Snapshot(model.View{Window: model.Span{From: now, To: now}}).Held }
	for _, gap := range roll.gaps(held) {
		if err := counted.Add(gap); err != nil {
			return nil, err
		}
	}
	if dateLater {
		if span, err = asked.within(held()); err != nil {
			return nil, err
		}
	}
	t := &traffic{Loop: counted, view: inv.exportView(span), label: inputLabel(inputs)}
	if !slices.ContainsFunc(inputs, func(input string) bool { return !canReadAgain(input) }) {
		t.readPast = func(ctx context.Context, progress func(float64), emit func(model.Batch) error) error {
			return inv.streamInputs(ctx, inputs, span, func(done, total int64) { progress(float64(done) / float64(max(1, done, total))) }, emit)
		}
	}
	return t, nil
}

func (inv *invocation) readInputs(ctx context.Context, inputs []string, span model.Span, add func(model.Batch) error) error {
	var done, total, records atomic.Int64
	emit := func(b model.Batch) error {
		records.Add(int64(b.Input.Records))
		return add(b)
	}
	defer inv.stderr.showProgress(func() (float64, string) {
		caption := fmt.Sprintf("%d records read; Ctrl+C stops", records.Load())
		if total.Load() <= 0 {
			return -1, caption
		}
		return float64(done.Load()) / float64(total.Load()), caption
	})()
	return inv.streamInputs(ctx, inputs, span, func(d, t int64) { done.Store(d); total.Store(t) }, emit)
}

func (inv *invocation) streamInputs(ctx context.Context, inputs []string, span model.Span, progress func(done, total int64), emit func(model.Batch) error) error {
	if paths := slices.DeleteFunc(slices.Clone(inputs), isS3); len(paths) > 0 {
		if err := trail.ReadFiles(ctx, paths, trail.Options{Stdin: inv.stdin, Progress: progress}, emit); err != nil {
			return err
		}
	}
	progress(0, 0)
	for _, url := range slices.DeleteFunc(slices.Clone(inputs), func(input string) bool { return !isS3(input) }) {
		config, err := inv.awsConfig()
		if err != nil {
			return err
		}
		config.Window = span
		if err := aws.ReadS3(ctx, config, url, emit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func inputLabel(inputs []string) string {
	label := inputs[0]
	if label == "-" {
		label = "standard input"
	}
	if len(inputs) > 1 {
		label += fmt.Sprintf(" and %d more", len(inputs)-1)
	}
	return label
}
