package report

import (
	"io"
	"iter"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
)

// These call one format by its name. New code uses Named.

func Text(w io.Writer, s *model.Snapshot, o Options) error {
	return Named("text").Traffic(w, Traffic{s, nil}, o)
}
func Markdown(w io.Writer, s *model.Snapshot, o Options) error {
	return Named("markdown").Traffic(w, Traffic{s, nil}, o)
}
func Brief(w io.Writer, s *model.Snapshot, o Options) error {
	return Named("summary").Traffic(w, Traffic{s, nil}, o)
}
func Summary(w io.Writer, s *model.Snapshot, o Options) error { return Opening(w, s, o) }
func JSON(w io.Writer, s *model.Snapshot) error               { return trafficJSON(w, Traffic{s, nil}, Options{}) }
func CSV(w io.Writer, s iter.Seq[model.Second]) error {
	return trafficCSV(w, Traffic{nil, s}, Options{})
}
func HTML(w io.Writer, s *model.Snapshot, seconds iter.Seq[model.Second], o Options) error {
	return Named("html").Traffic(w, Traffic{s, seconds}, o)
}
func TrendText(w io.Writer, r *trend.Report, o Options) error { return Named("text").Trend(w, r, o) }
func TrendMarkdown(w io.Writer, r *trend.Report, o Options) error {
	return Named("markdown").Trend(w, r, o)
}
func TrendHTML(w io.Writer, r *trend.Report, o Options) error { return Named("html").Trend(w, r, o) }
func TrendJSON(w io.Writer, r *trend.Report) error            { return trendJSON(w, r, Options{}) }
func TrendCSV(w io.Writer, r *trend.Report) error             { return trendCSV(w, r, Options{}) }
func MatchesText(w io.Writer, m []model.Match, o Options) error {
	return Named("text").Matches(w, Matches{m, nil}, o)
}
func MatchesJSON(w io.Writer, m []model.Match) error {
	return matchesJSON(w, Matches{m, nil}, Options{})
}
func QuotasText(w io.Writer, b []model.Board, o Options) error { return Named("text").Quotas(w, b, o) }
func QuotasJSON(w io.Writer, b []model.Board) error            { return quotasJSON(w, b, Options{}) }
func PlanText(w io.Writer, t model.Target, p model.Plan, o Options) error {
	return Named("text").Plan(w, Plan{&model.Board{Target: t}, p}, o)
}
func PlanJSON(w io.Writer, t model.Target, p model.Plan) error {
	return planJSON(w, Plan{&model.Board{Target: t}, p}, Options{})
}
