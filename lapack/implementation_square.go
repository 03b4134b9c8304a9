package lapack

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
)

// Dgetrf overwrites an m×n A with the factors of P·A = L·U. It returns false if a pivot is zero, or a factor not finite.
func (Implementation) Dgetrf(m, n int, a []float64, lda int, ipiv []int) (ok bool) {
	if requireDimensions(m, n, lda); m == 0 || n == 0 {
		return true
	}
	k, steps, lu := kernels(), min(m, n), operand(m, n, a, lda, shortA)
	require(len(ipiv) == steps, badLenIpiv)
	factor.LU(k, m, n, lu, ipiv)
	return factor.IsDiagonalSound(steps, lu) && factor.IsFinite(k, m, n-steps, lu.From(0, steps))
}

func requirePivots(n int, ipiv []int) {
	require(len(ipiv) == n, badLenIpiv)
	for _, row := range ipiv {
		require(uint(row) < uint(n), badIpiv)
	}
}

// Dgetrs overwrites B with the solution of op(A)·X = B, from Dgetrf's factors.
func (Implementation) Dgetrs(trans blas.Transpose, n, nrhs int, a []float64, lda int, ipiv []int, b []float64, ldb int) {
	requireTranspose(trans)
	if requireSystem(n, nrhs, lda, ldb); n == 0 || nrhs == 0 {
		return
	}
	lu, x := operand(n, n, a, lda, shortA), operand(n, nrhs, b, ldb, shortB)
	requirePivots(n, ipiv)
	factor.SolveLU(kernels(), trans, n, nrhs, lu, ipiv, x)
}

// Dgesv is Dgetrf and then Dgetrs.
func (impl Implementation) Dgesv(n, nrhs int, a []float64, lda int, ipiv []int, b []float64, ldb int) (ok bool) {
	if requireSystem(n, nrhs, lda, ldb); n == 0 || nrhs == 0 {
		return true
	}
	operand(n, n, a, lda, shortAB) // gonum's message is that here
	require(len(ipiv) == n, badLenIpiv)
	x := operand(n, nrhs, b, ldb, shortB)
	if !impl.Dgetrf(n, n, a, lda, ipiv) {
		return false
	}
	impl.Dgetrs(blas.NoTrans, n, nrhs, a, lda, ipiv, b, ldb)
	return factor.IsFinite(kernels(), n, nrhs, x)
}

// Dgetri overwrites Dgetrf's factors with A⁻¹. If a pivot is zero, it returns false and leaves them.
func (Implementation) Dgetri(n int, a []float64, lda int, ipiv []int, work []float64, lwork int) (ok bool) {
	if requireOrder(n, lda); !hasWork(work, lwork, n, n == 0) {
		return true
	}
	k, lu := kernels(), operand(n, n, a, lda, shortA)
	if requirePivots(n, ipiv); !factor.IsDiagonalSound(n, lu) {
		return false
	}
	factor.InvertLU(k, n, lu, ipiv, lu)
	return factor.IsFinite(k, n, n, lu)
}

// Dpotrf overwrites one triangle of A with its Cholesky factor. It returns false unless A is positive definite.
func (Implementation) Dpotrf(ul blas.Uplo, n int, a []float64, lda int) (ok bool) {
	upper := isUpper(ul)
	requireOrder(n, lda)
	return factor.Cholesky(kernels(), upper, n, operand(n, n, a, lda, shortA)) == n
}

// Dpotrs overwrites B with the solution of A·X = B, from Dpotrf's factor.
func (Implementation) Dpotrs(uplo blas.Uplo, n, nrhs int, a []float64, lda int, b []float64, ldb int) {
	upper := isUpper(uplo)
	if requireSystem(n, nrhs, lda, ldb); n > 0 && nrhs > 0 {
		factor.SolveCholesky(kernels(), upper, n, nrhs, operand(n, n, a, lda, shortA), operand(n, nrhs, b, ldb, shortB))
	}
}

// Dpotri overwrites Dpotrf's factor with the same triangle of A⁻¹. If its diagonal has a zero, it returns false and leaves it.
func (Implementation) Dpotri(uplo blas.Uplo, n int, a []float64, lda int) (ok bool) {
	form := formOf(uplo, blas.NonUnit)
	if requireOrder(n, lda); n == 0 {
		return true
	}
	k, x := kernels(), operand(n, n, a, lda, shortA)
	if !factor.IsDiagonalSound(n, x) {
		return false
	}
	factor.InvertCholesky(k, form == factor.Upper, n, x)
	return factor.IsTriangleFinite(k, form, n, x)
}

// Dtrtri overwrites a triangle with its inverse. If its diagonal has a zero, it returns false and leaves it.
func (Implementation) Dtrtri(uplo blas.Uplo, diag blas.Diag, n int, a []float64, lda int) (ok bool) {
	form := formOf(uplo, diag)
	if requireOrder(n, lda); n == 0 {
		return true
	}
	k, x := kernels(), operand(n, n, a, lda, shortA)
	if diag == blas.NonUnit && !factor.IsDiagonalSound(n, x) {
		return false
	}
	factor.InvertTriangle(k, form, n, x)
	return factor.IsTriangleFinite(k, form, n, x)
}

// Dtrtrs overwrites B with the solution of op(A)·X = B, for a triangular A. If A's diagonal has a zero, it returns false and
// leaves B.
func (Implementation) Dtrtrs(uplo blas.Uplo, trans blas.Transpose, diag blas.Diag, n, nrhs int, a []float64, lda int, b []float64, ldb int) (ok bool) {
	isUpper(uplo)
	requireTranspose(trans)
	form := formOf(uplo, diag) | factor.FormOf(trans)
	if requireSystem(n, nrhs, lda, ldb); n == 0 {
		return true
	}
	k, t, x := kernels(), operand(n, n, a, lda, shortA), operand(n, nrhs, b, ldb, shortB)
	if diag == blas.NonUnit && !factor.IsDiagonalSound(n, t) {
		return false
	}
	factor.SolveTriangle(k, form, n, nrhs, t, x)
	return factor.IsFinite(k, n, nrhs, x)
}
