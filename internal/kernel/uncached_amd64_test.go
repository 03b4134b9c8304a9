//go:build !purego && !noasm

package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/internal/scalar"
)

// Only one of these is any core's own, so the hashes cannot check the others.
func TestKernelsForMainMemoryAgree(t *testing.T) {
	if _, missing := assembly("avx2"); missing != "" {
		t.Skip(missing)
	}
	compareUncached[float32](t)
	compareUncached[float64](t)
	compareUncached[complex64](t)
	compareUncached[complex128](t)
}

func compareUncached[T scalar.Number](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]T, 300)
	for i := range values {
		values[i] = scalar.Make[T](random.NormFloat64(), random.NormFloat64())
	}
	for n := 1; n <= len(values)/2; n++ {
		results := func(f *Family) []T {
			k, x, y := Of[T](f), values[:n], slices.Clone(values[n:2*n])
			k.Axpy(values[0], x, y)
			k.Scal(values[1], y)
			all := append(y, k.Dot(x, y), scalar.Make[T](k.SumAbs(x), 0), scalar.Make[T](k.SumSquares(x), 0), scalar.Make[T](k.MaxAbs(x), 0))
			if scalar.IsComplex[T]() {
				return append(all, k.DotConj(x, y))
			}
			if scalar.IsSingle[T]() {
				return append(all, scalar.Make[T](k.DotWide(x, y), 0))
			}
			return all
		}
		if want := results(&avx256); !slices.Equal(results(&avx128), want) || !slices.Equal(results(&avx128Intel), want) {
			t.Fatalf("they differ on %d elements of %T", n, values[0])
		}
	}
}
