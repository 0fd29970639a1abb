package s3

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	// stampSlack allows for stamps being rounded.
	stampSlack  = 10 * time.Minute
	stampLayout = "20060102T1504Z"
	// fewDays is the longest span whose days are listed without asking which exist.
	fewDays          = 7 * times.Day
	parallelRequests = 16
)

// lister finds the files under a prefix that can hold calls of a window, and remembers the folders on the way to them.
type lister struct {
	retry            conn.Retrier
	client           *client
	s3Bucket, prefix string
	window           model.Span
	wantsRegion      func(string) bool
	pace             *rate.Limiter // of listings; nil until a tail has listed its window once

	state   sync.Mutex
	folders map[string]*folder // by prefix
}

func newLister(j source.Job, retry conn.Retrier) *lister {
	s3Bucket, prefix, _ := strings.Cut(j.Name, "/")
	return &lister{
		retry: retry, client: newClient(j.Session), s3Bucket: s3Bucket, prefix: prefix,
		window: j.Window, wantsRegion: j.Wants, folders: map[string]*folder{},
	}
}

// folder is a prefix that a tail lists again: that of a Region's files, or one on the way to them.
type folder struct {
	prefix string
	active bool      // its files have held calls that headroom counts
	long   bool      // its days have taken more than a page
	tried  time.Time // when it was last listed
	// read is the time by which all its files that had been delivered have been read.
	read time.Time
	done map[string]bool // keys of the last listing that have been read
}

// file is an object to read.
type file struct {
	key      string
	size     int64
	modified time.Time
	// delivered is the stamp in its name, if it has one.
	delivered time.Time
	folder    *folder
}

// deliveredBefore takes a file to be that old only if its stamp and S3 agree, since either can mislead in a copy.
func (f file) deliveredBefore(t time.Time) bool {
	return !f.delivered.IsZero() && times.Later(f.delivered.Add(stampSlack), f.modified).Before(t)
}

// deliveries returns when the files that a folder may still have to give were delivered. Open ends are zero.
func (l *lister) deliveries(f *folder) model.Span {
	span := model.Span{From: l.window.From}
	if !f.read.IsZero() {
		span.From = times.Later(span.From, f.read.Add(-delivery.LateFiles))
	}
	if !l.window.To.IsZero() {
		span.To = l.window.To.Add(delivery.LateFiles)
	}
	return span
}

func (l *lister) wants(p place, deliveries model.Span) bool {
	if p.foreign || !l.wantsRegion(p.Region) {
		return false
	}
	return p.days.To.IsZero() || (p.days.To.After(deliveries.From) && (deliveries.To.IsZero() || p.days.From.Before(deliveries.To)))
}

func (l *lister) wantsFile(f file, deliveries model.Span) bool {
	if strings.HasSuffix(f.key, "/") || !l.wants(placeOf(f.key), deliveries) {
		return false
	}
	return !f.deliveredBefore(deliveries.From) && (deliveries.To.IsZero() || f.delivered.Before(deliveries.To))
}

// addFolder returns nil if the folder is known.
func (l *lister) addFolder(prefix string) *folder {
	l.state.Lock()
	defer l.state.Unlock()
	if l.folders[prefix] != nil {
		return nil
	}
	l.folders[prefix] = &folder{prefix: prefix, done: map[string]bool{}}
	return l.folders[prefix]
}

// hasTrail reports whether a Region's folder of a trail has been found.
func (l *lister) hasTrail() bool {
	l.state.Lock()
	defer l.state.Unlock()
	for prefix := range l.folders {
		if placeOf(prefix).Region != "" {
			return true
		}
	}
	return false
}

// list returns the files in some folders, and in any new ones within them, that can hold calls of the window.
// It opens no folder that cannot, and also returns those that it did.
func (l *lister) list(ctx context.Context, folders []*folder) (files []file, listed []*folder, err error) {
	listings, ctx := errgroup.WithContext(ctx)
	listings.SetLimit(parallelRequests)
	var found sync.Mutex
	var open func(f *folder) error
	open = func(f *folder) error {
		own, inside, err := l.contents(ctx, f)
		if err != nil {
			return err
		}
		found.Lock()
		files, listed = append(files, own...), append(listed, f)
		found.Unlock()
		for _, prefix := range inside {
			if child := l.addFolder(prefix); child != nil && !listings.TryGo(func() error { return open(child) }) {
				if err := open(child); err != nil {
					return err
				}
			}
		}
		return nil
	}
	for _, f := range folders {
		listings.Go(func() error { return open(f) })
	}
	err = listings.Wait()
	return files, listed, err
}

