package lapack

import (
	"slices"

	"github.com/ballast/ballast/blas"
)

// Eigen is the eigenvalues λ of any square matrix, with its right vectors, A·v = λ·v, and on request its left ones, uᴴ·A = λ·uᴴ.
// For a symmetric or Hermitian matrix, [EigenSym] is several times faster.
//
// All results are complex128, since a real matrix may have complex ones. They have T's accuracy. Each vector has length 1, and the
// phase that [EigenSym] gives. A matrix need not have independent vectors; [Schur] is the stable form for those.
type Eigen[T blas.Number] struct {
	// ValuesOnly skips all vectors. Otherwise Left adds the left ones.
	ValuesOnly, Left bool

	spectrum spectrum[T]
}

// Factorize computes the eigenvalues, and by default the right vectors. The error is [ErrShape], [ErrNotFinite] or
// [ErrNotConverged].
func (e *Eigen[T]) Factorize(a blas.Matrix[T]) error {
	return routinesFor[T]().factorizeEigen(&e.spectrum, e.Left && !e.ValuesOnly, !e.ValuesOnly, lend(a))
}

// Values returns the eigenvalues in a new slice, by ascending real part. A real matrix's complex ones come in conjugate pairs,
// side by side, with the positive imaginary part first.
func (e *Eigen[T]) Values() []complex128 {
	e.spectrum.mustExist()
	values := make([]complex128, len(e.spectrum.order))
	for i, j := range e.spectrum.order {
		values[i] = e.spectrum.values[j]
	}
	return values
}

// Vectors returns the right vectors in a new matrix. Column j belongs to value j. It panics after ValuesOnly.
func (e *Eigen[T]) Vectors() blas.Matrix[complex128] {
	return routinesFor[T]().complexVectors(&e.spectrum, &e.spectrum.right)
}

// LeftVectors returns the left vectors in the same way. It panics unless Left was set.
func (e *Eigen[T]) LeftVectors() blas.Matrix[complex128] {
	return routinesFor[T]().complexVectors(&e.spectrum, &e.spectrum.left)
}

// Schur is the decomposition A = Z·T·Zᴴ of a square matrix, where Z is unitary, and T is upper triangular with A's eigenvalues on its
// diagonal. A real A has real factors, so T has a 2×2 block [a b; c a] on its diagonal for each complex pair a ± i·√(−b·c).
type Schur[T blas.Number] struct{ spectrum spectrum[T] }

// Factorize computes the Schur form of A. The error is [ErrShape], [ErrNotFinite] or [ErrNotConverged].
func (s *Schur[T]) Factorize(a blas.Matrix[T]) error {
	return routinesFor[T]().factorizeSchur(&s.spectrum, lend(a))
}

// Values returns the eigenvalues in a new slice, in the order of T's diagonal. That order is arbitrary.
func (s *Schur[T]) Values() []complex128 {
	s.spectrum.mustExist()
	return slices.Clone(s.spectrum.values)
}

// Form returns T, in a new matrix.
func (s *Schur[T]) Form() blas.Matrix[T] {
	return routinesFor[T]().copyOf(&s.spectrum, &s.spectrum.left)
}

// Vectors returns Z, in a new matrix.
func (s *Schur[T]) Vectors() blas.Matrix[T] {
	return routinesFor[T]().copyOf(&s.spectrum, &s.spectrum.right)
}
