package dedupe

import (
	"maps"
	"math/big"
)

// idKey is the hash of an ID.
type idKey uint64

// idIndex maps IDs to entries. A long run holds millions, so they go in shards of 8 bytes a slot, at less than
// half the memory of a map. There are many shards so that growing one holds up no feed or frame.
type idIndex struct {
	// loose has all of a small index, and the entries too high for a slot, which only a vast file has.
	// An ID here hides one in the shards.
	loose   map[idKey]uint32
	shards  *[idShards]idShard
	fetched idSlot // keeps the compiler from dropping the reads of fetch
}

const (
	shardBits, entryBits = 12, 22
	idShards             = 1 << shardBits
	// fewIDs take less room in a map than the empty shards would.
	fewIDs = 2 * idShards
)

// idSlot holds the top 42 bits of a key above its entry plus one, so that 0 is a free slot.
// Its shard stands for 12 more bits.
type idSlot uint64

func slotOf(key idKey, entry uint32) idSlot {
	return idSlot(key)>>entryBits<<entryBits | idSlot(entry+1)
}

func (s idSlot) entry() uint32 { return uint32(s%(1<<entryBits)) - 1 }

func fitsSlot(entry uint32) bool { return entry+1 < 1<<entryBits }

func (x *idIndex) get(key idKey) (entry uint32, ok bool) {
	if entry, ok = x.loose[key]; ok || x.shards == nil {
		return entry, ok
	}
	t := &x.shards[key%idShards]
	if t.used == 0 {
		return 0, false
	}
	s := *t.find(slotOf(key, 0))
	return s.entry(), s != 0
}

// fetch brings the slots of some keys into the processor's cache. Since no read here waits for another,
// that takes a fraction of the time that get would spend on the same reads.
func (x *idIndex) fetch(keys []idKey) {
	for i := 0; x.shards != nil && i < len(keys); i++ {
		if t := &x.shards[keys[i]%idShards]; t.used > 0 {
			x.fetched ^= t.slots[t.home(slotOf(keys[i], 0))]
		}
	}
}

func (x *idIndex) set(key idKey, entry uint32) {
	if x.shards != nil && fitsSlot(entry) {
		delete(x.loose, key)
		x.shards[key%idShards].put(slotOf(key, entry))
		return
	}
	if x.loose == nil {
		x.loose = map[idKey]uint32{}
	}
	if x.loose[key] = entry; x.shards == nil && len(x.loose) > fewIDs {
		few := x.loose
		x.loose, x.shards = nil, new([idShards]idShard)
		for key, entry := range few {
			x.set(key, entry)
		}
	}
}

// drop forgets the IDs whose entries are gone.
func (x *idIndex) drop(gone *big.Int) {
	maps.DeleteFunc(x.loose, func(_ idKey, entry uint32) bool { return gone.Bit(int(entry)) == 1 })
	var kept []idSlot
	for i := 0; x.shards != nil && i < idShards; i++ {
		t := &x.shards[i]
		kept = kept[:0]
		for _, s := range t.slots {
			if s != 0 && gone.Bit(int(s.entry())) == 0 {
				kept = append(kept, s)
			}
		}
		if len(kept) < t.used {
			t.refill(t.slots, kept)
		}
	}
}

// idShard is a hash table in which a slot that is taken sends a key on to the next.
type idShard struct {
	slots []idSlot
	used  int
}

// home returns where the search for a slot starts.
func (t *idShard) home(s idSlot) int { return int(uint64(s) >> 32 * uint64(len(t.slots)) >> 32) }

// find returns the slot with the same key, or else the free one in which it belongs.
func (t *idShard) find(s idSlot) *idSlot {
	for i := t.home(s); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		if at := &t.slots[i]; *at == 0 || *at>>entryBits == s>>entryBits {
			return at
		}
	}
}

func (t *idShard) put(s idSlot) {
	// Searches grow long past seven eighths full. A small shard doubles well before that, and a large one spares memory instead.
	const smallest, doublesUpTo = 64, 128
	if size := len(t.slots); 8*t.used >= 7*size || size < doublesUpTo && 2*t.used >= size {
		t.refill(make([]idSlot, max(smallest, size+min(size, max(doublesUpTo, size/4)))), t.slots)
	}
	at := t.find(s)
	if *at == 0 {
		t.used++
	}
	*at = s
}

// refill makes the shard anew in slots that it may overwrite.
func (t *idShard) refill(free, from []idSlot) {
	clear(free) // even if new: a page that is read before it is written costs two faults
	t.slots, t.used = free, 0
	for _, s := range from {
		if s != 0 {
			*t.find(s) = s
			t.used++
		}
	}
}
