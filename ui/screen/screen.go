// Package screen has what fills the console between its header and its footer. A screen draws a [Scene], which is a
// plain value, and answers a key with a request such as [Visit]. It never sees the console itself.
//
// Each screen is the file of its name. The other files hold the parts that several screens share.
package screen

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
)

// Screen fills the console between its header and its footer.
type Screen interface {
	// Handle is offered keys, pastes and clicks before the console is. It may answer with a request.
	Handle(msg tea.Msg, s Scene) (request tea.Msg, used bool)
	Draw(s Scene, a draw.Area) []draw.Line
	Hints(s Scene) []keys.Hint // most useful first
	Typing() bool              // letters are text to it now, and not keys
}

// Setup is what a screen's constructor is told of the run.
type Setup struct {
	Privacy model.Privacy
	Keys    []keys.Group // those that work in this run
}

// What a screen may do as well.
type (
	// Opener is told whenever its key brings it on show. It may answer with a request.
	Opener interface {
		Opened(s Scene) (request tea.Msg)
	}
	// Alerter has a count of what needs attention, for its tab.
	Alerter interface{ Alerts(s Scene) int }
	// Drafter shows an incident's request to AWS Support.
	Drafter interface {
		// Incident returns the one whose request is shown, or nil.
		Incident(s Scene) *model.Incident
	}
	// Copier has rows that can be copied.
	Copier interface {
		// Copy finds the row that is selected in one scene, and words it from the same scene with people masked.
		// It returns no facts if there is none.
		Copy(shown, masked Scene) (title string, facts []draw.Fact)
	}
)

// Requests that a screen makes of the console. It may also answer with a key, to have that pressed.
type (
	// Open puts a screen on top of the present one.
	Open struct{ Screen Screen }
	// Visit shows an account and Region, at one of its buckets and a moment if they are set.
	Visit struct {
		Target model.Target
		Bucket quotas.ID
		At     time.Time
		Launch string // the ID of a row of the Launches screen, to show in place of the buckets
	}
	// Search looks up a request ID or an error text.
	Search string
	// WantTrend has the trend worked out, unless that was done lately.
	WantTrend struct{}
	// Say is shown in the footer for a few seconds.
	Say string
)
