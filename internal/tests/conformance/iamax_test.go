package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

func TestIamaxFindsTheFirstMaximumAmongNaNs(t *testing.T) {
	for inc, lengths := range map[int][]int{1: {1025, 15_001, 70_001}, 3: {2, 192, 193, 500, 9001}} {
		for _, n := range lengths {
			testIamax(t, impl.Isamax, n, inc)
			testIamax(t, impl.Idamax, n, inc)
			testIamax(t, impl.Icamax, n, inc)
			testIamax(t, impl.Izamax, n, inc)
		}
	}
}

func testIamax[T blas.Number](t *testing.T, iamax func(n int, x []T, inc int) int, n, inc int) {
	leastStep := 1 + n/10_000*1000 // which keeps a long vector quick under emulation
	for _, other := range []float64{0, 1, math.NaN()} {
		x := slices.Repeat([]T{9}, (n-1)*inc+1) // greater, but between the elements
		for i := range n {
			x[i*inc] = scalar.Make[T](other, 0)
		}
		x[0] = 0
		for want := 1; want < n; want += leastStep + want/100 {
			tie := min(want+100, n-1)
			x[want*inc], x[tie*inc] = -2, 2
			if got := iamax(n, x, inc); got != want {
				t.Fatalf("%d %T at a stride of %d among %v: got %d, want %d", n, x[0], inc, other, got, want)
			}
			x[want*inc], x[tie*inc] = scalar.Make[T](other, 0), scalar.Make[T](other, 0)
		}
	}
}
