package lapack

import (
	"slices"

	"github.com/ballast/ballast/blas"
)

// SVD is the singular value decomposition A = U·Σ·Vᴴ of an m×n matrix. Σ is a diagonal of k = min(m, n) values that are not
// negative, and the columns of U and of V are orthonormal. By default it is thin: U is m×k, and Vᴴ is k×n.
//
// Each pair of vectors has a fixed sign, or phase. In the column of V, or for a wide A that of U, the first element that is at
// least 0.99 times the largest, in size, is real and positive. The further vectors of a Full SVD each have that sign too.
type SVD[T blas.Number] struct {
	// ValuesOnly skips the vectors. Otherwise Full makes U m×m, and Vᴴ n×n.
	ValuesOnly, Full bool
	// Tolerance sets the rank, in Factorize: a value counts if it is more than Tolerance times the largest.
	// Zero means the same as in [PivotedQR].
	Tolerance float64

	spectrum spectrum[T]
}

// Factorize computes the SVD of A. The error is [ErrShape], [ErrOption], [ErrNotFinite] or [ErrNotConverged].
func (s *SVD[T]) Factorize(a blas.Matrix[T]) error {
	return routinesFor[T]().factorizeSVD(&s.spectrum, !s.ValuesOnly, s.Full, s.Tolerance, lend(a))
}

// Values returns the singular values in descending order, in a new slice.
func (s *SVD[T]) Values() []float64 {
	s.spectrum.mustExist()
	return slices.Clone(s.spectrum.reals)
}

// U returns the left singular vectors as the columns of a new matrix. It panics after ValuesOnly.
func (s *SVD[T]) U() blas.Matrix[T] { return routinesFor[T]().copyOf(&s.spectrum, &s.spectrum.left) }

// VH returns Vᴴ in a new matrix, whose rows are the conjugated right singular vectors. It panics after ValuesOnly.
func (s *SVD[T]) VH() blas.Matrix[T] { return routinesFor[T]().copyOf(&s.spectrum, &s.spectrum.right) }

// Rank returns how many values pass the tolerance. Solve and PseudoInverse take the others as zero.
func (s *SVD[T]) Rank() int {
	s.spectrum.mustExist()
	return s.spectrum.rank
}

// Cond returns the condition number in the 2-norm: the largest value over the least. That is +Inf if the least is zero.
func (s *SVD[T]) Cond() float64 {
	s.spectrum.mustExist()
	return ratioOfEnds(s.spectrum.reals)
}

// Solve sets each column of X to the shortest x that minimises ‖A·x − b‖, for that column of B.
func (s *SVD[T]) Solve(x, b blas.Matrix[T]) error {
	return routinesFor[T]().solveBySVD(&s.spectrum, lend(x), lend(b))
}

// PseudoInverse sets an n×m dst to V·Σ⁻¹·Uᴴ, the matrix that takes B to Solve's X.
func (s *SVD[T]) PseudoInverse(dst blas.Matrix[T]) error {
	return routinesFor[T]().pseudoInverse(&s.spectrum, lend(dst))
}
