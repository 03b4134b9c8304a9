package blas

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/registry"
)

// For real types, Hermitian means symmetric.

func hemv[T Number](ul Uplo, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) {
	if !checkFull(ul, n, len(a), lda, len(x), incX, len(y), incY) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, incY) {
		library[T]().Hemv(ul, n, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	dense.Hemv(kernel.Of[T](registry.Get().Family), dense.Triangle(ul == Upper, n, lda), alpha, a, x, incX, beta, y, incY)
}

func hbmv[T Number](ul Uplo, n, k int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) {
	if !checkBand(ul, n, k, len(a), lda, len(x), incX, len(y), incY) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, incY) {
		library[T]().Hbmv(ul, n, k, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	shape := dense.BandTriangle(ul == Upper, n, k, lda)
	dense.Hbmv(kernel.Of[T](registry.Get().Family), &shape, alpha, a, x, incX, beta, y, incY)
}

func hpmv[T Number](ul Uplo, n int, alpha T, ap []T, x []T, incX int, beta T, y []T, incY int) {
	if !checkPacked(ul, n, len(ap), len(x), incX, len(y), incY) {
		return
	}
	if native.Built && isNativePair(n, incX, incY) {
		library[T]().Hpmv(ul, n, alpha, ap, x, incX, beta, y, incY)
		return
	}
	dense.Hemv(kernel.Of[T](registry.Get().Family), dense.Packed(ul == Upper, n), alpha, ap, x, incX, beta, y, incY)
}

func her[T Number](ul Uplo, n int, alpha T, x []T, incX int, a []T, lda int) {
	if !checkFull(ul, n, len(a), lda, len(x), incX, len(x), incX) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, 1) {
		library[T]().Her(ul, n, alpha, x, incX, a, lda)
		return
	}
	dense.Her(kernel.Of[T](registry.Get().Family), dense.Triangle(ul == Upper, n, lda), alpha, x, incX, a)
}

func hpr[T Number](ul Uplo, n int, alpha T, x []T, incX int, ap []T) {
	if !checkPacked(ul, n, len(ap), len(x), incX, len(x), incX) {
		return
	}
	if native.Built && isNativePair(n, incX, 1) {
		library[T]().Hpr(ul, n, alpha, x, incX, ap)
		return
	}
	dense.Her(kernel.Of[T](registry.Get().Family), dense.Packed(ul == Upper, n), alpha, x, incX, ap)
}

func her2[T Number](ul Uplo, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) {
	if !checkFull(ul, n, len(a), lda, len(x), incX, len(y), incY) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, incY) {
		library[T]().Her2(ul, n, alpha, x, incX, y, incY, a, lda)
		return
	}
	dense.Her2(kernel.Of[T](registry.Get().Family), dense.Triangle(ul == Upper, n, lda), alpha, x, incX, y, incY, a)
}

func hpr2[T Number](ul Uplo, n int, alpha T, x []T, incX int, y []T, incY int, ap []T) {
	if !checkPacked(ul, n, len(ap), len(x), incX, len(y), incY) {
		return
	}
	if native.Built && isNativePair(n, incX, incY) {
		library[T]().Hpr2(ul, n, alpha, x, incX, y, incY, ap)
		return
	}
	dense.Her2(kernel.Of[T](registry.Get().Family), dense.Packed(ul == Upper, n), alpha, x, incX, y, incY, ap)
}
