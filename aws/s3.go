package aws

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

const (
	listAction, getAction = "s3:ListBucket", "s3:GetObject"
	parallelRequests      = 16
	// largestObject is several times the most that CloudTrail puts in a file.
	largestObject = 256 << 20
	// slowestDownload, in bytes a second, sets how long an object may take.
	slowestDownload = 100 << 10
	// longestSilence is how long a working trail may deliver nothing: our own calls alone come more often.
	longestSilence = 2 * longestDelay
	// A tail lists every s3Every, or less often to keep to four listings a second, since each is billed.
	s3Every, listingRest = 10 * time.Second, 250 * time.Millisecond
)

// bucket is the s3 feed: a trail's delivery files.
type bucket struct {
	*link
	name, prefix string
	window       model.Span
	regions      []string
	client       atomic.Pointer[s3.Client]
	listings     atomic.Int64 // in this poll
	newest       time.Time    // when the latest file was delivered

	state  sync.Mutex
	done   map[string]bool // keys of the last listing that have been read
	delays delayMeter
}

func (c Config) newBucket(l *link, source Source) *bucket {
	b := &bucket{link: l, window: c.Window, regions: c.Regions, delays: delayMeter{assumed: 2 * trailDelay}}
	b.name, b.prefix = source.bucket()
	b.moveTo("")
	return b
}

func (b *bucket) moveTo(region string) {
	b.client.Store(s3.NewFromConfig(b.session.in(region), func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil // other endpoints seldom have a host name for each bucket
	}))
}

// call makes a request, following the bucket to its own Region.
func (b *bucket) call(ctx context.Context, r request, send func(context.Context, *s3.Client) error) error {
	r.send = func(ctx context.Context) error {
		client := b.client.Load()
		err := send(ctx, client)
		if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && response.Response != nil {
			if home := response.Response.Header.Get("X-Amz-Bucket-Region"); home != "" && home != client.Options().Region {
				b.moveTo(home)
				return send(ctx, b.client.Load())
			}
		}
		return err
	}
	return b.do(ctx, r)
}

func (b *bucket) read(ctx context.Context) error {
	var last time.Time // of the last poll that read everything
	for {
		var now time.Time
		if err := b.persist(ctx, func() error {
			now = time.Now()
			return b.poll(ctx, last, now)
		}); err != nil || !b.follow {
			return err
		}
		last = now
		if err := sleep(ctx, min(max(s3Every, time.Duration(b.listings.Load())*listingRest), time.Minute)); err != nil {
			return err
		}
	}
}

// poll reads the files that have not been read. File names end at random and a file can be delivered long
// after its stamp, so whole days are listed again and compared with what was read.
func (b *bucket) poll(ctx context.Context, last, now time.Time) error {
	b.listings.Store(0)
	span := b.window
	span.From = later(span.From, last.Add(-lateFiles))
	files, err := b.list(ctx, span)
	if err != nil {
		return err
	}
	if last.IsZero() && len(files) == 0 {
		// A trail records our own calls too, so one with no files is the wrong place and not an idle account.
		return &fault{kind: outage, text: "there are no trail files for the window under this prefix; `headroom doctor` finds the trail's own"}
	}
	done := make(map[string]bool, len(files))
	files = slices.DeleteFunc(files, func(f file) bool {
		done[f.key], b.newest = b.done[f.key], later(b.newest, later(f.delivered, f.modified))
		return done[f.key]
	})
	b.done = done
	failed, err := b.fetchAll(ctx, files, !last.IsZero())
	if err != nil {
		return err
	}
	mark, detail := b.delays.watermark(now), ""
	if b.window.To.IsZero() && now.Sub(b.newest) > longestSilence {
		mark = b.newest.Truncate(time.Second)
		detail = fmt.Sprintf("The trail has delivered no file since %s; check that it is still logging.", words.Stamp(b.newest))
	}
	b.update(func(f *model.Feed) { f.Watermark, f.Detail = mark, detail })
	if len(failed) > 0 {
		return unread(failed)
	}
	b.update(func(f *model.Feed) { f.Health, f.Progress = model.Live, 1 })
	return b.send(model.Batch{Covered: b.vouch(b.window, now, mark)})
}

