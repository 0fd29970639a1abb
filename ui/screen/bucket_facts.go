package screen

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// bucketFacts is all that is known of a bucket, most telling first.
func bucketFacts(s Scene, b *model.Bucket) []draw.Fact {
	st, horizon := s.bucketStatus(b), s.Snapshot.Horizon
	return slices.Concat(
		[]draw.Fact{fact("State", draw.Joined(" · ", draw.Text(st.Ink, st.Word), plain(b.Note)))},
		inkedFacts(present.Forecast(b, horizon, s.Clock.Stamp)),
		[]draw.Fact{
			fact("Not read", s.spans(b.Gaps)),
			fact("Limit", inked(present.LimitAndOrigin(b.Bucket))),
			fact("Shared by", plain(present.SharedBy(b.Bucket))),
			fact("Tokens", tokensFact(b)),
			fact("Demand", demandFact(b)),
			fact("Throttled", throttledFact(b)),
			fact("Headroom", labelled(present.Headroom(b), "×", "this traffic would fit")),
			fact("Fargate", fargateFact(s.Board, b)),
		},
		inkedFacts(present.LimitCheck(b), present.TrackRecord(b.Forecast.Record, horizon)))
}

// spans lists the latest few, and counts the rest.
func (s Scene) spans(list []model.Span) draw.Line {
	const named = 3
	var parts []draw.Line
	for _, span := range list[max(len(list)-named, 0):] {
		parts = append(parts, plain(s.Clock.interval(span)))
	}
	return draw.Joined(", ", append(parts, labelledIf(draw.Muted, len(list)-named, "earlier"))...)
}

func totalLength(spans []model.Span) (total time.Duration) {
	for _, span := range spans {
		total += span.To.Sub(span.From)
	}
	return total
}

func tokensFact(b *model.Bucket) draw.Line {
	now := labelled(present.TokensNow(b), "", "now")
	if least, most := words.WholeTokens(b.Now.Min), words.WholeTokens(b.Now.Max); now != nil && least != most {
		now = now.Add(draw.Muted, " (between "+count(least)+" and "+count(most)+")")
	}
	if known := draw.Joined(", ", now, labelled(present.Lowest(b), "", "at the lowest")); known != nil {
		return known
	}
	return muted("not known")
}

func demandFact(b *model.Bucket) draw.Line {
	if b.Demand == 0 {
		return nil
	}
	var change draw.Line
	if rate := present.Rate(b.Trend); rate.Value != 0 {
		direction := "rising by "
		if rate.Value < 0 {
			rate.Value, direction = -rate.Value, "falling by "
		}
		change = draw.Concat(muted(direction), labelled(rate, "/s", "each minute"))
	}
	return draw.Joined(", ", labelled(present.Demand(b), "", words.Unit(b.ID)+"s"),
		labelled(present.Rate(b.Mean), "/s", "on average"), labelled(present.Peak(b), "/s", "at the peak"), change)
}

func throttledFact(b *model.Bucket) draw.Line {
	switch n := present.Throttled(b); {
	case b.State == model.StateIdle:
		return nil
	case !n.Known():
		return muted("not known")
	case !b.Observed.Known():
		return labelled(n, "", "by headroom's estimate. The data has no error codes.")
	}
	counted := labelled(present.Throttled(b), "", "by AWS's records")
	if present.PartlyRead(b) {
		counted = counted.Add(draw.Muted, " of the time that was read")
	}
	if b.Inferred > 0 {
		counted = counted.Add(draw.Muted, " (headroom inferred the bucket for "+count(b.Inferred)+")")
	}
	return draw.Joined(", ", counted, labelled(present.Whole(b.Modelled), "", "by headroom's estimate"))
}
