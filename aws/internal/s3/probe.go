package s3

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/model"
)

const (
	// probeListings is how many folders doctor opens before it gives up: an organisation's bucket has thousands.
	probeListings = 200
	// probeFiles is how many files doctor fetches in search of a read call.
	probeFiles = 8
)

// Reach fails if the prefix cannot be listed.
func Reach(ctx context.Context, j source.Job) error {
	l := newLister(j, conn.Quick(j.Session))
	return l.retry.Do(ctx, conn.Request{Action: listAction, Send: func(ctx context.Context) error {
		_, err := l.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &l.s3Bucket, Prefix: &l.prefix, MaxKeys: new(int32(1))})
		return err
	}})
}

// search goes depth first, and returns the files of the first folder that has any for the window.
// It also returns the accounts whose folders it saw, and whether it left folders unopened.
func (l *lister) search(ctx context.Context) (files []file, accounts []string, partly bool, err error) {
	stack := []string{l.prefix}
	for opened := 0; len(stack) > 0 && len(files) == 0 && err == nil && opened < probeListings; opened++ {
		var inside []string
		last := len(stack) - 1
		files, inside, err = l.contents(ctx, &folder{prefix: stack[last]})
		for _, prefix := range append(inside, stack[last]) {
			if account := placeOf(prefix).Account; account != "" {
				accounts = append(accounts, account)
			}
		}
		stack = append(stack[:last], inside...)
	}
	return files, accounts, len(stack) > 0, err
}

// Accounts returns those whose folders are on the way to the newest files.
func Accounts(ctx context.Context, j source.Job) []string {
	_, accounts, _, _ := newLister(j, conn.Quick(j.Session)).search(ctx) // what was seen before an error still counts
	return accounts
}

// Probe fetches the newest files of one folder.
func Probe(ctx context.Context, j source.Job) (source.Finding, error) {
	l := newLister(j, conn.Quick(j.Session))
	files, _, partly, err := l.search(ctx)
	switch {
	case err != nil:
		return source.Finding{}, err
	case len(files) == 0 && partly:
		return source.Finding{Detail: "The S3 bucket can be listed, but its first folders have no trail files for the last 30 minutes.", Partial: true}, nil
	case len(files) == 0:
		return source.Finding{}, fault.Refusal("the S3 bucket can be listed, but has no trail files for the last 30 minutes. Check the prefix, and that the trail is logging")
	}
	r := newFetcher(l, conn.NewSender(j.Session, nil, func(model.Batch) error { return nil }))
	slices.SortFunc(files, func(x, y file) int { return y.modified.Compare(x.modified) })
	for i, f := range files[:min(len(files), probeFiles)] {
		if i > 0 && r.proof.HasReads() {
			break
		}
		if err := r.fetch(ctx, f, false); err != nil {
			return source.Finding{}, err
		}
	}
	var lag time.Duration
	if len(r.proof.Alive()) > 0 {
		lag = j.Session.Now().Sub(r.proof.Newest())
	}
	if r.keepToPrefix(files, j.Session.Now()) {
		return source.Finding{Lag: lag, Detail: partDetail, Partial: true}, nil
	}
	if r.proof.LacksReads() {
		return source.Finding{Lag: lag, Detail: delivery.WritesOnlyDetail, Partial: true}, nil
	}
	return source.Finding{Lag: lag, Detail: "Its delay is measured by the last record of its newest file."}, nil
}
