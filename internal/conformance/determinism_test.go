package conformance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ballast/ballast/backend"
)

// A setting is what a result must not depend on.
type setting struct {
	threads int
	shifted bool
}

// checkSameBits compares runs under each setting with one on a single thread and aligned operands.
func checkSameBits(t *testing.T, c call, rng *rand.Rand, settings ...setting) {
	t.Helper()
	defer backend.SetThreads(defaultThreads)
	original := c.poisoned(rng).withFractions(rng)
	run := func(s setting) (*problem, [2]uint64) {
		p := original.copyAt(func() int {
			if s.shifted {
				return 1 + rng.IntN(7)
			}
			return 0
		})
		backend.SetThreads(s.threads)
		result := p.bind(impl)()
		return p, [2]uint64{math.Float64bits(real(result)), math.Float64bits(imag(result))}
	}
	baseline, wantResult := run(setting{threads: 1})
	want := baseline.snapshot()
	for _, s := range settings {
		p, result := run(s)
		if result != wantResult {
			t.Fatalf("%v with %+v returned bits %x, want %x", p, s, result, wantResult)
		}
		if err := p.differenceFrom(want); err != nil {
			t.Fatalf("%v with %+v: %v", p, s, err)
		}
	}
}

func TestBitsDoNotDependOnThreads(t *testing.T) {
	skipIfNative(t, "the order of summation")
	inTurn(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		calls := r.randomCalls(rng, byEffort(1, min(len(r.allFlags()), 4), len(r.allFlags())), r.geometry.threaded)
		for _, c := range append(calls, r.randomCalls(rng, 1, r.geometry.blocked()...)...) {
			checkSameBits(t, c, rng, setting{threads: 2}, setting{threads: 3, shifted: true}, setting{threads: 8})
		}
	})
}

func TestBitsDoNotDependOnAlignment(t *testing.T) {
	skipIfNative(t, "the order of summation")
	shifted := setting{threads: 1, shifted: true}
	inTurn(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		for _, c := range r.randomCalls(rng, 1, r.geometry.sweep(rng, byEffort(47, 7, 1))...) {
			checkSameBits(t, c, rng, shifted, shifted)
		}
	})
}
