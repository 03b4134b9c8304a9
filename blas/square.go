package blas

import (
	"github.com/ballast/ballast/internal/strided"
)

func checkTriangular(ul Uplo, t Transpose, d Diag) {
	checkUplo(ul)
	checkTranspose(t)
	checkDiag(d)
}

// These check a level 2 call of whose matrix one triangle is stored, and report whether it has elements.
// A call with one vector passes it twice.

func checkFull(ul Uplo, n, lenA, lda, lenX, incX, lenY, incY int) bool {
	checkUplo(ul)
	require(n >= 0, nLT0)
	require(lda >= max(1, n), badLdA)
	checkIncrements(incX, incY)
	require(strided.Fits(n, n, lda, lenA), shortA)
	// This is checkPair, which is too long to be inlined.
	return takesShortcut(n, maxInt, lenX, incX, lenY, incY) || checkStridedPair(n, lenX, incX, lenY, incY)
}

func checkBand(ul Uplo, n, k, lenA, lda, lenX, incX, lenY, incY int) bool {
	checkUplo(ul)
	require(n >= 0, nLT0)
	require(k >= 0, kLT0)
	require(lda > k, badLdA)
	checkIncrements(incX, incY)
	require(strided.Fits(n, k+1, lda, lenA), shortA)
	return checkPair(n, lenX, incX, lenY, incY)
}

func checkPacked(ul Uplo, n, lenA, lenX, incX, lenY, incY int) bool {
	checkUplo(ul)
	require(n >= 0, nLT0)
	checkIncrements(incX, incY)
	require(packedFits(n, lenA), shortAP)
	return checkPair(n, lenX, incX, lenY, incY)
}
