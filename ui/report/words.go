package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func rounded(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale)/scale + 0 // adding 0 turns -0 into 0
}

func decimal(v float64, decimals int) string {
	return strconv.FormatFloat(rounded(v, decimals), 'f', -1, 64)
}

// figure marks an estimate from minute totals with "~", and gives "?" for what is not known.
func figure(f model.Figure, decimals int) string {
	switch f.Basis {
	case model.Unknown:
		return "?"
	case model.Estimated:
		return "~" + decimal(f.Value, decimals)
	default:
		return decimal(f.Value, decimals)
	}
}

// length gives a duration to the second and without its zero parts: 45s, 2m10s, 3h.
func length(d time.Duration) string {
	text := max(d, 0).Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func span(s model.Span) string {
	from, to := s.From.UTC(), s.To.UTC()
	end := time.DateTime
	if from.Format(time.DateOnly) == to.Format(time.DateOnly) {
		end = time.TimeOnly
	}
	return fmt.Sprintf("%s to %s UTC", from.Format(time.DateTime), to.Format(end))
}

func place(t model.Target) string {
	return fmt.Sprintf("account %s, %s", cmp.Or(t.Account, "unknown"), cmp.Or(t.Region, "unknown Region"))
}

func origin(b quotas.Bucket) string {
	if b.Confirm {
		return string(b.Origin) + ", to confirm"
	}
	return string(b.Origin)
}

// sentences joins those that are not empty.
func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func health(f model.Feed) string { return cmp.Or(string(f.Health), "loading") }

// lag is how far the feed's complete data ends before now.
func lag(f model.Feed, now time.Time) model.Figure {
	if f.Watermark.IsZero() || now.IsZero() {
		return model.Figure{}
	}
	return model.Figure{Value: max(now.Sub(f.Watermark), 0).Seconds(), Basis: model.Observed}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// shortPlace leaves out what is not known.
func shortPlace(t model.Target) string { return words.Place(t.Account, t.Region) }
