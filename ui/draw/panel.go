package draw

// Panel is a titled part of the screen: a box where there is room, and else a rule above it.
type Panel struct {
	Area
	Boxed       bool
	Title, Note Line // at the left and right of the top edge
	Legend      Line // in a box's bottom edge
}

// Inner is the room for the panel's body.
func (p Panel) Inner() Area {
	if p.Boxed {
		return Area{p.Width - 4, p.Height - 2}
	}
	return Area{p.Width - 2, p.Height - 1}
}

// RowsFor is the panel's height when it holds n rows.
func (p Panel) RowsFor(n int) int { return n + p.Height - p.Inner().Height }

// Draw fills the panel's area with its edges and as much of a body as fits.
func (p Panel) Draw(body []Line) []Line {
	left, right := Blank(1), Line(nil)
	rows := []Line{p.edge("─", p.Title, p.Note, "─")}
	if p.Boxed {
		left, right = Text(Faint, "│ "), Text(Faint, " │")
		rows[0] = p.edge("╭─", p.Title, p.Note, "─╮")
	}
	for _, row := range p.Inner().Block(body) {
		rows = append(rows, Concat(left, row, right))
	}
	if p.Boxed {
		rows = append(rows, p.edge("╰─", nil, p.Legend, "─╯"))
	}
	return p.Block(rows)
}

// DrawCut marks the last row if the body is longer than the panel.
func (p Panel) DrawCut(body []Line) []Line {
	return p.Draw(AtMost(p.Inner().Height, p.Inner().Width, body))
}

// edge draws a rule with text set into it. The note is dropped if both do not fit.
func (p Panel) edge(start string, title, note Line, end string) Line {
	padded := func(l Line) Line {
		if l.Width() == 0 {
			return nil
		}
		return Concat(Blank(1), l, Blank(1))
	}
	first, last := Text(Faint, start), Text(Faint, end)
	room := p.Width - first.Width() - last.Width()
	title, note = padded(title.Clip(room-2)), padded(note)
	if title.Width()+note.Width() >= room {
		note = nil
	}
	return Concat(first, title, Repeat(Faint, "─", room-title.Width()-note.Width()), note, last)
}

// DrawNote fills the panel with a few sentences, in place of what it has none of.
func (p Panel) DrawNote(sentences ...string) []Line {
	const noteWidth = 70
	var blocks [][]Line
	for _, sentence := range sentences {
		blocks = append(blocks, Text(Muted, sentence).Wrap(min(p.Inner().Width, noteWidth)))
	}
	rows, widest := Paragraphs(blocks...), 0
	for _, row := range rows {
		widest = max(widest, row.Width())
	}
	return p.Draw(Centred(p.Inner(), Area{widest, len(rows)}.Block(rows)...))
}
