package lapack

import (
	"math"

	"gonum.org/v1/gonum/lapack"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
)

func kindOf(norm lapack.MatrixNorm) factor.NormKind {
	switch norm {
	case lapack.MaxAbs:
		return factor.LargestElement
	case lapack.MaxColumnSum:
		return factor.LargestColumnSum
	case lapack.MaxRowSum:
		return factor.LargestRowSum
	}
	require(norm == lapack.Frobenius, badNorm)
	return factor.Frobenius
}

// Dlange returns a norm of an m×n matrix.
func (Implementation) Dlange(norm lapack.MatrixNorm, m, n int, a []float64, lda int, work []float64) float64 {
	kind := kindOf(norm)
	if requireDimensions(m, n, lda); m == 0 || n == 0 {
		return 0
	}
	all := factor.Stored[float64]{Rows: m, Cols: n, A: operand(m, n, a, lda, badLdA)} // gonum's message is that here
	require(norm != lapack.MaxColumnSum || len(work) >= n, shortWork)
	return all.Norm(kernels(), kind)
}

// Dlansy returns a norm of a symmetric matrix, of which one triangle is stored.
func (Implementation) Dlansy(norm lapack.MatrixNorm, uplo blas.Uplo, n int, a []float64, lda int, work []float64) float64 {
	kind, form := kindOf(norm), formOf(uplo, blas.NonUnit)
	requireOrder(n, lda)
	half := factor.Stored[float64]{Rows: n, Cols: n, A: operand(n, n, a, lda, shortA), IsTriangle: true, IsMirrored: true, Form: form}
	require(norm != lapack.MaxColumnSum && norm != lapack.MaxRowSum || len(work) >= n, shortWork)
	return half.Norm(kernels(), kind)
}

// Dlantr returns a norm of the upper or lower part of an m×n matrix.
func (Implementation) Dlantr(norm lapack.MatrixNorm, uplo blas.Uplo, diag blas.Diag, m, n int, a []float64, lda int, work []float64) float64 {
	kind, form := kindOf(norm), formOf(uplo, diag)
	if requireDimensions(m, n, lda); m == 0 || n == 0 {
		return 0
	}
	part := factor.Stored[float64]{Rows: m, Cols: n, A: operand(m, n, a, lda, shortA), IsTriangle: true, Form: form}
	require(norm != lapack.MaxColumnSum || len(work) >= n, shortWork)
	return part.Norm(kernels(), kind)
}

func requireSumNorm(norm lapack.MatrixNorm) {
	require(norm == lapack.MaxColumnSum || norm == lapack.MaxRowSum, badNorm)
}

// estimated checks the operands of a condition estimate, which needs so many rows of work, and returns A.
func estimated(n int, a []float64, lda, rows int, work []float64, iwork []int) factor.Block[float64] {
	square := operand(n, n, a, lda, shortA)
	require(len(work) >= rows*n, shortWork)
	require(len(iwork) >= n, shortIWork)
	return square
}

// reciprocalCondition is 1 for an empty matrix, NaN if its norm is, and 0 if it is singular or its norm infinite.
func reciprocalCondition(n int, a factor.Triangles[float64], norm lapack.MatrixNorm, size float64) float64 {
	switch {
	case n == 0:
		return 1
	case math.IsNaN(size):
		return size
	case size == 0 || math.IsInf(size, 1):
		return 0
	case norm == lapack.MaxRowSum:
		a = a.Adjoint()
	}
	if condition := a.Condition(kernels(), size); condition > 0 {
		return 1 / condition
	}
	return 0
}

// Dgecon estimates the reciprocal of A's condition number, from Dgetrf's factors and A's norm.
func (Implementation) Dgecon(norm lapack.MatrixNorm, n int, a []float64, lda int, anorm float64, work []float64, iwork []int) float64 {
	requireSumNorm(norm)
	requireOrder(n, lda)
	require(!(anorm < 0), negANorm)
	return reciprocalCondition(n, factor.OfLU(n, estimated(n, a, lda, 4, work, iwork)), norm, anorm)
}

// Dpocon estimates the reciprocal of A's condition number, from Dpotrf's factor and A's 1-norm.
func (Implementation) Dpocon(uplo blas.Uplo, n int, a []float64, lda int, anorm float64, work []float64, iwork []int) float64 {
	upper := isUpper(uplo)
	requireOrder(n, lda)
	require(!(anorm < 0), negANorm)
	return reciprocalCondition(n, factor.OfCholesky(upper, n, estimated(n, a, lda, 3, work, iwork)), lapack.MaxColumnSum, anorm)
}

// Dtrcon estimates the reciprocal of a triangle's condition number.
func (impl Implementation) Dtrcon(norm lapack.MatrixNorm, uplo blas.Uplo, diag blas.Diag, n int, a []float64, lda int, work []float64, iwork []int) float64 {
	requireSumNorm(norm)
	form := formOf(uplo, diag)
	requireOrder(n, lda)
	t := factor.OfTriangle(form, n, estimated(n, a, lda, 3, work, iwork))
	return reciprocalCondition(n, t, norm, impl.Dlantr(norm, uplo, diag, n, n, a, lda, work))
}
