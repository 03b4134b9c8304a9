package bench

import (
	"context"
	"slices"
	"testing"

	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
)

// BenchmarkSmall times operators and products so small that admitting a call is much of it.
func BenchmarkSmall(b *testing.B) {
	const n = 4
	ctx, x := context.Background(), blas.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: slices.Repeat([]float64{1, 0, 2, 3}, n)}
	v, dst, csr := make([]float64, n), make([]float64, n), sparse.FromDense(x)
	for name, op := range map[string]*mmchain.Operator[float64]{
		"dense":  must.Get(mmchain.FromDense(ctx, x)),
		"csr":    must.Get(mmchain.FromCSR(ctx, csr)),
		"packed": must.Get(mmchain.FromCSR(ctx, csr, mmchain.Packed())),
	} {
		b.Run("pass/"+name, func(b *testing.B) {
			for b.Loop() {
				must.Do(op.XtXv(ctx, dst, v))
			}
		})
	}
	for name, operand := range map[string]mmchain.Operand[float64]{"dense": mmchain.Dense(x), "csr": mmchain.Sparse(csr)} {
		operands := slices.Repeat([]mmchain.Operand[float64]{operand}, 3)
		b.Run("product/"+name, func(b *testing.B) {
			for b.Loop() {
				must.Get(mmchain.Product(ctx, operands))
			}
		})
	}
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			must.Do(must.Get(mmchain.FromCSR(ctx, csr, mmchain.Packed())).Close())
		}
	})
}
