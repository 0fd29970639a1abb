package screen

import (
	"slices"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

const draftTitle = "Request to AWS Support"

// drafted returns the incident whose draft an entry shows: its own, or its cause's worst in this account and Region. It may be nil.
func (e entry) drafted(s Scene) *model.Incident {
	if e.cause != nil {
		if i := slices.IndexFunc(e.cause.Incidents, func(in *model.Incident) bool { return in.Target == s.Board.Target }); i >= 0 {
			return e.cause.Incidents[i]
		}
	}
	if e.cause != nil || e.other != nil || e.away != "" {
		return nil
	}
	return e.Incident
}

// draft returns nil for an entry that has none.
func (e entry) draft(s Scene) *present.Draft {
	if in := e.drafted(s); in != nil {
		return present.IncidentDraft(s.Snapshot, s.Board, in)
	}
	return nil
}

// draftFigures is a draft beside its incident: headroom's advice, and the facts without the prose.
func draftFigures(d *present.Draft, width int) []draw.Line {
	if d == nil {
		return nil
	}
	return draw.Paragraphs(draw.FactRows(inkedFacts(d.Advice()...), width), draw.FactRows(inkedFacts(d.Facts...), width))
}

// wholeDraft is headroom's advice, and under it all the text to send.
func wholeDraft(d *present.Draft, width int) []draw.Line {
	return draw.Paragraphs(
		draw.FactRows(inkedFacts(d.Advice()...), width),
		slices.Concat(draw.Text(draw.Bold, "Subject: "+d.Subject).Wrap(width), plain(d.Ask).Wrap(width)),
		draw.FactRows(inkedFacts(d.Facts...), width))
}

// copiedDraft is only the text to send.
func copiedDraft(d *present.Draft) (title string, facts []draw.Fact) {
	return "Subject: " + d.Subject + "\n\n" + d.Ask + "\n", inkedFacts(d.Facts...)
}
