package dedupe

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/order"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
)

// copies are like calls from one file. The calls that have IDs are all of file 0, whichever files gave them.
type copies struct {
	Entry
	file uint32
	n    int32
}

// unnamedCalls are the calls of files that have no IDs. Nothing shows which of them another file repeats,
// so of each second and action only as many count as the fullest file has.
type unnamedCalls struct {
	all       []copies
	extent    span.Interval
	takenBack []copies // as repeats, when they were last settled
	repeats   int      // calls taken back, also those since forgotten
	changed   bool
}

// FileUnnamed counts n copies of a call that has no ID. Those that another file has too are taken back by [Register.Settle].
func (r *Register) FileUnnamed(e Entry, file uint32, n int) {
	u, sec := &r.unnamed, e.At.Second()
	u.all, u.extent = append(u.all, copies{e, file, int32(n)}), u.extent.Join(span.New(sec, sec+1))
	r.Post(e, n)
}

// UnnamedRepeats returns how many calls have been taken for another file's, for want of IDs.
func (r *Register) UnnamedRepeats() int { return r.unnamed.repeats }

// settleUnnamed decides afresh, so that the order of arrival does not matter.
func (r *Register) settleUnnamed() {
	u := &r.unnamed
	if !u.changed {
		return
	}
	for _, c := range u.takenBack {
		r.Post(c.Entry, int(c.n))
		u.repeats -= int(c.n)
	}
	u.takenBack = u.takenBack[:0]
	for _, rivals := range bySecondAndAction(r.contested()) {
		u.takenBack = appendRepeats(u.takenBack, rivals)
	}
	for _, c := range u.takenBack {
		r.Post(c.Entry, -int(c.n))
		u.repeats += int(c.n)
	}
	u.changed = false
}

func (u *unnamedCalls) forget(sec int64) {
	before := func(c copies) bool { return c.At.Second() < sec }
	u.all, u.takenBack = slices.DeleteFunc(u.all, before), slices.DeleteFunc(u.takenBack, before)
	u.extent = u.extent.Clip(span.New(sec, span.Forever.To))
}

// contested returns the calls of the seconds that have both a call with no ID and one from another file.
func (r *Register) contested() (found []copies) {
	const several = 0
	soleFile := map[int64]uint32{}
	for _, c := range r.unnamed.all {
		if file, met := soleFile[c.At.Second()]; !met {
			soleFile[c.At.Second()] = c.file
		} else if file != c.file {
			soleFile[c.At.Second()] = several
		}
	}
	for i := range r.used {
		e := r.entry(i)
		if _, met := soleFile[e.At.Second()]; met && e.Class != nil && !e.absorbed && r.counter.Counts(e.Class, e.At) {
			soleFile[e.At.Second()], found = several, append(found, copies{Entry: *e, n: 1})
		}
	}
	for _, c := range r.unnamed.all {
		if soleFile[c.At.Second()] == several && r.counter.Counts(c.Class, c.At) {
			found = append(found, c)
		}
	}
	return found
}

// bySecondAndAction groups the calls that could be the same. Accounts and Regions part them only if every call has one.
func bySecondAndAction(all []copies) map[secondAndAction][]copies {
	hasAccounts := !slices.ContainsFunc(all, func(c copies) bool { return c.Class.Target.Account == "" })
	hasRegions := !slices.ContainsFunc(all, func(c copies) bool { return c.Class.Target.Region == "" })
	groups := map[secondAndAction][]copies{}
	for _, c := range all {
		key := secondAndAction{second: c.At.Second(), kind: c.Class.Kind, service: c.Class.Service, action: c.Class.Action}
		if hasAccounts {
			key.target.Account = c.Class.Target.Account
		}
		if hasRegions {
			key.target.Region = c.Class.Target.Region
		}
		groups[key] = append(groups[key], c)
	}
	return groups
}

type secondAndAction struct {
	second          int64
	kind            call.Kind
	service, action string
	target          call.Target
}

// appendRepeats adds the calls of one second and action that a more telling file has too.
func appendRepeats(repeats, rivals []copies) []copies {
	var kept []copies
	for _, file := range filesByWorth(rivals) {
		unmatched := slices.Clone(kept)
		// A caller's calls pair with its own first, so that what is left over is of the right caller.
		for _, same := range []func(a, b *call.Class) bool{sameCaller, couldBeSame} {
			for i := range file {
				mine := &file[i]
				for j := 0; j < len(unmatched) && mine.n > 0; j++ {
					if other := &unmatched[j]; other.n > 0 && same(mine.Class, other.Class) {
						n := min(mine.n, other.n)
						mine.n, other.n, repeats = mine.n-n, other.n-n, append(repeats, copies{mine.Entry, mine.file, n})
					}
				}
				for len(unmatched) > 0 && unmatched[0].n == 0 {
					unmatched = unmatched[1:]
				}
			}
		}
		kept = append(kept, file...)
	}
	return repeats
}

func sameCaller(a, b *call.Class) bool { return a.CallerKey == b.CallerKey && couldBeSame(a, b) }

// couldBeSame keeps a refused call apart from an admitted one, so that an export of errors alone loses none.
func couldBeSame(a, b *call.Class) bool {
	eitherUnknown := a.Outcome == call.OutcomeUnknown || b.Outcome == call.OutcomeUnknown
	return a.Target.Matches(b.Target) && (eitherUnknown || (a.Outcome == call.Throttled) == (b.Outcome == call.Throttled))
}

// filesByWorth splits calls by their file, and puts the file that says most first. Ties are broken by content.
func filesByWorth(rivals []copies) (files [][]copies) {
	slices.SortFunc(rivals, func(a, b copies) int {
		if a.file != b.file {
			return cmp.Compare(a.file, b.file)
		}
		return compareCopies(a, b)
	})
	for len(rivals) > 0 {
		n := 1
		for n < len(rivals) && rivals[n].file == rivals[0].file {
			n++
		}
		files, rivals = append(files, rivals[:n]), rivals[n:]
	}
	slices.SortFunc(files, func(a, b []copies) int {
		return cmp.Or(order.TrueFirst(hasOutcome(a[0]), hasOutcome(b[0])), order.TrueFirst(a[0].file == 0, b[0].file == 0), slices.CompareFunc(a, b, compareCopies))
	})
	return files
}

func hasOutcome(c copies) bool { return c.Class.Outcome != call.OutcomeUnknown }

// compareCopies puts first the one that says more.
func compareCopies(a, b copies) int {
	if a.Class != b.Class {
		if richer := cmp.Or(order.TrueFirst(hasOutcome(a), hasOutcome(b)), compareProfiles(&b.Class.Profile, &a.Class.Profile)); richer != 0 {
			return richer
		}
	}
	return cmp.Or(cmp.Compare(b.At, a.At), cmp.Compare(b.Session, a.Session), cmp.Compare(b.Resource, a.Resource), cmp.Compare(b.n, a.n))
}
