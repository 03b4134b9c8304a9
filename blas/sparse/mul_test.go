package sparse_test

import (
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// entries is a reference matrix, whose keys are its structure.
type entries[T blas.Float] map[[2]int]T

// expectEntries also checks that got is a well-formed CSR with sorted rows, which NewCSR would borrow.
func expectEntries[T blas.Float](t *testing.T, got *sparse.CSR[T], rows, cols int, want entries[T]) {
	t.Helper()
	if gotRows, gotCols := got.Dims(); gotRows != rows || gotCols != cols || got.NNZ() != len(want) {
		t.Fatalf("got %d×%d with %d entries, want %d×%d with %d", gotRows, gotCols, got.NNZ(), rows, cols, len(want))
	}
	for i := range rows {
		if err := got.Row(i).Validate(cols); err != nil {
			t.Fatalf("row %d: %v", i, err)
		}
	}
	eachEntry(blas.NoTrans, got, func(i, j int, value T) {
		if wanted, ok := want[[2]int{i, j}]; !ok || value != wanted {
			t.Fatalf("(%d, %d) is %v, want %v (present: %v)", i, j, value, wanted, ok)
		}
	})
}

func productEntries[T blas.Float](a, b *sparse.CSR[T]) entries[T] {
	want := entries[T]{}
	eachEntry(blas.NoTrans, a, func(i, k int, value T) {
		for e, j := range b.Row(k).Indices {
			want[[2]int{i, int(j)}] += value * b.Row(k).Values[e]
		}
	})
	return want
}

// eitherForm returns the same matrix by rows or by columns.
func eitherForm[T blas.Float](s source[T], m *sparse.CSR[T]) sparse.Matrix[T] {
	if _, cols := m.Dims(); cols > 1e5 || s.IntN(2) == 0 {
		return m
	}
	return m.Transposed().ToCSR().Transposed()
}

func TestMulAndAdd(t *testing.T) { bothTypes(t, testMulAndAdd[float32], testMulAndAdd[float64]) }

func testMulAndAdd[T blas.Float](t *testing.T) {
	for seed := range uint64(150) {
		s := integers[T](seed)
		widths := []int{0, 1, 63, 64, 65, 1023, 1024, 1100, 70_000, math.MaxInt32}
		rows, depth, cols := s.IntN(12), s.IntN(30), widths[seed%uint64(len(widths))]
		a, b := s.uniform(rows, depth, s.IntN(30)), s.uniform(depth, cols, s.IntN(90))
		expectEntries(t, must(sparse.Mul(eitherForm(s, a), eitherForm(s, b))), rows, cols, productEntries(a, b))

		other, alpha, beta, sum := s.uniform(depth, cols, s.IntN(90)), T(s.IntN(4)-1), T(s.IntN(4)-1), entries[T]{}
		eachEntry(blas.NoTrans, b, func(i, j int, value T) { sum[[2]int{i, j}] += alpha * value })
		eachEntry(blas.NoTrans, other, func(i, j int, value T) { sum[[2]int{i, j}] += beta * value })
		expectEntries(t, must(sparse.Add(alpha, eitherForm(s, b), beta, eitherForm(s, other))), depth, cols, sum)
	}
}

// A row's terms are listed some thousands at a time, and a row of B that is longer than that is used in place.
func TestMulWithLongLists(t *testing.T) {
	s := integers[float64](3)
	b := s.csr(40, 9000, func(k int) []int32 { return s.indices([]int{5, 700, 5000, 0, 17}[k%5], 0, 9000) })
	selections := [][]int32{{2}, {2, 3}, {0, 2, 4}, {1, 6, 11, 16, 21, 26, 31}, {0, 4}, s.indices(40, 0, 40), {1}}
	a := s.csr(len(selections), 40, func(i int) []int32 { return selections[i] })
	expectEntries(t, must(sparse.Mul(a, b)), len(selections), 9000, productEntries(a, b))
}

// Runs of rows with one pattern are not merged. Here they lie among others, some of which have only the same lengths.
func TestAddOfPatternsThatPartlyAgree(t *testing.T) {
	const rows, cols = 1000, 40_000
	s := integers[float64](4)
	a := s.uniform(rows, cols, 12)
	b := s.csr(rows, cols, func(i int) []int32 {
		own := a.Row(i).Indices
		switch {
		case i%300 == 299:
			return s.indices(9, 0, cols)
		case i == 400:
			return s.indices(len(own), 0, cols)
		}
		return own
	})
	for _, factors := range [][2]float64{{2, -1}, {0, 3}} {
		want := entries[float64]{}
		eachEntry(blas.NoTrans, a, func(i, j int, value float64) { want[[2]int{i, j}] += factors[0] * value })
		eachEntry(blas.NoTrans, b, func(i, j int, value float64) { want[[2]int{i, j}] += factors[1] * value })
		expectEntries(t, must(sparse.Add(factors[0], a, factors[1], b)), rows, cols, want)
	}
}

// These are too full to be narrowed, so their rows are sorted through two, three and four levels of bitmaps.
func TestMulOfWideMatrices(t *testing.T) {
	useThreads(t, 3)
	s := integers[float32](1)
	for _, cols := range []int{5000, 70_000, 4_300_000} {
		if testing.Short() && cols > 1e6 {
			continue
		}
		a, b := s.uniform(300, cols/10, 12), s.uniform(cols/10, cols, 8)
		expectEntries(t, must(sparse.Mul(a, b)), 300, cols, productEntries(a, b))
	}
}

// Most rows here are the one before, moved by a column, in runs of every length. Some only have its length.
func TestMulOnAGrid(t *testing.T) {
	const n = 3000
	s := integers[float64](1)
	grid := func(rarity int, offsets ...int) *sparse.CSR[float64] {
		return s.csr(n, n, func(i int) (columns []int32) {
			for k, offset := range offsets {
				if j := i + offset + k/(len(offsets)-1)*(s.IntN(rarity)/(rarity-1)); 0 <= j && j < n && i/100 != 7 {
					columns = append(columns, int32(j))
				}
			}
			return columns
		})
	}
	for _, rarity := range []int{10, 100, 10_000} {
		useThreads(t, 1+rarity%3)
		a, b := grid(rarity, -200, -20, -1, 0, 1, 20, 200), grid(rarity, -1, 0, 1, 19)
		expectEntries(t, must(sparse.Mul(a, b)), n, n, productEntries(a, b))
	}
}

func TestTooLargeIsRefusedBeforeAllocating(t *testing.T) {
	const n = 3000
	s := integers[float64](1)
	column := s.csr(n, 1, func(int) []int32 { return []int32{0} })
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := sparse.Mul(column, column.Transposed(), sparse.MaxEntries(n*n-1))
	runtime.ReadMemStats(&after)
	if size, ok := errors.AsType[*sparse.SizeError](err); !ok || !errors.Is(err, sparse.ErrTooLarge) || size.Entries != n*n {
		t.Errorf("got %v, want a SizeError for %d entries", err, n*n)
	}
	if bytes := after.TotalAlloc - before.TotalAlloc; bytes > n*n {
		t.Errorf("allocated %d bytes", bytes)
	}
	if _, err := sparse.Add(1, column, 1, column, sparse.MaxEntries(n)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}

func TestCountingStopsFarBeyondTheLimit(t *testing.T) {
	const n = 1_000_000 // the whole count would take minutes
	column := integers[float32](1).csr(n, 1, func(int) []int32 { return []int32{0} })
	_, err := sparse.Mul(column, column.Transposed(), sparse.MaxEntries(100))
	if !errors.Is(err, sparse.ErrTooLarge) || !strings.Contains(err.Error(), "at least 67108865 entries") {
		t.Errorf("got %v", err)
	}
}

// The right operand's rows are nearly all empty, and some of the left one's columns meet none.
func TestMulByTheTransposeOfAWideMatrix(t *testing.T) {
	s := integers[float64](1)
	wide := func(rows int) *sparse.CSR[float64] {
		return s.csr(rows, 100_000, func(int) []int32 {
			return []int32{int32(s.IntN(9)), int32(500 + s.IntN(9)), int32(99_970 + s.IntN(30))}
		})
	}
	a, b := wide(7), wide(9)
	expectEntries(t, must(sparse.Mul(a, b.Transposed())), 7, 9, productEntries(a, b.Transposed().ToCSR()))
}
