package lapack

import "github.com/ballast/ballast/blas"

// LU is the factorisation P·A = L·U of a square matrix, with partial pivoting. P reorders the rows, L is lower triangular
// with ones on its diagonal, and U is upper triangular. It is the usual way to solve a square system.
type LU[T blas.Number] struct{ factors factors[T] }

// Factorize computes the factors of A. The error is [ErrShape], [ErrNotFinite], or [ErrSingular] in a [PivotError].
// A singular matrix still has factors, but the solves and Inverse return that error again.
//
// A matrix can be close to singular without any small pivot. [LU.Cond] tells how close it is.
func (f *LU[T]) Factorize(a blas.Matrix[T]) error {
	return routinesFor[T]().factorizeLU(&f.factors, lend(a))
}

// Solve sets X to the solution of A·X = B.
func (f *LU[T]) Solve(x, b blas.Matrix[T]) error { return f.SolveTrans(blas.NoTrans, x, b) }

// SolveTrans sets X to the solution of op(A)·X = B, where t says whether op(A) is A, Aᵀ or Aᴴ.
func (f *LU[T]) SolveTrans(t blas.Transpose, x, b blas.Matrix[T]) error {
	return routinesFor[T]().solveWith(&f.factors, t, lend(x), lend(b))
}

// Inverse sets dst to A⁻¹. To solve a system, Solve is faster and more accurate.
func (f *LU[T]) Inverse(dst blas.Matrix[T]) error {
	return routinesFor[T]().invert(&f.factors, lend(dst))
}

// LogDet returns the determinant as sign·exp(logAbs), which does not overflow. sign has size 1, and may be complex.
// If a pivot is exactly zero, they are −Inf and 0.
func (f *LU[T]) LogDet() (logAbs float64, sign T) { return routinesFor[T]().logDet(&f.factors) }

// Cond estimates the condition number ‖A‖₁·‖A⁻¹‖₁, for the cost of about ten solves of one column. A solution may lose
// log₁₀ of that many digits. The estimate is seldom too small by more than a factor of three, and is +Inf for a singular A.
func (f *LU[T]) Cond() float64 { return routinesFor[T]().condition(&f.factors) }

// L returns L, in a new matrix.
func (f *LU[T]) L() blas.Matrix[T] { return routinesFor[T]().triangle(&f.factors, blas.Lower) }

// U returns U, in a new matrix.
func (f *LU[T]) U() blas.Matrix[T] { return routinesFor[T]().triangle(&f.factors, blas.Upper) }

// RowOrder returns P, in a new slice: row i of L·U is row order[i] of A.
func (f *LU[T]) RowOrder() (order []int) {
	f.factors.mustExist()
	order = make([]int, f.factors.rows)
	for i := range order {
		order[i] = i
	}
	for i, other := range f.factors.pivots {
		order[i], order[other] = order[other], order[i]
	}
	return order
}
