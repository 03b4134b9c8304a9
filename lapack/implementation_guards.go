package lapack

import (
	"gonum.org/v1/gonum/lapack"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/strided"
)

// These routines are gonum's. Given a NaN or an infinity, they would report success, panic or never end. Each guard runs
// only on arguments that are sound, and leaves any others to gonum's panics.

// hasNotFinite reports whether A is a sound m×n matrix with a NaN or an infinity.
func hasNotFinite(m, n int, a []float64, lda int) bool {
	return strided.Check(m, n, lda, len(a)) == strided.Sound && !factor.IsFinite(kernels(), m, n, factor.BlockOf(a, lda))
}

func triangleHasNotFinite(uplo blas.Uplo, n int, a []float64, lda int) bool {
	return (uplo == blas.Upper || uplo == blas.Lower) && strided.Check(n, n, lda, len(a)) == strided.Sound &&
		!factor.IsTriangleFinite(kernels(), formOf(uplo, blas.NonUnit), n, factor.BlockOf(a, lda))
}

// isBandDiagonalSound reports whether the diagonal of a triangular band is finite and has no zero.
func isBandDiagonalSound(uplo blas.Uplo, n, kd int, ab []float64, ldab int) bool {
	if uplo == blas.Lower && n > 0 {
		ab = ab[kd:]
	}
	return factor.IsDiagonalSound(n, factor.BlockOf(ab, ldab-1)) // whose diagonal steps by ldab
}

// Dpbtrf is gonum's band Cholesky, but fails if A is not finite.
func (impl Implementation) Dpbtrf(uplo blas.Uplo, n, kd int, ab []float64, ldab int) (ok bool) {
	return impl.Implementation.Dpbtrf(uplo, n, kd, ab, ldab) && isBandDiagonalSound(uplo, n, kd, ab, ldab)
}

// Dtbtrs is gonum's solve with a triangular band, but fails if the diagonal or the solution is not finite.
func (impl Implementation) Dtbtrs(uplo blas.Uplo, trans blas.Transpose, diag blas.Diag, n, kd, nrhs int, a []float64, lda int, b []float64, ldb int) (ok bool) {
	return impl.Implementation.Dtbtrs(uplo, trans, diag, n, kd, nrhs, a, lda, b, ldb) &&
		(diag == blas.Unit || isBandDiagonalSound(uplo, n, kd, a, lda)) && !hasNotFinite(n, nrhs, b, ldb)
}

// Dpstrf is gonum's pivoted Cholesky, but fails with rank 0 if A is not finite.
func (impl Implementation) Dpstrf(uplo blas.Uplo, n int, a []float64, lda int, piv []int, tol float64, work []float64) (rank int, ok bool) {
	if len(piv) == n && triangleHasNotFinite(uplo, n, a, lda) {
		for i := range piv {
			piv[i] = i
		}
		return 0, false
	}
	return impl.Implementation.Dpstrf(uplo, n, a, lda, piv, tol, work)
}

// Dggsvd3 is gonum's generalised SVD, but fails at once if A or B is not finite.
func (impl Implementation) Dggsvd3(jobU, jobV, jobQ lapack.GSVDJob, m, n, p int, a []float64, lda int, b []float64, ldb int, alpha, beta, u []float64, ldu int, v []float64, ldv int, q []float64, ldq int, work []float64, lwork int, iwork []int) (k, l int, ok bool) {
	if lwork != -1 && (hasNotFinite(m, n, a, lda) || hasNotFinite(p, n, b, ldb)) {
		return 0, 0, false
	}
	return impl.Implementation.Dggsvd3(jobU, jobV, jobQ, m, n, p, a, lda, b, ldb, alpha, beta, u, ldu, v, ldv, q, ldq, work, lwork, iwork)
}
