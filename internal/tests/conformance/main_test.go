package conformance

import (
	"flag"
	"hash/fnv"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/tests/backendtest"
)

// defaultThreads is fixed so that the threaded paths run on a machine of any size.
const defaultThreads = 3

var (
	impl blas.Implementation
	seed uint64 // of every random choice
)

func TestMain(m *testing.M) {
	flag.Parse()
	defaultRapidFlag("rapid.nofailfile", "RAPID_NOFAILFILE", "true")
	defaultRapidFlag("rapid.seed", "RAPID_SEED", "1")
	defaultRapidFlag("rapid.shrinktime", "RAPID_SHRINKTIME", "2s")
	// rapid runs a fifth of its checks under -short.
	defaultRapidFlag("rapid.checks", "RAPID_CHECKS", strconv.Itoa(byEffort(10, 25, 150)))
	if seed = flag.Lookup("rapid.seed").Value.(flag.Getter).Get().(uint64); seed == 0 {
		seed = rand.Uint64()
		log.Printf("repeat this run with -rapid.seed=%d", seed)
		setFlag("rapid.seed", strconv.FormatUint(seed, 10))
	}
	blas.Install()
	backend.SetThreads(defaultThreads)
	// With almost no live heap the runtime would hand back, and fault in again, every large operand.
	heapFloor := make([]byte, 48<<20)
	m.Run()
	runtime.KeepAlive(heapFloor)
}

func TestOtherBackends(t *testing.T) { backendtest.Others(t) }

// defaultRapidFlag sets a flag that neither the command line nor the environment has set.
func defaultRapidFlag(name, variable, value string) {
	_, given := os.LookupEnv(variable)
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	if !given {
		setFlag(name, value)
	}
}

func setFlag(name, value string) {
	if err := flag.Set(name, value); err != nil {
		log.Fatal(err)
	}
}

// byEffort returns the value for the kind of run in progress.
func byEffort[T any](short, normal, wide T) T {
	switch {
	case testing.Short():
		return short
	case backendtest.IsWide():
		return wide
	}
	return normal
}

func native() bool { return backend.Current().Name == "netlib" }

func skipIfNative(t *testing.T, subject string) {
	t.Helper()
	if native() {
		t.Skipf("under netlib the native library decides %s", subject)
	}
}

// newRand returns a generator that depends only on the seed and the test's name.
func newRand(t *testing.T) *rand.Rand {
	name := fnv.New64a()
	name.Write([]byte(t.Name()))
	return rand.New(rand.NewPCG(seed, name.Sum64()))
}

// inTurn runs test on each routine, one after another.
func inTurn(t *testing.T, routines []*routine, test func(*testing.T, *routine, *rand.Rand)) {
	for _, r := range routines {
		t.Run(r.name, func(t *testing.T) { test(t, r, newRand(t)) })
	}
}

// inParallel runs test on each routine, so that calls also compete for helpers and workspace.
func inParallel(t *testing.T, routines []*routine, test func(*testing.T, *routine, *rand.Rand)) {
	inTurn(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		t.Parallel()
		test(t, r, rng)
	})
}
