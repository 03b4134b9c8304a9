package sparse

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/rowblock"
)

func TestMalformed(t *testing.T) {
	type testCase struct {
		name       string
		rows, cols int
		rowPtr     []int64
		colIdx     []int32
		values     int
		row        int
		reason     string
	}
	tests := []testCase{
		{"negative rows", -1, 2, nil, nil, 0, noRow, "negative"},
		{"negative columns", 0, -2, []int64{0}, nil, 0, noRow, "negative"},
		{"too many rows", math.MaxInt, 2, []int64{0}, nil, 0, noRow, "row pointers"},
		{"no pointers", 0, 2, nil, nil, 0, noRow, "need 1 row pointers, not 0"},
		{"too few pointers", 2, 2, []int64{0, 0}, nil, 0, noRow, "need 3 row pointers, not 2"},
		{"too many pointers", 1, 2, []int64{0, 0, 0}, nil, 0, noRow, "need 2 row pointers, not 3"},
		{"one-based pointers", 1, 2, []int64{1, 2}, []int32{0, 1}, 2, 0, "first row pointer is 1"},
		{"bad pointer and no rows", 0, 2, []int64{1}, []int32{0}, 1, noRow, "first row pointer is 1"},
		{"decreasing pointer", 3, 2, []int64{0, 2, 1, 2}, []int32{0, 1}, 2, 1, "from 2 to 1"},
		{"negative pointer", 2, 2, []int64{0, -1, 1}, []int32{0}, 1, 0, "from 0 to -1"},
		{"pointer past the end", 3, 2, []int64{0, 1, math.MaxInt64, 2}, []int32{0, 1}, 2, 1, "2 column indices"},
		{"too few values", 3, 2, []int64{0, 1, 2, 3}, []int32{0, 0, 0}, 1, 1, "1 values"},
		{"too few indices", 3, 2, []int64{0, 1, 2, 3}, []int32{0, 0}, 3, 2, "2 column indices"},
		{"too many values", 1, 2, []int64{0, 1}, []int32{0}, 2, 0, "2 values"},
		{"too many indices", 1, 2, []int64{0, 1}, []int32{0, 1}, 1, 0, "2 column indices"},
		{"entries and no rows", 0, 2, []int64{0}, []int32{0}, 1, noRow, "ends at entry 0"},
		{"index equal to cols", 2, 2, []int64{0, 1, 2}, []int32{2, 0}, 2, 0, "index 2 is outside"},
		{"negative index", 2, 2, []int64{0, 1, 2}, []int32{0, -1}, 2, 1, "index -1 is outside"},
		{"index after empty rows", 5, 2, []int64{0, 1, 1, 1, 2, 2}, []int32{0, 7}, 2, 3, "index 7"},
		{"index in an unsorted row", 1, 3, []int64{0, 3}, []int32{2, 9, 0}, 3, 0, "index 9"},
		{"index and no columns", 1, 0, []int64{0, 1}, []int32{0}, 1, 0, "index 0"},
	}
	if math.MaxInt > math.MaxInt32 {
		tests = append(tests, testCase{"too many columns", 0, math.MaxInt, []int64{0}, nil, 0, noRow, "limit"})
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			m, err := NewCSR(test.rows, test.cols, test.rowPtr, test.colIdx, make([]float64, test.values))
			fault, ok := errors.AsType[*StructureError](err)
			if m != nil || !ok || !errors.Is(err, ErrMalformed) {
				t.Fatalf("got %v, %v; want only a StructureError", m, err)
			}
			namesRow := strings.Contains(err.Error(), fmt.Sprintf("row %d:", test.row))
			if fault.Row != test.row || namesRow != (test.row != noRow) || !strings.Contains(err.Error(), test.reason) {
				t.Errorf("got row %d, %q; want row %d, %q", fault.Row, err, test.row, test.reason)
			}
		})
	}
}

