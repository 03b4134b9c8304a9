package rowblock

import (
	"math"
	"math/bits"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Bins lets many threads add Xᵀ·Z to one accumulator. Each column has an owner. First the threads take blocks, and sort each block's
// entries into a bin for each owner. Then they take owners, and each goes through its bins in the order of the blocks. So a column gets
// the same terms in the same order as from one thread, whatever the number of owners.
//
// This is one block's bins. D is the type of the accumulator.
type Bins[D scalar.Float] struct {
	Owners
	terms *[tuning.BlockWork]kernel.Term[D]
	// ends has where each bin ends in terms. The first is negative if the block has not been sorted.
	ends *[tuning.MostOwners]int32
}

// Owners deals out the columns, in groups whose accumulators fill some cache lines. A hash picks a group's owner, so that the busy
// columns are spread whatever their numbers, and an owner's lines fall in all the sets of its cache.
type Owners struct{ groupMask, last uint32 }

// NewOwners returns a few for each thread, for an accumulator with rows of so many bytes.
func NewOwners(threads, rowBytes int) Owners {
	const groupBytes = 512
	count := min(threads*tuning.OwnersEach, tuning.MostOwners)
	return Owners{math.MaxUint32 << bits.Len(uint((groupBytes-1)/rowBytes)), 1<<bits.Len(uint(count-1)) - 1}
}

// Count returns the number of owners, which is a power of two.
func (o Owners) Count() int { return int(o.last) + 1 }

func (o Owners) of(column uint32) uint8 {
	const goldenRatio = 0x9e3779b1 // of 2³²
	return uint8(column & o.groupMask * goldenRatio >> 24 & o.last)
}

// BinsIn returns the bins that lie in the first footprint.BinBytes of space.
func BinsIn[D scalar.Float](o Owners, space []byte) Bins[D] {
	const endBytes = 4 * tuning.MostOwners
	terms := (*[tuning.BlockWork]kernel.Term[D])(memory.As[kernel.Term[D]](space[endBytes:footprint.BinBytes]))
	return Bins[D]{o, terms, (*[tuning.MostOwners]int32)(memory.As[int32](space))}
}

// Skip says that the block is not to be sorted. One thread must then add it in the ordinary way.
func (b Bins[D]) Skip() { b.ends[0] = -1 }

// IsSkipped reports whether it has been said.
func (b Bins[D]) IsSkipped() bool { return b.ends[0] < 0 }

// SortedFrom returns the blocks from the given one up to the first that was skipped, or to end.
func SortedFrom(from, end int, isSkipped func(block int) bool) span.Span {
	to := from
	for to < end && !isSkipped(to) {
		to++
	}
	return span.Of(from, to)
}

// Index is the type of a block's columns.
type Index interface {
	uint8 | uint16 | uint32 | int32
}

// Place finds where each entry of a block goes, from its columns. A bin keeps the order in which the kernels visit the rows: that
// of listed, or if that is nil, the entries' own. The caller must give the result back to package scratch. It is nil, and the block is
// skipped, if that has too many entries.
func Place[D scalar.Float, I Index](b *Bins[D], columns []I, listed []kernel.Row) (places []int32) {
	if len(columns) > len(b.terms) {
		b.Skip()
		return nil
	}
	var starts [tuning.MostOwners]int32
	places = scratch.Get[int32](len(columns))
	if findOwners(b.Owners, columns, places); listed == nil {
		rank(&starts, places)
	}
	for _, row := range listed {
		rank(&starts, places[row.Start:][:row.Length])
	}
	end := int32(0)
	for owner, count := range starts[:b.Count()] {
		starts[owner], end = end, end+count
		b.ends[owner] = end
	}
	for e, ranked := range places {
		places[e] = starts[uint8(ranked)] + ranked>>8
	}
	clear(b.terms[:end]) // brings them back from the owners' caches faster than stores all over them would
	return places
}

// findOwners, like rank and Fill, stays a call, which lets the compiler keep its variables in registers.
//
//go:noinline
func findOwners[I Index](o Owners, columns []I, owners []int32) {
	for e, j := range columns[:len(owners)] {
		owners[e] = int32(o.of(uint32(j)))
	}
}

// rank counts each owner's entries. Each element of ranks has an entry's owner in its lowest byte, and gets above that how many entries
// the owner had before.
//
//go:noinline
func rank(counts *[tuning.MostOwners]int32, ranks []int32) {
	for e, owner := range ranks {
		count := counts[uint8(owner)]
		counts[uint8(owner)], ranks[e] = count+1, owner|count<<8
	}
}

// Fill writes one row's entries to their places.
//
//go:noinline
func Fill[D, T scalar.Float, I Index](b *Bins[D], row uint16, places []int32, columns []I, values []T) {
	terms, columns, values := b.terms[:], columns[:len(places)], values[:len(places)]
	for e, at := range places {
		terms[at] = kernel.Term[D]{Column: uint32(columns[e]), Row: uint32(row), Value: D(values[e])}
	}
}

// Square squares the values.
func (b Bins[D]) Square() {
	for i, t := range b.terms[:b.ends[b.Count()-1]] {
		b.terms[i].Value = D(t.Value * t.Value)
	}
}

// Scatter adds one owner's share of Xᵀ·Z to Selected, for a rows×cols block. It reports false for a column out of range.
func (b Bins[D]) Scatter(k *kernel.Set[D], owner, rows, cols int, f kernel.Factors[D]) bool {
	from, to := int32(0), b.ends[owner]
	if owner > 0 {
		from = b.ends[owner-1]
	}
	if from == to {
		return true
	}
	if f.ZStride == 1 {
		kernel.Warm(f.Z[:rows])
	}
	kernel.Warm(memory.As[int32](memory.BytesOf(b.terms[from:to]))) // from the cache of the thread that sorted them, all at once
	return k.ScatterTerms(b.terms[from:to], rows, cols, f)
}

// Sort sorts a block of l into bins.
func Sort[D, T scalar.Float](l *List[T], block int, b *Bins[D]) {
	this, values := l.blocks[block], l.Values(block)
	index, rows := l.index[this.firstEntry:][:len(values)], l.rows[l.FirstRows[block]:][:this.filledRows]
	places := Place(b, index, rows)
	if places == nil {
		return
	}
	defer scratch.Put(places)
	kernel.Warm(values) // the rows are out of order, and each would wait for main memory by itself
	for _, row := range rows {
		Fill(b, row.Number, places[row.Start:][:row.Length], index[row.Start:], values[row.Start:])
	}
}

// IsBand reports whether a block is one, which [List.Scatter] adds to a vector in an order of its own.
func (l *List[T]) IsBand(block int) bool { return l.blocks[block].bandWidth > 0 }
