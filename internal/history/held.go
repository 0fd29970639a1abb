package history

import (
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/model"
)

// Held is an [aws.Config.Held]. For a target with an empty field it gives only what the same source read before.
func (r *Run) Held(t model.Target) (held aws.Held) {
	r.mu.Lock()
	feeds := slices.Collect(maps.Values(r.feeds))
	r.mu.Unlock()
	names := map[uint64]string{}
	for _, f := range feeds {
		if id := r.options.Scope.sourceID(f.Name); f.Target == t && id != 0 {
			if !storable(t) && names[id] == "" {
				held.Read = append(held.Read, r.heldOfSource(f, id)...)
			}
			names[id] = f.Name
		}
	}
	if !storable(t) {
		return held
	}
	p, err := r.pastOf(t)
	if err != nil {
		return held
	}
	for _, proof := range p.proofs {
		if name := names[proof.source]; proof.whole() || (name != "" && proof.Shows&model.NoLookBack != 0) {
			held.Read = append(held.Read, heldSpans(proof.read, proof.At, name)...)
		}
	}
	held.Calls = p.calls
	return held
}

// heldOfSource returns what a source has read whole for every one of its targets. A run that served more
// targets than are now known counts for nothing: the history has lost one, whose calls only the source still has.
func (r *Run) heldOfSource(f model.Feed, id uint64) []aws.HeldSpan {
	var common coverage
	var at time.Time
	var wrote int64
	targets := r.targetsOf(f)
	for _, t := range targets {
		p, err := r.pastOf(t)
		if err != nil {
			return nil
		}
		read, heard := coverage{}, time.Time{}
		for _, proof := range p.proofs {
			if proof.source == id && proof.served <= len(targets) {
				read[everyAction] = read[everyAction].Plus(proof.fromLeadIn...)
				heard = slices.MaxFunc([]time.Time{heard, proof.At}, time.Time.Compare)
				wrote = max(wrote, proof.wrote)
			}
		}
		if common != nil {
			read[everyAction] = read[everyAction].Within(common[everyAction])
			heard = slices.MinFunc([]time.Time{heard, at}, time.Time.Compare)
		}
		common, at = read, heard
	}
	// A queue goes on from where its last run ended. Coverage that stops with an hour is not that end: the next hour is lost.
	// Nor is it if calls were taken after the last block of a run whose coverage is left.
	if consumes(f) && (common[everyAction].Extent().To%hourSeconds == 0 || r.takenAfter(f, wrote)) {
		return nil
	}
	return heldSpans(common, at, f.Name)
}

func heldSpans(read coverage, at time.Time, source string) (spans []aws.HeldSpan) {
	for _, note := range read.notes(model.Feed{}) {
		spans = append(spans, aws.HeldSpan{Span: note.Covered, Actions: note.Actions, At: at, Source: source})
	}
	return spans
}
