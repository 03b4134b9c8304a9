package lapack

import (
	"slices"

	"github.com/ballast/ballast/blas"
)

// EigenSym is the eigendecomposition A = V·Λ·Vᴴ of a symmetric or Hermitian matrix. Λ is a real diagonal, and V is unitary.
//
// Each vector has a fixed sign, or phase: its first element that is at least 0.99 times the largest, in size, is real and positive.
// Equal eigenvalues share a space of vectors, in which the choice is arbitrary.
type EigenSym[T blas.Number] struct {
	// Triangle is the half of A that Factorize uses. The zero value means [blas.Upper].
	Triangle blas.Uplo
	// ValuesOnly skips the vectors, which are two thirds of the work.
	ValuesOnly bool

	spectrum spectrum[T]
}

// Factorize computes the eigenvalues, and by default the vectors. It takes A's diagonal as real. The error is [ErrShape],
// [ErrOption], [ErrNotFinite] or [ErrNotConverged].
func (e *EigenSym[T]) Factorize(a blas.Matrix[T]) error {
	return routinesFor[T]().factorizeEigenSym(&e.spectrum, e.Triangle, !e.ValuesOnly, lend(a))
}

// Values returns the eigenvalues in ascending order, in a new slice.
func (e *EigenSym[T]) Values() []float64 {
	e.spectrum.mustExist()
	return slices.Clone(e.spectrum.reals)
}

// Vectors returns V, in a new matrix. Column j has length 1, and belongs to value j. It panics after ValuesOnly.
func (e *EigenSym[T]) Vectors() blas.Matrix[T] {
	return routinesFor[T]().copyOf(&e.spectrum, &e.spectrum.right)
}
