package main

import (
	"fmt"
	"math"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/cli/clitest"
	"github.com/ballast/ballast/internal/tests/backendtest"
)

func TestOtherBackends(t *testing.T) { backendtest.Others(t) }

type result struct {
	rmse, objective float64
	steps           int
	converged       bool
}

// run runs the command, which must succeed.
func run(t *testing.T, args ...string) result {
	t.Helper()
	return runOn(t, clitest.Alone(program), args...)
}

func runOn(t *testing.T, runner clitest.Runner, args ...string) (r result) {
	t.Helper()
	status, stdout, stderr := runner(t, args...)
	if _, err := fmt.Sscanf(stdout, "rmse: %g\nobjective: %g\n", &r.rmse, &r.objective); status != 0 || err != nil || strings.Count(stdout, "\n") != 2 {
		t.Fatalf("%v: status %d, %v\n%s%s", args, status, err, stderr, stdout)
	}
	r.steps, r.converged = strings.Count(stderr, "\nstep ")-1, strings.HasSuffix(stderr, "\nconverged\n")
	return r
}

func TestReferenceFiles(t *testing.T) {
	clitest.EachReference(t, func(t *testing.T, path string, want clitest.Reference) {
		if got := run(t, path); !got.converged || !clitest.Near(got.objective, want.Ridge, 1e-10) {
			t.Errorf("got %+v, want %v", got, want.Ridge)
		}
	})
}

func TestKnownMinima(t *testing.T) {
	for _, test := range []struct {
		name, file        string
		lambda, objective float64
		steps             int
	}{
		{"penalised", "3 1:1\n3 1:1\n", 1, 3, 1},
		{"zero targets", "0 1:1\n0 2:1\n", 1, 0, 0},
		{"repeated and empty columns", "1 1:1 3:1\n3 1:1 3:1\n", 0, 1, 1},
		{"scales far apart", "1 1:1e8\n3 1:1e8\n2 2:1\n6 2:1\n1 3:1e-8\n-3 3:1e-8\n", 0, 9, 1},
	} {
		got := run(t, "-lambda", fmt.Sprint(test.lambda), clitest.WriteFile(t, test.file))
		if !got.converged || !clitest.Near(got.objective, test.objective, 1e-11) || got.steps != test.steps {
			t.Errorf("%s: got %+v, want %v in %d steps", test.name, got, test.objective, test.steps)
		}
	}
}

func TestGeneratedProblemLeavesOnlyItsNoise(t *testing.T) {
	if got := run(t, "-rows", "20000", "-cols", "50"); !got.converged || math.Abs(got.rmse-1) > 0.02 {
		t.Errorf("got %+v, want an error near 1", got)
	}
}

func TestSameResultFromDisk(t *testing.T) {
	backend.SetThreads(2)
	defer backend.SetThreads(0)
	args := []string{"-rows", "40000", "-cols", "50", "-iterations", "2"}
	clitest.WantFailure(t, program, cli.ExitFailure, "spilling to disk", append(args, "-memory", "19MiB", "-spill-dir", "absent")...)
	if got, want := run(t, append(args, "-memory", "19MiB")...), run(t, args...); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestIterationsCapsTheSteps(t *testing.T) {
	// So many columns take conjugate gradients.
	_, _, stderr := clitest.Alone(program)(t, "-rows", "500", "-cols", "300", "-iterations", "2")
	if !strings.HasSuffix(stderr, "not converged: reached the limit of 2 Hessian products\n") {
		t.Errorf("want a warning, got\n%s", stderr)
	}
}

func TestInterceptSaveLoadAndTest(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model.json")
	if got := run(t, "-lambda", "0", "-intercept", "-save", model, clitest.WriteFile(t, "7 1:1\n9 1:2\n5\n")); got.rmse > 1e-12 {
		t.Errorf("got %+v for points on a line", got)
	}
	if _, stdout, stderr := clitest.Alone(program)(t, "-load", model, "-test", clitest.WriteFile(t, "28 1:10\n")); stdout != "test rmse: 3\n" {
		t.Errorf("got %q\n%s", stdout, stderr)
	}
}

func TestBadInput(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	clitest.WantFailure(t, program, cli.ExitUsage, "-classes", "-classes", "2")
	for file, message := range map[string]string{
		"":               "no rows",
		"1,5 1:1\n":      "line 1",
		"1 0:1\n":        "the flag -zero-based",
		"1 1:1e200\n":    "overflowed",
		"1e200 1:1\n":    "overflowed",
		"1 2000000000:1": "no plan fits",
	} {
		clitest.WantFailure(t, program, cli.ExitFailure, message, clitest.WriteFile(t, file))
	}
}

func TestOutputIsTheSameOnEveryCPU(t *testing.T) {
	clitest.SameOnEveryCPU(t, program, "-rows 3000 -cols 300 -intercept")
}

func TestInterruptStopsAtOnce(t *testing.T) {
	clitest.Interrupt(t, program, "backend:", "shape:", "step   1")
}
