package packed

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scratch"
)

// The products are for a block that is not full, and take a compact z with its rows.
// The sums have the stride of wide, the float64 kernels.

// Gather: z += X·v.
func (b *Block[T]) Gather(k *kernel.Set[T], at rowblock.Visit, v []T, vStride, width int, z []T) {
	b.each(at, func(x kernel.Packed[T]) { k.GatherPacked(&x, v, vStride, width, z) })
}

// Scatter: sum += Xᵀ·z.
func (b *Block[T]) Scatter(k *kernel.Set[T], wide *kernel.Set[float64], at rowblock.Visit, z []float64, width int, sum []float64) {
	stride := wide.ScatterStride(width)
	b.each(at, func(x kernel.Packed[T]) { k.ScatterPacked(&x, z, width, sum, stride) })
}

// Chain: sum += Xᵀ·f(X·v), for a single column. It reports false, and does nothing, for a row that takes several steps.
func (b *Block[T]) Chain(k *kernel.Set[T], v []T, f kernel.Rewrite[T], sum []float64) bool {
	if b.Entries > mostSparseEntries {
		return false
	}
	b.each(rowblock.Once(0), func(x kernel.Packed[T]) { k.ChainPacked(&x, v, f, sum) })
	return true
}

// ScatterSquares: sum += (X∘X)ᵀ·z.
func (b *Block[T]) ScatterSquares(k *kernel.Set[T], wide *kernel.Set[float64], z []float64, width int, sum []float64) {
	b.each(rowblock.Once(0), func(x kernel.Packed[T]) {
		squares := rowblock.Squares(k, wide, x.Values)
		defer scratch.Put(squares)
		wide.ScatterPacked(&kernel.Packed[float64]{
			Groups: x.Groups, Numbers: x.Numbers, Index: x.Index, IndexShift: x.IndexShift, Values: squares,
			Height: x.Height, Cols: x.Cols, Next: x.Next,
		}, z, width, sum, wide.ScatterStride(width))
	})
}

// each runs a kernel over the block, in steps of at most mostSparseEntries.
func (b *Block[T]) each(at rowblock.Visit, run func(kernel.Packed[T])) {
	share := len(b.next) / at.Of
	x := kernel.Packed[T]{
		Groups: b.groups, Numbers: b.numbers, IndexShift: b.indexShift(), Height: int(b.Height), Cols: int(b.Cols),
		Next: b.next[at.Nth*share:][:share],
	}
	entries := int(b.Entries)
	long := entries > mostSparseEntries
	if long { // a single row, each step of which is a group by itself; borrowing that keeps it from being allocated
		borrowed := scratch.Get[int32](2)
		defer scratch.Put(borrowed)
		x.Groups, x.Next = memory.As[kernel.Group](memory.BytesOf(borrowed)), nil
	}
	for from := 0; from < entries; {
		n := min(entries-from, mostSparseEntries)
		if long {
			x.Groups[0] = kernel.Group{Rows: 1, Length: uint32(n)}
		}
		if x.Index = b.index[from<<x.IndexShift:]; b.has(allOnes) {
			x.Values = b.ones[:n]
		} else {
			x.Values = b.values[from:][:n]
		}
		run(x)
		from += n
	}
}
