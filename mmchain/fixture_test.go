package mmchain_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
)

func TestOtherBackends(t *testing.T) { backendtest.Others(t) }

// fixture is a matrix that tests can hold in either layout and multiply by plain loops.
type fixture[T blas.Float] struct {
	rows, cols int
	rowPtr     []int64
	index      []int32
	values     []T
}

// smallInteger keeps every sum exact, so that results can be compared for equality.
func smallInteger[T blas.Float](random *rand.Rand) T { return T(random.IntN(3) - 1) }

func normal[T blas.Float](random *rand.Rand) T { return T(random.NormFloat64()) }

func fill[T blas.Float](random *rand.Rand, n int, value func(*rand.Rand) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(random)
	}
	return values
}

// newFixture gives row i length(i) entries, spread over the columns.
func newFixture[T blas.Float](random *rand.Rand, rows, cols int, length func(i int) int, value func(*rand.Rand) T) fixture[T] {
	x := fixture[T]{rows: rows, cols: cols, rowPtr: []int64{0}}
	for i := range rows {
		n := int64(min(length(i), cols))
		for e := range n {
			from, to := e*int64(cols)/n, (e+1)*int64(cols)/n
			x.index = append(x.index, int32(from+random.Int64N(to-from)))
		}
		x.rowPtr = append(x.rowPtr, int64(len(x.index)))
	}
	x.values = fill(random, len(x.index), value)
	return x
}

func (x fixture[T]) each(visit func(i, j int, value T)) {
	for i := range x.rows {
		for e := x.rowPtr[i]; e < x.rowPtr[i+1]; e++ {
			visit(i, int(x.index[e]), x.values[e])
		}
	}
}

// padded returns a matrix of the given elements with NaN between its rows.
func padded[T blas.Float](rows, cols int, elements []T) blas.Matrix[T] {
	m := blas.Matrix[T]{Rows: rows, Cols: cols, Stride: cols + 3}
	m.Data = slices.Repeat([]T{T(math.NaN())}, max(0, (rows-1)*m.Stride+cols))
	for i := range rows {
		copy(m.Row(i), elements[i*cols:])
	}
	return m
}

func compact[T blas.Float](m blas.Matrix[T]) (elements []T) {
	for i := range m.Rows {
		elements = append(elements, m.Row(i)...)
	}
	return elements
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func (x fixture[T]) csr(t testing.TB, options ...mmchain.Option) *mmchain.Operator[T] {
	csr := must(sparse.NewCSR(x.rows, x.cols, x.rowPtr, x.index, x.values))
	return closing(t, must(mmchain.FromCSR(t.Context(), csr, options...)))
}

func (x fixture[T]) dense(t testing.TB, options ...mmchain.Option) *mmchain.Operator[T] {
	m := padded(x.rows, x.cols, make([]T, x.rows*x.cols))
	x.each(func(i, j int, value T) { m.Row(i)[j] = value })
	return closing(t, must(mmchain.FromDense(t.Context(), m, options...)))
}

func closing[T blas.Float](t testing.TB, op *mmchain.Operator[T]) *mmchain.Operator[T] {
	t.Cleanup(func() { check(t, op.Close()) })
	return op
}

func (x fixture[T]) eachLayout(t *testing.T, test func(*testing.T, *mmchain.Operator[T]), options ...mmchain.Option) {
	t.Run("csr", func(t *testing.T) { test(t, x.csr(t, options...)) })
	t.Run("packed", func(t *testing.T) { test(t, x.csr(t, append(options, mmchain.Packed())...)) })
	t.Run("dense", func(t *testing.T) { test(t, x.dense(t, options...)) })
}

// times returns X·V, and transposeTimes Xᵀ·Z, for compact operands of the given width.
func (x fixture[T]) times(v []T, width int) []T {
	z := make([]T, x.rows*width)
	x.each(func(i, j int, value T) {
		for c := range width {
			z[i*width+c] += value * v[j*width+c]
		}
	})
	return z
}

func (x fixture[T]) transposeTimes(z []T, width int) []T {
	sums := make([]T, x.cols*width)
	x.each(func(i, j int, value T) {
		for c := range width {
			sums[j*width+c] += value * z[i*width+c]
		}
	})
	return sums
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectEqual[T blas.Float](t testing.TB, name string, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", name, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("%s[%d] = %v, want %v", name, i, got[i], want[i])
		}
	}
}

func setThreads(t testing.TB, n int) {
	backend.SetThreads(n)
	t.Cleanup(func() { backend.SetThreads(0) })
}

// expectHelpers runs f, and fails if there is more than one thread but the caller did all the work.
func expectHelpers(t testing.TB, name string, f func()) {
	t.Helper()
	if !pool.Helped(f) && pool.Threads() > 1 {
		t.Errorf("%s: no helper took part, on %d threads", name, pool.Threads())
	}
}

// large is enough work to be threaded, and to need many blocks and partitions.
func large[T blas.Float](value func(*rand.Rand) T) fixture[T] {
	random := rand.New(rand.NewPCG(1, 2))
	return newFixture(random, 60_000, 70, func(int) int { return random.IntN(24) }, value)
}
