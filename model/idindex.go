package model

import (
	"maps"
	"slices"
)

// idKey is a 64-bit hash, split so that it needs no padding beside a 32-bit value.
type idKey [2]uint32

// idIndex maps IDs to entries. A long run holds millions, so all but the newest are packed
// into short lists, at half the memory of a map.
type idIndex struct {
	recent map[idKey]uint32
	packed *[1 << 16][]idSlot
}

type idSlot struct {
	key   idKey
	entry uint32
}

func (x *idIndex) slot(key idKey) *idSlot {
	if x.packed == nil {
		return nil
	}
	list := x.packed[uint16(key[0])]
	for i := range list {
		if list[i].key == key {
			return &list[i]
		}
	}
	return nil
}

func (x *idIndex) get(key idKey) (entry uint32, ok bool) {
	if entry, ok = x.recent[key]; ok {
		return entry, true
	}
	if s := x.slot(key); s != nil {
		return s.entry, true
	}
	return 0, false
}

func (x *idIndex) set(key idKey, entry uint32) {
	if s := x.slot(key); s != nil {
		s.entry = entry
		return
	}
	if x.recent == nil {
		x.recent = map[idKey]uint32{}
	}
	x.recent[key] = entry
}

// pack drops the IDs whose entries are gone, and moves the recent ones into the lists if there are many.
func (x *idIndex) pack(gone []bool) {
	const few = 50_000
	maps.DeleteFunc(x.recent, func(_ idKey, entry uint32) bool { return gone[entry] })
	if x.packed == nil {
		if len(x.recent) <= few {
			return
		}
		x.packed = new([1 << 16][]idSlot)
	}
	for i, list := range x.packed {
		x.packed[i] = slices.DeleteFunc(list, func(s idSlot) bool { return gone[s.entry] })
	}
	for key, entry := range x.recent {
		list := &x.packed[uint16(key[0])]
		if n := len(*list); n == cap(*list) {
			*list = append(make([]idSlot, 0, n+n/16+4), *list...) // append would double it
		}
		*list = append(*list, idSlot{key, entry})
	}
	x.recent = nil
}
