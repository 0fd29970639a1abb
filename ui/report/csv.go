package report

import (
	"encoding/csv"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/model"
)

// CSV writes a row for each bucket and second with demand, oldest first. What is not known is an empty cell.
func CSV(w io.Writer, rows iter.Seq[model.Second]) error {
	out := csv.NewWriter(w)
	err := out.Write([]string{
		"time", "account", "region", "bucket", "demand",
		"throttled_observed", "throttled_modelled", "tokens", "tokens_min", "tokens_max",
	})
	if err != nil {
		return err
	}
	for _, s := range slices.SortedStableFunc(rows, func(a, b model.Second) int { return a.Time.Compare(b.Time) }) {
		err := out.Write([]string{
			s.Time.UTC().Format(time.RFC3339), textCell(s.Target.Account), textCell(s.Target.Region), textCell(string(s.Bucket)),
			strconv.Itoa(s.Demand), numberCell(s.Observed.Value, s.Observed.Basis), numberCell(s.Modelled.Value, s.Modelled.Basis),
			numberCell(s.Level.Tokens, s.Level.Basis), numberCell(s.Level.Min, s.Level.Basis), numberCell(s.Level.Max, s.Level.Basis),
		})
		if err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// textCell keeps a spreadsheet from running text as a formula.
func textCell(text string) string {
	if start := strings.TrimSpace(text); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
		return "'" + text
	}
	return text
}

func numberCell(v float64, basis model.Basis) string {
	if basis == model.Unknown {
		return ""
	}
	return decimal(v, 2)
}
