package s3

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/model"
)

const partDetail = "The prefix matches only some of the trail's files, so calls may be missing. " +
	"End the prefix at a Region's folder or above."

// beyondPrefix returns the times of which files outside the prefix can hold calls, given the files inside it.
// No record or silence proves those: a trail spreads each minute's calls over several files.
func beyondPrefix(prefix string, files []file) []model.Span {
	ever := model.Span{From: time.Unix(0, 0), To: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}
	folder := strings.TrimSuffix(prefix, "/") + "/"
	at := placeOf(folder)
	cutsName := prefix != "" && prefix != folder &&
		slices.ContainsFunc(files, func(f file) bool { return !strings.Contains(strings.TrimPrefix(f.key, prefix), "/") })
	cutsDate := at.Region != "" && !strings.HasSuffix(folder, trailPath.FindString(folder))
	switch {
	case cutsName, cutsDate:
		return []model.Span{ever}
	case !at.days.To.IsZero():
		return []model.Span{{From: ever.From, To: at.days.From}, {From: at.days.To.Add(-delivery.LongestDelay), To: ever.To}}
	}
	return nil
}

// keepToPrefix withholds the time that the prefix cannot prove, and reports whether the window has any.
func (r *fetcher) keepToPrefix(files []file, now time.Time) (inPart bool) {
	window := r.lister.window
	for _, beyond := range beyondPrefix(r.lister.prefix, files) {
		r.proof.Withhold(beyond)
		inPart = inPart || (beyond.From.Before(cmp.Or(window.To, now)) && beyond.To.After(window.From))
	}
	return inPart
}
