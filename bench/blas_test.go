package bench

import (
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

// Vectors and gemv's matrices go from the first-level cache to main memory.
var (
	vectorSizes = []int{16, 1000, 20_000, 500_000, 20_000_000}
	gemvSizes   = []int{16, 60, 256, 1000, 6000}
	gemmSizes   = []int{16, 60, 256, 512, 1000, 1024, 2048}
)

// vectors times a level 1 routine that reads or writes so many vectors' worth of bytes.
func vectors[T blas.Number](b *testing.B, streams int, call func(l library, x, y []T) func()) {
	sizes[T](b, vectorSizes, func(b *testing.B, n int) {
		x, y := random[T](n), random[T](n)
		compare(b, bytes(float64(streams*n*scalar.Size[T]())), eachPeer(func(l library) func() { return call(l, x, y) })...)
	})
}

func BenchmarkAxpy(b *testing.B) {
	vectors(b, 3, func(l library, x, y []float64) func() { return func() { l.Daxpy(len(x), 1e-3, x, 1, y, 1) } })
	vectors(b, 3, func(l library, x, y []float32) func() { return func() { l.Saxpy(len(x), 1e-3, x, 1, y, 1) } })
}

func BenchmarkDot(b *testing.B) {
	vectors(b, 2, func(l library, x, y []float64) func() { return func() { l.Ddot(len(x), x, 1, y, 1) } })
	vectors(b, 2, func(l library, x, y []float32) func() { return func() { l.Sdot(len(x), x, 1, y, 1) } })
}

func BenchmarkScal(b *testing.B) {
	vectors(b, 2, func(l library, x, _ []float64) func() { return func() { l.Dscal(len(x), -1, x, 1) } })
	vectors(b, 2, func(l library, x, _ []float32) func() { return func() { l.Sscal(len(x), -1, x, 1) } })
}

func BenchmarkNrm2(b *testing.B) {
	vectors(b, 1, func(l library, x, _ []float64) func() { return func() { l.Dnrm2(len(x), x, 1) } })
	vectors(b, 1, func(l library, x, _ []float32) func() { return func() { l.Snrm2(len(x), x, 1) } })
}

func BenchmarkGemv(b *testing.B) {
	for _, t := range []blas.Transpose{blas.NoTrans, blas.Trans} {
		b.Run("op="+string(t), func(b *testing.B) {
			gemv[float64](b, t)
			gemv[float32](b, t)
		})
	}
}

func gemv[T blas.Number](b *testing.B, t blas.Transpose) {
	sizes[T](b, gemvSizes, func(b *testing.B, n int) {
		a, x, y := random[T](n*n), random[T](n), random[T](n)
		compare(b, bytes(float64(n*n*scalar.Size[T]())), eachPeer(func(l library) func() {
			gemv := routine[func(blas.Transpose, int, int, T, []T, int, []T, int, T, []T, int)](l.Sgemv, l.Dgemv)
			return func() { gemv(t, n, n, 1, a, n, x, 1, 0, y, 1) }
		})...)
	})
}

func BenchmarkGemm(b *testing.B) {
	gemm[float64](b)
	gemm[float32](b)
}

func gemm[T blas.Number](b *testing.B) {
	sizes[T](b, gemmSizes, func(b *testing.B, n int) {
		x, y, c := random[T](n*n), random[T](n*n), random[T](n*n)
		compare(b, flops(2*float64(n)*float64(n*n)), eachPeer(func(l library) func() {
			gemm := routine[func(_, _ blas.Transpose, _, _, _ int, _ T, _ []T, _ int, _ []T, _ int, _ T, _ []T, _ int)](l.Sgemm, l.Dgemm)
			return func() { gemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, x, n, y, n, 0, c, n) }
		})...)
	})
}
