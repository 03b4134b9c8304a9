//go:build (amd64 || arm64) && !purego && !noasm && !netlib && !race

package blas_test

import (
	"testing"

	"github.com/ballast/ballast/blas"
)

func square[T blas.Number](data *[16]T) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: 4, Cols: 4, Data: data[:], Stride: 4}
}

// The calls are spelled out because an operand passed through a func value always escapes.
func TestTypedOperandsStayOnTheStack(t *testing.T) {
	const plain, upper, unit, left = blas.NoTrans, blas.Upper, blas.Unit, blas.Left
	allocations := testing.AllocsPerRun(4, func() {
		var x, y [4]float64
		var p, q, r [16]float64
		a, b, c := square(&p), square(&q), square(&r)
		blas.Axpy(blas.Dot(x[:], y[:])+blas.Nrm2(x[:])+blas.Asum(x[:]), x[:], y[:])
		blas.Scal(float64(blas.Iamax(x[:])), x[:])
		blas.Copy(x[:], y[:])
		blas.Swap(x[:], y[:])
		blas.Rot(x[:], y[:], 1, 2)
		blas.Gemv(plain, 1, a, x[:], 0, y[:])
		blas.Ger(1, x[:], y[:], a)
		blas.Symv(upper, 1, a, x[:], 0, y[:])
		blas.Syr(upper, 1, x[:], a)
		blas.Syr2(upper, 1, x[:], y[:], a)
		blas.Trmv(upper, plain, unit, a, x[:])
		blas.Trsv(upper, plain, unit, a, x[:])
		blas.Gemm(plain, plain, 1, a, b, 0, c)
		blas.Gemm(plain, plain, 1, a.Slice(0, 2, 0, 2), a.Slice(2, 4, 0, 2), 0, a.Slice(1, 3, 2, 4))
		blas.Symm(left, upper, 1, a, b, 0, c)
		blas.Syrk(upper, plain, 1, a, 0, c)
		blas.Syr2k(upper, plain, 1, a, b, 0, c)
		blas.Trmm(left, upper, plain, unit, 1, a, b)
		blas.Trsm(left, upper, plain, unit, 1, a, b)
		blas.CopyMatrix(blas.Trans, a, b)

		var u, v [4]complex64
		var f, g, h [16]complex64
		blas.Hemv(upper, blas.Dotc(u[:], v[:]), square(&f), u[:], 0, v[:])
		blas.Hemm(left, upper, 1, square(&f), square(&g), 0, square(&h))
		blas.Herk(upper, plain, 1, square(&f), 0, square(&h))
	})
	if allocations != 0 {
		t.Errorf("%v operands moved to the heap", allocations)
	}
}
