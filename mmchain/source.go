package mmchain

import (
	"sync"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// source is X, in one of its layouts.
type source[T blas.Float] interface {
	// reader returns what one thread multiplies blocks with, which it must close. shelf may be nil.
	reader(shelf *packed.Shelf) blockReader[T]
}

// blockReader fetches and multiplies the blocks of X. z has the block's rows, and the columns of one panel.
type blockReader[T blas.Float] interface {
	// multiply sets z = X·V for one block.
	multiply(k *kernel.Set[T], at visit, v, z blas.Matrix[T]) error
	// accumulate adds Xᵀ·z for one block to sum.
	accumulate(k *kernel.Set[T], at visit, z blas.Matrix[T], sum blas.Matrix[float64]) error
	// accumulateSquares adds (X∘X)ᵀ·z for one block to sum, all in float64.
	accumulateSquares(k *kernel.Set[T], at visit, z, sum blas.Matrix[float64]) error
	// sort sorts one block's entries into bins, or has those skip it.
	sort(at visit, bins *rowblock.Bins[float64]) error
	// addMoments adds Xᵀ·w for one block to first, and (X∘X)ᵀ·w to second.
	addMoments(k *kernel.Set[T], at visit, w, first, second []float64) error
	// addDeviations adds one block's entries to d.
	addDeviations(d *deviations[T], at visit) error
	// addToGram adds one block's share of XᵀWX. w has the block's weights, or is nil.
	addToGram(g *gramSum[T], at visit, w []T) error
	// chain adds one block's share of Xᵀ·f(X·v) to sum, with one kernel. It may decline, by the block's shape alone.
	// f starts at row 0 of X.
	chain(k *kernel.Set[T], at visit, v []T, f kernel.Rewrite[T], sum []float64) (done bool, err error)
	// pause lets blocks move until the next of those calls. It must come before any of the user's code.
	pause()
	close()
}

// inPlace is part of a reader whose blocks are the caller's, and never move.
type inPlace struct{}

func (inPlace) pause() {}
func (inPlace) close() {}

// typedPool is a pool for each element type, of some generic type's values.
type typedPool [2]sync.Pool

func poolFor[T blas.Float](pools *typedPool) *sync.Pool { return &pools[scalar.Size[T]()/8] }

type rowRange struct{ from, to int }

// visit tells a source which block to work on. For a borrowed dense X, its rows may be those of several blocks.
type visit struct {
	rowblock.Visit
	rows, partition rowRange // the rows of the block, and of the partition that it is in
}

func (at *visit) height() int { return at.rows.to - at.rows.from }

// factors returns a sparse kernel's view of z, and of the matrix whose rows X's columns select.
func factors[T blas.Float](selected, z blas.Matrix[T]) kernel.Factors[T] {
	return kernel.Factors[T]{Selected: selected.Data, SelectedStride: selected.Stride, Z: z.Data, ZStride: z.Stride, Width: z.Cols}
}

// sparseStride returns the row stride of a sparse source's sum, for a z of the given width.
func sparseStride(width int) int { return registry.Kernels[float64]().ScatterStride(width) }

// widen returns z in float64, and the scratch memory, if any, that the caller must give back.
func widen[T blas.Float](k *kernel.Set[T], z blas.Matrix[T]) (wide blas.Matrix[float64], borrowed []float64) {
	if same, ok := any(&z).(*blas.Matrix[float64]); ok {
		return *same, nil
	}
	wide = blas.Matrix[float64]{Rows: z.Rows, Cols: z.Cols, Stride: z.Cols, Data: scratch.Get[float64](z.Rows * z.Cols)}
	clear(wide.Data)
	if z.Stride == z.Cols {
		dense.AddWide(k, z.Data[:len(wide.Data)], wide.Data)
		return wide, wide.Data
	}
	// A call for each short row would cost more than to make the rows compact first.
	const compactElements = 2048
	step := compactElements / z.Cols
	if step < 2 {
		for i := range z.Rows {
			dense.AddWide(k, z.Row(i), wide.Row(i))
		}
		return wide, wide.Data
	}
	compact := scratch.Get[T](compactElements)
	defer scratch.Put(compact)
	for i := 0; i < z.Rows; i += step {
		rows := min(step, z.Rows-i)
		k.CopyRows(rows, z.Cols, z.Data[i*z.Stride:], z.Stride, compact, z.Cols)
		dense.AddWide(k, compact[:rows*z.Cols], wide.Data[i*z.Cols:])
	}
	return wide, wide.Data
}
