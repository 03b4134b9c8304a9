package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// forAllSmallCalls checks a property on drawn shapes, strides and scalars, with every combination of flags.
func forAllSmallCalls(t *testing.T, r *routine, limit int, property func(*rapid.T, call, *rand.Rand)) {
	all := r.allFlags()
	rapid.Check(t, func(t *rapid.T) {
		choose := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "choice") }
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "values"), 0))
		for _, f := range all {
			box := slices.Clone(oneOf(choose, r.geometry.boxes...))
			for i := range box {
				box[i] = min(box[i], limit)
			}
			c := r.variedCall(f, within(box, 0, choose), choose)
			if choose(8) == 7 {
				c.setScalars(0, c.beta)
			}
			property(t, c, rng)
		}
	})
}

func TestIntegersGiveExactResults(t *testing.T) {
	inParallel(t, routines, func(t *testing.T, r *routine, _ *rand.Rand) {
		forAllSmallCalls(t, r, math.MaxInt, func(t *rapid.T, c call, rng *rand.Rand) {
			c.poisoned(rng).withIntegers(rng).check(t)
		})
	})
}

func TestFractionsStayWithinRoundingBound(t *testing.T) {
	inParallel(t, routines, func(t *testing.T, r *routine, _ *rand.Rand) {
		// The bound grows with the square of the size, so it says most about small shapes.
		forAllSmallCalls(t, r, 24, func(t *rapid.T, c call, rng *rand.Rand) {
			c.poisoned(rng).withFractions(rng).check(t)
		})
	})
}

func checkExactly(t *testing.T, rng *rand.Rand, calls ...call) {
	t.Helper()
	for _, c := range calls {
		c.poisoned(rng).withIntegers(rng).check(t)
	}
}

func TestEverySmallSize(t *testing.T) {
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		calls := r.randomCalls(rng, byEffort(1, 1, 6), r.geometry.sweep(rng, byEffort(11, 1, 1))...)
		checkExactly(t, rng, calls...)
		if r.geometry == vectors { // vector kernels need unit increments: leave no length to chance
			for _, c := range calls {
				c.strides[opX], c.strides[opY] = 1, 1
				checkExactly(t, rng, c)
			}
		}
	})
}

func TestEveryGemmTile(t *testing.T) {
	gemm := routinesWhere(func(r *routine) bool { return r.geometry == products })
	inParallel(t, gemm, func(t *testing.T, r *routine, rng *rand.Rand) {
		var shapes []shape
		for m := 1; m <= byEffort(8, 17, 25); m++ {
			for n := 1; n <= byEffort(49, 97, 130); n++ {
				shapes = append(shapes, shape{m, n, 1 + rng.IntN(9)})
			}
		}
		checkExactly(t, rng, r.randomCalls(rng, byEffort(1, 1, 3), shapes...)...)
	})
}

func TestThreadedShapes(t *testing.T) {
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		turns := max(len(r.allFlags()), 3)
		checkExactly(t, rng, r.randomCalls(rng, byEffort(1, turns, 3*turns), r.geometry.threaded)...)
	})
}

func TestBlockedShapes(t *testing.T) {
	if testing.Short() {
		t.Skip("the reference is slow on large shapes")
	}
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		checkExactly(t, rng, r.randomCalls(rng, byEffort(0, 2, 6), r.geometry.large...)...)
		checkExactly(t, rng, r.randomCalls(rng, byEffort(0, 0, 2), r.geometry.huge...)...)
	})
}

// Operands that a zero α or β switches off are poisoned, so reading them spoils the result.
func TestZeroAndUnitScalars(t *testing.T) {
	scaledRoutines := routinesWhere(func(r *routine) bool { return r.takes("alpha") })
	inParallel(t, scaledRoutines, func(t *testing.T, r *routine, rng *rand.Rand) {
		betas := []complex128{1}
		if r.takes("beta") {
			betas = []complex128{0, 1, -2 + 1i}
		}
		for _, alpha := range []complex128{0, 1, 2 - 1i} {
			for _, beta := range betas {
				calls := r.randomCalls(rng, len(r.allFlags()), r.geometry.uniform(1), r.geometry.small())
				if alpha == 0 || beta == 0 {
					calls = append(calls, r.randomCalls(rng, byEffort(0, 1, 4), r.geometry.threaded)...)
				}
				for _, c := range calls {
					c.setScalars(alpha, beta)
					checkExactly(t, rng, c)
				}
			}
		}
	})
}

// With an empty dimension gemv leaves y alone, while an empty k still scales C.
func TestEmptyDimensions(t *testing.T) {
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		for i := range r.geometry.small() {
			s := r.geometry.small()
			s[i] = 0
			checkExactly(t, rng, r.randomCalls(rng, byEffort(1, 4, 8)*len(r.allFlags()), s)...)
		}
	})
}

// A stride is free to be anything when there is no second row, even beyond a C int.
func TestHugeStridesOfSingleRows(t *testing.T) {
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		for _, c := range r.randomCalls(rng, len(r.allFlags()), r.geometry.uniform(1)) {
			for _, increment := range []int{math.MaxInt, -math.MaxInt, math.MaxInt/2 + 1} {
				leading := max(increment, -increment)
				c.strides = [roles]int{leading, leading, leading, increment, increment}
				checkExactly(t, rng, c)
			}
		}
	})
}
