package recorder

import (
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// openSource is what is known of a source that names no account or no Region, such as a bucket or a log group.
// Its notes would vouch for any. So they bear a mark, and the recording says which targets that mark does not speak for.
type openSource struct {
	mark      string
	delivered map[model.Target]bool // the targets of its calls
	held      map[model.Target]bool // those and the ones that it serves, also by account alone and by Region alone
	lacks     map[model.Target]bool // as last noted
	read      span.Interval
}

// take returns the targets that the source was not known to hold or to deliver.
func (s *openSource) take(b model.Batch) (news []model.Target) {
	for i := range b.Calls {
		if t := b.Calls[i].Target; !s.delivered[t] {
			s.delivered[t], news = true, append(news, t)
			s.hold(t)
		}
	}
	for _, t := range b.Served {
		if !s.held[t] {
			news = append(news, t)
			s.hold(t)
		}
	}
	if len(b.Actions) == 0 && !b.Covered.From.IsZero() {
		s.read = s.read.Join(span.New(b.Covered.From.Unix(), b.Covered.To.Unix()))
	}
	return news
}

func (s *openSource) hold(t model.Target) {
	s.held[t], s.held[model.Target{Account: t.Account}], s.held[model.Target{Region: t.Region}] = true, true, true
}

func isOpen(t model.Target) bool { return t.Account == "" || t.Region == "" }

// mayHold reports whether the feed shows calls, and its own name does not rule a target out.
func (p *progress) mayHold(t model.Target) bool {
	same := func(x, y string) bool { return x == y || x == "" || y == "" }
	return p.Shows&model.ShowsCalls != 0 && same(p.Target.Account, t.Account) && same(p.Target.Region, t.Region)
}

// holds reports whether the feed's source is known to hold a target, in which an empty field matches any.
func (p *progress) holds(t model.Target) bool {
	return p.held[t] || p.Target.Within(t)
}

// names are the accounts and Regions that the user asked for, each with what tells it from the others.
// The rest may be only where the reader signed in, as when an audit account reads the others' trail.
type names map[model.Target]model.Target

func (n names) add(added model.Target) {
	if _, known := n[added]; known {
		return
	}
	n[added] = model.Target{}
	for t, part := range n {
		mine := n[added]
		if t.Account != added.Account && t.Account != "" && added.Account != "" {
			part.Account, mine.Account = t.Account, added.Account
		}
		if t.Region != added.Region {
			part.Region, mine.Region = t.Region, added.Region
		}
		n[t], n[added] = part, mine
	}
}

// askUnheard asks for the named targets that no source is known to hold, for as long as all that may hold them have read.
func (a *asker) askUnheard() (notes []model.Batch) {
	var read span.Interval
	for _, p := range a.open {
		if read.Empty() || !p.read.Empty() && p.read.To < read.To {
			read = p.read
		}
	}
	if read.Empty() {
		return nil
	}
	feeds := slices.Collect(maps.Values(a.feeds))
	for t, part := range a.named {
		if part != (model.Target{}) && !slices.ContainsFunc(feeds, func(p *progress) bool { return p.Shows&model.ShowsCalls != 0 && p.holds(part) }) {
			notes = append(notes, a.extend(askKey{t, ""}, time.Unix(read.From, 0).UTC(), time.Unix(read.To, 0))...)
		}
	}
	return notes
}

// speaksFor reports whether what a feed has read counts for a target that its name allows, by the live mirror's rule: its silence
// cannot stand in for the target's own feed, nor for one of several that were asked for, nor for an account that only another source has.
func (a *asker) speaksFor(p *progress, t model.Target) bool {
	return p.Target == t || p.held[t] && !isOpen(t) || !a.own[t] && p.holds(a.named[t]) && (a.signedIn[t.Account] || !a.known[t])
}

// judge returns the notes of how it has changed which sources speak for some targets.
func (a *asker) judge(targets []model.Target) (notes []model.Batch) {
	for _, p := range a.open {
		for _, t := range targets {
			if lacks := !a.speaksFor(p, t); t.Within(p.Target) && lacks != p.lacks[t] {
				p.lacks[t] = lacks
				notes = append(notes, model.Batch{Feed: model.Feed{Target: t}, Source: p.mark, Lacks: lacks})
			}
		}
	}
	return notes
}
