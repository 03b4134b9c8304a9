package footprint

import "github.com/ballast/ballast/internal/tuning"

// The parts of a packed block. Each of its arrays is padded to Alignment.
const (
	HeaderBytes = 24
	GroupBytes  = 8
	NumberBytes = 2
	Alignment   = 8

	mostPadding = 3 * Alignment
	mostGroups  = 143 // of different lengths fit in BlockWork
)

// Size is the bytes of a matrix.
type Size struct{ Values, Indices, RowOverhead int64 }

// Total returns their sum.
func (s Size) Total() int64 { return Sum(s.Values, s.Indices, s.RowOverhead) }

// Plus returns the size of s and t together.
func (s Size) Plus(t Size) Size {
	return Size{Sum(s.Values, t.Values), Sum(s.Indices, t.Indices), Sum(s.RowOverhead, t.RowOverhead)}
}

// IndexBytes returns the size of the narrowest index for so many columns.
func IndexBytes(cols int64) int64 {
	switch {
	case cols <= 1<<8:
		return 1
	case cols <= 1<<16:
		return 2
	}
	return 4
}

// Packed is the contents of one or more packed blocks.
type Packed struct {
	Groups, FilledRows, Entries int64
	Cols, ElementBytes          int64
	Ones, Full                  bool
}

func (p Packed) unpadded() (s Size) {
	if !p.Ones {
		s.Values = Product(p.Entries, p.ElementBytes)
	}
	if !p.Full {
		s.Indices = Product(p.Entries, IndexBytes(p.Cols))
		s.RowOverhead = Sum(Product(p.Groups, GroupBytes), Product(p.FilledRows, NumberBytes))
	}
	return s
}

// Block returns the size of p as one block. Padding counts as row overhead.
func (p Packed) Block() Size {
	s := p.unpadded()
	total := Sum(HeaderBytes, RoundUp(s.Values, Alignment), RoundUp(s.Indices, Alignment), RoundUp(s.RowOverhead, Alignment))
	s.RowOverhead = total - s.Values - s.Indices
	return s
}

// Bound returns the most that p can take in so many blocks, whatever its Groups.
func (p Packed) Bound(blocks int64) Size {
	p.Groups = min(p.FilledRows, Product(blocks, min(mostGroups, p.Cols)))
	return p.unpadded().Plus(Size{RowOverhead: Product(blocks, HeaderBytes+mostPadding)})
}

// Packed blocks lie in chunks, each as large as those before it, within these limits.
const (
	LeastChunkBytes = 256 << 10
	MostChunkBytes  = 64 << 20
)

// HeapBlockBytes of a matrix's blocks are on the Go heap, before the first chunk.
const HeapBlockBytes = 128 << 10

// PooledBufferBytes is the largest buffer for a block that comes from package scratch. That rounds it up, by less than the
// copies in [ThreadScratch], of which so small a block needs only part.
const PooledBufferBytes = 256 << 10

// Rounding bounds what chunks hold beyond their blocks: the rest of the last page of each.
func Rounding(resident int64) int64 { return min(resident/2, 512<<10) + resident/512 }

// OpenPage bounds the unused part of the huge page that is being filled. It is given back before the first pass.
func OpenPage(resident int64) int64 { return min(resident/2, 2<<20) }

// WriteBytes is the size of writes to a file. Linux caches large ones in large pieces, which are faster to read back.
const WriteBytes = 256 << 10

// Staging bounds the heap that packing and writing take, and the ones that stand in for absent values.
func Staging(mostBlockEntries, elementBytes int64) int64 {
	const rowTables = 256 << 10
	return rowTables + WriteBytes + 3*min(mostBlockEntries, tuning.MostFullEntries)*(4+elementBytes)
}
