package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

const reportTitle = "ECS throttling report"

// Opening writes only the first lines of the text report: the verdict, and what it rests on.
func Opening(w io.Writer, s *model.Snapshot, o Options) error {
	const warnings = 3
	p := page.Text(o.Width)
	newWriter(p, s, twoScreens).opening(o, warnings)
	return p.Flush(w)
}

// opening is the answer, and all that bears on how far to trust it.
func (w *writer) opening(o Options, mostWarnings int) {
	w.page.Lead(reportTitle, w.s.State.String(), w.s.Verdict)
	labelled := func(label string, texts []string) []page.Field {
		return lists.Map(texts, func(text string) page.Field { return field(label, text) })
	}
	w.page.Fields(slices.Concat(
		[]page.Field{
			field("Where", w.where()), field("Window", w.window()),
			field("Data", strings.TrimPrefix(o.Label+": ", ": ")+present.Records(w.s.Input).String()),
			field("Sources", w.workingSources()),
		},
		labelled("Source", andMore(w.failingSources(), w.most.rows)),
		labelled("Note", lists.First(w.sourceNotes(), w.most.rows)),
		labelled("Warning", andMore(w.warnings(), mostWarnings)),
		labelled("Optional", lists.Map(present.OptionalPermissions(w.s.Feeds), present.Text.String))))
}

// warnings leaves out those of which the verdict has told.
func (w *writer) warnings() []string {
	told := map[string]bool{}
	for _, n := range w.s.Notices {
		if len(w.s.Boards) > 0 && n.Topic != (model.Topic{}) && n.Target == w.s.Boards[0].Target {
			told[n.Warning] = slices.Contains(w.s.Boards[0].Topics, n.Topic)
		}
	}
	return slices.DeleteFunc(slices.Clone(w.s.Warnings), func(warning string) bool { return told[warning] })
}

func (w *writer) where() string {
	switch boards := w.s.Boards; len(boards) {
	case 0:
		return ""
	case 1:
		return fullName(&boards[0])
	default:
		return fmt.Sprintf("%s, the worst of %d accounts and Regions", fullName(&boards[0]), len(boards))
	}
}

func (w *writer) window() string {
	s := w.s
	if s.Window.To.IsZero() {
		return ""
	}
	window := fmt.Sprintf("%s (%s)", words.Calendar{Zone: s.Zone}.Between(s.Window.From, s.Window.To), words.Duration(s.Window.To.Sub(s.Window.From)))
	if s.Now.IsZero() {
		window += ", from saved data"
	}
	return window
}

func works(f model.Feed) bool { return f.Health == model.Live || f.Health == model.Done }

// workingSources names each once, with its lag where it is furthest behind.
func (w *writer) workingSources() string {
	var names []string
	lags := map[string]time.Duration{}
	for _, f := range w.s.Feeds {
		if !works(f) || f.NotAllowed {
			continue
		}
		if !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
		if lag, known := present.Lag(f, w.s.Now); known {
			lags[f.Name] = max(lags[f.Name], lag)
		}
	}
	return strings.Join(lists.Map(names, func(name string) string {
		if lag, known := lags[name]; known {
			return name + ", " + words.Duration(lag) + " behind"
		}
		return name
	}), "; ")
}

func (w *writer) failingSources() (lines []string) {
	for _, f := range w.s.Feeds {
		if works(f) || f.NotAllowed {
			continue
		}
		name := f.Name
		if len(w.s.Boards) > 1 && f.Target != (model.Target{}) {
			name += " (" + w.placeOf(f.Target) + ")"
		}
		lines = append(lines, name+": "+present.SourceStatus(f, w.s.Now).Word+".")
	}
	return lines
}

// placeOf names what a source speaks for, which may be every account or Region. An account is named as its boards are.
func (w *writer) placeOf(t model.Target) string {
	if i := slices.IndexFunc(w.s.Boards, func(b model.Board) bool { return b.Target.Account == t.Account }); i >= 0 {
		return words.Place(w.accounts.Name(w.s.Boards[i].Target), t.Region)
	}
	return words.Place(t.Account, t.Region)
}

// sourceNotes returns, each once, what the sources say of themselves that is told nowhere else.
func (w *writer) sourceNotes() (notes []string) {
	for _, f := range w.s.Feeds {
		if f.Detail == "" || f.NotAllowed || slices.ContainsFunc(w.s.Notices, func(n model.Notice) bool { return n.Topic.Feed == f.Name }) {
			continue
		}
		if note := f.Name + ": " + f.Detail; !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}
