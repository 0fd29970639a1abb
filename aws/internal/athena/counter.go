package athena

import (
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

// counter turns a query's rows, which come in order of time, into batches.
type counter struct {
	status  *conn.Status
	sender  *conn.Sender
	proof   delivery.Evidence
	targets map[model.Target]bool
	reached time.Time   // the time of the last row
	pending model.Batch // the rows of that second, which the next page may continue
	// beside says that other sources show calls. The table's counts displace theirs, so those of
	// a table that lacks the reads or the throttles are not used.
	beside, showsThrottles bool
}

func newCounter(status *conn.Status, sender *conn.Sender, span model.Span, beside, showsThrottles bool) *counter {
	c := &counter{
		status: status, sender: sender, proof: delivery.Evidence{Window: span}, targets: map[model.Target]bool{}, reached: span.From,
		beside: beside, showsThrottles: showsThrottles,
	}
	if !showsThrottles {
		c.proof.Lose(span)
	}
	return c
}

// addPage sends a page of rows, and vouches for the time before its last.
func (c *counter) addPage(rows []row) error {
	for _, r := range rows {
		c.add(r)
	}
	return c.flush(c.reached)
}

// finish sends the last rows, and tells counted up to when the counts stand for each account and Region.
func (c *counter) finish(counted func(model.Target, time.Time)) error {
	// The table may lack its latest partitions, so after its last row other sources' calls stand.
	owned := times.Earlier(c.reached.Add(time.Second), c.proof.Window.To)
	if !c.unused() {
		for target := range c.targets {
			counted(target, owned)
		}
	}
	return c.flush(owned)
}

func (c *counter) unused() bool { return c.beside && (!c.proof.HasReads() || !c.showsThrottles) }

func (c *counter) add(r row) {
	if called, err := time.Parse(time.RFC3339, r["called"]+"Z"); err == nil {
		c.proof.AliveIn(times.SecondOf(called))
		c.reached = times.Later(c.reached, called)
	}
	if sign := r["sign_of_life"]; sign != "" {
		c.proof.LearnManagement(sign == "read")
		return
	}
	batch := r.decode()
	if batch.Input.Malformed > 0 {
		c.proof.Lose(times.SpanOf(times.SecondOf(c.reached)))
	}
	for _, call := range batch.Calls {
		c.proof.Learn(call)
		c.proof.LearnManagement(false) // the query asks for other services' too
		c.targets[call.Target] = true
	}
	delivery.Merge(&c.pending, batch)
}

// flush sends the calls before a time, each with the proven span that it lies in.
func (c *counter) flush(before time.Time) error {
	c.status.Update(func(f *model.Feed) {
		f.Shows, f.Progress = c.proof.Shows(f.Shows), times.Share(before.Sub(c.proof.Window.From), times.Length(c.proof.Window))
	})
	if c.unused() {
		c.pending = model.Batch{}
		c.proof.Withhold(times.Between(c.proof.Window.From, before))
		return c.sender.Send(model.Batch{})
	}
	batch, calls := c.pending, c.pending.Calls
	upTo := func(t time.Time) []model.Call {
		n := 0
		for n < len(calls) && calls[n].Time.Before(t) {
			n++
		}
		taken := calls[:n]
		calls = calls[n:]
		return taken
	}
	for _, iv := range c.proof.TakeProven(before) {
		batch.Calls, batch.Covered, batch.Owns = upTo(times.SpanOf(iv).To), times.SpanOf(iv), slices.Collect(maps.Keys(c.targets))
		if err := c.sender.Send(batch); err != nil {
			return err
		}
		batch = model.Batch{}
	}
	batch.Calls = upTo(before)
	c.pending = model.Batch{Calls: slices.Clone(calls)}
	return c.sender.Send(batch)
}
