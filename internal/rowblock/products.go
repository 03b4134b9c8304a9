package rowblock

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// Visit names a block, and says that this is product number Nth, from zero, of the Of products that a pass makes with
// it. Each of those prefetches an equal share of the next block.
type Visit struct{ Block, Nth, Of int }

// Once returns the Visit for a block that is used in a single product.
func Once(block int) Visit { return Visit{Block: block, Of: 1} }

// The products take a compact z with the block's rows. They report false for a column index out of range, which
// means that the matrix has changed since it was checked.

// Gather: z += X·v.
func (l *List[T]) Gather(k *kernel.Set[T], at Visit, v []T, vStride, width int, z []T) bool {
	if band, start := l.band(at.Block); band.To > 0 && width == 1 && vStride == 1 {
		k.DotBand(1, &band, v[start:], z)
		return true
	}
	return l.each(at, func(x kernel.Rows[T]) bool {
		if width == 1 && vStride == 1 && l.blocks[at.Block].scattered {
			k.PrefetchAt(x.Index, v)
		}
		return k.Gather(&x, v, vStride, width, z)
	})
}

// Scatter: sum += Xᵀ·z, where sum has the stride k.ScatterStride(width).
func (l *List[T]) Scatter(k *kernel.Set[T], at Visit, z []T, width int, sum []T) bool {
	if band, start := l.band(at.Block); band.To > 0 && width == 1 {
		k.AxpyBand(false, 1, &band, z, sum[start:])
		return true
	}
	return l.each(at, func(x kernel.Rows[T]) bool {
		if width == 1 && l.blocks[at.Block].scattered {
			k.PrefetchAt(x.Index, sum)
		}
		return k.Scatter(&x, z, width, sum)
	})
}

// ScatterWide is Scatter in float64, with the stride of wide, the float64 kernels.
func (l *List[T]) ScatterWide(k *kernel.Set[T], wide *kernel.Set[float64], at Visit, z []float64, width int, sum []float64) bool {
	return l.each(at, func(x kernel.Rows[T]) bool {
		if width == 1 && l.blocks[at.Block].scattered {
			wide.PrefetchAt(x.Index, sum)
		}
		return k.ScatterWide(&x, z, width, sum, wide.ScatterStride(width))
	})
}

// Squares returns the squares of the values, in scratch memory that the caller must give back. The square of a float32
// is exact in float64.
func Squares[T scalar.Float](k *kernel.Set[T], wide *kernel.Set[float64], values []T) []float64 {
	squares := scratch.Get[float64](len(values))
	if same, ok := any(&values).(*[]float64); ok {
		copy(squares, *same)
	} else {
		clear(squares)
		dense.AddWide(k, values, squares)
	}
	dense.ScaleRows(wide, 1, squares, squares)
	return squares
}

// ScatterSquares is ScatterWide for X∘X.
func (l *List[T]) ScatterSquares(k *kernel.Set[T], wide *kernel.Set[float64], block int, z []float64, width int, sum []float64) bool {
	return l.each(Once(block), func(x kernel.Rows[T]) bool {
		squares := Squares(k, wide, x.Values)
		defer scratch.Put(squares)
		return wide.Scatter(&kernel.Rows[float64]{List: x.List, Index: x.Index, Values: squares, Height: x.Height, Cols: x.Cols}, z, width, sum)
	})
}

// band returns a block's values and its first column. Unless the block is a band, To is zero.
func (l *List[T]) band(block int) (values kernel.Band[T], start int) {
	b, height := &l.blocks[block], l.FirstRows[block+1]-l.FirstRows[block]
	width := int(b.bandWidth)
	return kernel.Band[T]{Data: l.values[b.firstEntry:], Rows: height, Cols: height + width - 1, To: width, Stride: width - 1}, int(b.bandStart)
}

// each runs a kernel over a block. One with more than longRowStep entries is a single row, and takes several calls.
func (l *List[T]) each(at Visit, run func(kernel.Rows[T]) bool) bool {
	this, next, firstRow := l.blocks[at.Block], l.blocks[at.Block+1], l.FirstRows[at.Block]
	ahead := (l.blocks[min(at.Block+2, len(l.blocks)-1)].firstEntry - next.firstEntry) / at.Of
	for from := this.firstEntry; from < next.firstEntry; from += tuning.LongRowStep {
		entries := min(tuning.LongRowStep, next.firstEntry-from)
		rows := kernel.Rows[T]{
			List: l.rows[firstRow:][:this.filledRows], Index: l.index[from:][:entries], Values: l.values[from:][:entries],
			Height: l.FirstRows[at.Block+1] - firstRow, Cols: l.cols,
			Ahead: entries + at.Nth*ahead, AheadStep: min(ahead/this.filledRows+1, kernel.MaxAheadStep),
		}
		if entries == tuning.LongRowStep {
			rows.List = fullStep
		}
		if !run(rows) {
			return false
		}
	}
	return true
}
