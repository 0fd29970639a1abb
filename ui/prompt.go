package ui

import (
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/screen"
)

// maxTimeLength is room for a date, a time and a zone.
const maxTimeLength = 60

// typeTime gives a key or a paste to the footer's prompt for a time.
func (a *App) typeTime(msg tea.Msg) {
	press, _ := msg.(tea.KeyPressMsg)
	switch typed := a.prompt.Value(); {
	case key.Matches(press, keys.Back), key.Matches(press, keys.Open) && typed == "":
		a.prompt = nil
	case key.Matches(press, keys.Open):
		a.prompt = nil
		a.goTo(typed)
	default:
		a.prompt.Edit(msg)
	}
}

func (a *App) goTo(typed string) {
	reach := a.cursor.reach
	at, err := a.opts.ParseTime(typed, reach.To)
	if err != nil {
		a.show(draw.Text(draw.Warning, a.opts.View.Privacy.Text(err.Error())))
		return
	}
	if at.Before(reach.From) || at.After(reach.To.Add(time.Second)) {
		a.say("The data runs from " + a.scene().Clock.On(screen.NoDay).ZonedInterval(reach) + ".")
	}
	a.cursor.seek(at)
}

func (a *App) promptLine() draw.Line {
	lead := draw.Text(draw.Accent|draw.Bold, " Go to ")
	examples := draw.Text(draw.Muted, "such as 14:05, 90m or 2026-03-01 14:05 ("+a.scene().Clock.ZoneAt(a.cursor.reach.To)+") ")
	typed := draw.Concat(lead, a.prompt.Line(a.size.Width-lead.Width()))
	return draw.FirstFitting(a.size.Width, draw.Concat(typed, draw.Blank(max(a.size.Width-typed.Width()-examples.Width(), 1)), examples), typed)
}
