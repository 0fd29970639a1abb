package ui

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/alert"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
)

// Engine answers the console's questions. Its methods may be called at the same time.
type Engine interface {
	Snapshot(model.View) *model.Snapshot
	Find(text string, privacy model.Privacy) []model.Match
}

// Interest is what the user points at, for sources that can read it first.
type Interest struct {
	Bucket quotas.ID // the one that was selected; empty while the selection follows the worst
	Text   string    // the last that was pasted or looked up
}

// Options say how the console shows a subject.
type Options struct {
	View   model.View // the window, horizon and privacy
	Replay bool       // the data is saved: open paused at its worst moment
	Label  string     // shown in the header, such as "DEMO" or a file's name

	ASCII bool // draw with ASCII only
	Mouse bool // take clicks and the wheel, at the cost of the terminal's own text selection
	Bell  bool // ring and notify the desktop at each event
	// Alerts, if set, returns the events since it was last called, and how things stand. It must not block.
	// Without it they are found in the snapshots on screen.
	Alerts func() (events []alert.Event, title string)

	// Demo, if set, is the simulation that the data comes from.
	Demo *Demo
	// Save writes a report of a view and returns where. Without it there is no key to save.
	Save func(model.View, present.OnScreen) (path string, err error)
	// Watch, if set, is told what the user points at, whenever that changes. It must not block.
	Watch func(Interest)
	// ParseTime reads a typed time. A time of day or an age counts back from latest.
	// Without it there is no key to go to a time.
	ParseTime func(text string, latest time.Time) (time.Time, error)
	// Trend works out the trend of the days behind the data, with people masked. It is called when
	// the Trend screen is opened, and may take long: it reports the share done, and ends with ctx.
	Trend func(ctx context.Context, progress func(share float64)) (*trend.Report, error)
	// TrendAtStart calls Trend at once, so that the main screen can warn of it.
	TrendAtStart bool
	// Notices, if set, returns what the run costs or consumes, oldest first. They stand on the main screen, and
	// change no state. It is called at each refresh, and must not block.
	Notices func() []string
	// Picks is what the [Picker] offers. Without it there is no key to open that.
	Picks Picks
	// Profile names the AWS profile in the header, where a board does not. It is masked already.
	Profile string
}

// Picks is a kind of choice, as the help names it.
type Picks string

// What a picker can offer.
const (
	Places    Picks = "profile, Region"
	Scenarios Picks = "scenario"
)

// offers reports whether a key works with these options.
func (o Options) offers(name string) bool {
	return (name != keys.Save.Help().Key || o.Save != nil) && (name != keys.GoTo.Help().Key || o.ParseTime != nil)
}
