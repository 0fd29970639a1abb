package model

import (
	"maps"
	"math/big"
	"slices"
)

// idKey is a 64-bit hash, split so that it needs no padding beside a 32-bit value.
type idKey [2]uint32

// idIndex maps IDs to entries. A long run holds millions, so all but the newest are packed
// into sorted lists, at a third of the memory of a map. An ID in recent hides a packed one.
type idIndex struct {
	recent map[idKey]uint32
	packed *[idLists][]idSlot
	// unpackable counts the recent IDs whose entries are too high for a slot, which only a vast file has.
	unpackable int
}

// idSlot holds 42 bits of a key above an entry. Its list stands for 12 more bits.
type idSlot uint64

const idLists, entryBits = 1 << 12, 22

func (k idKey) list() uint32 { return k[0] % idLists }

func (k idKey) slot(entry uint32) idSlot {
	return (idSlot(k[1])<<10|idSlot(k[0]>>22))<<entryBits | idSlot(entry)
}

func (s idSlot) entry() uint32 { return uint32(s % (1 << entryBits)) }

// findSlot returns the place in a sorted list of the slot with the same key.
func findSlot(list []idSlot, s idSlot) (i int, found bool) {
	i, _ = slices.BinarySearch(list, s>>entryBits<<entryBits)
	return i, i < len(list) && list[i]>>entryBits == s>>entryBits
}

func (x *idIndex) get(key idKey) (entry uint32, ok bool) {
	if entry, ok = x.recent[key]; ok || x.packed == nil {
		return entry, ok
	}
	list := x.packed[key.list()]
	if i, found := findSlot(list, key.slot(0)); found {
		return list[i].entry(), true
	}
	return 0, false
}

// packEvery is how many new IDs are packed at a time: few enough to hold up no feed or frame.
const packEvery = 220_000

func (x *idIndex) set(key idKey, entry uint32) {
	if x.recent == nil {
		x.recent = map[idKey]uint32{}
	}
	if x.recent[key] = entry; len(x.recent) >= packEvery+2*x.unpackable {
		x.pack()
	}
}

// pack moves the recent IDs into the lists.
func (x *idIndex) pack() {
	if x.packed == nil {
		x.packed = new([idLists][]idSlot)
	}
	var fresh [idLists][]idSlot
	left := map[idKey]uint32{}
	for key, entry := range x.recent {
		if entry < 1<<entryBits {
			fresh[key.list()] = append(fresh[key.list()], key.slot(entry))
		} else {
			left[key] = entry
		}
	}
	clear(x.recent)
	maps.Copy(x.recent, left)
	x.unpackable = len(left)
	for i, list := range x.packed {
		slices.Sort(fresh[i])
		x.packed[i] = merged(list, slices.DeleteFunc(fresh[i], func(s idSlot) bool {
			at, replaces := findSlot(list, s)
			if replaces {
				list[at] = s
			}
			return replaces
		}))
	}
}

// drop forgets the IDs whose entries are gone.
func (x *idIndex) drop(gone *big.Int) {
	if x.packed != nil {
		x.pack()
		for i, list := range x.packed {
			x.packed[i] = slices.DeleteFunc(list, func(s idSlot) bool { return gone.Bit(int(s.entry())) == 1 })
		}
	}
	maps.DeleteFunc(x.recent, func(_ idKey, entry uint32) bool { return gone.Bit(int(entry)) == 1 })
}

// merged adds one sorted list to another, in place if it fits.
func merged(list, more []idSlot) []idSlot {
	old, total := len(list), len(list)+len(more)
	if total > cap(list) {
		list = append(make([]idSlot, 0, total+total/16), list...) // append alone would leave far more unused
	}
	list = list[:total]
	for left := len(more); left > 0; {
		if old > 0 && list[old-1] > more[left-1] {
			list[old+left-1] = list[old-1]
			old--
		} else {
			list[old+left-1] = more[left-1]
			left--
		}
	}
	return list
}
