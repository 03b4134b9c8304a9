package bench

import (
	"math/rand/v2"
	"slices"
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

// BenchmarkStackOperand times a large gemv whose x is on the caller's stack, beside one whose x is on the heap.
func BenchmarkStackOperand(b *testing.B) {
	const n = 1000
	random, a := rand.New(rand.NewPCG(1, 2)), blas.NewMatrix[float64](n, n)
	for i := range a.Data {
		a.Data[i] = random.Float64()
	}
	source, y := slices.Clone(a.Row(0)), slices.Clone(a.Row(1))
	b.Run("heap", func(b *testing.B) {
		for range b.N {
			blas.Gemv(blas.NoTrans, 1, a, source, 0, y)
		}
	})
	b.Run("stack", func(b *testing.B) {
		x := [n]float64(source)
		for range b.N {
			blas.Gemv(blas.NoTrans, 1, a, x[:], 0, y)
		}
	})
}
