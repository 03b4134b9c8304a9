package lapack

import "github.com/ballast/ballast/blas"

// Cholesky is the factorisation A = L·Lᴴ = Uᴴ·U of a symmetric or Hermitian matrix that is positive definite, such as a
// covariance. It takes half the work of [LU].
type Cholesky[T blas.Number] struct {
	// Triangle is the half of A that Factorize reads. The zero value means [blas.Upper].
	Triangle blas.Uplo

	factors factors[T]
}

// Factorize computes the factor of A. It reads one triangle, and takes the diagonal as real. The error is [ErrShape],
// [ErrOption], [ErrNotFinite], or [ErrNotPositiveDefinite] in a [PivotError].
func (f *Cholesky[T]) Factorize(a blas.Matrix[T]) error {
	return routinesFor[T]().factorizeCholesky(&f.factors, f.Triangle, lend(a))
}

// Solve sets X to the solution of A·X = B.
func (f *Cholesky[T]) Solve(x, b blas.Matrix[T]) error { return f.SolveTrans(blas.NoTrans, x, b) }

// SolveTrans sets X to the solution of op(A)·X = B, where t says whether op(A) is A, Aᵀ or Aᴴ. Only a complex Aᵀ differs from A.
func (f *Cholesky[T]) SolveTrans(t blas.Transpose, x, b blas.Matrix[T]) error {
	return routinesFor[T]().solveWith(&f.factors, t, lend(x), lend(b))
}

// Inverse sets both triangles of dst to A⁻¹.
func (f *Cholesky[T]) Inverse(dst blas.Matrix[T]) error {
	return routinesFor[T]().invert(&f.factors, lend(dst))
}

// LogDet returns the logarithm of the determinant, which is positive.
func (f *Cholesky[T]) LogDet() float64 {
	logarithm, _ := routinesFor[T]().logDet(&f.factors)
	return logarithm
}

// Cond estimates the condition number ‖A‖₁·‖A⁻¹‖₁, as [LU.Cond] does.
func (f *Cholesky[T]) Cond() float64 { return routinesFor[T]().condition(&f.factors) }

// L returns L, in a new matrix. Its diagonal is positive.
func (f *Cholesky[T]) L() blas.Matrix[T] { return routinesFor[T]().triangle(&f.factors, blas.Lower) }

// U returns U = Lᴴ, in a new matrix.
func (f *Cholesky[T]) U() blas.Matrix[T] { return routinesFor[T]().triangle(&f.factors, blas.Upper) }
