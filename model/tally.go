package model

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// stamp is a time that also says whether it is finer than a second. Each second has
// 1,001 values: the first for "some time in this second", then one for each millisecond.
type stamp int64

const stampsPerSecond = 1001

func stampOf(t time.Time, precise bool) stamp {
	s := stamp(t.Unix() * stampsPerSecond)
	if precise {
		s += 1 + stamp(t.Nanosecond()/1e6)
	}
	return s
}

func (s stamp) second() int64     { return int64(s / stampsPerSecond) }
func (s stamp) precise() bool     { return s%stampsPerSecond != 0 }
func (s stamp) fraction() float64 { return float64(s%stampsPerSecond-1) / 1000 }

// launchShape is a Launch without its task names.
type launchShape struct {
	known, fargate, named bool
	onDemand, spot        uint16
}

// profile is all that the mirror keeps of a call besides its time, session and IDs.
type profile struct {
	target          Target
	caller          Caller
	action, cluster string
	other           OtherLimit
	launch          launchShape
	items           uint16
	kind            Kind
	outcome         Outcome
	counted         bool // came as a count, with no IDs
	sessionOnly     bool
}

// trait is a profile that many calls share, with what follows from it.
type trait struct {
	profile
	serial uint32
	home   *ledger
	series *series // nil if it takes no token
	cost   cost
	aside  bool // also counted outside the buckets: unmapped, a look-alike or a launch in doubt
}

func (p *profile) isRunTask() bool { return p.kind == APICall && p.action == "RunTask" }

// unclearLaunch reports whether the call may have launched Fargate tasks without its record showing it.
func (p *profile) unclearLaunch() bool {
	return p.isRunTask() && !p.launch.known && (p.outcome == Succeeded || p.outcome == OutcomeUnknown)
}

// unnamedLaunch reports whether the call started Fargate tasks that its record does not name.
func (p *profile) unnamedLaunch() bool {
	return p.isRunTask() && p.outcome != Throttled && !p.counted && !p.launch.named && p.launch.onDemand+p.launch.spot > 0
}

// yieldsToCounts reports whether a feed of counts has this record too. It has every API call, and
// so every task that RunTask launched, but nothing that the service scheduler did.
func (p *profile) yieldsToCounts() bool {
	byScheduler := p.kind == ServiceEvent || (p.kind == TaskEvent && strings.HasPrefix(p.caller.Principal, "service:"))
	return !p.counted && !byScheduler
}

// tally counts like calls at one time. It is kept to 16 bytes, as there can be millions.
type tally struct {
	trait   *trait
	session uint32 // hash of the name; 0 for none
	at      stampInMinute
	count   int16 // negative to take back a copy that a better one replaced
}

type stampInMinute uint16

func (s stampInMinute) second() int { return int(s / stampsPerSecond) }

// block is one minute of a series.
type block struct {
	minute  int64
	tallies []tally
	folded  int  // the first so many tallies are sorted and merged
	changed bool // since sums and end were worked out
	sums    []summary
	end     position // after its last second
}

func (b *block) add(at stamp, t *trait, session uint32, count int) {
	b.tallies = appendTally(b.tallies, tally{t, session, stampInMinute(at % (60 * stampsPerSecond)), 0}, count)
	b.changed = true
	const foldAfter = 4096
	if len(b.tallies) > 2*b.folded+foldAfter {
		b.fold()
	}
}

func appendTally(tallies []tally, t tally, count int) []tally {
	for count != 0 {
		t.count = int16(max(math.MinInt16, min(math.MaxInt16, count)))
		tallies = append(tallies, t)
		count -= int(t.count)
	}
	return tallies
}

func compareTallies(a, b tally) int {
	if a.at != b.at {
		return int(a.at) - int(b.at)
	}
	return cmp.Or(cmp.Compare(a.trait.serial, b.trait.serial), cmp.Compare(a.session, b.session))
}

// fold sorts the tallies by time and merges those that are alike.
func (b *block) fold() {
	if b.folded == len(b.tallies) {
		return
	}
	// New calls are mostly later than old ones, so only the overlap needs sorting.
	earliest := slices.MinFunc(b.tallies[b.folded:], compareTallies)
	settled, _ := slices.BinarySearchFunc(b.tallies[:b.folded], earliest, compareTallies)
	rest := b.tallies[settled:]
	slices.SortFunc(rest, compareTallies)
	b.tallies = b.tallies[:settled]
	for len(rest) > 0 {
		first, count := rest[0], 0
		for ; len(rest) > 0 && compareTallies(first, rest[0]) == 0; rest = rest[1:] {
			count += int(rest[0].count)
		}
		b.tallies = appendTally(b.tallies, first, count)
	}
	b.folded = len(b.tallies)
}

// coarsen forgets seconds and sessions, keeping the minute's count of each trait.
func (b *block) coarsen() {
	for i := range b.tallies {
		b.tallies[i].at, b.tallies[i].session = 0, 0
	}
	b.folded = 0
	b.fold()
	b.trim()
}

// trim gives back the room that a block no longer being filled does not use.
func (b *block) trim() {
	if cap(b.tallies) > len(b.tallies)+len(b.tallies)/4 {
		b.tallies = slices.Clone(b.tallies)
	}
}
