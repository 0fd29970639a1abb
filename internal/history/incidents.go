package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	// incidentPause is the time without a throttle that ends an incident, as in the model.
	incidentPause = 5 * time.Minute
)

// incidentLine is a line of a day's list of incidents, which spares reading weeks of calls at each start.
type incidentLine struct {
	Bucket    quotas.ID `json:"bucket"`
	From      time.Time `json:"from"`
	To        time.Time `json:"to"`
	Throttled int       `json:"throttled"`
}

// listIncidents appends incidents to the lists of the days on which they end.
func (s *Store) listIncidents(incidents []model.Incident) (err error) {
	for _, in := range incidents {
		if storable(in.Target) && s.kept().Holds(in.Span.To.Unix()) {
			line, _ := json.Marshal(incidentLine{in.Bucket, in.Span.From.UTC(), in.Span.To.UTC(), in.Throttled}) // its times are near the clock
			// The line break comes first, so that a line which a kill cut short does not spoil the next.
			err = errors.Join(err, s.appendTo(in.Target, in.Span.To.UTC().Format(time.DateOnly)+incidentsSuffix, append([]byte("\n"), line...)))
		}
	}
	return err
}

// incidents returns those listed for a target, oldest first. A damaged line is passed over: its calls are still there.
func (s *Store) incidents(t model.Target) (incidents []model.Incident) {
	entries, _ := os.ReadDir(s.folder(t))
	kept := s.kept()
	for _, entry := range entries {
		if _, ok := dayIn(entry.Name()); !ok {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(s.folder(t), entry.Name()))
		for line := range bytes.Lines(text) {
			var in incidentLine
			if json.Unmarshal(line, &in) == nil && in.From.Before(in.To) && kept.Holds(in.To.Unix()) {
				bucket := quotas.ID(model.ShowPeople.Text(string(in.Bucket)))
				incidents = append(incidents, model.Incident{Target: t, Bucket: bucket, Span: model.Span{From: in.From, To: in.To}, Throttled: in.Throttled})
			}
		}
	}
	return merged(incidents)
}

type bucketKey struct {
	target model.Target
	bucket quotas.ID
}

// merged joins the parts that different runs saw of one incident, and returns all oldest first.
// Of parts that overlap the larger count stands, so a joined count is a lower bound.
func merged(parts ...[]model.Incident) (whole []model.Incident) {
	all := slices.Concat(parts...)
	slices.SortStableFunc(all, func(a, b model.Incident) int {
		return cmp.Or(a.Span.From.Compare(b.Span.From), b.Span.To.Compare(a.Span.To))
	})
	latest := map[bucketKey]int{}
	for _, in := range all {
		key := bucketKey{in.Target, in.Bucket}
		i, found := latest[key]
		if !found || in.Span.From.Sub(whole[i].Span.To) >= incidentPause {
			latest[key], whole = len(whole), append(whole, in)
			continue
		}
		joined := &whole[i]
		if in.Span.From.Before(joined.Span.To) {
			joined.Throttled = max(joined.Throttled, in.Throttled)
		} else {
			joined.Throttled += in.Throttled
		}
		if in.Span.To.After(joined.Span.To) {
			joined.Span.To = in.Span.To
		}
	}
	return whole
}
