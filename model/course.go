package model

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/quotas"
)

// mostInFull is how many incidents are each followed from warning to end.
const mostInFull = 2

// placedIncident is an incident and its board.
type placedIncident struct {
	*Incident
	board *madeBoard
}

func (in placedIncident) course() Course {
	return Course{Target: in.Target, Bucket: in.Bucket, Incident: in.Incident}
}

// courses follows a few incidents each, and more as one. With none, it follows the worst bucket that is at risk.
func (m *Mirror) courses(boards []madeBoard, at *frame) (courses []Course) {
	var all []placedIncident
	for _, b := range lists.Pointers(boards) {
		for i := 0; i < len(b.Incidents) && !b.Excluded; i++ {
			all = append(all, placedIncident{&b.Incidents[i], b})
		}
	}
	slices.SortStableFunc(all, func(a, b placedIncident) int { return a.Span.From.Compare(b.Span.From) })
	switch {
	case len(all) > mostInFull:
		return m.coursesAsOne(all, at)
	case len(all) == 0 && len(boards) > 0 && boards[0].Buckets[0].State == StateAtRisk:
		b, id := &boards[0], boards[0].Buckets[0].ID
		if w := m.historyOf(b, id, at).firstWarning(b.Until.Unix()); !w.At.IsZero() {
			return []Course{{Target: b.Target, Bucket: id, Warning: w}}
		}
	}
	for _, in := range all {
		h, c := m.historyOf(in.board, in.Bucket, at), in.course()
		c.Warning, c.End = h.firstWarning(in.Span.From.Unix()), h.end(in.Incident)
		c.First, c.Worst = h.throttles(in.Incident)
		courses = append(courses, c)
	}
	return courses
}

// coursesAsOne is given incidents oldest first. It returns the beginning of the first, the worst second of any, and the end
// of the last. If a bucket's last incident is not known to be over, the end is that one's.
func (m *Mirror) coursesAsOne(all []placedIncident, at *frame) []Course {
	type place struct {
		board  *madeBoard
		bucket quotas.ID
	}
	opening, h := all[0].course(), m.historyOf(all[0].board, all[0].Bucket, at)
	opening.Warning = h.firstWarning(all[0].Span.From.Unix())
	opening.First, _ = h.throttles(all[0].Incident)

	var worst, ending Course
	for _, in := range all {
		if in.Throttled <= worst.Worst.Count {
			continue
		}
		if _, t := m.historyOf(in.board, in.Bucket, at).throttles(in.Incident); t.Count > worst.Worst.Count {
			worst = in.course()
			worst.Worst = t
		}
	}
	slices.SortStableFunc(all, func(a, b placedIncident) int { return b.Span.To.Compare(a.Span.To) })
	ended := map[place]bool{}
	for i, in := range all {
		if ended[place{in.board, in.Bucket}] {
			continue
		}
		ended[place{in.board, in.Bucket}] = true
		if end := m.historyOf(in.board, in.Bucket, at).end(in.Incident); i == 0 || end.Kind != Recovered {
			ending = in.course()
			if ending.End = end; end.Kind != Recovered {
				break
			}
		}
	}
	return slices.DeleteFunc([]Course{opening, worst, ending}, func(c Course) bool { return c.Incident == nil })
}

// bucketHistory looks back on one bucket of a board.
type bucketHistory struct {
	mirror *Mirror
	all    *frame // of the snapshot
	board  *madeBoard
	bucket *Bucket
	series *store.Series
	member int
	past   pastCache
}

func (m *Mirror) historyOf(board *madeBoard, id quotas.ID, at *frame) *bucketHistory {
	h := &bucketHistory{mirror: m, all: at, board: board, bucket: board.Bucket(id)}
	for _, s := range board.ledger.Series {
		if member := slices.IndexFunc(s.Buckets, func(b quotas.Bucket) bool { return b.ID == id }); member >= 0 {
			h.series, h.member = s, member
			break
		}
	}
	if kept := m.analyses[board.ledger][h.series]; kept != nil {
		h.past = kept.past
	}
	return h
}

// throttles returns those of an incident's first second, and of its worst.
func (h *bucketHistory) throttles(in *Incident) (first, worst Throttles) {
	note := func(iv span.Interval, count, demand int) {
		if count > worst.Count {
			worst = Throttles{spanOf(iv), count, demand}
			first = cmp.Or(first, worst)
		}
	}
	iv := in.Span.interval()
	switch {
	case in.Scheduler:
		events := map[int64]int{}
		for _, r := range h.mirror.launchPathOf(h.board.ledger, iv).records {
			if isOwnRate(r) {
				events[r.At] += r.Count
				note(span.New(r.At, r.At+1), events[r.At], 0)
			}
		}
		first.Count = events[first.Span.From.Unix()]
	case iv.From < h.all.secondsFrom:
		for _, m := range h.series.Minutes(iv)[h.member] {
			note(span.Minute(int64(m.Minute)).Clip(iv), refusedIn(m), int(m.Demand))
		}
	case in.Modelled:
		for sec := range h.series.Seconds(iv, h.board.Until.Unix()) {
			note(span.New(sec.At, sec.At+1), sec.Members[h.member].Refused(), sec.Members[h.member].Demand)
		}
	default:
		for sec := range h.series.AskedOf(h.member, span.New(iv.From, min(iv.To+2, h.board.Until.Unix()))) { // a second's timing rests on the next two
			note(span.New(sec.At, sec.At+1), sec.Refused, sec.Demand)
		}
	}
	return first, worst
}

// end says whether an incident is over. That takes the pause which ends any incident, or a shorter calm
// up to the end of the data with a forecast of more. Time that was not read is no calm.
func (h *bucketHistory) end(in *Incident) End {
	input := h.mirror.inputOf(h.board.ledger, analyses{}, h.all)
	calls := input.callsRead(h.bucket.Bucket)
	known := min(calls.Watermark, input.frame.held.To)
	calm := span.New(in.Span.To.Unix(), max(in.Span.To.Unix(), known))
	if gaps := calls.Gaps.Clip(calm); len(gaps) > 0 {
		calm.To = gaps[0].From
	}
	for _, other := range h.board.Incidents {
		if other.Bucket == in.Bucket && other.Span.To.After(in.Span.To) {
			calm.To = max(calm.From, min(calm.To, other.Span.From.Unix()))
		}
	}
	end := End{Kind: EndNotRead, Calm: Span{moment(calm.From), moment(calm.To)}}
	switch f := h.bucket.Forecast; {
	case calls.SomeClients && !in.Ongoing:
	case calm.Seconds() >= level.IncidentPause:
		end.Kind = Recovered
	case calm.To < known && calls.Gaps.Holds(calm.To):
	case calm.To < known:
		end.Kind = ThrottledAgain
	case calm.Seconds() < stillGoing:
		end.Kind = StillGoing
	case !f.At.IsZero():
		end.Kind = ExpectedAgain
	case f.Known && !in.Ongoing:
		end.Kind = Recovered
	default:
		end.Kind = StillGoing
	}
	return end
}
