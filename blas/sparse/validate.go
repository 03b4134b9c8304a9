package sparse

import (
	"math"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/rowblock"
)

func checkSizes[T blas.Float](m *CSR[T]) error {
	switch {
	case m.rows < 0 || m.cols < 0:
		return malformed(noRow, "negative dimension in %d×%d", m.rows, m.cols)
	case m.cols > math.MaxInt32:
		return malformed(noRow, "%d columns, but the limit is %d", m.cols, math.MaxInt32)
	case len(m.rowPtr)-1 != m.rows:
		return malformed(noRow, "%d rows need %d row pointers, not %d", m.rows, uint64(m.rows)+1, len(m.rowPtr))
	}
	return nil
}

// checkRowPointers checks that the rows cover colIdx and values exactly. It needs checkSizes to have passed.
func checkRowPointers[T blas.Float](m *CSR[T]) error {
	if m.rowPtr[0] != 0 {
		return malformed(min(0, m.rows-1), "the first row pointer is %d, not 0", m.rowPtr[0])
	}
	start, stored := int64(0), int64(min(len(m.colIdx), len(m.values)))
	for row, end := range m.rowPtr[1:] {
		if end < start {
			return malformed(row, "the row pointer decreases from %d to %d", start, end)
		}
		if end > stored {
			return wrongLengths(m, row, end)
		}
		start = end
	}
	if start != int64(max(len(m.colIdx), len(m.values))) {
		return wrongLengths(m, m.rows-1, start)
	}
	return nil
}

func wrongLengths[T blas.Float](m *CSR[T], row int, end int64) error {
	return malformed(row, "ends at entry %d, but there are %d column indices and %d values", end, len(m.colIdx), len(m.values))
}

// checkColumns checks the range of every index and reports whether all rows are strictly increasing.
// It needs checkRowPointers to have passed.
func checkColumns[T blas.Float](m *CSR[T]) (sorted bool, err error) {
	sorted = true
	for first := 0; first < m.rows; first += rowblock.RowsPerScan {
		rowPtr := m.rowPtr[first : min(first+rowblock.RowsPerScan, m.rows)+1]
		increasing, bad := rowblock.CheckIndices(rowPtr, m.colIdx, m.cols)
		if bad >= 0 {
			return false, outOfRange(m, bad)
		}
		sorted = sorted && increasing
	}
	return sorted, nil
}

func outOfRange[T blas.Float](m *CSR[T], entry int64) error {
	row, _ := slices.BinarySearch(m.rowPtr[1:], entry+1)
	return malformed(row, "column index %d is outside [0, %d)", m.colIdx[entry], m.cols)
}
