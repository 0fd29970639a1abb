package screen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
)

// caveat is something that the gauges do not show, and the key that tells more.
type caveat struct {
	status     Status
	text       draw.Line
	topic      model.Topic // by which a repeat is known; may be zero
	more       keys.Hint
	ofLaunches bool // the launches' own tables tell it too
}

func among(topics []model.Topic, topic model.Topic) bool {
	return topic != model.Topic{} && slices.Contains(topics, topic)
}

// incidentCutShort returns the board's worst incident in whole, if the cursor stands before its end.
func (s Scene) incidentCutShort() *model.Incident {
	if len(s.Board.Incidents) == 0 {
		return nil
	}
	part := s.Board.Incidents[0]
	for _, in := range lists.Pointers(s.Snapshot.Timeline) {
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
		switch board := s.Accounts().Board(n.Target); {
		case board != nil && board != s.Board:
			others = append(others, n)
		case board == nil && n.Target != (model.Target{}) && !among(topics, n.Topic):
			here = append(here, model.Notice{Topic: n.Topic, Text: words.Place(n.Target.Account, n.Target.Region) + ": " + n.Text})
		case !among(topics, n.Topic):
			here = append(here, n)
		}
	}
	return here, others
}

// findings are the signs that the buckets are not the whole story: look-alike errors, and limits that do not fit.
func findings(board *model.Board) []caveat {
	var list []caveat
	note := StatusOf(model.StateAtRisk)
	for _, other := range present.OtherLimits(board) {
		list = append(list, caveat{
			status: note, text: inked(present.OtherLimit(other)), topic: model.Topic{Other: other.Kind}, more: keys.Hint{Key: IncidentsKey, Does: "advice"},
			ofLaunches: slices.ContainsFunc(groupsHit(board, other.Kind), func(hit groupHit) bool { return hit.group.troubled() }),
		})
	}
	for i := range board.Buckets {
		if b := &board.Buckets[i]; present.Misfit(b) != "" {
			says := draw.Concat(draw.Text(draw.Bold, b.Name+": "), inked(present.LimitCheck(b).Text))
			list = append(list, caveat{status: note, text: says, topic: model.Topic{Fit: b.ID}, more: details})
		}
	}
	return list
}

// serviceThrottles is one caveat for all the other services that throttle, if any do.
func serviceThrottles(board *model.Board) []caveat {
	var parts []draw.Line
	for _, u := range board.OtherServices {
		if u.Throttled > 0 {
			parts = append(parts, draw.Text(draw.Bold, u.Name).Add(draw.Plain, " throttled "+words.Count(u.Throttled, u.Action+" call")))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return []caveat{{status: StatusOf(model.StateAtRisk), text: draw.Joined("; ", parts...), more: keys.Hint{Key: LaunchesKey, Does: "launches"}, ofLaunches: true}}
}

// elsewhere names a source's account and Region if they are not those in focus.
func elsewhere(s Scene, f model.Feed) draw.Line {
	if len(s.Snapshot.Boards) == 0 || present.SpeaksFor(f, s.Board) {
		return nil
	}
	return plain("in " + s.sourcePlace(f))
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

var noticeStatus = Status{glyph: "!", Ink: draw.Accent}

// NoticeRows draws what the run costs or consumes, newest first, in a sixth of the screen. Rows to spare go to
// the newest, to be read whole; the data screen has all of them.
func NoticeRows(notices []string, a draw.Area) []draw.Line {
	var list []caveat
	for _, notice := range slices.Backward(notices) {
		list = append(list, caveat{status: noticeStatus, text: plain(notice), more: details})
	}
	return draw.Indented(caveatRows(list, draw.Area{Width: a.Width - 2, Height: a.Height / 6}))
}

// details is the key to the screen that has every caveat in full.
var details = keys.Hint{Key: DataKey, Does: "details"}

// caveats lists what qualifies the verdict and is not in it, most serious first.
func caveats(s Scene) []caveat {
	list, doubt := sourceCaveats(s), Status{glyph: "?", Ink: draw.Muted}
	if s.CanMove && s.Snapshot.State == model.StateIdle {
		list = append(list, caveat{status: doubt, text: plain("Expected calls? Press : to look in other Regions and profiles."), more: keys.HintFor(keys.Switch, "switch")})
	}
	if ends := present.EndsEarly(s.Board, s.Snapshot.Window, s.Clock.Stamp).Text; ends != nil {
		list = append(list, caveat{status: doubt, text: inked(ends), more: details})
	}
	if in := s.incidentCutShort(); in != nil {
		goesOn := fmt.Sprintf("%s goes on throttling until %s, with %s in all.",
			s.bucketName(in.Bucket), s.Clock.Stamp(present.ThrottledSeconds(in).To), words.Count(in.Throttled, "call"))
		list = append(list, caveat{status: Status{glyph: "▶", Ink: draw.Muted}, text: muted(goesOn), more: keys.HintFor(keys.NextIncident, "go there")})
	}
	list = slices.Concat(list, findings(s.Board), serviceThrottles(s.Board))
	if i := slices.IndexFunc(s.Trend.rows(), func(r *trend.Row) bool { return r.Target == s.Board.Target && r.Outlook.Alarming() }); i >= 0 {
		list = append(list, caveat{status: StatusOf(model.StateAtRisk), text: plain(s.Trend.Report.Rows[i].Summary), more: keys.Hint{Key: TrendKey, Does: "trend"}})
	}
	if !s.Snapshot.Loading() { // until then they tell only of what the header's progress bar shows
		here, _ := s.notices(list)
		for _, n := range here {
			list = append(list, caveat{status: Status{glyph: "▲", Ink: draw.Muted}, text: muted(n.Text), topic: n.Topic, more: details})
		}
	}
	return slices.DeleteFunc(list, func(c caveat) bool { return among(s.Board.Topics, c.topic) })
}

// sourceCaveats are the sources in trouble, but for those that another account's state tells of.
func sourceCaveats(s Scene) (list []caveat) {
	for _, f := range s.Snapshot.Feeds {
		where := elsewhere(s, f)
		if !present.SourceInTrouble(f) || (where != nil && s.hasBoard(f)) {
			continue
		}
		st, topic := SourceStatus(f, s.Snapshot.Now), model.Topic{Feed: f.Name}
		if where != nil {
			topic = model.Topic{} // the verdict tells of this account's own source of that name
		}
		says := draw.Joined(" ", draw.Text(draw.Bold, f.Name), where).Add(draw.Plain, ": "+cmp.Or(f.Detail, st.Word))
		list = append(list, caveat{status: st, text: says, topic: topic, more: details})
	}
	return list
}

// optionalPermissions say what a missing permission would add. They cast no doubt on the verdict.
func optionalPermissions(s Scene) (list []caveat) {
	for _, says := range present.OptionalPermissions(s.SourcesOf(s.Board)) {
		list = append(list, caveat{status: StatusOf(model.StateIdle), text: inked(says), more: details})
	}
	return list
}
