package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

func TestStridedIamaxFindsTheFirstMaximumAmongNaNs(t *testing.T) {
	skipIfNative(t, "special values")
	testStridedIamax(t, impl.Isamax)
	testStridedIamax(t, impl.Idamax)
	testStridedIamax(t, impl.Icamax)
	testStridedIamax(t, impl.Izamax)
}

func testStridedIamax[T blas.Number](t *testing.T, iamax func(n int, x []T, inc int) int) {
	const inc = 3
	for _, n := range []int{2, 192, 193, 500, 9001} {
		for _, other := range []float64{0, 1, math.NaN()} {
			for want := 1; want < n; want += 1 + want/100 {
				x := slices.Repeat([]T{9}, (n-1)*inc+1) // greater, but between the elements
				for i := range n {
					x[i*inc] = scalar.Make[T](other, 0)
				}
				x[0], x[want*inc], x[min(want+100, n-1)*inc] = 0, -2, 2
				if got := iamax(n, x, inc); got != want {
					t.Fatalf("%d %T among %v: got %d, want %d", n, x[0], other, got, want)
				}
			}
		}
	}
}
