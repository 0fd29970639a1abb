package screen

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/query"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
)

// caveat is something that the gauges do not show, and the key that tells more.
type caveat struct {
	status     status
	text       draw.Line
	topic      model.Topic // by which a repeat is known; may be zero
	more       keys.Hint
	ofLaunches bool // the launches' own tables tell it too
}

func among(topics []model.Topic, topic model.Topic) bool {
	return topic != model.Topic{} && slices.Contains(topics, topic)
}

// caveats lists what qualifies the board's verdict and is not in it, most serious first.
func caveats(s Scene) []caveat {
	var list []caveat
	data := keys.Hint{Key: DataKey, Does: "data"}
	for _, f := range s.Snapshot.Feeds {
		if !InTrouble(f) {
			continue
		}
		st, topic, where := FeedStatus(f, s.Snapshot.Now), model.Topic{Feed: f.Name}, elsewhere(s, f)
		if where != nil {
			topic = model.Topic{} // this board's verdict tells of its own feed of that name
		}
		if where == nil || !s.hasBoard(f) { // another board's state tells of its feeds
			list = append(list, caveat{status: st, text: draw.Joined(" ", draw.Text(draw.Bold, f.Name), where).Add(draw.Plain, ": "+cmp.Or(f.Detail, st.Word)), topic: topic, more: data})
		}
	}
	if s.at().Before(s.Snapshot.Window.To) {
		ends := draw.Text(draw.Muted, "This account's data ends at "+s.Clock.Stamp(s.at())+", and it is judged as of then.")
		list = append(list, caveat{status: status{glyph: "?", Ink: draw.Muted}, text: ends, more: data})
	}
	if in := s.incidentCutShort(); in != nil {
		goesOn := s.bucketName(in.Bucket) + " goes on throttling until " + s.Clock.Stamp(throttledSeconds(*in).To) + ": " + words.Count(in.Throttled, "call") + " in all."
		list = append(list, caveat{status: status{glyph: "▶", Ink: draw.Muted}, text: draw.Text(draw.Muted, goesOn), more: keys.HintFor(keys.NextIncident, "go on")})
	}
	list = slices.Concat(list, findings(s.Board), refusals(s.Board))
	if i := slices.IndexFunc(s.Trend.rows(), func(r *trend.Row) bool { return r.Target == s.Board.Target && r.Outlook.Alarming() }); i >= 0 {
		list = append(list, caveat{status: StatusOf(model.StateAtRisk), text: draw.Text(draw.Plain, s.Trend.Report.Rows[i].Summary), more: keys.Hint{Key: TrendKey, Does: "trend"}})
	}
	if len(s.Board.Unmapped) > 0 {
		actions := strings.Join(slices.Sorted(maps.Keys(s.Board.Unmapped)), ", ")
		list = append(list, caveat{status: status{glyph: "?", Ink: draw.Muted}, text: draw.Text(draw.Muted, "Unmapped, so in no gauge: "+actions), more: data})
	}
	if !s.Loading() { // until then they tell only of what the header's progress bar shows
		here, _ := s.notices(list)
		for _, n := range here {
			list = append(list, caveat{status: status{glyph: "▲", Ink: draw.Muted}, text: draw.Text(draw.Muted, n.Text), topic: n.Topic, more: data})
		}
	}
	return slices.DeleteFunc(list, func(c caveat) bool { return among(s.Board.Topics, c.topic) })
}

// incidentCutShort returns the board's worst incident in whole, if the cursor stands before its end.
func (s Scene) incidentCutShort() *model.Incident {
	if len(s.Board.Incidents) == 0 {
		return nil
	}
	part := s.Board.Incidents[0]
	for _, in := range pointers(s.Snapshot.Timeline) {
		if in.Target == part.Target && in.Bucket == part.Bucket && in.Span.From.Before(part.Span.To) && in.Span.To.After(s.Snapshot.Window.To) {
			return in
		}
	}
	return nil
}

// notices parts the warnings that concern the board from those of other boards. It leaves out the topics of some caveats.
func (s Scene) notices(said []caveat) (here, others []model.Notice) {
	var topics []model.Topic
	for _, c := range said {
		topics = append(topics, c.topic)
	}
	for _, n := range s.Snapshot.Notices {
		switch board := s.boardOf(n.Target); {
		case board != nil && board != s.Board:
			others = append(others, n)
		case board == nil && n.Target != (model.Target{}) && !among(topics, n.Topic):
			here = append(here, model.Notice{Topic: n.Topic, Text: words.Place(n.Target.Account, n.Target.Region) + ": " + n.Text})
		case !among(topics, n.Topic):
			here = append(here, n)
		}
	}
	if len(s.Snapshot.Notices) == 0 { // an Engine of someone else's may give only Warnings
		for _, w := range s.Snapshot.Warnings {
			here = append(here, model.Notice{Text: w})
		}
	}
	return here, others
}

