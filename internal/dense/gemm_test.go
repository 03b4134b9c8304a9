package dense

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
)

// Weights are all that a Gram matrix adds to syrk, and its deep and its shared products must each take the right ones.
func TestWeightedGramOnManyThreads(t *testing.T) {
	pool.SetThreads(5)
	defer pool.SetThreads(0)
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ rows, n int }{{6200, 37}, {800, 130}} {
		a, w, want := make([]float64, c.rows*c.n), make([]float64, c.rows), make([]float64, c.n*c.n)
		for i := range w {
			row := a[i*c.n:][:c.n]
			for j := range row {
				row[j] = float64(random.IntN(5) - 2)
			}
			w[i] = float64(random.IntN(7) - 3)
			for j := range row {
				for l := j; l < c.n; l++ {
					want[j*c.n+l] += w[i] * row[j] * row[l]
				}
			}
		}
		for _, set := range kernel.InstructionSets() {
			if got := make([]float64, len(want)); set.Family != nil {
				if Gram(kernel.Of[float64](set.Family), c.rows, c.n, a, c.n, w, 0, got, c.n); !slices.Equal(got, want) {
					t.Errorf("%s is wrong for %+v", set.Name, c)
				}
			}
		}
	}
}

// One backend has wide blocks on some CPUs and not on others, and ranks on both must not drift apart.
func TestBlockWidthChangesNoBit(t *testing.T) {
	for _, set := range kernel.InstructionSets() {
		if set.Family == nil {
			continue
		}
		t.Run(set.Name, func(t *testing.T) {
			compareBlockWidths(t, *kernel.Of[float32](set.Family))
			compareBlockWidths(t, *kernel.Of[float64](set.Family))
			compareBlockWidths(t, *kernel.Of[complex64](set.Family))
			compareBlockWidths(t, *kernel.Of[complex128](set.Family))
		})
	}
}

func compareBlockWidths[T scalar.Number](t *testing.T, narrow kernel.Set[T]) {
	t.Helper()
	const m, n, depth = 43, 211, 19
	wide := narrow
	narrow.WideBlocks, wide.WideBlocks = false, true
	if blockWidth(&narrow, depth) >= n || blockWidth(&wide, depth) < n {
		t.Fatal("the shape must be one wide block, and several narrow ones")
	}
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]T, 3*n*n)
	for i := range values {
		values[i] = scalar.Make[T](random.NormFloat64(), random.NormFloat64())
	}
	a, b, start := values, values[n*n:], values[2*n*n:]
	for name, call := range map[string]func(k *kernel.Set[T], c []T){
		"gemm NN": func(k *kernel.Set[T], c []T) {
			Gemm(k, blas.NoTrans, blas.NoTrans, m, n, depth, 0.7, a, n, b, n, 0.3, c, n)
		},
		"gemm CT": func(k *kernel.Set[T], c []T) {
			Gemm(k, blas.ConjTrans, blas.Trans, m, n, depth, 0.7, a, n, b, n, 0.3, c, n)
		},
		"syrk": func(k *kernel.Set[T], c []T) {
			Syrk(k, &RankK{N: n, Depth: depth, Op: blas.NoTrans}, 0.7, a, n, 0.3, c, n)
		},
		"syr2k": func(k *kernel.Set[T], c []T) {
			Syr2k(k, &RankK{N: n, Depth: depth, Op: blas.Trans, Upper: true}, 0.7, a, n, b, n, 0.3, c, n)
		},
	} {
		got, want := slices.Clone(start), slices.Clone(start)
		call(&wide, got)
		call(&narrow, want)
		if !slices.Equal(got, want) || slices.Equal(got, start) {
			t.Errorf("%s of %T depends on the width of its blocks, or did nothing", name, start)
		}
	}
}
