package bench

import (
	"testing"

	"github.com/ballast/ballast/blas"
)

// BenchmarkTiny times the typed API on four elements a side, where its checks and dispatch are most of a call.
func BenchmarkTiny(b *testing.B) {
	const n = 4
	x, y, wide := make([]float64, n), make([]float64, n), blas.NewMatrix[float64](n, 3*n)
	p, q, r := blas.NewMatrix[float64](n, n), blas.NewMatrix[float64](n, n), blas.NewMatrix[float64](n, n)
	block := func(i int) blas.Matrix[float64] {
		return blas.Matrix[float64]{Rows: n, Cols: n, Data: wide.Data[i*n:], Stride: wide.Stride}
	}
	left, middle, right := block(0), block(1), block(2)
	for _, c := range []struct {
		name string
		call func()
	}{
		{"Dot", func() { blas.Dot(x, y) }},
		{"Axpy", func() { blas.Axpy(2, x, y) }},
		{"Scal", func() { blas.Scal(2, x) }},
		{"Copy", func() { blas.Copy(x, y) }},
		{"Swap", func() { blas.Swap(x, y) }},
		{"Asum", func() { blas.Asum(x) }},
		{"Iamax", func() { blas.Iamax(x) }},
		{"Gemv", func() { blas.Gemv(blas.NoTrans, 1, p, x, 0, y) }},
		{"Ger", func() { blas.Ger(1, x, y, p) }},
		{"Symv", func() { blas.Symv(blas.Upper, 1, p, x, 0, y) }},
		{"Trsv", func() { blas.Trsv(blas.Upper, blas.NoTrans, blas.Unit, p, x) }},
		{"Gemm", func() { blas.Gemm(blas.NoTrans, blas.NoTrans, 1, p, q, 0, r) }},
		{"GemmSideBySide", func() { blas.Gemm(blas.NoTrans, blas.NoTrans, 1, left, middle, 0, right) }},
		{"Syrk", func() { blas.Syrk(blas.Upper, blas.NoTrans, 1, p, 0, r) }},
		{"Trsm", func() { blas.Trsm(blas.Left, blas.Upper, blas.NoTrans, blas.Unit, 1, p, r) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.call()
			}
		})
	}
}
