package decode

import "hash/maphash"

// maxRemembered bounds the entries of each memo. Thousands of sessions that call at once fit.
const maxRemembered = 8192

// memo remembers what was made of a key, and starts again when it is full. It holds only a hash of each key, which
// may lie in a record's text: with a random seed and 64 bits no two collide in practice. The zero value is ready.
type memo[T any] map[uint64]T

var seed = maphash.MakeSeed()

func remember[K comparable, T any](m *memo[T], key K, build func() T) T {
	hash := maphash.Comparable(seed, key)
	value, known := (*m)[hash]
	if !known {
		if value = build(); *m == nil || len(*m) >= maxRemembered {
			*m = memo[T]{}
		}
		(*m)[hash] = value
	}
	return value
}
