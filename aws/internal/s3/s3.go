// Package s3 reads a trail's files from its S3 bucket, as a source or as saved data.
package s3

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	// listingRate is how many listings a second a tail may make, since each is billed.
	listingRate = 4
	// A tail works in rounds of s3Every. While the folders are no more than roundListings, each is listed in every round.
	s3Every       = 10 * time.Second
	roundListings = listingRate * int(s3Every/time.Second)
	// activeWeight is how many times as often an active folder is listed as an idle one, when they are more.
	activeWeight = 10
)

// reader reads a prefix in rounds, and vouches for the time that they have covered.
type reader struct {
	lister  *lister
	fetcher *fetcher
	session *conn.Session
	status  *conn.Status
	sender  *conn.Sender
	follow  bool
	inPart  bool // files outside the prefix can hold calls of the window
}

// Prepare makes the source speak for the account and Region that its prefix names, if any.
func Prepare(j source.Job, f *model.Feed) {
	_, prefix, _ := strings.Cut(j.Name, "/")
	f.Target, f.Pending = placeOf(prefix).Target, j.Window.From
	f.Target.Region = cmp.Or(f.Target.Region, j.OnlyRegion())
}

// Read sends the window, and in a tail goes on until ctx ends.
func Read(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
	retry := j.Retrier(sender)
	r := &reader{lister: newLister(j, retry), session: j.Session, status: status, sender: sender, follow: j.Follow}
	r.fetcher = newFetcher(r.lister, sender)
	r.fetcher.progress = func(share float64) { status.Update(func(f *model.Feed) { f.Progress = share }) }
	unheld := delivery.Unheld(j, status.Current().Target)
	for {
		start := time.Now()
		if err := retry.Persist(ctx, func() error { return r.round(ctx, j.Peers.Targets(), unheld) }); err != nil || !j.Follow {
			return err
		}
		if err := times.Sleep(ctx, time.Until(start.Add(s3Every))); err != nil {
			return err
		}
	}
}

// round lists the folders that are due, or at first all of them, and reads their new files. File names end at
// random and a file can be delivered long after its stamp, so whole hours are listed again and compared with what was read.
func (r *reader) round(ctx context.Context, own []model.Target, unheld model.Span) error {
	now, tailing := r.session.Now(), r.lister.pace != nil
	files, listed, err := r.lister.list(ctx, r.lister.due(now))
	if !tailing && r.follow {
		r.lister.pace = rate.NewLimiter(listingRate, 1)
	}
	if err != nil {
		return err
	}
	if len(files) == 0 && r.fetcher.proof.Empty() {
		// A trail records our own calls too, so one with no files is the wrong place and not an idle account.
		return &fault.Fault{Kind: fault.Outage, Text: "there are no trail files for the window under this prefix. Run `headroom doctor` to find your trail's prefix"}
	}
	r.inPart = r.fetcher.keepToPrefix(files, now) || r.inPart
	for _, f := range listed {
		f.active = f.active || slices.Contains(own, placeOf(f.prefix).Target)
	}
	// A run on more folders than a round takes may have ended with idle ones unread, whatever it claimed.
	if !tailing && len(r.lister.folders) <= roundListings {
		r.fetcher.proof.Window = unheld
	}
	failed, err := r.fetcher.fetchAll(ctx, r.unreadAmong(files, listed), tailing)
	if err != nil {
		return err
	}
	for _, f := range listed {
		if !r.follow || !slices.ContainsFunc(failed, func(u unreadFile) bool { return u.folder == f }) {
			f.read = now
		}
	}
	switch {
	case len(failed) == 0:
		return r.vouchFor(now)
	case r.follow: // it tries them again
		return unread(failed)
	}
	for _, f := range failed {
		r.fetcher.loss(f.file)
	}
	return cmp.Or[error](r.vouchFor(now), unread(failed))
}

// due returns the folders that have waited longest, an active one's wait counting for more.
func (l *lister) due(now time.Time) []*folder {
	if len(l.folders) == 0 {
		return []*folder{l.addFolder(l.prefix)}
	}
	maps.DeleteFunc(l.folders, func(prefix string, f *folder) bool {
		return prefix != l.prefix && !l.wants(placeOf(prefix), l.deliveries(f))
	})
	waited := func(f *folder) float64 {
		if f.active {
			return activeWeight * now.Sub(f.tried).Seconds()
		}
		return now.Sub(f.tried).Seconds()
	}
	due := slices.SortedFunc(maps.Values(l.folders), func(x, y *folder) int {
		return cmp.Or(cmp.Compare(waited(y), waited(x)), cmp.Compare(x.prefix, y.prefix))
	})
	return due[:min(len(due), roundListings)]
}

// unreadAmong returns the files that neither this run nor the history has read, and forgets those no longer listed.
func (r *reader) unreadAmong(files []file, listed []*folder) []file {
	before := map[*folder]map[string]bool{}
	for _, f := range listed {
		before[f], f.done = f.done, map[string]bool{}
	}
	return slices.DeleteFunc(files, func(f file) bool {
		f.folder.done[f.key] = before[f.folder][f.key] || f.deliveredBefore(r.fetcher.proof.Window.From)
		return f.folder.done[f.key]
	})
}

// vouchFor claims the time that the active folders have been read up to. An idle one has no calls
// for the claim to speak of, and is read up to the present in the round that makes it active.
func (r *reader) vouchFor(now time.Time) error {
	read, allRead, idle := now, now, 0
	for _, f := range r.lister.folders {
		allRead = times.Earlier(allRead, f.read)
		if f.active || f.read.IsZero() || len(r.lister.folders) <= roundListings {
			read = times.Earlier(read, f.read)
		} else {
			idle++
		}
	}
	if read.IsZero() {
		return r.sender.Send(model.Batch{})
	}
	mark, detail := r.fetcher.delays.Watermark(read), r.fetcher.proof.Caveat(now)
	if r.inPart {
		detail = partDetail
	}
	if detail == "" && idle > 0 && r.follow {
		detail = fmt.Sprintf("The S3 bucket has too many folders to list every %s, so the first ECS calls of an idle account or Region show late. "+
			"To see them sooner, put an account in the prefix, or pass --region.", s3Every)
	}
	r.status.Update(func(f *model.Feed) {
		f.Health, f.Progress, f.Detail = model.Live, 1, detail
		f.Watermark, f.Pending = r.fetcher.proof.Watermark(mark, now), allRead.Add(-delivery.LateReach)
	})
	return r.fetcher.proof.Claim(r.status, r.sender, mark)
}
