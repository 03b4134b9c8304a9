package blas

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/strided"
)

func gemm[T Number](tA, tB Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	checkTranspose(tA)
	checkTranspose(tB)
	require(m >= 0, mLT0)
	require(n >= 0, nLT0)
	require(k >= 0, kLT0)
	rowsA, colsA := stored(tA, m, k)
	rowsB, colsB := stored(tB, k, n)
	require(lda >= max(1, colsA), badLdA)
	require(ldb >= max(1, colsB), badLdB)
	require(ldc >= max(1, n), badLdC)
	if m == 0 || n == 0 {
		return
	}
	require(strided.Fits(rowsA, colsA, lda, len(a)), shortA)
	require(strided.Fits(rowsB, colsB, ldb, len(b)), shortB)
	require(strided.Fits(m, n, ldc, len(c)), shortC)
	if native.Built && isNative(m, n, k, lda, ldb, ldc) {
		library[T]().Gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
		return
	}
	dense.Gemm(kernel.Of[T](registry.Get().Family), tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

// checkSided checks a square A beside an m×n B and C, and reports whether they have elements.
func checkSided(s Side, ul Uplo, m, n, lenA, lda, lenB, ldb, lenC, ldc int) bool {
	checkSide(s)
	checkUplo(ul)
	require(m >= 0, mLT0)
	require(n >= 0, nLT0)
	order := m
	if s == Right {
		order = n
	}
	require(lda >= max(1, order), badLdA)
	require(ldb >= max(1, n), badLdB)
	require(ldc >= max(1, n), badLdC)
	if m == 0 || n == 0 {
		return false
	}
	require(strided.Fits(order, order, lda, lenA), shortA)
	require(strided.Fits(m, n, ldb, lenB), shortB)
	require(strided.Fits(m, n, ldc, lenC), shortC)
	return true
}

func symm[T Number](s Side, ul Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	if !checkSided(s, ul, m, n, len(a), lda, len(b), ldb, len(c), ldc) {
		return
	}
	if native.Built && isNative(m, n, lda, ldb, ldc) {
		library[T]().Symm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
		return
	}
	dense.Symm(kernel.Of[T](registry.Get().Family), s == Left, ul == Upper, false, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
}

func hemm[T Number](s Side, ul Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	if !checkSided(s, ul, m, n, len(a), lda, len(b), ldb, len(c), ldc) {
		return
	}
	if native.Built && isNative(m, n, lda, ldb, ldc) {
		library[T]().Hemm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
		return
	}
	dense.Symm(kernel.Of[T](registry.Get().Family), s == Left, ul == Upper, true, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
}

func trmm[T Number](s Side, ul Uplo, tA Transpose, d Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int) {
	triangular(false, s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
}

func trsm[T Number](s Side, ul Uplo, tA Transpose, d Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int) {
	triangular(true, s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
}

func triangular[T Number](solve bool, s Side, ul Uplo, tA Transpose, d Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int) {
	checkTranspose(tA)
	checkDiag(d)
	if !checkSided(s, ul, m, n, len(a), lda, len(b), ldb, len(b), ldb) {
		return
	}
	if native.Built && isNative(m, n, lda, ldb) {
		routine := library[T]().Trmm
		if solve {
			routine = library[T]().Trsm
		}
		routine(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
		return
	}
	sided := dense.Sided{M: m, N: n, Op: tA, Solve: solve, Left: s == Left, Upper: ul == Upper, Unit: d == Unit}
	dense.Triangular(kernel.Of[T](registry.Get().Family), &sided, alpha, a, lda, b, ldb)
}

// checkRankK checks an update of an n×n C by n×k op(A) and op(B), and reports whether C has elements.
// A complex update allows only one kind of transpose.
func checkRankK[T Number](ul Uplo, t, complexTranspose Transpose, n, k, lenA, lda, lenB, ldb, lenC, ldc int) bool {
	checkUplo(ul)
	checkTranspose(t)
	require(t == NoTrans || t == complexTranspose || !scalar.IsComplex[T](), badTranspose)
	require(n >= 0, nLT0)
	require(k >= 0, kLT0)
	rows, cols := stored(t, n, k)
	require(lda >= max(1, cols), badLdA)
	require(ldb >= max(1, cols), badLdB)
	require(ldc >= max(1, n), badLdC)
	if n == 0 {
		return false
	}
	require(strided.Fits(rows, cols, lda, lenA), shortA)
	require(strided.Fits(rows, cols, ldb, lenB), shortB)
	require(strided.Fits(n, n, ldc, lenC), shortC)
	return true
}

func syrk[T Number](ul Uplo, t Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) {
	if !checkRankK[T](ul, t, Trans, n, k, len(a), lda, len(a), lda, len(c), ldc) {
		return
	}
	if native.Built && isNative(n, k, lda, ldc) {
		library[T]().Syrk(ul, t, n, k, alpha, a, lda, beta, c, ldc)
		return
	}
	dense.Syrk(kernel.Of[T](registry.Get().Family), &dense.RankK{N: n, Depth: k, Op: t, Upper: ul == Upper}, alpha, a, lda, beta, c, ldc)
}

func herk[T Number](ul Uplo, t Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) {
	if !checkRankK[T](ul, t, ConjTrans, n, k, len(a), lda, len(a), lda, len(c), ldc) {
		return
	}
	if native.Built && isNative(n, k, lda, ldc) {
		library[T]().Herk(ul, t, n, k, alpha, a, lda, beta, c, ldc)
		return
	}
	dense.Syrk(kernel.Of[T](registry.Get().Family), &dense.RankK{N: n, Depth: k, Op: t, Upper: ul == Upper, Hermitian: true}, alpha, a, lda, beta, c, ldc)
}

func syr2k[T Number](ul Uplo, t Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	if !checkRankK[T](ul, t, Trans, n, k, len(a), lda, len(b), ldb, len(c), ldc) {
		return
	}
	if native.Built && isNative(n, k, lda, ldb, ldc) {
		library[T]().Syr2k(ul, t, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
		return
	}
	dense.Syr2k(kernel.Of[T](registry.Get().Family), &dense.RankK{N: n, Depth: k, Op: t, Upper: ul == Upper}, alpha, a, lda, b, ldb, beta, c, ldc)
}

func her2k[T Complex](ul Uplo, t Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	if !checkRankK[T](ul, t, ConjTrans, n, k, len(a), lda, len(b), ldb, len(c), ldc) {
		return
	}
	if native.Built && isNative(n, k, lda, ldb, ldc) {
		library[T]().Her2k(ul, t, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
		return
	}
	dense.Syr2k(kernel.Of[T](registry.Get().Family), &dense.RankK{N: n, Depth: k, Op: t, Upper: ul == Upper, Hermitian: true}, alpha, a, lda, b, ldb, beta, c, ldc)
}

// copyMatrix sets the m×n B = op(A). CBLAS has no such routine.
func copyMatrix[T Number](t Transpose, m, n int, a []T, lda int, b []T, ldb int) {
	require(m >= 0, mLT0)
	require(n >= 0, nLT0)
	rowsA, colsA := stored(t, m, n)
	require(lda >= max(1, colsA), badLdA)
	require(ldb >= max(1, n), badLdB)
	if m == 0 || n == 0 {
		return
	}
	require(strided.Fits(rowsA, colsA, lda, len(a)), shortA)
	require(strided.Fits(m, n, ldb, len(b)), shortB)
	dense.CopyMatrix(kernel.Of[T](registry.Get().Family), t, m, n, a, lda, b, ldb)
}
