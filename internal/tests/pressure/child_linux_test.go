package pressure

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
)

const mebibyte = 1 << 20

// limit is the usual GOMEMLIMIT, which the tests' sizes follow. BALLAST_TEST_HUGE makes it 1 GiB.
func limit() int64 {
	if os.Getenv("BALLAST_TEST_HUGE") != "" {
		return 1024 * mebibyte
	}
	return 256 * mebibyte
}

// inChild runs body in a process of its own, with two threads and under that limit, and checks its peak memory against
// the limit that it ends with.
func inChild(t *testing.T, body func(), environment ...string) {
	t.Helper()
	backendtest.SkipUnlessMemoryIsMeasurable(t)
	if os.Getenv("BALLAST_TEST_CHILD") == t.Name() {
		body()
		peak, most := backendtest.PeakRSS(t), debug.SetMemoryLimit(-1)
		if t.Logf("the peak is %d MiB of %d", peak/mebibyte, most/mebibyte); peak > most {
			t.Fail()
		}
		return
	}
	if testing.Short() {
		t.Skip("this takes seconds")
	}
	child := backendtest.Command(t, "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$", "-test.v", "-test.timeout=5m")
	child.Env = append(child.Env, "BALLAST_TEST_CHILD="+t.Name(), "BALLAST_THREADS=2", "GOMAXPROCS=4", "GOGC=100", fmt.Sprint("GOMEMLIMIT=", limit()))
	child.Env = append(child.Env, environment...)
	output, err := child.CombinedOutput()
	if t.Logf("%s", output); err != nil || !strings.Contains(string(output), "the peak is") {
		t.Errorf("the child ended with %v", err)
	}
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// status returns one of the sizes in /proc/self/status.
func status(name string) (bytes int64) {
	_, line, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), name+":")
	must(fmt.Sscan(line, &bytes))
	return bytes << 10
}

const perRow = 10

// newCSR returns a random matrix, which takes 128 bytes a row, and about 100 once it is packed.
func newCSR(rows, cols int) *sparse.CSR[float64] {
	random := rand.New(rand.NewPCG(uint64(rows), 1))
	rowPtr, index, values := make([]int64, rows+1), make([]int32, rows*perRow), make([]float64, rows*perRow)
	for e := range index {
		index[e], values[e] = int32(cols/perRow*(e%perRow)+random.IntN(cols/perRow)), random.Float64()
		rowPtr[e/perRow+1] = int64(e + 1)
	}
	return must(sparse.NewCSR(rows, cols, rowPtr, index, values))
}

func newDense(rows, cols int) blas.Matrix[float64] {
	random, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), blas.NewMatrix[float64](rows, cols)
	for i := range m.Data {
		m.Data[i] = random.Float64()
	}
	return m
}

// chain returns XᵀX·1.
func chain(t *testing.T, op *mmchain.Operator[float64]) ([]float64, error) {
	_, cols := op.Dims()
	dst := make([]float64, cols)
	return dst, op.XtXv(t.Context(), dst, slices.Repeat([]float64{1}, cols))
}

func expectChain(t *testing.T, op *mmchain.Operator[float64], want []float64) {
	t.Helper()
	if got, err := chain(t, op); err != nil || !slices.Equal(got, want) {
		t.Errorf("the result changed, or there is none: %v", err)
	}
}

// packedChain is chain on a packed x, which it then closes.
func packedChain(t *testing.T, x *sparse.CSR[float64]) []float64 {
	op := must(mmchain.FromCSR(t.Context(), x, mmchain.Packed()))
	defer func() { check(t, op.Close()) }()
	return must(chain(t, op))
}

// outer returns the operands of an n×n product that takes little time.
func outer(n int) []mmchain.Operand[float64] {
	return []mmchain.Operand[float64]{mmchain.Dense(newDense(n, 8)), mmchain.Dense(newDense(8, n))}
}
