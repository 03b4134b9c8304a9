package conformance

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/internal/pool"
)

// A setting is what a result must not depend on.
type setting struct {
	threads int
	shifted bool
}

// checkSameBits compares runs under each setting with one on a single thread and aligned operands.
// It reports whether helpers took part in every one of those runs.
func checkSameBits(t *testing.T, c call, rng *rand.Rand, settings ...setting) (wasHelped bool) {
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
	wasHelped = true
	for _, s := range settings {
		var p *problem
		var result [2]uint64
		wasHelped = pool.Helped(func() { p, result = run(s) }) && wasHelped
		if result != wantResult {
			t.Fatalf("%v with %+v returned bits %x, want %x", p, s, result, wantResult)
		}
		if err := p.differenceFrom(want); err != nil {
			t.Fatalf("%v with %+v: %v", p, s, err)
		}
	}
	return wasHelped
}

func TestBitsDoNotDependOnThreads(t *testing.T) {
	skipIfNative(t, "the order of summation")
	inTurn(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		settings := []setting{{threads: 2}, {threads: 3, shifted: true}, {threads: 8}}
		for _, c := range r.randomCalls(rng, byEffort(1, min(len(r.allFlags()), 4), len(r.allFlags())), r.geometry.threaded) {
			// Each step of a solve for one vector needs the one before, and the identity rotates nothing.
			isSerial := r.operation == vectorSolve || c.rotm == blas.Identity || r.ignoresBackwardVector() && c.strides[opX] < 0 ||
				r.operation == scaling && c.alpha == 1
			if !checkSameBits(t, c, rng, settings...) && !isSerial {
				t.Errorf("no helper took part in %v", c.poisoned(rng))
			}
		}
		for _, c := range r.randomCalls(rng, 1, r.geometry.blocked()...) {
			checkSameBits(t, c, rng, settings...)
		}
	})
}

func TestManyThreads(t *testing.T) {
	skipIfNative(t, "the order of summation")
	inTurn(t, routinesWhere(func(r *routine) bool { return r.geometry.crowded != nil }), func(t *testing.T, r *routine, rng *rand.Rand) {
		if (testing.Short() || backend.Current().Name == "portable") && r.name[0] != 'D' {
			t.Skip("the drivers are the same in every type")
		}
		shapes := r.geometry.crowded[:byEffort(2, 3, len(r.geometry.crowded))]
		for _, c := range r.randomCalls(rng, byEffort(1, 1, 4), shapes...) {
			checkSameBits(t, c, rng, setting{threads: 3}, setting{threads: 16, shifted: true})
		}
		backend.SetThreads(5)
		defer backend.SetThreads(defaultThreads)
		checkExactly(t, rng, r.randomCalls(rng, byEffort(0, 1, 1), shapes...)...)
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
