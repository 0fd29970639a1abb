package aws

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/aws/internal/s3"
	"github.com/headroom/headroom/model"
)

// ReadS3 reads the files under an s3:// URL as saved data, keeping to c's window and Regions if it has any.
// It fails only if no file could be read; the others that could not are counted and named.
func ReadS3(ctx context.Context, c Config, url string, emit func(model.Batch) error) error {
	src, err := ParseSource(url)
	if err != nil || src.Kind != S3 {
		return fmt.Errorf("%q should be s3://BUCKET/PREFIX", url)
	}
	c.Sources = []Source{src}
	if c, err = SignIn(ctx, c); err != nil {
		return err
	}
	s := c.readersOf(ctx, src)[0]
	if err = s.Err; err == nil {
		err = s3.ReadSaved(ctx, c.sideJob(src, s), emit)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", src, err)
	}
	return nil
}
