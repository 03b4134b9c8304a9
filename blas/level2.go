package blas

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/strided"
)

func gemv[T Number](tA Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) {
	checkTranspose(tA)
	require(m >= 0, mLT0)
	require(n >= 0, nLT0)
	require(lda >= max(1, n), badLdA)
	checkIncrements(incX, incY)
	if m == 0 || n == 0 {
		return
	}
	lenY, lenX := stored(tA, m, n)
	require(vectorFits(lenX, incX, len(x)), shortX)
	require(vectorFits(lenY, incY, len(y)), shortY)
	require(strided.Fits(m, n, lda, len(a)), shortA)
	if native.Built && isNative(lda) && isNativePair(max(m, n), incX, incY) {
		library[T]().Gemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	dense.Gemv(registry.Kernels[T](), tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
}

func gbmv[T Number](tA Transpose, m, n, kL, kU int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) {
	checkTranspose(tA)
	require(m >= 0, mLT0)
	require(n >= 0, nLT0)
	require(kL >= 0, kLLT0)
	require(kU >= 0, kULT0)
	require(lda > kL && lda-kL > kU, badLdA)
	checkIncrements(incX, incY)
	if m == 0 || n == 0 {
		return
	}
	lenY, lenX := stored(tA, m, n)
	require(strided.Fits(min(m-kL, n)+kL, kL+kU+1, lda, len(a)), shortA)
	require(vectorFits(lenX, incX, len(x)), shortX)
	require(vectorFits(lenY, incY, len(y)), shortY)
	if native.Built && isNative(lda) && isNativePair(max(m, n), incX, incY) {
		library[T]().Gbmv(tA, m, n, kL, kU, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	shape := dense.Band(m, n, kL, kU, lda)
	dense.Gbmv(registry.Kernels[T](), tA, &shape, alpha, a, x, incX, beta, y, incY)
}

func checkRankOne(m, n, lenX, incX, lenY, incY, lenA, lda int) bool {
	require(m >= 0, mLT0)
	require(n >= 0, nLT0)
	require(lda >= max(1, n), badLdA)
	checkIncrements(incX, incY)
	if m == 0 || n == 0 {
		return false
	}
	require(vectorFits(m, incX, lenX), shortX)
	require(vectorFits(n, incY, lenY), shortY)
	require(strided.Fits(m, n, lda, lenA), shortA)
	return true
}

func ger[T Number](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) {
	if !checkRankOne(m, n, len(x), incX, len(y), incY, len(a), lda) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(max(m, n), incX, incY) {
		library[T]().Ger(m, n, alpha, x, incX, y, incY, a, lda)
		return
	}
	dense.Ger(registry.Kernels[T](), false, m, n, alpha, x, incX, y, incY, a, lda)
}

func gerc[T Complex](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) {
	if !checkRankOne(m, n, len(x), incX, len(y), incY, len(a), lda) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(max(m, n), incX, incY) {
		library[T]().Gerc(m, n, alpha, x, incX, y, incY, a, lda)
		return
	}
	dense.Ger(registry.Kernels[T](), true, m, n, alpha, x, incX, y, incY, a, lda)
}
