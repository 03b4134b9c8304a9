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

// In the products, the factors' Z has the block's rows. They report false for a column index out of range, which
// means that the matrix has changed since it was checked.

// Gather: Z = X·Selected.
func (l *List[T]) Gather(k *kernel.Set[T], at Visit, f kernel.Factors[T]) bool {
	band, start := l.band(at.Block)
	isVector := f.Width == 1 && f.SelectedStride == 1
	if f.Fresh = l.blocks[at.Block].filledRows == band.Rows && (band.To == 0 || !isVector); !f.Fresh {
		ClearZ(&f, band.Rows)
	}
	if band.To > 0 && isVector {
		k.DotBand(1, &band, f.Selected[start:], f.Z)
		return true
	}
	return l.each(at, func(x kernel.Rows[T]) bool {
		if isVector && l.blocks[at.Block].scattered {
			k.PrefetchAt(x.Index[:len(x.Values)], f.Selected)
		}
		inRange := k.Gather(&x, f)
		f.Fresh = false // the further steps of a long row add to the first
		return inRange
	})
}

// ClearZ zeroes the factors' Z, for a gather that will not visit all of its rows.
func ClearZ[T scalar.Float](f *kernel.Factors[T], rows int) {
	if f.ZStride == f.Width {
		clear(f.Z[:rows*f.Width])
		return
	}
	for i := range rows {
		clear(f.Z[i*f.ZStride:][:f.Width])
	}
}

// Scatter: Selected += Xᵀ·Z, where Selected has the stride k.ScatterStride(Width).
func (l *List[T]) Scatter(k *kernel.Set[T], at Visit, f kernel.Factors[T]) bool {
	if band, start := l.band(at.Block); band.To > 0 && f.SelectedStride == 1 {
		k.AxpyBand(false, 1, &band, f.Z, f.Selected[start:])
		return true
	}
	return l.each(at, func(x kernel.Rows[T]) bool {
		if f.SelectedStride == 1 && l.blocks[at.Block].scattered {
			k.PrefetchAt(x.Index[:len(x.Values)], f.Selected)
		}
		return k.Scatter(&x, f)
	})
}

// ScatterWide is Scatter in float64, with the stride of wide, the float64 kernels.
func (l *List[T]) ScatterWide(k *kernel.Set[T], wide *kernel.Set[float64], at Visit, f kernel.Factors[float64]) bool {
	return l.each(at, func(x kernel.Rows[T]) bool {
		if f.SelectedStride == 1 && l.blocks[at.Block].scattered {
			wide.PrefetchAt(x.Index[:len(x.Values)], f.Selected)
		}
		return k.ScatterWide(&x, f)
	})
}

// Chains reports whether Chain suits a block. It does not suit a band, which has faster kernels, a row that takes
// several steps, or columns so scattered that they must be prefetched.
func (l *List[T]) Chains(block int) bool {
	b := &l.blocks[block]
	return b.bandWidth == 0 && !b.scattered && l.blocks[block+1].firstEntry-b.firstEntry < tuning.LongRowStep
}

// Chain: sum += Xᵀ·f(X·v), for a single column.
func (l *List[T]) Chain(k *kernel.Set[T], block int, v []T, f kernel.Rewrite[T], sum []float64) bool {
	return l.each(Once(block), func(x kernel.Rows[T]) bool { return k.ChainListed(&x, v, f, sum) })
}

// Values returns those of a block.
func (l *List[T]) Values(block int) []T {
	return l.values[l.blocks[block].firstEntry:l.blocks[block+1].firstEntry]
}

// EachRow yields a block's rows that have entries, each with its number in the block. It copies them into buffer, which
// has an element for each column.
func (l *List[T]) EachRow(block int, buffer []kernel.Entry, yield func(number int, row []kernel.Entry)) bool {
	this, values := l.blocks[block], l.Values(block)
	// The rows are out of order, and each would wait for main memory by itself.
	kernel.Warm(l.index[this.firstEntry:][:len(values)])
	kernel.Warm(values)
	for _, r := range l.rows[l.FirstRows[block]:][:this.filledRows] {
		length := int(r.Length)
		if this.filledRows == 1 { // which may be longer than its Length can say
			length = len(values)
		}
		if length > len(buffer) {
			return false
		}
		row, own := buffer[:length], values[r.Start:][:length]
		for e, j := range l.index[this.firstEntry+int(r.Start):][:length] {
			if uint(j) >= uint(len(buffer)) {
				return false
			}
			row[e] = kernel.Entry{Column: int(j), Value: float64(own[e])}
		}
		yield(int(r.Number), row)
	}
	return true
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
func (l *List[T]) ScatterSquares(k *kernel.Set[T], wide *kernel.Set[float64], block int, f kernel.Factors[float64]) bool {
	return l.each(Once(block), func(x kernel.Rows[T]) bool {
		squares := Squares(k, wide, x.Values)
		defer scratch.Put(squares)
		return wide.Scatter(&kernel.Rows[float64]{List: x.List, Index: x.Index, Values: squares, Height: x.Height, Cols: x.Cols}, f)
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
			List: l.rows[firstRow:][:this.filledRows], Index: l.index[from:], Values: l.values[from:][:entries],
			Height: l.FirstRows[at.Block+1] - firstRow, Cols: l.cols,
			Ahead: entries + at.Nth*ahead, AheadStep: min(ahead/max(this.filledRows, entries/kernel.MaxAheadStep)+1, kernel.MaxAheadStep),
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
