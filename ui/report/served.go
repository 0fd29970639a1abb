package report

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

// JSONPath is where a server has the JSON report, relative to the HTML one.
const JSONPath = "report.json"

// A served page is left alone for long enough to copy a fix from it, unless there is more to come.
const reloadEvery, reloadWhileLoading = 30 * time.Second, 5 * time.Second

// Served is an HTML report that a server hands out. It says when it was made, reloads itself, and links to the other pages.
type Served struct {
	Place model.Target // that of the snapshot's view
}

// ContentPolicy is the strictest Content-Security-Policy header under which an HTML report shows whole.
func ContentPolicy() string { return page.ContentPolicy() }

// PlaceQuery is the end of a link to the page of one account and Region. It is empty for all of them.
func PlaceQuery(t model.Target) string {
	if t == (model.Target{}) {
		return ""
	}
	return "?" + url.Values{"account": {t.Account}, "region": {t.Region}}.Encode()
}

// QueriedPlace is the reverse of [PlaceQuery].
func QueriedPlace(query url.Values) model.Target {
	return model.Target{Account: query.Get("account"), Region: query.Get("region")}
}

func trafficHTML(w io.Writer, t Traffic, o Options) error {
	newPage := htmlPage
	if o.Served != nil {
		if o.Served.Place != (model.Target{}) {
			o.Label = "In all accounts and Regions" // records are not counted by place
		}
		newPage = func(Options) page.Page { return page.LiveHTML(o.Served.live(t.Snapshot)) }
	}
	return onPage(newPage, trafficWithCharts)(w, t, o)
}

// live has only relative links, so that they hold behind a tunnel or a proxy's prefix.
func (v *Served) live(s *model.Snapshot) page.Live {
	l := page.Live{Reload: reloadEvery}
	if len(s.Feeds) == 0 || slices.ContainsFunc(s.Feeds, func(f model.Feed) bool { return f.Health == model.Loading }) {
		l.Reload = reloadWhileLoading
	}
	l.Note = fmt.Sprintf("As of %s. This page reloads every %s.", words.Calendar{Zone: s.Zone}.Zoned(s.Now), words.Duration(l.Reload))
	if v.Place != (model.Target{}) {
		l.Links = append(l.Links, page.Link{Text: "All accounts and Regions", URL: "./"})
	}
	l.Links = append(l.Links, page.Link{Text: "JSON", URL: JSONPath + PlaceQuery(v.Place)})
	if len(s.Boards) > 1 {
		accounts := present.NewAccounts(s.Boards)
		l.MoreLabel = fmt.Sprintf("Open one of the %d accounts and Regions", len(s.Boards))
		l.More = lists.Map(lists.Pointers(s.Boards), func(b *model.Board) page.Link {
			return page.Link{Text: accounts.Place(b) + ": " + present.BoardStatus(b).Word, URL: "./" + PlaceQuery(b.Target)}
		})
	}
	return l
}
