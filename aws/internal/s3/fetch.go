package s3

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
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/klauspost/compress/gzip"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
)

const (
	// largestObject is several times the largest that CloudTrail makes.
	largestObject = 256 << 20
	// largestDelivery is the most that CloudTrail puts in a file, unpacked.
	largestDelivery = 50 << 20
	// slowestDownload, in bytes a second, sets how long an object may take.
	slowestDownload = 100 << 10
)

// fetcher downloads the files that a lister has found, sends their records, and keeps what those prove.
type fetcher struct {
	lister *lister
	retry  conn.Retrier
	client *client
	sender *conn.Sender
	// saved says that the batches are saved data, and not a source's.
	saved bool
	// progress, if set, is told what share of the first files has been read.
	progress func(float64)

	state  sync.Mutex
	delays delivery.DelayMeter
	proof  delivery.Evidence
}

func newFetcher(l *lister, sender *conn.Sender) *fetcher {
	return &fetcher{
		lister: l, retry: l.retry, client: l.client, sender: sender,
		delays: delivery.DelayMeter{Assumed: 2 * delivery.TrailDelay}, proof: delivery.Evidence{Window: l.window},
	}
}

// unreadFile is one that could not be fetched.
type unreadFile struct {
	file
	why *fault.Fault
}

// unread sums up such files.
func unread(failed []unreadFile) *fault.Fault {
	summary, names := *failed[0].why, path.Base(failed[0].key)
	if len(failed) > 1 {
		names += fmt.Sprintf(" and %d more", len(failed)-1)
	}
	summary.Text += ". Not read: " + names
	return &summary
}

// fetchAll reads files in parallel, newest first. One that cannot be fetched does not stop the rest.
func (r *fetcher) fetchAll(ctx context.Context, files []file, tailing bool) (failed []unreadFile, err error) {
	slices.SortFunc(files, func(x, y file) int { return y.delivered.Compare(x.delivered) })
	fetches, fetching := errgroup.WithContext(ctx)
	fetches.SetLimit(parallelRequests)
	finished := 0
	for _, f := range files {
		if fetching.Err() != nil {
			break
		}
		fetches.Go(func() error {
			err := r.fetch(fetching, f, tailing)
			r.state.Lock()
			defer r.state.Unlock()
			if problem, ok := errors.AsType[*fault.Fault](err); ok {
				if failed = append(failed, unreadFile{f, problem}); len(failed) >= 4*parallelRequests && finished == 0 {
					return unread(failed) // asking for thousands more would only fill the trail with denials
				}
				return nil
			}
			if err == nil {
				f.folder.done[f.key] = true
			}
			if finished++; !tailing && r.progress != nil {
				r.progress(float64(finished) / float64(len(files)))
			}
			return err
		})
	}
	err = cmp.Or(fetches.Wait(), ctx.Err())
	return failed, err
}

// fetch downloads a file whole before reading it, so that a broken connection is retried and not taken for damage.
func (r *fetcher) fetch(ctx context.Context, f file, tailing bool) error {
	url := "s3://" + r.lister.s3Bucket + "/" + f.key
	damaged := func(problem string) error {
		batch := r.loss(f)
		batch.Input.Malformed, batch.Warnings = 1, []string{url + " was not read: " + problem + "."}
		return r.sender.Send(batch)
	}
	tooLarge := fmt.Sprintf("it is over %d MB. Download it, and give headroom the local file", largestObject>>20)
	if f.size > largestObject {
		return damaged(tooLarge)
	}
	var body bytes.Buffer
	request := conn.Request{Action: getAction, Optional: true, Wait: time.Duration(f.size/slowestDownload) * time.Second}
	request.Send = func(ctx context.Context) error {
		out, err := r.client.getObject(ctx, r.lister.s3Bucket, f.key)
		if err != nil {
			return err
		}
		defer out.Body.Close()
		body.Reset()
		_, err = body.ReadFrom(io.LimitReader(out.Body, largestObject+1))
		if err == nil && body.Len() == 0 && f.size > 0 {
			return fault.ErrNoBody
		}
		return err
	}
	err := r.retry.Do(ctx, request)
	problem, failed := errors.AsType[*fault.Fault](err)
	switch {
	case failed && errors.As(problem.Cause, new(*types.NoSuchKey)):
		return damaged("it has been deleted")
	case err != nil:
		return err
	case body.Len() > largestObject:
		return damaged(tooLarge)
	}
	return r.decode(ctx, url, f, body.Bytes(), tailing)
}