// findings are the signs that the buckets are not the whole story: look-alike errors, and limits that do not fit.
func findings(board *model.Board) []caveat {
	var list []caveat
	note := StatusOf(model.StateAtRisk)
	for _, other := range query.OtherLimits(board) {
		says := draw.Text(draw.Bold, count(other.Count)+" "+string(other.Kind)).Add(draw.Plain, ". "+other.Advice)
		list = append(list, caveat{
			status: note, text: says, topic: model.Topic{Other: other.Kind}, more: keys.Hint{Key: IncidentsKey, Does: "advice"},
			ofLaunches: slices.ContainsFunc(groupsHit(board, other.Kind), func(hit groupHit) bool { return hit.group.troubled() }),
		})
	}
	for i := range board.Buckets {
		if b := &board.Buckets[i]; misfit(b) {
			list = append(list, caveat{status: note, text: draw.Concat(draw.Text(draw.Bold, b.Name+": "), fit(b)), topic: model.Topic{Fit: b.ID}, more: keys.Hint{Key: DataKey, Does: "data"}})
		}
	}
	return list
}

// refusals is one caveat for all the other services that throttle, if any do.
func refusals(board *model.Board) []caveat {
	var parts []draw.Line
	for _, u := range board.OtherServices {
		if u.Throttled > 0 {
			parts = append(parts, draw.Text(draw.Bold, u.Name+" "+u.Action).Add(draw.Plain, " refused "+words.Count(u.Throttled, "call")))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return []caveat{{status: StatusOf(model.StateAtRisk), text: draw.Joined("; ", parts...), more: keys.Hint{Key: LaunchesKey, Does: "launches"}, ofLaunches: true}}
}

// elsewhere names a feed's target if that is not the board in focus.
func elsewhere(s Scene, f model.Feed) draw.Line {
	if len(s.Snapshot.Boards) == 0 || speaksFor(f, s.Board) {
		return nil
	}
	return draw.Text(draw.Plain, "in "+s.feedTarget(f))
}

// caveatRows fits the caveats in some rows. Rows to spare go to the most serious, to be read whole.
func caveatRows(list []caveat, a draw.Area) []draw.Line {
	var rows []draw.Line
	shown := list[:draw.Clamp(a.Height, 0, len(list))]
	for i, c := range shown {
		more := c.more.Line()
		if hidden := len(list) - len(shown); i == len(shown)-1 && hidden > 0 {
			more = keys.Hint{Key: DataKey, Does: "+" + count(hidden) + " more"}.Line()
		}
		width, room := min(a.Width, readingWidth), a.Height-len(rows)-(len(shown)-1-i)
		if c.status.Ink == draw.Muted {
			room = 1
		}
		wrapped := draw.Hang(c.status.Mark(), c.text, width)
		fitsWhole := len(wrapped) <= room && (i < len(shown)-1 || len(list) == len(shown))
		if !fitsWhole {
			if wrapped = draw.AtMost(room, width, wrapped); room == 1 {
				wrapped[0] = draw.Concat(c.status.Mark(), c.text) // cut within a word, to show as much as fits
			}
		}
		if last, edge := &wrapped[len(wrapped)-1], min(a.Width, width+more.Width()+2); !fitsWhole || last.Width()+more.Width()+2 <= edge {
			*last = draw.Spread(*last, draw.Concat(draw.Blank(1), more), edge)
		}
		rows = append(rows, wrapped...)
	}
	return rows
}

var noticeStatus = status{glyph: "!", Ink: draw.Accent}

// NoticeRows draws what the run costs or consumes, newest first, in a sixth of the screen. Rows to spare go to
// the newest, to be read whole; the data screen has all of them.
func NoticeRows(notices []string, a draw.Area) []draw.Line {
	var list []caveat
	for _, notice := range slices.Backward(notices) {
		list = append(list, caveat{status: noticeStatus, text: draw.Text(draw.Plain, notice), more: keys.Hint{Key: DataKey, Does: "data"}})
	}
	return draw.Indented(caveatRows(list, draw.Area{Width: a.Width - 2, Height: a.Height / 6}))
}
