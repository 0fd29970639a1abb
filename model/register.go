package model

import (
	"cmp"
	"hash/maphash"
	"math/big"
	"slices"
	"strings"
)

// Kinds of ID, mixed into their hashes.
const (
	eventID uint64 = iota + 1
	requestID
	taskID
)

// entry is the copy of a call, or of a task's launch, that counts.
type entry struct {
	trait      *trait // nil for a free slot
	at         stamp
	session    uint32
	hasEventID bool
	absorbed   bool // turned out to be the same as another entry, and no longer counts
}

func (e entry) post(count int) {
	if !e.absorbed {
		e.trait.home.post(e.at, e.trait, e.session, count)
	}
}

const pageSize = 1024

// register finds repeats. It keeps hashes of IDs and not the IDs.
type register struct {
	seed  maphash.Seed
	byID  idIndex
	pages []*[pageSize]entry // one slice would need twice its size to grow
	used  uint32
	free  []uint32
}

func (r *register) key(kind uint64, id string) idKey {
	h := maphash.String(r.seed, id) + kind
	return idKey{uint32(h), uint32(h >> 32)}
}

func (r *register) entry(i uint32) *entry { return &r.pages[i/pageSize][i%pageSize] }

func (r *register) len() int { return int(r.used) - len(r.free) }

func (r *register) insert(e entry) (i uint32) {
	if n := len(r.free); n > 0 {
		i, r.free = r.free[n-1], r.free[:n-1]
	} else {
		if i = r.used; i%pageSize == 0 {
			r.pages = append(r.pages, new([pageSize]entry))
		}
		r.used++
	}
	*r.entry(i) = e
	e.post(1)
	return i
}

func (r *register) replace(i uint32, e entry) {
	r.entry(i).post(-1)
	*r.entry(i) = e
	e.post(1)
}

func (r *register) absorb(i uint32) {
	r.entry(i).post(-1)
	r.entry(i).absorbed = true
}

// find looks an ID up, and returns the key under which this call is or should be filed.
// The two records of a call across accounts share a request ID, and each counts in its own account.
func (r *register) find(kind uint64, id string, e entry) (key idKey, i uint32, found bool) {
	key = r.key(kind, id)
	if i, found = r.byID.get(key); found && distinct(*r.entry(i), e) {
		t := e.trait
		key = r.key(kind, id+" "+t.target.Account+" "+t.target.Region+" "+t.action)
		i, found = r.byID.get(key)
	}
	return key, i, found
}

func distinct(a, b entry) bool {
	return a.hasEventID && b.hasEventID && (a.trait.action != b.trait.action || !a.trait.target.matches(b.trait.target))
}

// matches reports whether two targets could be the same one.
func (t Target) matches(o Target) bool {
	same := func(a, b string) bool { return a == b || a == "" || b == "" }
	return same(t.Account, o.Account) && same(t.Region, o.Region)
}

// file counts a call unless a copy of it is here. It returns the call's entry, whether this
// is a repeat, and whether it changed anything.
func (r *register) file(e entry, event, request string) (i uint32, repeat, changed bool) {
	var eventKey, requestKey idKey
	var byRequest uint32
	var knownRequest bool
	if event != "" {
		eventKey, i, repeat = r.find(eventID, event, e)
	}
	if request != "" {
		requestKey, byRequest, knownRequest = r.find(requestID, request, e)
	}
	switch {
	case repeat && knownRequest && byRequest != i:
		// Two earlier copies had one ID each, and only this one shows them to be the same.
		r.improve(i, *r.entry(byRequest))
		r.absorb(byRequest)
		changed = true
	case knownRequest:
		i, repeat = byRequest, true
	case !repeat:
		i = r.insert(e)
	}
	changed = !repeat || r.improve(i, e) || changed
	if event != "" {
		r.byID.set(eventKey, i)
	}
	if request != "" {
		r.byID.set(requestKey, i)
	}
	return i, repeat, changed
}

// improve merges another copy into entry i: the finer time, and the account of it that says more.
// Ties are broken by content, so that the order of arrival decides nothing.
func (r *register) improve(i uint32, e entry) (changed bool) {
	old := *r.entry(i)
	if old == e || old.absorbed || e.absorbed {
		return false
	}
	best := old
	if cmp.Or(compareProfiles(&e.trait.profile, &old.trait.profile), cmp.Compare(e.session, old.session)) > 0 {
		best = e
	}
	best.hasEventID = old.hasEventID || e.hasEventID
	switch {
	case old.at.precise() == e.at.precise():
		best.at = min(old.at, e.at)
	case e.at.precise():
		best.at = e.at
	default:
		best.at = old.at
	}
	if best != old {
		r.replace(i, best)
	}
	return best != old
}

func compareProfiles(a, b *profile) int {
	facts := func(p *profile) []bool {
		return []bool{
			p.launch.named, p.launch.known, p.outcome != OutcomeUnknown, p.caller.Principal != "", !p.sessionOnly,
			p.target.Account != "", p.target.Region != "", p.other != "", p.cluster != "", p.items > 0,
			p.caller.Service != "", p.caller.Tool != "",
		}
	}
	bit := func(v bool) int {
		if v {
			return 1
		}
		return 0
	}
	order := slices.CompareFunc(facts(a), facts(b), func(x, y bool) int { return bit(x) - bit(y) })
	order = cmp.Or(order, strings.Compare(a.caller.Name(), b.caller.Name()), cmp.Compare(a.outcome, b.outcome),
		strings.Compare(a.target.Account, b.target.Account), strings.Compare(a.cluster, b.cluster))
	if order != 0 || (a.launch.named && a.kind == APICall) {
		return order // a RunTask that names its tasks may since have lost some to an earlier call
	}
	return cmp.Or(cmp.Compare(a.launch.spot, b.launch.spot), cmp.Compare(a.launch.onDemand, b.launch.onDemand))
}

// forget drops the entries before sec.
func (r *register) forget(sec int64) {
	var gone big.Int                   // a set of bits, small enough to stay in the cache
	gone.SetBit(&gone, int(r.used), 1) // gives it its full size at once
	for i := range r.used {
		if e := r.entry(i); e.trait != nil && e.at.second() < sec {
			*e, r.free = entry{}, append(r.free, i)
			gone.SetBit(&gone, int(i), 1)
		}
	}
	r.byID.drop(&gone)
}

// medianSecond returns a time before which about half the entries lie.
func (r *register) medianSecond() int64 {
	const samples = 1000
	var seconds []int64
	for i := uint32(0); i < r.used; i += 1 + r.used/samples {
		if e := r.entry(i); e.trait != nil {
			seconds = append(seconds, e.at.second())
		}
	}
	if len(seconds) == 0 {
		return 0
	}
	slices.Sort(seconds)
	return seconds[len(seconds)/2]
}
