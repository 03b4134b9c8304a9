package packed

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// The products are for a block that is not full, and take a compact z with its rows.
// The sums have the stride of the float64 kernels.

// Gather: z += X·v.
func (b *Block[T]) Gather(k *kernel.Set[T], at rowblock.Visit, v []T, vStride, width int, z []T) {
	b.each(at, func(x kernel.Packed[T]) { k.GatherPacked(&x, v, vStride, width, z) })
}

// Scatter: sum += Xᵀ·z.
func (b *Block[T]) Scatter(k *kernel.Set[T], at rowblock.Visit, z []float64, width int, sum []float64) {
	stride := registry.Kernels[float64]().ScatterStride(width)
	b.each(at, func(x kernel.Packed[T]) { k.ScatterPacked(&x, z, width, sum, stride) })
}

// ScatterSquares: sum += (X∘X)ᵀ·z.
func (b *Block[T]) ScatterSquares(z []float64, width int, sum []float64) {
	k := registry.Kernels[float64]()
	b.each(rowblock.Once(0), func(x kernel.Packed[T]) {
		squares := rowblock.Squares(x.Values)
		defer scratch.Put(squares)
		k.ScatterPacked(&kernel.Packed[float64]{
			Groups: x.Groups, Numbers: x.Numbers, Index: x.Index, IndexShift: x.IndexShift, Values: squares,
			Height: x.Height, Cols: x.Cols, Next: x.Next,
		}, z, width, sum, k.ScatterStride(width))
	})
}

// wholeStep stands for each whole step of a long row.
var wholeStep = []kernel.Group{{Rows: 1, Length: mostSparseEntries}}

// each runs a kernel over the block, in steps of at most mostSparseEntries.
func (b *Block[T]) each(at rowblock.Visit, run func(kernel.Packed[T])) {
	share := len(b.next) / at.Of
	x := kernel.Packed[T]{
		Groups: b.groups, Numbers: b.numbers, IndexShift: b.indexShift(), Height: int(b.Height), Cols: int(b.Cols),
		Next: b.next[at.Nth*share:][:share],
	}
	for from, left := 0, int(b.Entries); left > 0; {
		n := min(left, mostSparseEntries)
		if x.Index, x.Values = b.index[from<<x.IndexShift:], b.ones[:min(n, len(b.ones))]; !b.has(allOnes) {
			x.Values = b.values[from:][:n]
		}
		if b.Entries > mostSparseEntries {
			x.Groups, x.Next = wholeStep, nil
		}
		if from > 0 && n < mostSparseEntries {
			runRest(x, run)
			return
		}
		run(x)
		from, left = from+n, left-n
	}
}

// runRest runs a kernel over the end of a long row. The group for that is borrowed, to keep it from being allocated.
func runRest[T scalar.Float](x kernel.Packed[T], run func(kernel.Packed[T])) {
	borrowed := scratch.Get[int32](2)
	defer scratch.Put(borrowed)
	x.Groups = memory.As[kernel.Group](memory.BytesOf(borrowed))
	x.Groups[0] = kernel.Group{Rows: 1, Length: uint32(len(x.Values))}
	run(x)
}
