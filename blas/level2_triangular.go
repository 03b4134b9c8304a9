package blas

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/registry"
)

func trmv[T Number](ul Uplo, tA Transpose, d Diag, n int, a []T, lda int, x []T, incX int) {
	checkTriangular(ul, tA, d)
	if !checkFull(ul, n, len(a), lda, len(x), incX, len(x), incX) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, 1) {
		library[T]().Trmv(ul, tA, d, n, a, lda, x, incX)
		return
	}
	dense.ApplyTriangle(kernel.Of[T](registry.Get().Family), dense.Triangle(ul == Upper, n, lda), dense.TriangleOp(false, tA != NoTrans, d == Unit), tA == ConjTrans, a, x, incX)
}

func tbmv[T Number](ul Uplo, tA Transpose, d Diag, n, k int, a []T, lda int, x []T, incX int) {
	checkTriangular(ul, tA, d)
	if !checkBand(ul, n, k, len(a), lda, len(x), incX, len(x), incX) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, 1) {
		library[T]().Tbmv(ul, tA, d, n, k, a, lda, x, incX)
		return
	}
	shape := dense.BandTriangle(ul == Upper, n, k, lda)
	dense.ApplyBand(kernel.Of[T](registry.Get().Family), &shape, dense.TriangleOp(false, tA != NoTrans, d == Unit), tA == ConjTrans, a, x, incX)
}

func tpmv[T Number](ul Uplo, tA Transpose, d Diag, n int, ap []T, x []T, incX int) {
	checkTriangular(ul, tA, d)
	if !checkPacked(ul, n, len(ap), len(x), incX, len(x), incX) {
		return
	}
	if native.Built && isNativePair(n, incX, 1) {
		library[T]().Tpmv(ul, tA, d, n, ap, x, incX)
		return
	}
	dense.ApplyTriangle(kernel.Of[T](registry.Get().Family), dense.Packed(ul == Upper, n), dense.TriangleOp(false, tA != NoTrans, d == Unit), tA == ConjTrans, ap, x, incX)
}

func trsv[T Number](ul Uplo, tA Transpose, d Diag, n int, a []T, lda int, x []T, incX int) {
	checkTriangular(ul, tA, d)
	if !checkFull(ul, n, len(a), lda, len(x), incX, len(x), incX) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, 1) {
		library[T]().Trsv(ul, tA, d, n, a, lda, x, incX)
		return
	}
	dense.ApplyTriangle(kernel.Of[T](registry.Get().Family), dense.Triangle(ul == Upper, n, lda), dense.TriangleOp(true, tA != NoTrans, d == Unit), tA == ConjTrans, a, x, incX)
}

func tbsv[T Number](ul Uplo, tA Transpose, d Diag, n, k int, a []T, lda int, x []T, incX int) {
	checkTriangular(ul, tA, d)
	if !checkBand(ul, n, k, len(a), lda, len(x), incX, len(x), incX) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, 1) {
		library[T]().Tbsv(ul, tA, d, n, k, a, lda, x, incX)
		return
	}
	shape := dense.BandTriangle(ul == Upper, n, k, lda)
	dense.ApplyBand(kernel.Of[T](registry.Get().Family), &shape, dense.TriangleOp(true, tA != NoTrans, d == Unit), tA == ConjTrans, a, x, incX)
}

func tpsv[T Number](ul Uplo, tA Transpose, d Diag, n int, ap []T, x []T, incX int) {
	checkTriangular(ul, tA, d)
	if !checkPacked(ul, n, len(ap), len(x), incX, len(x), incX) {
		return
	}
	if native.Built && isNativePair(n, incX, 1) {
		library[T]().Tpsv(ul, tA, d, n, ap, x, incX)
		return
	}
	dense.ApplyTriangle(kernel.Of[T](registry.Get().Family), dense.Packed(ul == Upper, n), dense.TriangleOp(true, tA != NoTrans, d == Unit), tA == ConjTrans, ap, x, incX)
}
