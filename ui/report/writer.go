package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

// depth is how much of each list a report shows. JSON has the rest.
type depth struct {
	causes, places            int // those in many accounts and Regions, and the rows of each
	boards, otherBoards       int // in full, and by their verdicts
	incidents, otherIncidents int // of each board: in full, and in a line
	remedies, victims         int
	callers, otherCallers     int // of the worst bucket, and of each other
	rows                      int // of any other table
	warnings                  int
	reasonWidth               int  // characters of AWS's reason for a launch that failed
	calmLaunches              bool // beside an incident, also list launches of which none failed
}

var (
	// twoScreens is for a terminal or a ticket.
	twoScreens = depth{
		causes: 3, places: 12, boards: 1, otherBoards: 8, incidents: 2, otherIncidents: 5, remedies: 3,
		victims: 5, callers: 4, otherCallers: 1, rows: 6, warnings: 8, reasonWidth: 260,
	}
	// wholePage is for a page that scrolls.
	wholePage = depth{
		causes: 10, places: 100, boards: 8, otherBoards: 100, incidents: 5, otherIncidents: 50, remedies: 4,
		victims: 10, callers: 8, otherCallers: 3, rows: 30, warnings: 100, reasonWidth: model.MaxReason, calmLaunches: true,
	}
)

// writer puts a snapshot on a page.
type writer struct {
	page     page.Page
	s        *model.Snapshot
	most     depth
	accounts *present.Accounts
	calendar words.Calendar
	onScreen present.OnScreen
	timeline timeline // nil on a page without charts
}

func newWriter(p page.Page, s *model.Snapshot, most depth) *writer {
	return &writer{page: p, s: s, most: most, accounts: present.NewAccounts(s.Boards), calendar: words.Calendar{Zone: s.Zone, Today: s.Window.To.Add(-1)}}
}

// fullName also gives the ID of an account that has a name.
func fullName(b *model.Board) string {
	place := words.Place(present.GivenName(b), present.Region(b.Target))
	if cmp.Or(b.Alias, b.Profile) == "" || b.Target.Account == "" {
		return place
	}
	return fmt.Sprintf("%s (account %s)", place, b.Target.Account)
}

// shownBuckets leaves out those with neither calls nor trouble.
func shownBuckets(board *model.Board) []*model.Bucket {
	return slices.DeleteFunc(lists.Pointers(board.Buckets), func(b *model.Bucket) bool { return !isShown(b) })
}

func isShown(b *model.Bucket) bool { return b.Demand > 0 || present.Troubled(b.State) }
