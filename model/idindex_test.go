package model

import (
	"math/big"
	"testing"
)

func TestPackingKeepsEveryIDWhoseEntryRemains(t *testing.T) {
	const n = 60_000
	key := func(i uint32) idKey { return idKey{i * 2654435761, i} }
	var x idIndex
	gone := new(big.Int)
	for i := range uint32(n) {
		x.set(key(i), i)
	}
	x.pack(gone)
	x.set(key(1), 3)
	for i := 0; i < n; i += 2 {
		gone.SetBit(gone, i, 1)
	}
	x.pack(gone)
	for i := range uint32(n) {
		want := i
		if i == 1 {
			want = 3
		}
		if got, ok := x.get(key(i)); ok == (i%2 == 0) || (ok && got != want) {
			t.Fatalf("ID %d gives %d, %t", i, got, ok)
		}
	}
	if x.packed == nil {
		t.Error("nothing was packed")
	}
}
