package sparse

import (
	"math"
	"slices"
)

// rowsPerScan keeps the indices of short rows in cache between the two passes of checkColumns.
const rowsPerScan = 1024

func (m *CSR[T]) checkSizes() error {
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
func (m *CSR[T]) checkRowPointers() error {
	if m.rowPtr[0] != 0 {
		return malformed(min(0, m.rows-1), "the first row pointer is %d, not 0", m.rowPtr[0])
	}
	start, stored := int64(0), int64(min(len(m.colIdx), len(m.values)))
	for row, end := range m.rowPtr[1:] {
		if end < start {
			return malformed(row, "the row pointer decreases from %d to %d", start, end)
		}
		if end > stored {
			return m.wrongLengths(row, end)
		}
		start = end
	}
	if start != int64(max(len(m.colIdx), len(m.values))) {
		return m.wrongLengths(m.rows-1, start)
	}
	return nil
}

func (m *CSR[T]) wrongLengths(row int, end int64) error {
	return malformed(row, "ends at entry %d, but there are %d column indices and %d values", end, len(m.colIdx), len(m.values))
}

// checkColumns checks the range of every index and reports whether all rows are strictly increasing.
// It needs checkRowPointers to have passed.
//
// A loop over each row would mispredict a branch at every row's end. So the indices are scanned as one
// run: the rows are sorted exactly when every descent in that run falls at the start of a row.
func (m *CSR[T]) checkColumns() (sorted bool, err error) {
	sorted = true
	for first := 0; first < m.rows; first += rowsPerScan {
		rowPtr := m.rowPtr[first : min(first+rowsPerScan, m.rows)+1]
		descents, bad := scanIndices(m.colIdx[rowPtr[0]:rowPtr[len(rowPtr)-1]], uint32(m.cols))
		if bad >= 0 {
			return false, m.outOfRange(rowPtr[0] + int64(bad))
		}
		sorted = sorted && descents == descentsBetweenRows(rowPtr, m.colIdx)
	}
	return sorted, nil
}

// scanIndices counts the indices that are no greater than the one before.
// It stops at the first that is outside [0, limit) and returns its position as bad, which is otherwise -1.
// Inlined, its loop would keep the counters on the stack.
//
//go:noinline
func scanIndices(indices []int32, limit uint32) (descents, bad int) {
	previous := int32(-1)
	for k, index := range indices {
		if uint32(index) >= limit {
			return 0, k
		}
		if index <= previous {
			descents++
		}
		previous = index
	}
	return descents, -1
}

// descentsBetweenRows counts the rows whose first index is no greater than the last index of the rows before.
func descentsBetweenRows(rowPtr []int64, colIdx []int32) (descents int) {
	start, previous := rowPtr[0], int32(-1)
	for _, end := range rowPtr[1:] {
		if start == end {
			continue
		}
		if colIdx[start] <= previous {
			descents++
		}
		start, previous = end, colIdx[end-1]
	}
	return descents
}

func (m *CSR[T]) outOfRange(entry int64) error {
	row, _ := slices.BinarySearch(m.rowPtr[1:], entry+1)
	return malformed(row, "column index %d is outside [0, %d)", m.colIdx[entry], m.cols)
}
