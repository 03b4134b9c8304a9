package lapack_test

import (
	"math/rand/v2"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/lapack"
)

// defaultThreads is fixed so that the threaded paths run on a machine of any size.
const defaultThreads = 3

func TestMain(m *testing.M) {
	lapack.Install()
	backend.SetThreads(defaultThreads)
	m.Run()
}

func TestOtherBackends(t *testing.T) { backendtest.Others(t) }

// byEffort returns the value for the kind of run in progress. The widest would take minutes on the portable kernels.
func byEffort[T any](short, normal, wide T) T {
	switch {
	case testing.Short():
		return short
	case backendtest.IsWide() && backend.Current().Kernels != "portable":
		return wide
	}
	return normal
}

// inEachType runs one generic test, given for each of the four types.
func inEachType(t *testing.T, tests ...func(*testing.T)) {
	for i, name := range []string{"float32", "float64", "complex64", "complex128"} {
		t.Run(name, tests[i])
	}
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// orders lists the sizes of square problems: all the small ones, and those around every edge of a slab, a base case and a panel.
func orders() []int {
	all := []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 49}
	if !testing.Short() {
		all = append(all, 6, 12, 13, 23, 24, 25, 31, 32, 47, 48, 56, 57, 63, 64, 65, 97, 104, 105, 127, 128, 129, 181)
	}
	return append(all, byEffort([]int{66}, []int{385}, []int{256, 257, 384, 385, 432, 433, 513})...)
}
