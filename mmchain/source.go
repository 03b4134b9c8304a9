package mmchain

import (
	"sync"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// source is X, in one of its layouts.
type source[T blas.Float] interface {
	// reader returns what one thread multiplies blocks with, which it must close.
	reader() blockReader[T]
}

// blockReader fetches and multiplies the blocks of X. z has the block's rows, and is compact.
type blockReader[T blas.Float] interface {
	// multiply sets z = X·V for one block.
	multiply(k *kernel.Set[T], at visit, v, z blas.Matrix[T]) error
	// accumulate adds Xᵀ·z for one block to sum.
	accumulate(k *kernel.Set[T], at visit, z blas.Matrix[T], sum []float64) error
	// accumulateSquares adds (X∘X)ᵀ·z for one block to sum, all in float64.
	accumulateSquares(k *kernel.Set[T], at visit, z blas.Matrix[float64], sum []float64) error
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

// visit tells a source which block to work on, and what else the pass does with that block.
type visit struct {
	block           int
	rows, partition rowRange // the rows of the block, and of the partition that it is in
	products        int      // 2 if the pass both multiplies and accumulates, and otherwise 1
}

// first and last tell a sparse kernel which of the products it is, so that each prefetches its share of the next block.
func (at *visit) first() rowblock.Visit { return rowblock.Visit{Block: at.block, Of: at.products} }

func (at *visit) last() rowblock.Visit {
	return rowblock.Visit{Block: at.block, Nth: at.products - 1, Of: at.products}
}

// sparseStride returns the row stride of a sparse source's sum, for a z of the given width.
func sparseStride(width int) int { return registry.Kernels[float64]().ScatterStride(width) }

// widen returns z in float64, and the scratch memory, if any, that the caller must give back.
func widen[T blas.Float](k *kernel.Set[T], z []T) (wide, borrowed []float64) {
	if same, ok := any(&z).(*[]float64); ok {
		return *same, nil
	}
	wide = scratch.Get[float64](len(z))
	clear(wide)
	dense.AddWide(k, z, wide)
	return wide, wide
}
