package model

import (
	"cmp"
	"math/big"
	"testing"
)

func TestPackingKeepsEveryIDWhoseEntryRemains(t *testing.T) {
	const n = packEvery + 1000
	key := func(i uint32) idKey { return idKey{i * 2654435761, i} }
	var x idIndex
	gone := new(big.Int)
	for i := range uint32(n) {
		x.set(key(i), i)
	}
	moved := map[uint32]uint32{1: 3, 5: 1<<entryBits + 1}
	for i, entry := range moved {
		x.set(key(i), entry)
	}
	for i := 0; i < n; i += 2 {
		gone.SetBit(gone, i, 1)
	}
	x.drop(gone)
	for i := range uint32(n) {
		want := cmp.Or(moved[i], i)
		if got, ok := x.get(key(i)); ok == (i%2 == 0) || (ok && got != want) {
			t.Fatalf("ID %d gives %d, %t", i, got, ok)
		}
	}
	if x.packed == nil {
		t.Error("nothing was packed")
	}
}
