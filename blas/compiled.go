package blas

import (
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/stack"
)

// routines is how the generic functions reach the routines that this package has compiled. Package compiled says why.
type routines[T Number] struct {
	dot, dotc        func(n int, x []T, incX int, y []T, incY int) T
	nrm2, asum       func(n int, x []T, incX int) float64
	iamax            func(n int, x []T, incX int) int
	swap, copyVector func(n int, x []T, incX int, y []T, incY int)
	axpy             func(n int, alpha T, x []T, incX int, y []T, incY int)
	scal             func(n int, alpha T, x []T, incX int)
	rot              func(n int, x []T, incX int, y []T, incY int, c, s T)

	gemv       func(tA Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int)
	hemv       func(ul Uplo, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int)
	trmv, trsv func(ul Uplo, tA Transpose, d Diag, n int, a []T, lda int, x []T, incX int)
	rankOne    func(conj bool, m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int)
	her        func(ul Uplo, n int, alpha T, x []T, incX int, a []T, lda int)
	her2       func(ul Uplo, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int)

	gemm       func(tA, tB Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	symm, hemm func(s Side, ul Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	syrk, herk func(ul Uplo, t Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int)
	syr2k      func(ul Uplo, t Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	triangular func(solve bool, s Side, ul Uplo, tA Transpose, d Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int)
	copyMatrix func(t Transpose, m, n int, a []T, lda int, b []T, ldb int)
}

var tables = compiled.Tables{
	newRoutines[float32](), newRoutines[float64](), newRoutines[complex64](), newRoutines[complex128](),
}

func newRoutines[T Number]() *routines[T] {
	return &routines[T]{
		dot: dot[T], dotc: dotc[T], nrm2: nrm2[T], asum: asum[T], iamax: iamax[T], swap: swap[T], copyVector: copyVector[T],
		axpy: axpy[T], scal: scal[T], rot: rot[T],
		gemv: gemv[T], hemv: hemv[T], trmv: trmv[T], trsv: trsv[T], rankOne: rankOne[T], her: her[T], her2: her2[T],
		gemm: gemm[T], symm: symm[T], hemm: hemm[T], syrk: syrk[T], herk: herk[T], syr2k: syr2k[T], triangular: triangular[T],
		copyMatrix: copyMatrix[T],
	}
}

func routinesFor[T Number]() *routines[T] { return compiled.For[T, routines[T]](&tables) }

// lend passes an operand to one of the routines, and lets it stay on the caller's stack. C code needs it on the heap.
func lend[T Number](x []T) []T {
	if native.Built {
		return x
	}
	return stack.HideSlice(x)
}
