//go:build (amd64 || arm64) && !purego && !noasm && !race

package sparse

import (
	"testing"

	"github.com/ballast/ballast/blas"
)

// The exported functions hide their operands from escape analysis. That is safe only while the routines behind them
// keep none, so those are called directly too, where the compiler would move an operand that they kept to the heap.
func TestOperandsStayOnTheStack(t *testing.T) {
	const plain = blas.NoTrans
	a := FromDense(blas.Matrix[float64]{Rows: 2, Cols: 2, Data: []float64{1, 2, 0, 3}, Stride: 2})
	allocations := testing.AllocsPerRun(4, func() {
		var x, y [2]float64
		var p, q [4]float64
		b, c := blas.Matrix[float64]{Rows: 2, Cols: 2, Data: p[:], Stride: 2}, blas.Matrix[float64]{Rows: 2, Cols: 2, Data: q[:], Stride: 2}
		v := Vector[float64]{[]int32{1}, []float64{2}}
		Scal(2, v)
		scal(2, v.Values)
		Gemv(plain, 1, a, x[:], 0, y[:])
		gemv(plain, 1, a, x[:], 0, y[:])
		GemvSparse(plain, 1, a, v, 0, y[:])
		gemvSparse(plain, 1, a, v, 0, y[:])
		DenseGemv(plain, 1, b, v, 0, y[:])
		denseGemv(plain, 1, b, v, 0, y[:])
		Gemm(plain, plain, 1, a, b, 0, c)
		gemm(plain, plain, 1, a, b, 0, c)
		DenseGemm(plain, plain, 1, b, a, 0, c)
		denseGemm(plain, plain, 1, b, a, 0, c)
	})
	if allocations != 0 {
		t.Errorf("%v operands moved to the heap", allocations)
	}
}
