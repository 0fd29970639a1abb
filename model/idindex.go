package model

import (
	"maps"
	"math/big"
	"slices"
)

// idKey is a 64-bit hash, split so that it needs no padding beside a 32-bit value.
type idKey [2]uint32

// idIndex maps IDs to entries. A long run holds millions, so all but the newest are packed
// into short lists, at a third of the memory of a map.
type idIndex struct {
	recent map[idKey]uint32
	packed *[1 << 16][]idSlot
}

// idSlot holds 40 bits of a key above an entry. Its list stands for 16 more bits.
type idSlot uint64

const entryBits = 24

func (k idKey) list() uint16 { return uint16(k[0]) }

func (k idKey) slot(entry uint32) idSlot {
	return (idSlot(k[1])<<8|idSlot(k[0]>>24))<<entryBits | idSlot(entry)
}

func (s idSlot) entry() uint32 { return uint32(s % (1 << entryBits)) }

func (x *idIndex) find(key idKey) int {
	if x.packed == nil {
		return -1
	}
	wanted := key.slot(0) >> entryBits
	return slices.IndexFunc(x.packed[key.list()], func(s idSlot) bool { return s>>entryBits == wanted })
}

func (x *idIndex) get(key idKey) (entry uint32, ok bool) {
	if entry, ok = x.recent[key]; ok {
		return entry, true
	}
	if i := x.find(key); i >= 0 {
		return x.packed[key.list()][i].entry(), true
	}
	return 0, false
}

func (x *idIndex) set(key idKey, entry uint32) {
	if i := x.find(key); i >= 0 {
		x.packed[key.list()] = slices.Delete(x.packed[key.list()], i, i+1)
	}
	if x.recent == nil {
		x.recent = map[idKey]uint32{}
	}
	x.recent[key] = entry
}

// pack drops the IDs whose entries are gone, and moves the recent ones into the lists if there are many.
func (x *idIndex) pack(gone *big.Int) {
	const few = 50_000
	maps.DeleteFunc(x.recent, func(_ idKey, entry uint32) bool { return gone.Bit(int(entry)) == 1 })
	if x.packed == nil {
		if len(x.recent) <= few {
			return
		}
		x.packed = new([1 << 16][]idSlot)
	}
	for i, list := range x.packed {
		x.packed[i] = slices.DeleteFunc(list, func(s idSlot) bool { return gone.Bit(int(s.entry())) == 1 })
	}
	maps.DeleteFunc(x.recent, func(key idKey, entry uint32) bool {
		if entry >= 1<<entryBits {
			return false
		}
		list := &x.packed[key.list()]
		if n := len(*list); n == cap(*list) {
			*list = append(make([]idSlot, 0, n+16), *list...) // append would double it
		}
		*list = append(*list, key.slot(entry))
		return true
	})
}
