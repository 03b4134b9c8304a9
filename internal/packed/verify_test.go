package packed

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/internal/memory"
)

func TestAllBelow(t *testing.T) {
	testAllBelow[uint8](t, 8)
	testAllBelow[uint16](t, 16)
	testAllBelow[uint32](t, 32)
}

func testAllBelow[I uint8 | uint16 | uint32](t *testing.T, bits uint) {
	random, half := rand.New(rand.NewPCG(1, 2)), uint64(1)<<(bits-1)
	for _, limit := range []uint64{0, 1, 100, half - 1, half, half + 1, 2*half - 1, min(2*half, 1<<32-1)} {
		for n := range 70 {
			numbers := memory.As[I](memory.BytesOf(make([]uint64, 70)))[:n]
			for i := range numbers {
				numbers[i] = I(max(limit, 1) - 1 - random.Uint64N(2)*random.Uint64N(max(limit, 1)))
			}
			for _, planted := range []uint64{limit - 1, limit, half, 2*half - 1} {
				if n > 0 {
					numbers[n*7%11%n] = I(planted)
					slices.Reverse(numbers)
				}
				want := !slices.ContainsFunc(numbers, func(j I) bool { return uint64(j) >= limit })
				if allBelow(memory.BytesOf(numbers), bits, uint32(limit)) != want {
					t.Fatalf("%v below %d: want %v", numbers, limit, want)
				}
				clear(numbers[:n-min(n, 3)])
			}
		}
	}
}