// unread sums up the files that could not be fetched.
func unread(failed []*fault) *fault {
	summary := *failed[0]
	if len(failed) > 1 {
		summary.text += fmt.Sprintf(" and %d more", len(failed)-1)
	}
	return &summary
}

// fetchAll reads files in parallel, newest first. One that cannot be fetched does not stop the rest.
func (b *bucket) fetchAll(ctx context.Context, files []file, tailing bool) (failed []*fault, err error) {
	slices.SortFunc(files, func(a, b file) int { return b.delivered.Compare(a.delivered) })
	fetches, fetching := errgroup.WithContext(ctx)
	fetches.SetLimit(parallelRequests)
	finished := 0
	for _, f := range files {
		if fetching.Err() != nil {
			break
		}
		fetches.Go(func() error {
			err := b.fetch(fetching, f, tailing)
			b.state.Lock()
			defer b.state.Unlock()
			if problem, ok := errors.AsType[*fault](err); ok {
				named := *problem
				named.text = problem.text + ", for " + path.Base(f.key)
				if failed = append(failed, &named); len(failed) >= 4*parallelRequests && finished == 0 {
					return &named // asking for thousands more would only fill the trail with denials
				}
				return nil
			}
			if err == nil && b.done != nil {
				b.done[f.key] = true
			}
			if finished++; !tailing {
				b.update(func(f *model.Feed) { f.Progress = float64(finished) / float64(len(files)) })
			}
			return err
		})
	}
	err = cmp.Or(fetches.Wait(), ctx.Err())
	return failed, err
}

// fetch downloads a file whole before reading it, so that a broken connection is retried and not taken for damage.
func (b *bucket) fetch(ctx context.Context, f file, tailing bool) error {
	url := "s3://" + b.name + "/" + f.key
	damaged := func(problem string) error {
		return b.send(model.Batch{Input: model.Input{Malformed: 1}, Warnings: []string{url + " was not read: " + problem + "."}})
	}
	tooLarge := fmt.Sprintf("it is over %d MB, so copy it to disk and read that", largestObject>>20)
	if f.size > largestObject {
		return damaged(tooLarge)
	}
	var body bytes.Buffer
	r := request{action: getAction, optional: true, wait: time.Duration(f.size/slowestDownload) * time.Second}
	err := b.call(ctx, r, func(ctx context.Context, client *s3.Client) error {
		out, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &f.key})
		if err != nil {
			return err
		}
		defer out.Body.Close()
		body.Reset()
		_, err = body.ReadFrom(io.LimitReader(out.Body, largestObject+1))
		return err
	})
	problem, failed := errors.AsType[*fault](err)
	switch {
	case failed && errors.As(problem.cause, new(*types.NoSuchKey)):
		return damaged("it has been deleted")
	case err != nil:
		return err
	case body.Len() > largestObject:
		return damaged(tooLarge)
	}
	// A file that nobody named, and that does not look like a trail's, may just be unrelated.
	stray := f.key != b.prefix && f.delivered.IsZero() && path.Ext(f.key) != ".gz"
	return trail.Read(ctx, url, &body, func(batch model.Batch) error {
		if stray = stray && batch.Input.Records == 0 && len(batch.Usage) == 0; stray {
			batch.Input.Malformed = 0
		}
		if !b.saved {
			batch.Covered, batch.Gaps = model.Span{}, nil // one file does not vouch for the time between its records
		}
		b.measure(batch.Calls, f, tailing)
		return b.send(batch)
	})
}

func (b *bucket) measure(calls []model.Call, f file, tailing bool) {
	b.state.Lock()
	defer b.state.Unlock()
	for _, call := range calls {
		b.delays.bound(time.Since(call.Time))
		if tailing {
			b.delays.measure(f.modified.Sub(call.Time))
		}
	}
}
