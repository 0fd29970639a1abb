package ui

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/screen"
)

// fakePicker leads each choice to a subject of that label, but for those that are named after what they do.
type fakePicker struct {
	current *Subject
	names   []string
	opened  int
}

func subjectNamed(name string, engine Engine) *Subject {
	return &Subject{engine, Options{Label: name, Picks: Places, View: model.View{Privacy: model.ShowPeople}}}
}

func (p *fakePicker) Opened()           { p.opened++ }
func (p *fakePicker) Current() *Subject { return p.current }

func (p *fakePicker) Menu(string) screen.Menu {
	menu := screen.Menu{Title: "Pick one", NoMatch: "Nothing matches."}
	for _, name := range p.names {
		menu.Choices = append(menu.Choices, screen.Choice{
			Group: "Things", Name: name, About: "near prod", Status: present.StateStatus(model.StateIdle), Current: name == p.current.Label,
			Open: func(ctx context.Context) error {
				switch {
				case name == "expired":
					return errors.New("sign in \x1b[2Jagain")
				case ctx.Err() == nil && name != p.current.Label && name != "half":
					p.current = subjectNamed(name, live)
				}
				return ctx.Err()
			},
		})
	}
	return menu
}

func openWithPicker(t *testing.T, engine Engine, width, height int) (*driver, *console, *fakePicker) {
	picker := &fakePicker{current: subjectNamed("first", engine), names: []string{"first", "expired", "half", "prod-eu", "prod"}}
	root := newConsole(t.Context(), picker.current, picker, func(time.Duration, func(time.Time) tea.Msg) tea.Cmd { return nil })
	d := &driver{TB: t, root: root, now: noon}
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	d.send(root.Init()())
	return d, root, picker
}

func TestPickingPrefersTheWholeNameAndStartsAfresh(t *testing.T) {
	d, root, picker := openWithPicker(t, live, 120, 36)
	d.shows(": switch").press("H c :").shows("Pick one", "first (current)", "PAUSED")
	d.press("near").shows("expired").press("backspace backspace backspace backspace prod").shows("› prod ", "prod-eu").lacks("expired").press("enter").shows(" prod ", "LIVE", "Buckets").lacks("Pick one")
	if last := root.last(); last.Label != "prod" || !last.View.Window.To.IsZero() || picker.opened != 1 {
		t.Errorf("the last subject is %q at %v, after %d openings", last.Label, last.View.Window, picker.opened)
	}
	d.press("?").shows("switch profile, Region")
}

func TestTheOldSubjectsAnswersAreDropped(t *testing.T) {
	d, root, _ := openWithPicker(t, live, 80, 24)
	late := tag(root.app, tea.Batch(root.app.ask(), func() tea.Msg {
		return snapshotMsg{snapshot: &model.Snapshot{Verdict: "of the old account"}}
	}, tea.Quit))
	d.press(":prod enter").send(late())
	if d.lacks("of the old account").shows("Service read"); !d.quit {
		t.Error("Bubble Tea's own message was dropped too")
	}
}

func TestAFailedSwitchSaysWhyAndLeavesTheView(t *testing.T) {
	d, _, _ := openWithPicker(t, live, 80, 24)
	d.press("c :exp enter").shows("Could not switch to expired: sign in \uFFFD[2Jagain")
	d.press("x").shows("Nothing matches.").lacks("Could not").press("enter esc").shows(" first ", "CALLER")
}

func TestASwitchCanBeGivenUp(t *testing.T) {
	d, root, _ := openWithPicker(t, live, 80, 24)
	_, switching := d.press(":prod").model().Update(namedKeys["enter"])
	d.shows("Switching to prod", "esc cancel").press("xx down esc").send(switching())
	if d.shows("› prod ").lacks("Switching").lacks("Could not"); root.last().Label != "first" {
		t.Errorf("it went on to %s", root.last().Label)
	}
}

func TestTheSelectionKeepsItsRowAsRowsMove(t *testing.T) {
	d, root, picker := openWithPicker(t, live, 80, 24)
	d.press(": down down").shows("› half")
	picker.names = []string{"half", "new", "first"}
	d.send(pollMsg{root.picking})
	d.shows("› half", "new").send(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	d.shows("› new").click("first (current)").click("first (current)").lacks("Pick one").shows(" first ")
}

func TestWithNothingToShowThePickerStaysOpen(t *testing.T) {
	d, _, picker := openWithPicker(t, nil, 80, 24)
	if d.press("half enter").shows("Pick one", "expired").press("q esc esc").shows("expired"); d.quit || picker.opened != 2 {
		t.Fatalf("quit is %v after %d openings", d.quit, picker.opened)
	}
	if !d.press(":prod enter").shows("Service read").press(":q enter").quit {
		t.Error(":q did not quit")
	}
}

func TestAColonIsTextWhileTyping(t *testing.T) {
	d, _, _ := openWithPicker(t, live, 80, 24)
	d.press("f arn:aws").shows("arn:aws").lacks("Pick one").press("esc / a:").lacks("Pick one")
}

func TestThePickerFitsEverySize(t *testing.T) {
	for _, size := range [][2]int{{0, 0}, {5, 2}, {20, 4}, {40, 10}, {80, 24}, {200, 60}} {
		d, _, _ := openWithPicker(t, live, size[0], size[1])
		for _, keys := range []string{": pgdown", "exp enter", "zz"} {
			rows := strings.Split(d.press(keys).screen(), "\n")
			if len(rows) != max(size[1], 1) || ansi.StringWidth(rows[len(rows)-1]) > size[0] {
				t.Errorf("%v after %q:\n%s", size, keys, d.screen())
			}
		}
	}
}

func TestSavedDataHasNothingToPick(t *testing.T) {
	open(t, live, Options{Replay: true}, 80, 24).lacks(": switch").press(":").shows("Saved data has no profile or Region").press("?").lacks("switch profile")
}

func TestOnlyAnIdleLiveScreenPointsToThePicker(t *testing.T) {
	idle := live.changed(func(s *model.Snapshot) { s.State = model.StateIdle })
	open(t, idle, Options{Picks: Places}, 80, 24).shows("Press : to look in other Regions")
	open(t, idle, Options{Picks: Scenarios}, 80, 24).lacks("Press :")
	open(t, live, Options{Picks: Places}, 80, 24).lacks("Press :")
}

func TestTheHeaderNamesTheProfile(t *testing.T) {
	for want, names := range map[string]model.Board{
		"shop · 444455556666 · us-east-1  profile prod ": {Alias: "shop", Profile: "prod"},
		"prod · 444455556666 · us-east-1    ":            {Profile: "prod"},
		" 444455556666 · us-east-1  profile default ":    {},
	} {
		named := live.changed(func(s *model.Snapshot) { s.Boards[0].Alias, s.Boards[0].Profile = names.Alias, names.Profile })
		open(t, named, Options{Profile: "default"}, 80, 24).shows(want)
	}
}

func TestTwoQuickPressesOfEscLeaveThePicker(t *testing.T) {
	d, root, _ := openWithPicker(t, live, 80, 24)
	d.press(":").shows("Pick one").send(tea.KeyPressMsg{Code: tea.KeyEscape, Mod: tea.ModAlt})
	if root.picking != nil {
		t.Errorf("the picker is still open:\n%s", d.screen())
	}
}
