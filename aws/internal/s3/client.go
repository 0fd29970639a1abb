package s3

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/headroom/headroom/aws/internal/conn"
)

// client sends its requests to whichever Region the S3 bucket turns out to be in. It is safe for concurrent use.
type client struct {
	session *conn.Session
	current atomic.Pointer[s3.Client]
}

func newClient(s *conn.Session) *client {
	c := &client{session: s}
	c.moveTo("")
	return c
}

func (c *client) moveTo(region string) {
	c.current.Store(s3.NewFromConfig(c.session.In(region), func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil // other endpoints seldom have a host name for each bucket
	}))
}

// ListObjectsV2 is the SDK's, for its paginator.
func (c *client) ListObjectsV2(ctx context.Context, in *s3.ListObjectsV2Input, options ...func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
	return inHomeRegion(c, func(api *s3.Client) (*s3.ListObjectsV2Output, error) { return api.ListObjectsV2(ctx, in, options...) })
}

func (c *client) getObject(ctx context.Context, s3Bucket, key string) (*s3.GetObjectOutput, error) {
	return inHomeRegion(c, func(api *s3.Client) (*s3.GetObjectOutput, error) {
		return api.GetObject(ctx, &s3.GetObjectInput{Bucket: &s3Bucket, Key: &key})
	})
}

// inHomeRegion makes a request again if its answer names another Region.
func inHomeRegion[T any](c *client, send func(*s3.Client) (T, error)) (T, error) {
	api := c.current.Load()
	out, err := send(api)
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && response.Response != nil {
		if home := response.Response.Header.Get("X-Amz-Bucket-Region"); home != "" && home != api.Options().Region {
			c.moveTo(home)
			return send(c.current.Load())
		}
	}
	return out, err
}
