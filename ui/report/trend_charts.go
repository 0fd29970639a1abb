package report

import (
	"math"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

const day = 24 * time.Hour

// sparkline draws the load of the last days, at most width of them: a full cell is a bucket with no headroom left.
func sparkline(days []trend.Day, width int, ascii bool) string {
	levels, unread := []rune("▁▂▃▄▅▆▇█"), '·'
	if ascii {
		levels, unread = []rune("_,-~=+*#"), '.'
	}
	var out strings.Builder
	for _, d := range days[max(0, len(days)-width):] {
		switch present.KindOfDay(d) {
		case present.DayThrottled:
			out.WriteByte('!')
		case present.DayNotRead, present.DayPartlyRead:
			out.WriteRune(unread)
		case present.DayIdle:
			out.WriteRune(levels[0])
		default:
			out.WriteRune(levels[min(len(levels)-1, int(trend.Load(d.Headroom)*float64(len(levels))))])
		}
	}
	return out.String()
}

// loadChart draws a row's days up to the report's last, and goes on to the date on which it is full.
func loadChart(r *trend.Report, row trend.Row, title string) page.Chart {
	const mostAhead, mostDays, highest = 45, 90, 3
	skipped := max(0, len(row.Days)-mostDays)
	days, first := r.DaysOf(&row)[r.DayIndex(row.Days[skipped].Date):], row.Days[skipped].Date
	slot := func(t time.Time) int { return int(t.Sub(first) / day) }
	slots, projected := len(days), !row.FullAt.At.IsZero() && row.Outlook != trend.Full
	if projected {
		slots = max(slots, min(slot(row.FullAt.Latest)+2, len(days)+mostAhead), slot(row.FullAt.At)+2)
	}
	slots |= 1 // so that the middle tick is a day's
	blank := func(name string, s page.Style, spaced bool) page.Layer {
		return page.Layer{Name: name, Style: s, Values: make([]float64, slots), Spaced: spaced}
	}
	used, left := blank("load", page.Calls, true), blank("left out of the trend", page.LeftOut, true)
	throttled, path, likely := blank("throttled", page.Throttled, true), blank("if the growth goes on", page.Projected, false), blank("likely range", page.Range, false)
	unread, top := blank("not read", page.Unread, false), 1.2
	for i, d := range days {
		kind, load := present.KindOfDay(d), trend.Load(d.Headroom)
		if !d.Headroom.Known() {
			if kind != present.DayIdle {
				unread.Values[i] = math.Inf(1)
			}
			continue
		}
		switch top = max(top, min(load, highest)); kind {
		case present.DayThrottled:
			throttled.Values[i] = load
		case present.DayLeftOut, present.DayPartlyRead:
			left.Values[i] = load
		default:
			used.Values[i] = load
			if projected {
				clear(path.Values)
				path.Values[i], path.Values[slot(row.FullAt.At)] = load, 1
			}
		}
	}
	if projected {
		for i := slot(row.FullAt.Earliest); i <= min(slot(row.FullAt.Latest), slots-1); i++ {
			likely.Values[i] = math.Inf(1)
		}
	}
	tick := func(i int) string { return first.AddDate(0, 0, i).Format("Jan 2") }
	return page.Chart{
		Title: title, Note: row.Summary, Ticks: []string{tick(0), tick(slots / 2), tick(slots - 1)},
		Plots: []page.Plot{{Top: top, TopLabel: words.Percent(top), Layers: []page.Layer{used, left, throttled, unread, likely, path, page.Level("limit", 1)}}},
	}
}
