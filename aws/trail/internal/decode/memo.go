package decode

import "hash/maphash"

// maxRemembered bounds the entries of each memo. Thousands of sessions that call at once fit.
const maxRemembered = 8192

// memo remembers what was made of a key, and starts again when it is full. It holds only a hash of each key:
// comparing them would cost a sixth of the reader's time, and with a random seed and 64 bits no two collide in practice.
// It is not a map, which would hash the hash and take several reads from memory in place of one.
type memo[T any] struct {
	slots []memoSlot[T] // a power of two, at most half of them taken
	used  int
}

type memoSlot[T any] struct {
	hash  uint64 // 0 if it is free
	value T
}

var seed = maphash.MakeSeed()

func remember[K comparable, T any](m *memo[T], key K, build func() T) T {
	hash := max(1, maphash.Comparable(seed, key))
	if m.used > 0 {
		if slot := m.find(hash); slot.hash != 0 {
			return slot.value
		}
	}
	value := build()
	m.makeRoom()
	*m.find(hash) = memoSlot[T]{hash, value}
	m.used++
	return value
}

// find returns the slot with that hash, or else the free one in which it belongs.
func (m *memo[T]) find(hash uint64) *memoSlot[T] {
	for i := hash; ; i++ {
		if slot := &m.slots[i&uint64(len(m.slots)-1)]; slot.hash == hash || slot.hash == 0 {
			return slot
		}
	}
}

func (m *memo[T]) makeRoom() {
	const fewestSlots = 16
	switch old := m.slots; {
	case m.used >= maxRemembered:
		clear(m.slots)
		m.used = 0
	case 2*m.used >= len(old):
		m.slots = make([]memoSlot[T], max(fewestSlots, 2*len(old)))
		for _, slot := range old {
			if slot.hash != 0 {
				*m.find(slot.hash) = slot
			}
		}
	}
}