func TestEmptyShapes(t *testing.T) {
	for _, shape := range [][2]int{{0, 0}, {0, 5}, {5, 0}, {5, math.MaxInt32}} {
		m, err := NewCSR[float32](shape[0], shape[1], make([]int64, shape[0]+1), nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		if rows, cols := m.Dims(); [2]int{rows, cols} != shape || m.NNZ() != 0 {
			t.Errorf("got %d×%d with %d entries, want an empty %v", rows, cols, m.NNZ(), shape)
		}
	}
	if rowPtr, _, _ := new(CSR[float64]).Raw(); !slices.Equal(rowPtr, []int64{0}) {
		t.Errorf("the zero value has row pointers %v", rowPtr)
	}
}

// sortedRows returns rows of minLength to maxLength increasing indices, all below 5·maxLength.
func sortedRows(rng *rand.Rand, rows, minLength, maxLength int) (rowPtr []int64, colIdx []int32) {
	rowPtr = make([]int64, 1, rows+1)
	for range rows {
		col := int32(-1)
		for range minLength + rng.IntN(maxLength-minLength+1) {
			col += 1 + rng.Int32N(5)
			colIdx = append(colIdx, col)
		}
		rowPtr = append(rowPtr, int64(len(colIdx)))
	}
	return rowPtr, colIdx
}

func TestFaultsAtTheEdgesOfAScan(t *testing.T) {
	const rows, cols = 2*rowblock.RowsPerScan + 1, 10
	for _, row := range []int{0, rowblock.RowsPerScan - 1, rowblock.RowsPerScan, 2*rowblock.RowsPerScan - 1, rows - 1} {
		rowPtr, colIdx := sortedRows(rand.New(rand.NewPCG(1, 1)), rows, 2, 2)
		values := make([]float64, len(colIdx))
		if m, err := NewCSR(rows, cols, rowPtr, colIdx, values); err != nil || &m.values[0] != &values[0] {
			t.Fatalf("sorted rows were not borrowed (error %v)", err)
		}
		colIdx[2*row+1] = colIdx[2*row]
		if m, err := NewCSR(rows, cols, rowPtr, colIdx, values); err != nil || m.NNZ() != len(values)-1 {
			t.Errorf("a repeat in row %d was not summed (error %v)", row, err)
		}
		colIdx[2*row] = cols
		_, err := NewCSR(rows, cols, rowPtr, colIdx, values)
		if fault, ok := errors.AsType[*StructureError](err); !ok || fault.Row != row {
			t.Errorf("got %v, want a fault in row %d", err, row)
		}
	}
}

func TestBorrowsOrSorts(t *testing.T) {
	t.Run("float32", testBorrowsOrSorts[float32])
	t.Run("float64", testBorrowsOrSorts[float64])
}

func testBorrowsOrSorts[T blas.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		rows, maxLength := rng.IntN(6), 1+rng.IntN(30)
		cols := 5 * maxLength
		rowPtr, colIdx := sortedRows(rng, rows, 0, maxLength)
		values := make([]T, len(colIdx))
		disorder := []float64{0, 0.03, 1}[rng.IntN(3)]
		for k := range values {
			values[k] = T(rng.NormFloat64())
			if rng.Float64() < disorder {
				colIdx[k] = rng.Int32N(5)
			}
		}
		given := fmt.Sprint(rowPtr, colIdx, values)
		wantPtr, wantIdx, wantValues := sumByColumn(rowPtr, colIdx, values)

		m, err := NewCSR(rows, cols, rowPtr, colIdx, values)
		if err != nil {
			t.Fatalf("%s: %v", given, err)
		}
		gotPtr, gotIdx, gotValues := m.Raw()
		if !slices.Equal(gotPtr, wantPtr) || !slices.Equal(gotIdx, wantIdx) || !slices.Equal(gotValues, wantValues) {
			t.Fatalf("%s:\ngot  %v %v %v\nwant %v %v %v", given, gotPtr, gotIdx, gotValues, wantPtr, wantIdx, wantValues)
		}
		if after := fmt.Sprint(rowPtr, colIdx, values); after != given {
			t.Fatalf("the arguments changed from %s to %s", given, after)
		}
		if len(values) == 0 {
			continue
		}
		sorted := slices.Equal(colIdx, wantIdx)
		borrowed := [3]bool{&gotPtr[0] == &rowPtr[0], &gotIdx[0] == &colIdx[0], &gotValues[0] == &values[0]}
		if borrowed != [3]bool{sorted, sorted, sorted} {
			t.Fatalf("%s: sorted is %t, but borrowed is %v", given, sorted, borrowed)
		}
	}
}

func sumByColumn[T blas.Float](rowPtr []int64, colIdx []int32, values []T) (ptr []int64, idx []int32, sums []T) {
	ptr = []int64{0}
	for i := range len(rowPtr) - 1 {
		row := map[int32]T{}
		for k := rowPtr[i]; k < rowPtr[i+1]; k++ {
			row[colIdx[k]] += values[k]
		}
		for _, col := range slices.Sorted(maps.Keys(row)) {
			idx, sums = append(idx, col), append(sums, row[col])
		}
		ptr = append(ptr, int64(len(idx)))
	}
	return ptr, idx, sums
}

func BenchmarkNewCSR(b *testing.B) {
	const rows = 1_000_000
	rowPtr, colIdx := sortedRows(rand.New(rand.NewPCG(3, 3)), rows, 1, 19)
	values := make([]float32, len(colIdx))
	for b.Loop() {
		if _, err := NewCSR(rows, 100, rowPtr, colIdx, values); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(len(colIdx)), "ns/entry")
}
