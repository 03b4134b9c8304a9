// Package triplet turns unordered (row, column, value) entries into compressed sparse rows.
//
// It is a radix sort in two levels, so that its scattered writes stay in cache. The matrix's rows are divided into at
// most 128 ranges, called bands. [Pack] sorts a few thousand entries by band, into a [Block]. [Compress] then collects
// each band's entries from all the blocks, and sorts them by row and column. Every step is stable, so repeated entries
// are summed in the order given, however they were divided into blocks.
package triplet

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"

	"github.com/ballast/ballast/internal/scalar"
)

// Entry is one element of a matrix. Its indices are zero-based.
type Entry[T scalar.Float] struct {
	Row, Col int32
	Value    T
}

const (
	bandBits = 7
	bands    = 1 << bandBits
)

// bandShift returns the s for which row i of a matrix is in band i>>s.
func bandShift(rows int) uint { return uint(max(0, bits.Len(uint(max(rows, 1)-1))-bandBits)) }

// Block is a run of entries, grouped by band.
type Block[T scalar.Float] struct {
	entries []Entry[T]
	starts  []int32 // band b is entries[starts[b]:starts[b+1]]
}

// Pack copies entries into a block, for a matrix with the given number of rows. There must be fewer than 2³¹ of them,
// and their indices must be in range.
func Pack[T scalar.Float](rows int, entries []Entry[T]) Block[T] {
	if len(entries) == 0 {
		return Block[T]{}
	}
	shift := bandShift(rows) % 32
	if slices.IsSortedFunc(entries, func(a, b Entry[T]) int { return cmp.Compare(a.Row, b.Row) }) {
		b := Block[T]{slices.Clone(entries), make([]int32, bands+1)}
		for band := range b.starts {
			b.starts[band] = int32(sort.Search(len(entries), func(i int) bool { return int(entries[i].Row>>shift) >= band }))
		}
		return b
	}
	var next [bands]int32
	for i := range entries {
		next[uint32(entries[i].Row)>>shift%bands]++
	}
	b := Block[T]{make([]Entry[T], len(entries)), make([]int32, bands+1)}
	for band, count := range next {
		b.starts[band+1] = b.starts[band] + count
	}
	copy(next[:], b.starts)
	for _, e := range entries {
		place := &next[uint32(e.Row)>>shift%bands]
		b.entries[*place] = e
		*place++
	}
	return b
}

func (b *Block[T]) band(band int) []Entry[T] {
	if b.starts == nil {
		return nil
	}
	return b.entries[b.starts[band]:b.starts[band+1]]
}
