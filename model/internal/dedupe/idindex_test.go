package dedupe

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestTheIndexAgreesWithAMap(t *testing.T) {
	for _, size := range []int{fewIDs / 2, 20 * fewIDs} {
		random := rand.New(rand.NewPCG(1, 2))
		keys := make([]idKey, size)
		for i := range keys {
			keys[i] = idKey(random.Uint64())
		}
		var x idIndex
		want, gone := map[idKey]uint32{}, new(big.Int)
		set := func(key idKey, entry uint32) { x.set(key, entry); want[key] = entry }
		for i, key := range keys[:size*3/4] {
			set(key, uint32(i))
			gone.SetBit(gone, i, uint(i%2))
		}
		const highest = 1<<entryBits - 2 // that a slot holds
		set(keys[1], 4)
		set(keys[2], highest)
		set(keys[4], highest+1)
		set(keys[6], highest+1)
		set(keys[6], 0)
		x.drop(gone)
		for _, key := range keys {
			entry, held := want[key]
			if got, ok := x.get(key); ok != (held && gone.Bit(int(entry)) == 0) || (ok && got != entry) {
				t.Fatalf("of %d IDs, that of entry %d gives %d, %t", size, entry, got, ok)
			}
		}
		if (x.shards != nil) != (size > fewIDs) {
			t.Errorf("%d IDs have shards: %t", size, x.shards != nil)
		}
	}
}
