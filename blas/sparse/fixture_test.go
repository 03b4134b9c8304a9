package sparse_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/backendtest"
)

func TestOtherBackends(t *testing.T) { backendtest.Others(t) }

func bothTypes(t *testing.T, single, double func(*testing.T)) {
	t.Run("float32", single)
	t.Run("float64", double)
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func nan[T blas.Float]() T { return T(math.NaN()) }

// source draws test operands. Small integers keep every sum exact, so that results can be compared for equality.
type source[T blas.Float] struct {
	*rand.Rand
	fractions bool
}

func integers[T blas.Float](seed uint64) source[T] {
	return source[T]{Rand: rand.New(rand.NewPCG(seed, 1))}
}

func (s source[T]) values(n int) []T {
	values := make([]T, n)
	for i := range values {
		if values[i] = T(s.IntN(5) - 2); s.fractions {
			values[i] = T(s.NormFloat64())
		}
	}
	return values
}

// indices returns up to n increasing indices, spread over from ≤ j < to.
func (s source[T]) indices(n, from, to int) (indices []int32) {
	count, width := int64(min(n, to-from)), int64(to-from)
	for e := range count {
		first, end := e*width/count, (e+1)*width/count
		indices = append(indices, int32(int64(from)+first+s.Int64N(end-first)))
	}
	return indices
}

func (s source[T]) vector(entries, length int) sparse.Vector[T] {
	indices := s.indices(entries, 0, length)
	return sparse.Vector[T]{Indices: indices, Values: s.values(len(indices))}
}

func (s source[T]) csr(rows, cols int, row func(i int) []int32) *sparse.CSR[T] {
	rowPtr, colIdx := []int64{0}, []int32{}
	for i := range rows {
		colIdx = append(colIdx, row(i)...)
		rowPtr = append(rowPtr, int64(len(colIdx)))
	}
	return must(sparse.NewCSR(rows, cols, rowPtr, colIdx, s.values(len(colIdx))))
}

func (s source[T]) uniform(rows, cols, mostInRow int) *sparse.CSR[T] {
	return s.csr(rows, cols, func(int) []int32 { return s.indices(s.IntN(mostInRow+1), 0, cols) })
}

func (s source[T]) banded(n, reach int) *sparse.CSR[T] {
	return s.csr(n, n, func(i int) []int32 { return s.indices(s.IntN(12), max(0, i-reach), min(n, i+reach+1)) })
}

// fullBand gives row i the columns from i on, except that the last entry of one row is moved a column further.
func (s source[T]) fullBand(rows, width, oddRow int) *sparse.CSR[T] {
	return s.csr(rows, rows+width-1, func(i int) []int32 {
		columns := s.indices(width, i, i+width)
		if i == oddRow {
			columns[width-1]++
		}
		return columns
	})
}

// dense returns a matrix for which op is rows×cols, with NaN between its rows.
func (s source[T]) dense(op blas.Transpose, rows, cols int) blas.Matrix[T] {
	if op != blas.NoTrans {
		rows, cols = cols, rows
	}
	m := blas.Matrix[T]{Rows: rows, Cols: cols, Stride: cols + 3*s.IntN(2)}
	m.Data = slices.Repeat([]T{nan[T]()}, max(0, (rows-1)*m.Stride+cols))
	for i := range rows {
		copy(m.Row(i), s.values(cols))
	}
	return m
}

type namedMatrix[T blas.Float] struct {
	name string
	*sparse.CSR[T]
}

// shapes reach each way of cutting the work: no blocks, one, many, a row of several steps, layers and phases.
func (s source[T]) shapes() []namedMatrix[T] {
	return []namedMatrix[T]{
		{"zero value", new(sparse.CSR[T])},
		{"no rows", s.uniform(0, 5, 5)},
		{"no columns", s.uniform(7, 0, 0)},
		{"no entries", s.uniform(6, 3, 0)},
		{"one row", s.csr(1, 9, func(int) []int32 { return []int32{1, 8} })},
		{"one column", s.uniform(50, 1, 1)},
		{"small", s.uniform(37, 29, 29)},
		{"tall", s.uniform(6000, 40, 20)},
		{"wide and nearly empty", s.uniform(5, 9000, 6)},
		{"banded", s.banded(25_000, 30)},
		{"full band", s.fullBand(4000, 11, -1)},
		{"narrow band", s.fullBand(5000, 3, -1)},
		{"wide band", s.fullBand(200, 150, -1)},
		{"band with a gap", s.fullBand(2000, 11, 1000)},
		{"scattered", s.uniform(300, 140_000, 20)},
		{"empty blocks", s.csr(20_000, 9, func(i int) []int32 { return s.indices(5*(1-min(i%12_000, 1)), 0, 9) })},
		{"one long row", s.csr(20, 40_000, func(i int) []int32 { return s.indices(3+33_000*(1-min(i%11, 1)), 0, 40_000) })},
	}
}

var bothOps = []blas.Transpose{blas.NoTrans, blas.Trans}

// sampled returns all the cases, or under -short, which emulators and the race detector use, one of them.
func sampled[T blas.Float, C any](s source[T], cases []C) []C {
	if testing.Short() {
		return cases[s.IntN(len(cases)):][:1]
	}
	return cases
}

func dimsOf[T blas.Float](op blas.Transpose, a *sparse.CSR[T]) (rows, cols int) {
	if rows, cols = a.Dims(); op != blas.NoTrans {
		return cols, rows
	}
	return rows, cols
}

// eachEntry visits the stored entries of op(A).
func eachEntry[T blas.Float](op blas.Transpose, a *sparse.CSR[T], visit func(i, j int, value T)) {
	rowPtr, colIdx, values := a.Raw()
	for i := range len(rowPtr) - 1 {
		for e := rowPtr[i]; e < rowPtr[i+1]; e++ {
			if op == blas.NoTrans {
				visit(i, int(colIdx[e]), values[e])
			} else {
				visit(int(colIdx[e]), i, values[e])
			}
		}
	}
}

// element returns the address of element (i, j) of op(m).
func element[T blas.Float](op blas.Transpose, m blas.Matrix[T], i, j int) *T {
	if op != blas.NoTrans {
		i, j = j, i
	}
	return &m.Data[i*m.Stride+j]
}

// scaledCopy returns beta·m. For beta = 0 it also fills m with NaN, which a product must not read.
func scaledCopy[T blas.Float](beta T, m blas.Matrix[T]) blas.Matrix[T] {
	scaled := m
	scaled.Data = slices.Clone(m.Data)
	for i := range m.Rows {
		for j := range m.Row(i) {
			if scaled.Row(i)[j] *= beta; beta == 0 {
				m.Row(i)[j] = nan[T]()
			}
		}
	}
	return scaled
}

func asColumn[T blas.Float](x []T) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: len(x), Cols: 1, Data: x, Stride: 1}
}

// expectEqual takes NaN to equal NaN.
func expectEqual[T blas.Float](t testing.TB, name string, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", name, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] && (got[i] == got[i] || want[i] == want[i]) {
			t.Fatalf("%s: element %d is %v, want %v", name, i, got[i], want[i])
		}
	}
}

func expectPanic(t *testing.T, mention string, call func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, mention) {
			t.Errorf("panic %q, want one that mentions %q", got, mention)
		}
	}()
	call()
}

func useThreads(t testing.TB, n int) {
	backend.SetThreads(n)
	t.Cleanup(func() { backend.SetThreads(0) })
}
