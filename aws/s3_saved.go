package aws

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/headroom/headroom/model"
)

// savedPatience is how long a read of saved data, which has no timeout, bears an outage.
const savedPatience = time.Minute

// ReadS3 reads the files under an s3:// URL as saved data, keeping to c's window and Regions if it has any.
// It fails only if no file could be read; the others that could not are counted and named.
func ReadS3(ctx context.Context, c Config, url string, emit func(model.Batch) error) error {
	source, err := ParseSource(url)
	if err != nil || source.Kind != S3 {
		return fmt.Errorf("%q should be s3://BUCKET/PREFIX", url)
	}
	sessions, err := c.connect(ctx)
	if err != nil {
		return err
	}
	s := c.readersOf(ctx, source, sessions)[0]
	if err = s.err; err == nil {
		err = c.newBucket(&link{session: s, saved: true, patience: savedPatience, emit: emit}, source).readSaved(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}

func (b *bucket) readSaved(ctx context.Context) error {
	files, err := b.list(ctx, b.window)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return errors.New("it holds no trail files for the window")
	}
	var read, ofECS int
	var complaint string
	emit := b.emit
	b.emit = func(batch model.Batch) error { // the link lets one batch through at a time
		read, ofECS = read+batch.Input.Records+len(batch.Usage), ofECS+len(batch.Calls)+len(batch.Usage)
		if complaint == "" && len(batch.Warnings) > 0 {
			complaint = batch.Warnings[0]
		}
		return emit(batch)
	}
	failed, err := b.fetchAll(ctx, files, false)
	switch {
	case err != nil:
		return err
	case read == 0 && len(failed) > 0:
		return unread(failed)
	case read == 0 && complaint != "":
		return errors.New(complaint)
	case len(failed) > 0:
		return b.send(model.Batch{Input: model.Input{Malformed: len(failed)}, Warnings: []string{"Not read: " + unread(failed).text + "."}})
	case ofECS == 0:
		warning := fmt.Sprintf("None of the %d records in s3://%s/%s is an ECS call.", read, b.name, b.prefix)
		return b.send(model.Batch{Warnings: []string{warning}})
	}
	return nil
}
