package mmchain_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/mmchain"
)

// The named chains have kernels that do both products at once.

func TestDenseChains(t *testing.T) {
	t.Run("float32", testDenseChains[float32])
	t.Run("float64", testDenseChains[float64])
}

func testDenseChains[T blas.Float](t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	run := func(rows, cols int, options ...mmchain.Option) {
		t.Run(fmt.Sprint(rows, "x", cols), func(t *testing.T) {
			x := newFixture(random, rows, cols, every(cols), smallInteger[T])
			checkNamedProducts(t, x, x.dense(t, options...), fill(random, cols, smallInteger[T]), fill(random, rows, smallInteger[T]))
		})
	}
	for cols := 1; cols <= 70; cols++ {
		run(1+cols%13, cols)
	}
	// Partitions and blocks that are no multiple of four rows.
	for _, height := range []int{1, 3, 7, 1001} {
		run(6007, 37, mmchain.MaxBlockRows(height))
	}
	run(19, 1<<14)
	run(5, 1<<14+1)
}

func TestPackedChainsHaveTheBitsOfApply(t *testing.T) {
	t.Run("float32", testPackedChains[float32])
	t.Run("float64", testPackedChains[float64])
}

func testPackedChains[T blas.Float](t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, cols := range []int{200, 5000, 70_000} { // indices of 1, 2 and 4 bytes
		x := newFixture(random, 1500, cols, func(int) int { return random.IntN(40) }, normal[T])
		op, v, perRow := x.csr(t, mmchain.Packed()), fill(random, cols, normal[T]), fill(random, x.rows, normal[T])
		for name, chain := range map[string]struct {
			run     func(dst []T) error
			rewrite func(z, perRow T) T
		}{
			"XtXv":  {func(dst []T) error { return op.XtXv(t.Context(), dst, v) }, func(z, _ T) T { return z }},
			"XtwXv": {func(dst []T) error { return op.XtwXv(t.Context(), dst, v, perRow) }, func(z, w T) T { return z * w }},
			"XtXvy": {func(dst []T) error { return op.XtXvy(t.Context(), dst, v, perRow) }, func(z, y T) T { return z - y }},
		} {
			got, want := make([]T, cols), blas.NewMatrix[T](cols, 1)
			check(t, chain.run(got))
			check(t, op.Apply(t.Context(), want, blas.Matrix[T]{Rows: cols, Cols: 1, Data: v, Stride: 1}, nil, func(firstRow int, z blas.Matrix[T], _ []float64) error {
				for i := range z.Data {
					z.Data[i] = chain.rewrite(z.Data[i], perRow[firstRow+i])
				}
				return nil
			}))
			expectEqual(t, fmt.Sprint(name, " on ", cols, " columns"), got, want.Data)
		}
	}
}
