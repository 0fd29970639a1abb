package cloudtrail

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

const (
	// slowLoad is how long a backlog may take before the user hears of faster sources.
	slowLoad      = time.Minute
	fasterSources = "CloudTrail gives at most 100 events a second. " +
		"Run `headroom doctor` to find a faster source (--source logs:GROUP, sqs:QUEUE_URL or s3://BUCKET)."
	watchingDetail = "This check could not show the whole window to be ok, so it read mainly the minutes that CloudWatch's totals point at. " +
		"Run `headroom report` to search further."
)

// reporter tells what the planner has proved, and how far it has got.
type reporter struct {
	session *conn.Session
	status  *conn.Status
	sender  *conn.Sender
	planner *lookup.Planner
	delays  *delivery.DelayMeter
	follow  bool
	sample  bool
	began   time.Time

	behind bool // it has fallen behind, and not yet caught up
	// launchesRead stays set when the launch path's allowances are renewed.
	launchesRead bool
}

// reading names the bucket or service of the next look-up, which with no name is for all of ECS.
func (r *reporter) reading(name string) {
	r.status.Update(func(f *model.Feed) { f.Reading = cmp.Or(name, "all of ECS") })
}

// publish sends a batch with the present status. A batch has room for one note, so others follow it.
func (r *reporter) publish(batch model.Batch, notes []lookup.Note) error {
	r.status.Update(r.describe(r.planner.Progress()))
	for i := 0; i == 0 || i < len(notes); i++ {
		if i < len(notes) {
			batch.Actions, batch.Covered = notes[i].Actions, r.vouched(notes[i].Span)
			if notes[i].Lost {
				batch.Covered, batch.Gaps = model.Span{}, []model.Span{batch.Covered}
			}
		}
		if err := r.sender.Send(batch); err != nil {
			return err
		}
		batch = model.Batch{}
	}
	return nil
}

// vouched leaves out the last minutes of a one-off read, whose records may not all have come. A tail reads those again.
func (r *reporter) vouched(iv span.Interval) model.Span {
	to := time.Unix(iv.To, 0).UTC()
	if !r.follow {
		to = times.Earlier(to, r.delays.Watermark(r.began))
	}
	return times.Between(time.Unix(iv.From, 0).UTC(), to)
}

func (r *reporter) describe(p lookup.Progress) func(*model.Feed) {
	r.behind = p.Behind || (r.behind && p.Pending != 0 && p.Pending < p.Settled && p.Pages > 0)
	r.launchesRead = r.launchesRead || !p.AwaitsLaunches
	awaitsLaunches := !r.launchesRead
	remaining := (time.Duration(p.Turns) * r.session.Lookups.Pace()).Round(time.Second)
	watermark := r.delays.Watermark(r.began)
	if r.follow {
		watermark = times.Earlier(time.Unix(p.Settled, 0).UTC(), r.delays.Watermark(r.session.Now()))
	}
	return func(f *model.Feed) {
		f.Health, f.Detail, f.Remaining, f.Watermark, f.Pending = model.Loading, "", remaining, watermark, time.Time{}
		if f.AwaitsLaunches = awaitsLaunches; p.Pending != 0 {
			f.Pending = time.Unix(p.Pending, 0).UTC()
		}
		if p.Spent > 0 {
			f.Progress = float64(p.Spent) / float64(p.Spent+p.Pages)
		}
		switch {
		case !r.follow:
		case r.behind:
			f.Health, f.Detail = model.Behind, "The account makes calls faster than headroom can read them, so its busiest buckets have gaps. "+fasterSources
		case !p.Loading:
			f.Health, f.Progress, f.Reading, f.Remaining = model.Live, 1, "", 0
		case remaining > slowLoad || p.Turns < p.Pages:
			f.Detail = "Reading the whole window will take a while, so the buckets most likely to throttle come first. " + fasterSources
		}
	}
}

// finish ends a one-off read. It marks what is unread, and names the buckets.
func (r *reporter) finish(cutShort bool) error {
	left, progress := r.planner.Left(), r.planner.Progress()
	detail := leftDetail(left, time.Duration(progress.Pages)*r.session.Lookups.Pace())
	if r.planner.Watching() && detail != "" {
		detail = watchingDetail + " " + detail
	}
	if r.sample {
		left, detail = nil, sampleDetail(r.planner.Sampled())
	}
	r.status.Update(func(f *model.Feed) {
		f.AwaitsLaunches = progress.AwaitsLaunches // the history may have made every look-up needless
		if f.Detail, f.Reading, f.Remaining = detail, "", 0; cutShort {
			f.Health = model.Behind
		}
	})
	for _, unread := range left {
		batch := model.Batch{Actions: unread.Actions}
		for _, iv := range unread.Spans {
			if gap := r.vouched(iv); times.Length(gap) > 0 {
				batch.Gaps = append(batch.Gaps, gap)
			}
		}
		if err := r.sender.Send(batch); err != nil {
			return err
		}
	}
	return r.sender.Send(model.Batch{})
}

// leftDetail passes over the buckets that the totals prove safe.
func leftDetail(left []lookup.Unread, takes time.Duration) string {
	var names, storms []string
	for _, unread := range left {
		if !unread.Safe {
			names = append(names, unread.Name)
		}
		if unread.Sampled {
			storms = append(storms, unread.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	text := "There was no time to read all the calls of " + someOf(names) + "."
	if takes >= time.Minute {
		text += fmt.Sprintf(" That would take about %.0f min more.", takes.Minutes())
	}
	if len(storms) > 0 {
		text += " In " + someOf(storms) + ", the culprit was found from the start of the incident and its worst minute. The other figures come from CloudWatch's totals."
	}
	return text + " " + fasterSources
}

// someOf lists names, up to as many as a sentence can bear.
func someOf(names []string) string {
	const most = 6
	switch n := len(names); {
	case n == 1:
		return names[0]
	case n > most+1:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), n-most)
	default:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
}

func sampleDetail(read, skipped int) string {
	text := fmt.Sprintf("headroom read only %s of calls from CloudTrail. For each bucket and day, it chose the minutes in which CloudWatch counted the most calls.", words.Count(read, "minute"))
	if skipped > 0 {
		text += fmt.Sprintf(" There was no time for %d more. To read them, run it again or raise --timeout.", skipped)
	}
	return text
}
