package registry_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/tests/backendtest"
)

// A process selects only once, so these tests run in fresh ones. A child does what these variables say, and prints.
const (
	raceVariable = "BALLAST_TEST_RACE" // a seed
	initVariable = "BALLAST_TEST_INIT" // steps: a name for Init, or "use"
)

var (
	racers  sync.WaitGroup
	reports = make(chan string, 100)
)

// firstUses each return a complaint, or the name of the backend that they then see.
var firstUses = []func() string{
	func() string {
		y := []float64{1}
		blas.Axpy(2, []float64{3}, y)
		return report(y[0] == 7)
	},
	func() string {
		y := []float32{0}
		blas.Gemv(blas.NoTrans, 1, blas.Matrix[float32]{Rows: 1, Cols: 2, Data: []float32{2, 3}, Stride: 2}, []float32{1, 1}, 0, y)
		return report(y[0] == 5)
	},
	func() string {
		const n = 100 // enough to be threaded
		ones, c := blas.Matrix[float64]{Rows: n, Cols: n, Data: slices.Repeat([]float64{1}, n*n), Stride: n}, blas.NewMatrix[float64](n, n)
		blas.Gemm(blas.NoTrans, blas.Trans, 1, ones, ones, 0, c)
		return report(slices.Min(c.Data) == n && slices.Max(c.Data) == n)
	},
	func() string { return report(true) },
	func() string { return report(backend.Init(backend.Options{}) == nil) },
	func() string {
		err := backend.Init(backend.Options{Name: "portable"})
		return report(errors.Is(err, backend.ErrAlreadySelected) == (backend.Current().Name != "portable"))
	},
}

func report(ok bool) string {
	if !ok {
		return "wrong"
	}
	return backend.Current().Name
}

// race starts every first use at once, in an order that the seed picks. It runs one itself if asked to.
func race(seed uint64, join bool) {
	start, order := make(chan struct{}), rand.New(rand.NewPCG(seed, 0)).Perm(len(firstUses))
	for _, i := range order {
		racers.Go(func() {
			<-start
			reports <- firstUses[i]()
		})
	}
	close(start)
	if join {
		reports <- firstUses[order[0]]()
	}
}

func init() {
	if seed, err := strconv.ParseUint(os.Getenv(raceVariable), 10, 64); err == nil && seed%3 > 0 {
		race(seed, seed%3 == 1)
	}
}

func TestMain(m *testing.M) {
	if seed, err := strconv.ParseUint(os.Getenv(raceVariable), 10, 64); err == nil {
		race(seed+1, true)
		racers.Wait()
		close(reports)
		seen := map[string]bool{}
		for name := range reports {
			seen[name] = true
		}
		fmt.Println("selections:", registry.Selections.Load(), "backends:", len(seen), "wrong:", seen["wrong"])
		return
	}
	if steps, ok := os.LookupEnv(initVariable); ok {
		runSteps(strings.Split(steps, ","))
		return
	}
	m.Run()
}

func runSteps(steps []string) {
	blas.Install()
	backend.SetThreads(0)
	fmt.Println("before use:", registry.Selections.Load(), "selections,", runtime.NumGoroutine(), "goroutine")
	for _, step := range steps {
		if step == "use" {
			blas.Dot([]float64{1}, []float64{1})
		} else {
			fmt.Printf("Init(%s): %v\n", step, backend.Init(backend.Options{Name: step}))
		}
	}
	fmt.Println("current:", backend.Current())
}

func runChild(t *testing.T, environment ...string) string {
	t.Helper()
	child := backendtest.Command(t)
	child.Env = slices.Concat(child.Env, []string{"BALLAST_BACKEND=", "BALLAST_THREADS=", "GORACE=atexit_sleep_ms=0"}, environment)
	output, err := child.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", environment, err, output)
	}
	return string(output)
}

// A deadlock ends a child with the runtime's own error, or else the test by its timeout.
func TestFirstUsesRace(t *testing.T) {
	processes := 150
	if testing.Short() {
		processes = 12
	}
	for seed := range processes {
		got := runChild(t, fmt.Sprint(raceVariable, "=", seed), fmt.Sprint("GOMAXPROCS=", 1<<(seed/3%4)))
		if want := "selections: 1 backends: 1 wrong: false\n"; !strings.HasPrefix(got, want) {
			t.Fatalf("seed %d: %s", seed, got)
		}
	}
}

func TestInitInAFreshProcess(t *testing.T) {
	foreign := map[bool]string{true: "avx2", false: "neon"}[runtime.GOARCH == "arm64"]
	for _, c := range []struct {
		steps, environment string
		want               []string
	}{
		{"use", "", []string{"before use: 0 selections, 1 goroutine"}},
		{"portable,portable,,go", "", []string{"Init(portable): <nil>\nInit(portable): <nil>\nInit(): <nil>\nInit(go): <nil>", "current: portable"}},
		{"use", "BALLAST_BACKEND= Portable", []string{"current: portable"}},
		{"use,netlib", "BALLAST_BACKEND=portable", []string{"already selected: it is portable", "current: portable"}},
		{"cuda", "BALLAST_BACKEND=portable", []string{`Init(cuda): backend: "cuda": unknown backend`, "current: portable", "skipped cuda"}},
		{"use,", "BALLAST_BACKEND=cuda", []string{`Init(): backend: "cuda": unknown backend`, "skipped cuda"}},
		{foreign, "", []string{"backend unavailable", "skipped " + foreign}},
		{"", "BALLAST_THREADS=5", []string{"Init(): <nil>", "threads: 5,"}},
		{"", "BALLAST_TEST_STACK=foreign", []string{"failed its probe: the bounds have moved", "threads: 1,", "skipped threads"}},
		{"", "BALLAST_THREADS=many", []string{"Init(): backend: \"BALLAST_THREADS=many\": bad thread count"}},
	} {
		got := runChild(t, initVariable+"="+c.steps, c.environment)
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%q with %q printed\n%swant %q", c.steps, c.environment, got, want)
			}
		}
	}
}

func TestAFeatureThatIsTurnedOffIsNotUsed(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86 has optional features")
	}
	for name, features := range map[string]string{
		"avx2":   "all avx avx2 fma",
		"avx512": "all avx avx2 fma bmi2 avx512 avx512f avx512dq avx512vl",
	} {
		for feature := range strings.FieldsSeq(features) {
			got := runChild(t, initVariable+"="+name, "GODEBUG=cpu."+feature+"=off")
			if !strings.Contains(got, "backend unavailable") || strings.Contains(got, "current: "+name) {
				t.Errorf("without %s:\n%s", feature, got)
			}
		}
	}
}
