package cloudtrail

import (
	"cmp"
	"maps"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// foundWithin is how soon after it appears a tail finds a record.
const foundWithin = 5 * time.Second

// decoder turns pages into calls, each once, and measures how late they come.
type decoder struct {
	session *conn.Session
	window  model.Span
	follow  bool
	began   time.Time

	sent     delivery.Delivered // tells our own re-reads from AWS's duplicates
	distinct delivery.Delivered // and both of those from new records
	records  int
	delays   delivery.DelayMeter
	readAt   map[int64]time.Time // when each recent second was last listed for all of ECS
}

func newDecoder(s *conn.Session, window model.Span, follow bool, began time.Time) *decoder {
	return &decoder{
		session: s, window: window, follow: follow, began: began,
		delays: delivery.DelayMeter{Assumed: delivery.TrailDelay}, readAt: map[int64]time.Time{},
	}
}

// decode returns a page's records that have not been sent before, and what the planner needs to know of all.
func (d *decoder) decode(q lookup.Query, out *cloudtrail.LookupEventsOutput) (batch model.Batch, page lookup.Page) {
	now, delay := d.session.Now(), d.delays.Delay()
	for _, event := range out.Events {
		text := sdk.ToString(event.CloudTrailEvent)
		record := trail.Decode([]byte(text))
		e, timed := describe(q, event, record.Calls)
		id := cmp.Or(sdk.ToString(event.EventId), text)
		if (!timed || times.Within(d.window, time.Unix(e.Time, 0))) && d.sent.Add(id, q.Scan, now) {
			d.records++
			e.New = d.distinct.Add(id, d.records, now)
			delivery.Merge(&batch, record)
			for _, call := range record.Calls {
				d.session.Learn(call.Target.Account)
				if call.Service == "" {
					d.measure(call.Time, now, delay)
				}
			}
		}
		if timed {
			page.Events = append(page.Events, e)
		}
	}
	page.Token, page.Delay = sdk.ToString(out.NextToken), int64(d.delays.Delay().Seconds())
	return batch, page
}

// describe goes by the record where it gave a call, and otherwise by the event around it.
func describe(q lookup.Query, event types.Event, calls []model.Call) (e lookup.Event, timed bool) {
	e.Action = sdk.ToString(event.EventName)
	if event.EventTime != nil {
		e.Time, timed = event.EventTime.Unix(), true
	}
	if len(calls) == 0 {
		eventSource := cmp.Or(sdk.ToString(event.EventSource), cmp.Or(q.Service, "another"))
		if eventSource != source.ECSEventSource {
			e.Service = strings.TrimSuffix(eventSource, source.SourceSuffix)
		}
		return e, timed
	}
	call := calls[0]
	e.Service, e.Action, e.Throttled = call.Service, cmp.Or(call.Action, e.Action), call.Outcome == model.Throttled
	e.Launch = call.Attempt != nil
	if !timed {
		e.Time = call.Time.Unix()
	}
	return e, true
}

// measure notes the delay of a new record. How long it took us to find it says more of our pace than of
// AWS's, so the sample is how long it is known to have been missing.
func (d *decoder) measure(called, now time.Time, estimate time.Duration) {
	age := now.Sub(called)
	d.delays.Bound(age)
	if missing, ok := d.readAt[called.Unix()]; ok {
		d.delays.Measure(missing.Sub(called) + foundWithin)
	} else if d.follow && called.After(d.began) {
		d.delays.Measure(min(age, estimate))
	}
}

func (d *decoder) markListed(listed span.Interval, at time.Time) {
	oldest := at.Add(-delivery.LateReach).Unix()
	for second := max(listed.From, oldest); second < listed.To; second++ {
		d.readAt[second] = times.Later(d.readAt[second], at)
	}
	if len(d.readAt) > 2*int(delivery.LateReach.Seconds()) {
		maps.DeleteFunc(d.readAt, func(second int64, _ time.Time) bool { return second < oldest })
	}
}
