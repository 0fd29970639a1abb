package aws

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/model"
)

const (
	// lateFiles is how long after a call the file that holds it is looked for.
	lateFiles = 3 * time.Hour
	// stampSlack allows for stamps being rounded.
	stampSlack = 10 * time.Minute
	// fewDays is the longest span whose days are listed without asking which exist.
	fewDays = 7 * day
)

var (
	// trailPath matches as much as a key has of ACCOUNT/CloudTrail/REGION/YYYY/MM/DD/.
	trailPath = regexp.MustCompile(`(?:^|/)(\d{12})/CloudTrail/(?:([a-z]+(?:-[a-z]+)+-\d+)/(\d{4}/(?:\d\d/){0,2})?)?`)
	// accountFolder matches the folder of a service in an account's logs.
	accountFolder = regexp.MustCompile(`(?:^|/)AWSLogs/(?:[^/]+/)*?(\d{12})/(?:([^/]+)/)?`)
	otherTrail    = regexp.MustCompile(`(?:^|/|_)CloudTrail-(?:Digest|Insight|NetworkActivity|Aggregated)[/_]`)
	fileStamp     = regexp.MustCompile(`_CloudTrail_[^_]+_(\d{8}T\d{4}Z)_[^/]*$`)
)

// file is an object to read.
type file struct {
	key      string
	size     int64
	modified time.Time
	// delivered is the stamp in its name, if it has one.
	delivered time.Time
}

// place is what a key or folder says of the records in it.
type place struct {
	model.Target
	days    model.Span // when they were delivered; zero above the folders of dates
	foreign bool       // it holds digests or another service's logs
	// atRegion says that it is the folder of a Region, and holds those of years.
	atRegion bool
}

func placeOf(key string) (p place) {
	if m := accountFolder.FindStringSubmatch(key); m != nil {
		p.Account, p.foreign = m[1], m[2] != "" && m[2] != "CloudTrail"
	}
	p.foreign = p.foreign || otherTrail.MatchString(key)
	m := trailPath.FindStringSubmatch(key)
	if m == nil {
		return p
	}
	p.Account, p.Region = m[1], m[2]
	p.atRegion = m[2] != "" && m[3] == "" && strings.HasSuffix(key, m[0])
	if from, err := time.Parse("2006/01/02/"[:len(m[3])], m[3]); err == nil && m[3] != "" {
		step := [][3]int{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}[strings.Count(m[3], "/")-1]
		p.days = model.Span{From: from, To: from.AddDate(step[0], step[1], step[2])}
	}
	return p
}

// walk finds the files under a prefix that can hold calls of a span, opening no folder that cannot.
type walk struct {
	*bucket
	deliveries model.Span // open ends are zero
	folders    *errgroup.Group

	found sync.Mutex
	files []file
}

// list returns the files that can hold calls of a span, whose ends may be open.
func (b *bucket) list(ctx context.Context, calls model.Span) ([]file, error) {
	w := &walk{bucket: b, deliveries: calls}
	if !calls.To.IsZero() {
		w.deliveries.To = calls.To.Add(lateFiles)
	}
	w.folders, ctx = errgroup.WithContext(ctx)
	w.folders.SetLimit(parallelRequests)
	w.folders.Go(func() error { return w.open(ctx, b.prefix) })
	err := w.folders.Wait()
	return w.files, err
}

func (w *walk) wants(p place) bool {
	if p.foreign || (p.Region != "" && len(w.regions) > 0 && !slices.Contains(w.regions, p.Region)) {
		return false
	}
	return p.days.To.IsZero() ||
		(p.days.To.After(w.deliveries.From) && (w.deliveries.To.IsZero() || p.days.From.Before(w.deliveries.To)))
}

// wantsFile takes a file to be too old only if its stamp and S3 agree, since either can mislead in a copy.
func (w *walk) wantsFile(f file) bool {
	if strings.HasSuffix(f.key, "/") || !w.wants(placeOf(f.key)) {
		return false
	}
	if f.delivered.IsZero() {
		return true
	}
	tooOld := later(f.delivered.Add(stampSlack), f.modified).Before(w.deliveries.From)
	return !tooOld && (w.deliveries.To.IsZero() || f.delivered.Before(w.deliveries.To))
}

func (w *walk) open(ctx context.Context, prefix string) error {
	var folders []string
	end := w.deliveries.To
	if soon := time.Now().Add(time.Minute); end.IsZero() || end.After(soon) {
		end = soon
	}
	if placeOf(prefix).atRegion && end.Sub(w.deliveries.From) <= fewDays {
		for d := w.deliveries.From.UTC().Truncate(day); d.Before(end); d = d.Add(day) {
			folders = append(folders, prefix+d.Format("2006/01/02/"))
		}
	} else {
		files, inside, err := w.listFolder(ctx, prefix, 0)
		if err != nil {
			return err
		}
		files, folders = exactMatch(prefix, files, inside)
		w.found.Lock()
		w.files = append(w.files, slices.DeleteFunc(files, func(f file) bool { return !w.wantsFile(f) })...)
		w.found.Unlock()
	}
	for _, folder := range folders {
		if !w.wants(placeOf(folder)) {
			continue
		}
		if !w.folders.TryGo(func() error { return w.open(ctx, folder) }) {
			if err := w.open(ctx, folder); err != nil {
				return err
			}
		}
	}
	return nil
}

// exactMatch takes a prefix that names a folder but for its slash to mean that folder, and not also
// its neighbours: logs/prod is not logs/production.
func exactMatch(prefix string, files []file, folders []string) ([]file, []string) {
	if prefix != "" && !strings.HasSuffix(prefix, "/") && slices.Contains(folders, prefix+"/") {
		return nil, []string{prefix + "/"}
	}
	return files, folders
}

// listFolder returns what is directly under a prefix: all of it, or with a limit the first page.
func (b *bucket) listFolder(ctx context.Context, prefix string, limit int32) (files []file, folders []string, err error) {
	in := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix, Delimiter: new("/")}
	if limit > 0 {
		in.MaxKeys = &limit
	}
	for {
		var out *s3.ListObjectsV2Output
		if err := b.call(ctx, request{action: listAction}, func(ctx context.Context, client *s3.Client) (err error) {
			out, err = client.ListObjectsV2(ctx, in)
			return err
		}); err != nil {
			return nil, nil, err
		}
		b.listings.Add(1)
		for _, folder := range out.CommonPrefixes {
			if name := sdk.ToString(folder.Prefix); len(name) > len(prefix) {
				folders = append(folders, name)
			}
		}
		for _, object := range out.Contents {
			f := file{key: sdk.ToString(object.Key), size: sdk.ToInt64(object.Size), modified: sdk.ToTime(object.LastModified)}
			if m := fileStamp.FindStringSubmatch(path.Base(f.key)); m != nil {
				f.delivered, _ = time.Parse("20060102T1504Z", m[1]) // one that is no time counts as no stamp
			}
			files = append(files, f)
		}
		if in.ContinuationToken = out.NextContinuationToken; limit > 0 || sdk.ToString(in.ContinuationToken) == "" {
			return files, folders, nil
		}
	}
}

// reach fails if the prefix cannot be listed.
func (b *bucket) reach(ctx context.Context) error {
	_, _, err := b.listFolder(ctx, b.prefix, 1)
	return err
}
