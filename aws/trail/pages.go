package trail

import (
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// judgeParts settles what the files prove that hold part of a query's rows. Those that state the same
// total are taken for its pages, and are whole if they add up to it. A page that stands alone proves its own
// time if it is sorted by time; the rows of any other part may have been picked from anywhere.
func judgeParts(inputs []*input) (batches []model.Batch) {
	type page struct {
		total, rows int
		span        model.Span
	}
	seen, pages, rows := map[page]bool{}, map[int]int{}, map[int]int{}
	for _, in := range inputs {
		if r := in.result; r.part != nil && !r.report.Stated.Unfinished {
			if p := (page{r.report.Stated.Total, r.rows(), r.part.Span()}); !seen[p] { // a second copy adds nothing
				seen[p], pages[p.total], rows[p.total] = true, pages[p.total]+1, rows[p.total]+p.rows
			}
		}
	}
	mayHaveLastPage := slices.ContainsFunc(inputs, func(in *input) bool { return in.result.contents.Kept > 0 && !in.result.endsOpen() })
	for _, in := range inputs {
		r := in.result
		if r.part == nil {
			continue
		}
		stated, proves := r.report.Stated, false
		switch {
		case stated.Unfinished:
			r.shortfall = "says that its query had not finished, so its time counts as not read. Export it again once the query is complete"
		case r.endsOpen() && !mayHaveLastPage && !r.part.Sorted():
			r.shortfall = "lacks its last page and is not sorted by time, so its time counts as not read. Export the other pages too"
		case rows[stated.Total] >= stated.Total && !stated.OverTotal:
			proves = true
		case pages[stated.Total] == 1 && r.part.Sorted():
			r.shortfall, proves = r.share()+", so only the time between those rows counts as read. Export the rest too", true
		default:
			r.shortfall = r.share() + ", so its time counts as not read. Export the rest too"
		}
		if proves {
			batches = append(batches, r.prove(r.part)...)
		}
	}
	return append(batches, gapsBeside(inputs)...)
}

func (in *input) lacksRows() bool { return in.result.shortfall != "" }

// gapsBeside takes back the silence between files, which otherwise counts as idle, where it adjoins one that lacks rows.
func gapsBeside(inputs []*input) (batches []model.Batch) {
	if !slices.ContainsFunc(inputs, (*input).lacksRows) {
		return nil
	}
	var proved []span.Interval
	for _, in := range inputs {
		if s := in.result.proved; !s.From.IsZero() {
			proved = append(proved, span.New(s.From.Unix(), s.To.Unix()))
		}
	}
	all := span.Of(proved...)
	silences := all.Missing(all.Extent())
	for _, in := range inputs {
		if !in.lacksRows() {
			continue
		}
		own := in.result.part.Span()
		var gaps []model.Span
		for _, s := range silences {
			if s.From <= own.To.Unix() && s.To >= own.From.Unix() {
				gaps = append(gaps, model.Span{From: time.Unix(s.From, 0).UTC(), To: time.Unix(s.To, 0).UTC()})
			}
		}
		batches = append(batches, in.result.part.Gaps(gaps...)...)
	}
	return batches
}

func (r *result) share() string {
	total := fmt.Sprint(r.report.Stated.Total)
	if r.report.Stated.OverTotal {
		total = "more than " + total
	}
	return fmt.Sprintf("has %s of the %s that its query matched", words.Count(r.rows(), "row"), total)
}
