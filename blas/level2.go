package blas

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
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
	dense.Gemv(kernel.Of[T](registry.Get().Family), tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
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
	dense.Gbmv(kernel.Of[T](registry.Get().Family), tA, &shape, alpha, a, x, incX, beta, y, incY)
}

func ger[T Number](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) {
	rankOne(false, m, n, alpha, x, incX, y, incY, a, lda)
}

func gerc[T Complex](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) {
	rankOne(true, m, n, alpha, x, incX, y, incY, a, lda)
}

func rankOne[T Number](conj bool, m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) {
	require(m >= 0, mLT0)
	require(n >= 0, nLT0)
	require(lda >= max(1, n), badLdA)
	checkIncrements(incX, incY)
	if m == 0 || n == 0 {
		return
	}
	require(vectorFits(m, incX, len(x)), shortX)
	require(vectorFits(n, incY, len(y)), shortY)
	require(strided.Fits(m, n, lda, len(a)), shortA)
	if native.Built && isNative(lda) && isNativePair(max(m, n), incX, incY) {
		routine := library[T]().Ger
		if conj {
			routine = library[T]().Gerc
		}
		routine(m, n, alpha, x, incX, y, incY, a, lda)
		return
	}
	dense.Ger(kernel.Of[T](registry.Get().Family), conj, m, n, alpha, x, incX, y, incY, a, lda)
}
