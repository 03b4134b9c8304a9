package main

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse/mtx"
	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/cli/clitest"
	"github.com/ballast/ballast/internal/tests/filetest"
)

// run runs the command, which must succeed.
func run(t *testing.T, runner clitest.Runner, args ...string) (values []float64, stderr string) {
	t.Helper()
	status, stdout, stderr := runner(t, args...)
	line, found := strings.CutPrefix(stdout, "singular values: ")
	if status != 0 || !found {
		t.Fatalf("%v: status %d\n%s%s", args, status, stderr, stdout)
	}
	for _, word := range strings.Fields(line) {
		value, err := strconv.ParseFloat(word, 64)
		filetest.Check(t, err)
		values = append(values, value)
	}
	return values, stderr
}

func areNear(got, want []float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-11*want[0] })
}

func TestOutput(t *testing.T) {
	components := filepath.Join(t.TempDir(), "v.mtx")
	_, stdout, stderr := clitest.Alone(program)(t, "-components", components, clitest.WriteFile(t, "0 1:3\n0 3:-4\n"))
	if want := "singular values: 4.00000000000 3.00000000000\n"; stdout != want {
		t.Fatalf("got %q, want %q\n%s", stdout, want, stderr)
	}
	v, err := mtx.ReadDenseFile[float64](components)
	if want := []float64{0, 1, 0, 0, 1, 0}; err != nil || !slices.Equal(v.Data, want) {
		t.Errorf("got %v, %v, want %v", v, err, want)
	}
}

// The centred columns are ±1 and ±2, and orthogonal.
func TestCentringAndScaling(t *testing.T) {
	path := clitest.WriteFile(t, "0\n0 1:2\n0 2:4\n0 1:2 2:4\n")
	for flags, want := range map[string][]float64{"-center": {4, 2}, "-center -k 1": {4}, "-center -scale": {2, 2}} {
		if got, _ := run(t, clitest.Alone(program), append(strings.Fields(flags), path)...); !areNear(got, want) {
			t.Errorf("%s: got %v, want %v", flags, got, want)
		}
	}
}

func TestEveryFormatGivesOneResult(t *testing.T) {
	reference, labelsOf := clitest.Formats(t)
	components := filepath.Join(t.TempDir(), "v.npy")
	want, _ := run(t, clitest.Alone(program), "-k", "2", "-components", components, reference)
	if v, err := npy.ReadFile[float64](components); err != nil || v.Rows != 5 || v.Cols != 2 {
		t.Errorf("got the components %v, %v", v, err)
	}
	for matrix := range labelsOf {
		if got, _ := run(t, clitest.Alone(program), "-k", "2", matrix); !areNear(got, want) {
			t.Errorf("%s: got %v, want %v", matrix, got, want)
		}
	}
}

func TestSameResultFromDisk(t *testing.T) {
	backend.SetThreads(2)
	defer backend.SetThreads(0)
	args := []string{"-rows", "80000", "-cols", "50", "-center"}
	want, _ := run(t, clitest.Alone(program), args...)
	if got, stderr := run(t, clitest.Alone(program), append(args, "-memory", "22MiB")...); !slices.Equal(got, want) || !strings.Contains(stderr, "from disk") {
		t.Errorf("got %v, want %v from disk\n%s", got, want, stderr)
	}
}

func TestBadInput(t *testing.T) {
	path := clitest.WriteFile(t, "0 1:1\n0 2:1\n")
	clitest.WantFailure(t, program, cli.ExitUsage, "-k is 0", "-k", "0", path)
	clitest.WantFailure(t, program, cli.ExitUsage, "plain .npy", "-components", "v.npy.gz", path)
	clitest.WantFailure(t, program, cli.ExitUsage, "only for LIBSVM", "-zero-based", "x.npy")
	clitest.WantFailure(t, program, cli.ExitFailure, "decompress", "x.npy.gz")
	clitest.WantFailure(t, program, cli.ExitFailure, "has 2 singular values", "-k", "3", path)
	clitest.WantFailure(t, program, cli.ExitFailure, "would overwrite", "-components", path, path)
	clitest.WantFailure(t, program, cli.ExitFailure, "overflowed", clitest.WriteFile(t, "0 1:1e200\n"))
}

func TestOutputIsTheSameOnEveryCPU(t *testing.T) {
	clitest.SameOnEveryCPU(t, program, "-rows 3000 -cols 40 -center", "-rows 50 -cols 300 -k 3")
}

func TestInterruptStopsAtOnce(t *testing.T) { clitest.Interrupt(t, program, "backend:", "shape:") }