// contents returns the files and folders in a folder that can hold calls of the window.
func (l *lister) contents(ctx context.Context, f *folder) (files []file, folders []string, err error) {
	deliveries := l.deliveries(f)
	f.tried = l.retry.Session.Now()
	end := f.tried.Add(time.Minute)
	if !deliveries.To.IsZero() {
		end = times.Earlier(end, deliveries.To)
	}
	if placeOf(f.prefix).atRegion && end.Sub(deliveries.From) <= fewDays {
		files, err = l.listDays(ctx, f, times.Between(deliveries.From, end))
	} else {
		files, folders, err = l.listPages(ctx, &s3.ListObjectsV2Input{Prefix: &f.prefix, Delimiter: new("/")}, nil)
		files, folders = exactMatch(f.prefix, files, folders)
	}
	files = slices.DeleteFunc(files, func(candidate file) bool { return !l.wantsFile(candidate, deliveries) })
	for i := range files {
		files[i].folder = f
	}
	return files, slices.DeleteFunc(folders, func(prefix string) bool { return !l.wants(placeOf(prefix), deliveries) }), err
}

// listDays lists the days of a span in a Region's folder all at once, since their keys sort by date.
func (l *lister) listDays(ctx context.Context, f *folder, span model.Span) ([]file, error) {
	if times.Length(span) == 0 {
		return nil, nil
	}
	const dayLayout = "2006/01/02/"
	first, last := span.From.UTC().Format(dayLayout), span.To.UTC().Format(dayLayout)
	shared := 0
	for shared < len(first) && first[shared] == last[shared] {
		shared++
	}
	after := f.prefix + first
	if at := placeOf(f.prefix); f.long { // a busy day's earlier hours would cost pages
		after += at.Account + "_CloudTrail_" + at.Region + "_" + span.From.Add(-stampSlack).UTC().Format(stampLayout)
	}
	in := &s3.ListObjectsV2Input{Prefix: new(f.prefix + first[:shared]), StartAfter: &after}
	files, _, err := l.listPages(ctx, in, func(latest file) bool {
		f.long = true
		return !placeOf(latest.key).days.From.Before(span.To)
	})
	return files, err
}

// exactMatch takes a prefix that names a folder but for its slash to mean that folder, and not also
// its neighbours: logs/prod is not logs/production.
func exactMatch(prefix string, files []file, folders []string) ([]file, []string) {
	if prefix != "" && !strings.HasSuffix(prefix, "/") && slices.Contains(folders, prefix+"/") {
		return nil, []string{prefix + "/"}
	}
	return files, folders
}

// listPages follows a listing to its end, or until enough, if set, accepts the last file of a page that has another after it.
func (l *lister) listPages(ctx context.Context, in *s3.ListObjectsV2Input, enough func(file) bool) (files []file, folders []string, err error) {
	in.Bucket = &l.s3Bucket
	pages := s3.NewListObjectsV2Paginator(l.client, in)
	next := conn.NextPageOf(pages, listAction, func(page *s3.ListObjectsV2Output) *string { return page.NextContinuationToken })
	request := conn.Request{Action: listAction}
	if l.pace != nil {
		request.Pace = l.pace.Wait
	}
	for {
		page, err := conn.Fetch(ctx, l.retry, request, next)
		if err != nil {
			return nil, nil, err
		}
		for _, folder := range page.CommonPrefixes {
			if name := sdk.ToString(folder.Prefix); len(name) > len(*in.Prefix) {
				folders = append(folders, name)
			}
		}
		for _, object := range page.Contents {
			files = append(files, fileOf(object))
		}
		if !pages.HasMorePages() || (enough != nil && len(files) > 0 && enough(files[len(files)-1])) {
			return files, folders, nil
		}
		request.Optional = true // asking again cannot mend a token that is refused, so the next round starts afresh
	}
}

func fileOf(object types.Object) file {
	f := file{key: sdk.ToString(object.Key), size: sdk.ToInt64(object.Size), modified: sdk.ToTime(object.LastModified)}
	if m := fileStamp.FindStringSubmatch(path.Base(f.key)); m != nil {
		f.delivered, _ = time.Parse(stampLayout, m[1]) // one that is no time counts as no stamp
	}
	return f
}
