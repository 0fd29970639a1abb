package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
)

// trafficForSupport writes only what is to be sent, so that it can be pasted as it is. Several drafts each get a heading.
func trafficForSupport(w io.Writer, t Traffic, _ Options) error {
	drafts := present.Drafts(t.Snapshot)
	var out strings.Builder
	for i, d := range drafts {
		if i > 0 {
			out.WriteString("\n")
		}
		if len(drafts) > 1 {
			fmt.Fprintf(&out, "======== Draft %d of %d ========\n\n", i+1, len(drafts))
		}
		out.WriteString(strings.Join(d.Lines(), "\n") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// adviceOnDrafts is for the sender of the drafts. What holds for several is said once.
func adviceOnDrafts(t Traffic) (lines []string) {
	const mostNamed = 12
	drafts := present.Drafts(t.Snapshot)
	var said []string
	numbers := map[string][]string{}
	for i, d := range drafts {
		for _, text := range slices.Concat([]string{"Needed? " + d.Needed.String()}, lists.Map(d.Notes, present.Text.String)) {
			if numbers[text] == nil {
				said = append(said, text)
			}
			numbers[text] = append(numbers[text], strconv.Itoa(i+1))
		}
	}
	for _, text := range said {
		switch of := numbers[text]; {
		case len(drafts) == 1:
		case len(of) == len(drafts):
			text = "All drafts: " + text
		case len(of) == 1:
			text = "Draft " + of[0] + ": " + text
		default:
			text = "Drafts " + strings.Join(andMore(of, mostNamed), ", ") + ": " + text
		}
		lines = append(lines, text)
	}
	return append(lines, present.NotDrafted(t.Snapshot)...)
}

// advisedDraft writes a bucket's draft if it is worth sending, and the console showed no other.
func (w *writer) advisedDraft(board *model.Board, b *model.Bucket) {
	if b != nil && present.AdvisesDraft(board, b) && !w.onScreen.HasDraftFor(board.Target, b.ID) {
		w.draft(board, present.BucketDraft(w.s, board, b))
	}
}

// draft sets the text to send apart from headroom's advice on it. The board may be nil.
func (w *writer) draft(board *model.Board, d *present.Draft) {
	title := "Draft for AWS Support: " + d.Name
	if len(w.s.Boards) > 1 && board != nil {
		title += ", " + w.accounts.Place(board)
	}
	w.page.Heading(3, title)
	w.page.Fields(factFields(d.Advice()...))
	w.page.Verbatim(lists.Map(d.Lines(), w.s.Privacy.Text)) // one from a screen was made with people shown
}
