package present

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Draft is a request to AWS Support. What is sent keeps to what Support works with: the account's ID, and UTC.
// A draft about a bucket names no caller.
type Draft struct {
	Target model.Target
	Bucket quotas.ID // empty for a limit that is no bucket
	Name   string    // of the limit

	// Needed says whether headroom would send it, and the Notes go on from there. Neither is sent.
	Needed Text
	Notes  []Text

	Subject, Ask string
	Facts        []Fact
}

// Advice is what headroom has to say to the sender.
func (d *Draft) Advice() []Fact {
	facts := []Fact{{"Needed?", d.Needed}}
	for _, note := range d.Notes {
		facts = append(facts, Fact{"Note", note})
	}
	return facts
}

// Lines is the text to send.
func (d *Draft) Lines() []string {
	lines := []string{"Subject: " + d.Subject, "", d.Ask, ""}
	for _, fact := range d.Facts {
		if len(fact.Text) > 0 {
			lines = append(lines, fact.Label+": "+fact.Text.String())
		}
	}
	return lines
}

// IncidentDraft is the draft that covers an incident. It is nil if the board lacks the incident's bucket.
func IncidentDraft(s *model.Snapshot, board *model.Board, in *model.Incident) *Draft {
	b := board.Bucket(in.Bucket)
	if b == nil {
		return nil
	}
	return newRequest(s, board, b, in.NeedsQuota).draft()
}

// BucketDraft is the draft for a bucket, whatever its state.
func BucketDraft(s *model.Snapshot, board *model.Board, b *model.Bucket) *Draft {
	return newRequest(s, board, b, needsQuota(board, b)).draft()
}

// AdvisesDraft reports whether a bucket's draft is worth sending.
func AdvisesDraft(board *model.Board, b *model.Bucket) bool {
	return needsQuota(board, b) || throttledBelowLimit(board, b)
}

func needsQuota(board *model.Board, b *model.Bucket) bool {
	return slices.ContainsFunc(board.Incidents, func(in model.Incident) bool { return in.Bucket == b.ID && in.NeedsQuota })
}

// throttledBelowLimit reports whether AWS throttled calls that the bucket's limit allows. An estimate is nothing to hold AWS to.
func throttledBelowLimit(board *model.Board, b *model.Bucket) bool {
	return b.Fit == model.LimitLooksLower && b.Observed.Value > 0 && !b.IsUnlisted() && !lacksCalls(board, b)
}

// lacksCalls reports whether calls are known to be missing from the data. They may have taken the tokens.
func lacksCalls(board *model.Board, b *model.Bucket) bool {
	return b.SomeClients || board.Coverage.Known() && board.Coverage.Value < model.LowCoverage
}

// Drafts has one for each bucket in trouble and each other limit that AWS could raise. If no bucket is in trouble it has one
// for that with least headroom, and it has one for each bucket that was asked for.
func Drafts(s *model.Snapshot) (drafts []*Draft) {
	type placed struct {
		board  *model.Board
		bucket *model.Bucket
	}
	var calm []placed
	drafted := map[quotas.ID]bool{}
	for _, board := range lists.Pointers(s.Boards) {
		if board.Excluded {
			continue
		}
		for _, b := range lists.Pointers(board.Buckets) {
			if Troubled(b.State) {
				drafts, drafted[b.ID] = append(drafts, BucketDraft(s, board, b)), true
			} else {
				calm = append(calm, placed{board, b})
			}
		}
		drafts = append(drafts, otherDrafts(s, board)...)
	}
	slices.SortStableFunc(calm, func(a, b placed) int { return cmp.Compare(room(a.bucket), room(b.bucket)) })
	for _, p := range calm {
		if b := p.bucket; s.Chosen && !drafted[b.ID] || len(drafted) == 0 && (b.Demand > 0 || len(drafts) == 0) {
			drafts, drafted[b.ID] = append(drafts, BucketDraft(s, p.board, b)), true
		}
	}
	return drafts
}

// room orders buckets by their headroom or, where only totals are known, by the most that it can be.
func room(b *model.Bucket) float64 {
	switch {
	case b.Headroom.Known():
		return b.Headroom.Value
	case b.Busiest.Known() && b.HasLimit():
		return (b.Limit.Capacity + 60*b.Limit.Refill) / b.Busiest.Value
	}
	return math.Inf(1)
}

// placeFacts open every draft.
func placeFacts(t model.Target) []Fact {
	return []Fact{{"Account", orFillIn(t.Account, "")}, {"Region", orFillIn(t.Region, "")}}
}

// maskNote is for a draft whose account AWS could not find.
func maskNote(s *model.Snapshot, t model.Target) []Text {
	if !s.Privacy.Redacts() || t.Account == "" {
		return nil
	}
	return []Text{say(Warning, "The account's ID is masked. AWS needs the real one: put it in, or leave out --redact.")}
}

func orFillIn(value, hint string) Text {
	if value == "" {
		return fillIn(hint)
	}
	return say(Plain, value)
}

// fillIn marks what the sender must supply.
func fillIn(hint string) Text {
	if hint == "" {
		return say(Muted, "(fill in)")
	}
	return say(Muted, "(fill in: "+hint+")")
}

func quotaText(q quotas.Quota) Text {
	return say(Plain, q.Name).and(Muted, ", service "+q.Service+", code ").and(Plain, q.Code)
}