// decode sends a file's records.
func (r *fetcher) decode(ctx context.Context, url string, f file, content []byte, tailing bool) error {
	r.lookForReads(content)
	read, harmless := trail.Read, false
	if f.key != r.lister.prefix && f.delivered.IsZero() {
		// A source's time is proved by the trail's own files, whatever else shares their bucket.
		read, harmless = trail.ReadFound, !r.saved && placeOf(f.key).Region == "" && r.lister.hasTrail()
	}
	return read(ctx, url, bytes.NewReader(content), func(batch model.Batch) error {
		if harmless = harmless && batch.Input.Records == 0 && len(batch.Usage) == 0; harmless {
			batch.Input.Malformed = 0
		}
		r.witness(batch, f, tailing)
		if batch.Input.Malformed > 0 {
			if err := r.sender.Send(r.loss(f)); err != nil {
				return err
			}
		}
		if !r.saved { // one file does not vouch for the time between its records
			extents := batch.Extents
			batch = model.Batch{Calls: batch.Calls, Usage: batch.Usage, VCPUs: batch.VCPUs, Input: batch.Input, Warnings: batch.Warnings}
			for _, extent := range extents {
				batch.Served = append(batch.Served, extent.Target)
			}
		}
		return r.sender.Send(batch)
	})
}

// loss notes that some of a file's records cannot be read. For saved data it returns the gap that they leave.
func (r *fetcher) loss(f file) model.Batch {
	if f.delivered.IsZero() && r.saved {
		return model.Batch{} // nothing says which time it held
	}
	gap := delivery.CallsIn(cmp.Or(f.delivered, f.modified))
	gap.To = gap.To.Add(delivery.TrailDelay) // its stamp may have been rounded down
	if r.saved {
		return model.Batch{Feed: model.Feed{Target: placeOf(f.key).Target}, Gaps: []model.Span{gap}}
	}
	r.state.Lock()
	defer r.state.Unlock()
	r.proof.Lose(gap)
	return model.Batch{}
}

// witness adds a batch of a file to the evidence, and measures its delay.
func (r *fetcher) witness(batch model.Batch, f file, tailing bool) {
	r.state.Lock()
	defer r.state.Unlock()
	now := r.retry.Session.Now()
	for _, extent := range batch.Extents {
		r.proof.AliveIn(times.SecondsOf(extent.Span))
		r.delays.Bound(now.Sub(extent.Span.To))
	}
	for _, call := range batch.Calls {
		f.folder.active = true
		r.proof.Learn(call)
		if tailing {
			r.delays.Measure(f.modified.Sub(call.Time))
		}
	}
}

// lookForReads goes through the records of all services in a delivery file, until one shows that the trail logs reads.
func (r *fetcher) lookForReads(content []byte) {
	r.state.Lock()
	known := r.proof.HasReads()
	r.state.Unlock()
	if known {
		return
	}
	if unpacked, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		content, _ = io.ReadAll(io.LimitReader(unpacked, largestDelivery)) // damage is reported when it is decoded
	}
	var found delivery.Evidence
	gjson.GetBytes(content, "Records").ForEach(func(_, record gjson.Result) bool {
		found.LearnFromTrail(record)
		return !found.HasReads()
	})
	r.state.Lock()
	defer r.state.Unlock()
	if found.Seen() != 0 {
		r.proof.LearnManagement(found.HasReads())
	}
}
