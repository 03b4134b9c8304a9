//go:build !race

package conformance

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/blas/gonum"
)

const callsInRound = 3

// settledAllocations returns the fewest allocations in a round of calls, stopping at floor.
// Early rounds may fill our pools, and the free lists of goroutines and waiters that the runtime keeps
// for each processor. A cost of the call shows in every round.
// testing.AllocsPerRun would empty those pools and starve the helpers by changing GOMAXPROCS.
func settledAllocations(run func() complex128, floor uint64) uint64 {
	fewest := uint64(math.MaxUint64)
	for round := 0; round < 300 && fewest > floor; round++ {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range callsInRound {
			run()
		}
		runtime.ReadMemStats(&after)
		fewest = min(fewest, after.Mallocs-before.Mallocs)
	}
	return fewest
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	skipIfNative(t, "what is allocated")
	inTurn(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		// Reflection allocates for a result. gonum's routine adds nothing to that on an empty problem.
		empty := r.plainCall(plainFlags, r.geometry.uniform(0)).poisoned(rng)
		overhead := settledAllocations(empty.bind(gonum.Implementation{}), 0)

		calls := r.randomCalls(rng, byEffort(1, len(r.allFlags()), len(r.allFlags())), r.geometry.small(), r.geometry.uniform(37))
		calls = append(calls, r.randomCalls(rng, byEffort(1, 3, 8), r.geometry.threaded)...)
		for _, c := range append(calls, r.randomCalls(rng, byEffort(0, 0, 1), r.geometry.large...)...) {
			p := c.poisoned(rng).withFractions(rng)
			if got := settledAllocations(p.bind(impl), overhead); got != overhead {
				t.Fatalf("%v allocates %d times in %d calls, want reflection's %d", p, got, callsInRound, overhead)
			}
		}
	})
}
