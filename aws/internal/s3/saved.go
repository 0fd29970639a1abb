package s3

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// savedPatience is how long a read of saved data, which has no timeout, bears an outage.
const savedPatience = time.Minute

// ReadSaved sends the files of the job's window as saved data.
func ReadSaved(ctx context.Context, j source.Job, emit func(model.Batch) error) error {
	var read int
	var ofECS bool
	var complaint string
	sender := conn.NewSender(j.Session, nil, func(batch model.Batch) error { // it lets one batch through at a time
		read += batch.Input.Records + len(batch.Usage)
		ofECS = ofECS || len(batch.Usage) > 0 || slices.ContainsFunc(batch.Calls, func(c model.Call) bool { return c.Service == "" })
		if complaint == "" && len(batch.Warnings) > 0 {
			complaint = batch.Warnings[0]
		}
		return emit(batch)
	})
	l := newLister(j, conn.Retrier{Session: j.Session, Patience: savedPatience})
	r := newFetcher(l, sender)
	r.saved = true
	files, _, err := l.list(ctx, []*folder{l.addFolder(l.prefix)})
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return errors.New("there are no trail files for the window under this prefix. Check the prefix, --since and --until")
	}
	failed, err := r.fetchAll(ctx, files, false)
	switch {
	case err != nil:
		return err
	case read == 0 && len(failed) > 0:
		return unread(failed)
	case read == 0 && complaint != "":
		return errors.New(complaint)
	}
	for _, f := range failed {
		if err := sender.Send(r.loss(f.file)); err != nil {
			return err
		}
	}
	if r.proof.LacksReads() && slices.ContainsFunc(files, func(f file) bool { return !f.delivered.IsZero() }) {
		gap := model.Batch{Gaps: []model.Span{times.SpanOf(r.proof.Alive().Extent())}, Actions: readActions(), Warnings: []string{"s3://" + l.s3Bucket + ": " + delivery.WritesOnlyDetail}}
		if err := sender.Send(gap); err != nil {
			return err
		}
	}
	switch {
	case len(failed) > 0:
		return sender.Send(model.Batch{Input: model.Input{Malformed: len(failed)}, Warnings: []string{fault.Sentence(unread(failed).Text)}})
	case !ofECS:
		warning := fmt.Sprintf("None of the %d records in s3://%s/%s is an ECS call.", read, l.s3Bucket, l.prefix)
		return sender.Send(model.Batch{Warnings: []string{warning}})
	}
	return nil
}

// readActions returns the ECS actions that a trail of writes leaves out.
func readActions() (actions []string) {
	for _, b := range (quotas.Rules{}).Buckets("", "", nil) {
		actions = append(actions, b.Actions...)
	}
	return slices.DeleteFunc(actions, func(action string) bool { return !services.IsRead(action) })
}
