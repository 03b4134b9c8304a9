package blas

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/registry"
)

func trmv[T Number](ul Uplo, tA Transpose, d Diag, n int, a []T, lda int, x []T, incX int) {
	s := fullSquare(ul, n, len(a), lda)
	if !s.checkTriangular(tA, d, len(x), incX) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, 1) {
		library[T]().Trmv(ul, tA, d, n, a, lda, x, incX)
		return
	}
	dense.Trmv(registry.Kernels[T](), tA, d == Unit, &s.Shape, a, x, incX)
}

func tbmv[T Number](ul Uplo, tA Transpose, d Diag, n, k int, a []T, lda int, x []T, incX int) {
	s := bandSquare(ul, n, k, len(a), lda)
	if !s.checkTriangular(tA, d, len(x), incX) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, 1) {
		library[T]().Tbmv(ul, tA, d, n, k, a, lda, x, incX)
		return
	}
	dense.Trmv(registry.Kernels[T](), tA, d == Unit, &s.Shape, a, x, incX)
}

func tpmv[T Number](ul Uplo, tA Transpose, d Diag, n int, ap []T, x []T, incX int) {
	s := packedSquare(ul, n, len(ap))
	if !s.checkTriangular(tA, d, len(x), incX) {
		return
	}
	if native.Built && isNativePair(n, incX, 1) {
		library[T]().Tpmv(ul, tA, d, n, ap, x, incX)
		return
	}
	dense.Trmv(registry.Kernels[T](), tA, d == Unit, &s.Shape, ap, x, incX)
}

func trsv[T Number](ul Uplo, tA Transpose, d Diag, n int, a []T, lda int, x []T, incX int) {
	s := fullSquare(ul, n, len(a), lda)
	if !s.checkTriangular(tA, d, len(x), incX) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, 1) {
		library[T]().Trsv(ul, tA, d, n, a, lda, x, incX)
		return
	}
	dense.Trsv(registry.Kernels[T](), tA, d == Unit, &s.Shape, a, x, incX)
}

func tbsv[T Number](ul Uplo, tA Transpose, d Diag, n, k int, a []T, lda int, x []T, incX int) {
	s := bandSquare(ul, n, k, len(a), lda)
	if !s.checkTriangular(tA, d, len(x), incX) {
		return
	}
	if native.Built && isNative(lda) && isNativePair(n, incX, 1) {
		library[T]().Tbsv(ul, tA, d, n, k, a, lda, x, incX)
		return
	}
	dense.Trsv(registry.Kernels[T](), tA, d == Unit, &s.Shape, a, x, incX)
}

func tpsv[T Number](ul Uplo, tA Transpose, d Diag, n int, ap []T, x []T, incX int) {
	s := packedSquare(ul, n, len(ap))
	if !s.checkTriangular(tA, d, len(x), incX) {
		return
	}
	if native.Built && isNativePair(n, incX, 1) {
		library[T]().Tpsv(ul, tA, d, n, ap, x, incX)
		return
	}
	dense.Trsv(registry.Kernels[T](), tA, d == Unit, &s.Shape, ap, x, incX)
}
