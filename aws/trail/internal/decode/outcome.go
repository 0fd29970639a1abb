package decode

import (
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/model"
)

// MaxHeldRows bounds the rows that wait for a later one to show what they mean.
const MaxHeldRows = 50_000

// rowOutcomes decides what a row with no error code means. Such rows are successes if another
// row has a code, and say nothing if the query left that field out, so they are held until that is clear.
type rowOutcomes struct {
	held           []model.Call
	everHeld       bool
	seenErrorCodes bool
	// A row has been of a schema that gives errors a code; one has failed and has none.
	seenOutcomes, lostErrorCodes bool
}

// statedOutcome returns what a row's other fields say of the call: that it succeeded, that it may have failed, or neither.
func statedOutcome(f *fields.Row) (succeeded, mayHaveFailed bool) {
	for _, column := range [...]fields.Column{fields.Outcome, fields.Status} {
		switch strings.ToLower(f.Values[column]) {
		case "success":
			return true, false
		case "failure", "failed", "error", "unknown":
			return false, true
		}
	}
	return false, f.Values[fields.ErrorMessage] != ""
}

// add passes a row's call to out, now or once its outcome is clear.
func (r *rowOutcomes) add(f *fields.Row, call *model.Call, out *output) {
	succeeded, mayHaveFailed := statedOutcome(f)
	if call.Outcome == model.Succeeded && f.Values[fields.ErrorCode] == "" && mayHaveFailed {
		call.Outcome, r.lostErrorCodes = model.OutcomeUnknown, true
		out.contents.caveat("has rows that failed but have no error code, so headroom cannot tell whether AWS throttled those calls. " +
			"Export it again with errorCode.")
	}
	if f.Dense && !f.Has(fields.ErrorCode) { // the codes of other columns in the stream say nothing of this one
		if !succeeded || !f.Has(fields.Outcome) {
			doubtSuccess(call, out)
		}
		out.add(call)
		return
	}
	r.seenOutcomes = r.seenOutcomes || f.Has(fields.Outcome) && !f.Dense
	if r.seenErrorCodes = r.seenErrorCodes || f.Has(fields.ErrorCode); r.seenErrorCodes {
		r.release(out)
		out.add(call)
		return
	}
	r.held, r.everHeld = append(r.held, *call), true
	if len(r.held) >= MaxHeldRows {
		r.release(out)
	}
}

// release passes on the held rows. Their schema stands in for a row with a code, unless a failure shows that the query dropped the codes.
func (r *rowOutcomes) release(out *output) {
	r.seenErrorCodes = r.seenErrorCodes || r.seenOutcomes && !r.lostErrorCodes
	for i := range r.held {
		if !r.seenErrorCodes {
			doubtSuccess(&r.held[i], out)
		}
		out.add(&r.held[i])
	}
	r.held = r.held[:0]
}

// doubtSuccess is for a call whose row could not have shown an error code.
func doubtSuccess(call *model.Call, out *output) {
	if call.Outcome == model.Succeeded {
		call.Outcome = model.OutcomeUnknown
		out.contents.caveat("has no error code column, so headroom can only estimate whether AWS throttled a call. Export it again with errorCode.")
	}
}
