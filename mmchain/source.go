package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scratch"
)

// source holds the blocks of X. z has the block's rows, and is compact. products is how many of multiply and
// accumulate the pass runs on each block.
type source[T blas.Float] interface {
	// multiply sets z = X·V for one block.
	multiply(k *kernel.Set[T], block int, v, z blas.Matrix[T], products int) error
	// accumulate adds Xᵀ·z for one block to sum.
	accumulate(k *kernel.Set[T], block int, z blas.Matrix[T], sum []float64, products int) error
	// accumulateSquares adds (X∘X)ᵀ·z for one block to sum.
	accumulateSquares(k *kernel.Set[T], block int, z blas.Matrix[T], sum []float64) error
	// sumStride returns the row stride of accumulate's sum, for a z of the given width.
	sumStride(width int) int
}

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
